package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Application states. Only AppState gives FinalSaving and Killing; a list shows the state before them.
const (
	New         = "NEW"
	NewSaving   = "NEW_SAVING"
	Running     = "RUNNING"
	Accepted    = "ACCEPTED"
	Failed      = "FAILED"
	FinalSaving = "FINAL_SAVING"
	Killing     = "KILLING"
)

// AppGroup is a part of the unfinished applications that can be counted and listed alone.
type AppGroup int

// The groups.
const (
	SavingApps AppGroup = iota
	RunningApps
	QueuedApps
	AppGroups // their number
)

func (g AppGroup) states() string {
	return [...]string{NewSaving, Running, "NEW,SUBMITTED,ACCEPTED"}[g]
}

// GroupOf takes the state that a list shows.
func GroupOf(state string) AppGroup {
	switch state {
	case NewSaving:
		return SavingApps
	case Running:
		return RunningApps
	}
	return QueuedApps
}

// An id goes into URLs and znode paths, so its format is checked strictly.
var applicationID = regexp.MustCompile(`^application_\d{1,19}_\d{1,10}$`)

// AppCounts counts each group's applications, whether or not the caller may see them.
type AppCounts [AppGroups]int

// AppCounts reads /appstatistics.
func (r ResourceManager) AppCounts(ctx context.Context) (AppCounts, error) {
	type reply struct {
		AppStatInfo struct {
			StatItem []struct {
				State string
				Count int
			}
		}
	}
	got, err := get(ctx, r, "/appstatistics?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING", func(r reply) bool { return len(r.AppStatInfo.StatItem) > 0 })
	var counts AppCounts
	for _, item := range got.AppStatInfo.StatItem {
		counts[GroupOf(item.State)] += item.Count
	}
	return counts, err
}

// App is an application. Its times are on the ResourceManager's clock, and zero without view rights.
type App struct {
	ID, User, State, Queue string
	// Launched is when its first ApplicationMaster was launched. Listed is the time of the reply, or zero if the application has finished.
	Started, Launched, Listed, Finished time.Time
	// Diagnostics is kept only where it says what an ACCEPTED one waits for, or why one has FAILED.
	Diagnostics string
	// AMHost and AMLog, which is a URL, are kept only for an ACCEPTED one.
	AMHost, AMLog string
	// Unmanaged is set if its ApplicationMaster runs outside the cluster. YARN reports a launch time for that too.
	Unmanaged bool
}

// schedulerDiagnostics matches the scheduler's explanation of why an ACCEPTED application waits.
// After a failed attempt the diagnostics hold the job's stderr instead, which must not be kept.
var schedulerDiagnostics = regexp.MustCompile(`^\s*(\[\w{3} \w{3} [^\]]{10,40}\] |AM container is launched|Application is |Scheduler has assigned )`)

// Age is the time since its submission, or 0 if that is unknown.
func (a App) Age() time.Duration { return max(0, a.Listed.Sub(a.Started)) }

// Apps reads one group from /apps. Each entry costs the ResourceManager scheduler locks, and each call writes an audit line.
func (r ResourceManager) Apps(ctx context.Context, group AppGroup) ([]App, error) {
	return r.appsIn(ctx, group.states(), "")
}

// appsIn checks the states again, because an application may change its state between the ResourceManager's filter and its report.
func (r ResourceManager) appsIn(ctx context.Context, states, filter string) ([]App, error) {
	apps, err := r.apps(ctx, "states="+states+filter)
	return slices.DeleteFunc(apps, func(app App) bool { return !slices.Contains(strings.Split(states, ","), app.State) }), err
}

// SavedAnyAfter reports whether the store has saved an application that was submitted after a time on the ResourceManager's clock.
func (r ResourceManager) SavedAnyAfter(ctx context.Context, submitted time.Time) (bool, error) {
	apps, err := r.apps(ctx, fmt.Sprintf("states=ACCEPTED,RUNNING,FINISHED,KILLED&limit=1&startedTimeBegin=%d", submitted.UnixMilli()))
	return slices.ContainsFunc(apps, func(app App) bool {
		return app.State != NewSaving && !app.Started.Before(submitted.Truncate(time.Millisecond))
	}), err
}

