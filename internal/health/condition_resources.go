package health

import (
	"fmt"
	"strings"
	"time"
)

// Resources is the evidence of what the NodeManager has to work with.
type Resources struct {
	OpenDescriptors, DescriptorLimit int
	// GCTime is the part of GCWindow that it has spent collecting garbage.
	GCTime, GCWindow time.Duration
	// NoExecDirs are its local directories on a noexec mount.
	NoExecDirs []string
	// OfferedMB is yarn.nodemanager.resource.memory-mb, which is set at OfferedAt.
	OfferedMB, PhysicalMB int64
	OfferedAt             string
}

func fewDescriptors(e Evidence) *Condition {
	open, limit := e.Resources.OpenDescriptors, e.Resources.DescriptorLimit
	if limit == 0 || percent(open, limit) < 90 {
		return nil
	}
	return &Condition{
		Name: FewDescriptors, Summary: fmt.Sprintf("the NodeManager has %d of its %d file descriptors open", open, limit),
		Cure: fmt.Sprintf("see what holds them with lsof -p %d, often idle shuffle connections, and raise its limit (nofile, or LimitNOFILE)", e.Daemon.PID),
	}
}

func garbageCollection(e Evidence) *Condition {
	// A JVM that is too busy collecting to answer us still logs its pauses.
	share := e.Log.GCPauses.Seconds() / time.Minute.Seconds()
	if r := e.Resources; r.GCWindow > 0 {
		share = r.GCTime.Seconds() / r.GCWindow.Seconds()
	}
	if share < 0.5 || e.Daemon.DownErr != nil && e.Daemon.PID == 0 {
		return nil
	}
	return &Condition{
		Name: GarbageCollection, Summary: fmt.Sprintf("the NodeManager spends %.0f%% of its time in garbage collection", 100*min(1, share)),
		Cure: "give it a larger heap (YARN_NODEMANAGER_HEAPSIZE, or -Xmx in YARN_NODEMANAGER_OPTS) and restart it; Spark's shuffle service shares that heap",
	}
}

func logAggregation(e Evidence) *Condition {
	failures := e.Log.AggregationFailures
	if !e.Daemon.Running || failures.Count == 0 {
		return nil
	}
	return &Condition{
		Name: LogAggregation, Since: failures.First, Quotes: failures.Quotes,
		Summary: "log aggregation fails, so yarn logs will not find the logs of containers that ran here",
		Cure:    "check that users can create files under yarn.nodemanager.remote-app-log-dir: its permissions, its quota and its number of entries",
	}
}

func noExec(e Evidence) *Condition {
	if len(e.Resources.NoExecDirs) == 0 {
		return nil
	}
	return &Condition{
		Name: NoExec, Summary: "containers cannot run programs or load native libraries from a local directory that is mounted noexec: " + strings.Join(e.Resources.NoExecDirs, ", "),
		Cure: "remount it with exec and correct /etc/fstab, or move yarn.nodemanager.local-dirs",
	}
}

func memoryOvercommitted(e Evidence) *Condition {
	r := e.Resources
	if r.PhysicalMB == 0 || r.OfferedMB < 2*r.PhysicalMB {
		return nil
	}
	return &Condition{
		Name: MemoryOvercommitted, Summary: fmt.Sprintf("the setting yarn.nodemanager.resource.memory-mb offers %d MiB, but the host has %d MiB", r.OfferedMB, r.PhysicalMB),
		Cure: "lower it (" + r.OfferedAt + ") and restart the NodeManager, or under load the kernel will kill containers and daemons",
	}
}
