package api

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"time"
)

// DefaultPartition is YARN's name for the nodes without a label.
const DefaultPartition = "<DEFAULT_PARTITION>"

// Pending is what applications have asked the scheduler for, and not got.
type Pending struct {
	Containers int64 `json:"containers"`
	// MemoryBytes is nil where a release does not give it.
	MemoryBytes *int64 `json:"memory_bytes"`
}

func pending(containers int64, mebibytes *int64) Pending {
	if mebibytes == nil {
		return Pending{Containers: max(0, containers)}
	}
	return Pending{max(0, containers), new(max(0, *mebibytes) << 20)}
}

var partitionInName = regexp.MustCompile(`name=PartitionQueueMetrics,partition=([^,]*)$`)

// PendingByPartition reads each partition's own bean. That of its root queue can be 0 or absent, as under the FairScheduler with nested queues.
func (r ResourceManager) PendingByPartition(ctx context.Context) (map[string]Pending, error) {
	type bean struct {
		Name              string
		PendingContainers int64
		PendingMB         *int64
	}
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, "Hadoop:service=ResourceManager,name=PartitionQueueMetrics,partition=*")
	byPartition := map[string]Pending{}
	for _, b := range beans {
		if match := partitionInName.FindStringSubmatch(b.Name); match != nil {
			byPartition[cmp.Or(match[1], DefaultPartition)] = pending(b.PendingContainers, b.PendingMB)
		}
	}
	return byPartition, err
}

// WaitingApps lists some of the applications that are not RUNNING yet, in no order. Unless submittedBy is zero, they are from no later than that.
func (r ResourceManager) WaitingApps(ctx context.Context, submittedBy time.Time, limit int) ([]App, error) {
	filter := fmt.Sprintf("&limit=%d", limit)
	if !submittedBy.IsZero() {
		filter += fmt.Sprintf("&startedTimeEnd=%d", max(1, submittedBy.UnixMilli()))
	}
	return r.appsIn(ctx, SavingApps.states()+","+QueuedApps.states(), filter)
}

// FailedApps lists some of those that were submitted after one time, and have FAILED after another.
func (r ResourceManager) FailedApps(ctx context.Context, submitted, failed time.Time, limit int) ([]App, error) {
	return r.appsIn(ctx, Failed, fmt.Sprintf("&limit=%d&startedTimeBegin=%d&finishedTimeBegin=%d", limit, submitted.UnixMilli(), failed.UnixMilli()))
}

// AcceptedAnyAfter reports whether the scheduler has taken an application that was submitted after a time.
func (r ResourceManager) AcceptedAnyAfter(ctx context.Context, submitted time.Time) (bool, error) {
	apps, err := r.apps(ctx, fmt.Sprintf("states=ACCEPTED,RUNNING,FINISHED&limit=1&startedTimeBegin=%d", submitted.UnixMilli()))
	return len(apps) > 0, err
}

// RunningIn lists some of a queue's RUNNING applications.
func (r ResourceManager) RunningIn(ctx context.Context, queue string, limit int) ([]App, error) {
	return r.apps(ctx, fmt.Sprintf("states=RUNNING&limit=%d&queue=%s", limit, url.QueryEscape(queue)))
}