func (r ResourceManager) apps(ctx context.Context, filter string) ([]App, error) {
	const path = clusterPath + "/apps?deSelects=resourceRequests,timeouts,appNodeLabelExpression,amNodeLabelExpression,resourceInfo&"
	type entry struct {
		ID, User, State, Queue, Diagnostics, AMHostHTTPAddress, AMContainerLogs string
		StartedTime, LaunchTime, FinishedTime, ElapsedTime                      int64
		UnmanagedApplication                                                    bool
	}
	return list(ctx, r.Client, r.Endpoint, path+filter, "apps", "app", func(e entry) (App, error) {
		if !applicationID.MatchString(e.ID) || e.State == "" {
			return App{}, errors.New("an application lacks its id or state")
		}
		app := App{ID: e.ID, User: e.User, State: e.State, Queue: e.Queue, Unmanaged: e.UnmanagedApplication}
		app.Started, app.Launched, app.Finished = epochMillis(e.StartedTime), epochMillis(e.LaunchTime), epochMillis(e.FinishedTime)
		if e.State == Failed || e.State == Accepted && schedulerDiagnostics.MatchString(e.Diagnostics) {
			app.Diagnostics = fmt.Sprintf("%.1000s", strings.TrimSpace(e.Diagnostics))
		}
		if e.State == Accepted {
			app.AMHost, _, _ = net.SplitHostPort(e.AMHostHTTPAddress) // empty until it has a container
			app.AMLog = e.AMContainerLogs
		}
		if e.StartedTime > 0 && e.FinishedTime == 0 && e.ElapsedTime >= 0 {
			app.Listed = epochMillis(e.StartedTime + e.ElapsedTime)
		}
		return app, nil
	})
}

// Identity is an application's name, user and queue.
type Identity struct{ Name, User, Queue string }

// IsApplicationID reports whether untrusted text is an application id, and so safe to put in a URL.
func IsApplicationID(text string) bool { return applicationID.MatchString(text) }

// AppIdentity reads one application's entry.
func (r ResourceManager) AppIdentity(ctx context.Context, id string) (Identity, error) {
	type reply struct{ App Identity }
	got, err := get(ctx, r, "/apps/"+id, func(r reply) bool { return r.App.User != "" })
	return got.App, err
}

// AppState reads an application's internal state.
func (r ResourceManager) AppState(ctx context.Context, id string) (string, error) {
	type reply struct{ State string }
	got, err := get(ctx, r, "/apps/"+id+"/state", func(r reply) bool { return r.State != "" })
	return got.State, err
}

// Attempt is one run of an ApplicationMaster.
type Attempt struct {
	Number          int
	State           string    // empty before 3.4
	Host, Container string    // empty for an unmanaged ApplicationMaster, and without view rights
	Finished        time.Time // stamped just before the final write is queued; zero until then
	HasFinishedTime bool      // false in releases without finishedTime
}

// ID is the attempt's full id, or empty if the application has no attempt yet.
func (a Attempt) ID(application string) string {
	if a.Number == 0 {
		return ""
	}
	return fmt.Sprintf("appattempt_%s_%06d", strings.TrimPrefix(application, "application_"), a.Number)
}

// LastAttempt reads /appattempts. The result's Number is 0 if the application has no attempt yet.
func (r ResourceManager) LastAttempt(ctx context.Context, id string) (Attempt, error) {
	type entry struct {
		ID                                   int
		FinishedTime                         *int64
		AppAttemptState, ContainerID, NodeID string
	}
	attempts, err := list(ctx, r.Client, r.Endpoint, clusterPath+"/apps/"+id+"/appattempts", "appAttempts", "appAttempt", func(e entry) (Attempt, error) {
		if e.ID < 1 {
			return Attempt{}, errors.New("an attempt lacks its id")
		}
		attempt := Attempt{Number: e.ID, State: e.AppAttemptState, Container: e.ContainerID, HasFinishedTime: e.FinishedTime != nil}
		attempt.Host, _, _ = net.SplitHostPort(e.NodeID) // empty where there is no node
		if attempt.HasFinishedTime {
			attempt.Finished = epochMillis(*e.FinishedTime)
		}
		return attempt, nil
	})
	var last Attempt
	for _, attempt := range attempts {
		if attempt.Number > last.Number {
			last = attempt
		}
	}
	return last, err
}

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

// PendingByPartition reads each partition's own bean. The bean of its root queue can be 0 or absent, as under the FairScheduler with nested queues.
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

// WaitingApps lists up to limit applications that are not RUNNING yet, in no order. Unless submittedBy is zero, it leaves out later submissions.
func (r ResourceManager) WaitingApps(ctx context.Context, submittedBy time.Time, limit int) ([]App, error) {
	filter := fmt.Sprintf("&limit=%d", limit)
	if !submittedBy.IsZero() {
		filter += fmt.Sprintf("&startedTimeEnd=%d", max(1, submittedBy.UnixMilli()))
	}
	return r.appsIn(ctx, SavingApps.states()+","+QueuedApps.states(), filter)
}

// FailedApps lists up to limit FAILED applications that were submitted after the first time and failed after the second.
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
