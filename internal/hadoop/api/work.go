package api

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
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

var partitionInName = regexp.MustCompile(`name=PartitionQueueMetrics,partition=([^,]*),q0=root$`)

// PendingByPartition is empty under a scheduler without partitions.
func (r ResourceManager) PendingByPartition(ctx context.Context) (map[string]Pending, error) {
	type bean struct {
		Name              string
		PendingContainers int64
		PendingMB         *int64
	}
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, "Hadoop:service=ResourceManager,name=PartitionQueueMetrics,partition=*,q0=root")
	byPartition := map[string]Pending{}
	for _, b := range beans {
		if match := partitionInName.FindStringSubmatch(b.Name); match != nil {
			byPartition[cmp.Or(match[1], DefaultPartition)] = pending(b.PendingContainers, b.PendingMB)
		}
	}
	return byPartition, err
}

// AcceptedApps lists some of the ACCEPTED applications, in no order. Unless submittedBy is zero, they are from no later than that.
func (r ResourceManager) AcceptedApps(ctx context.Context, submittedBy time.Time, limit int) ([]App, error) {
	filter := fmt.Sprintf("states=ACCEPTED&limit=%d", limit)
	if !submittedBy.IsZero() {
		filter += fmt.Sprintf("&startedTimeEnd=%d", max(1, submittedBy.UnixMilli()))
	}
	apps, err := r.apps(ctx, filter)
	return slices.DeleteFunc(apps, func(app App) bool { return app.State != Accepted }), err
}
