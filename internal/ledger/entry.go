package ledger

import (
	"iter"
	"math/bits"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
)

// Cause is how a container or a task ended. It is used as a label value.
type Cause string

// The causes.
const (
	Succeeded Cause = "succeeded"
	// Stopped is an end on somebody's order, which is how Spark and Tez end their containers. Stopper says whose.
	Stopped        Cause = "stopped"
	ExitCode       Cause = "exit_code"
	Signal         Cause = "signal"
	PhysicalMemory Cause = "physical_memory"
	VirtualMemory  Cause = "virtual_memory"
	LogSize        Cause = "log_size"
	Download       Cause = "download"
	Launch         Cause = "launch"
	Refused        Cause = "refused"

	// TaskError is a task's failure. Its container may well exit 0.
	TaskError Cause = "task_error"
	// Fetch is a task's failed try to fetch another host's output. The task goes on.
	Fetch Cause = "fetch"
)

// Causes lists those of containers.
func Causes() []Cause {
	return []Cause{Succeeded, Stopped, ExitCode, Signal, PhysicalMemory, VirtualMemory, LogSize, Download, Launch, Refused}
}

// IsFailure is false for Succeeded and Stopped, and for the empty cause of one that still runs.
func (c Cause) IsFailure() bool { return c != Succeeded && c != Stopped && c != "" }

// BeforeCommand is true if the NodeManager had accepted the container, but its command never ran.
func (c Cause) BeforeCommand() bool { return c == Download || c == Launch }

// Stopper is who has ended a container whose cause is Stopped.
type Stopper uint8

// The stoppers.
const (
	// NotLogged is usually the ResourceManager, whose orders leave no line in the log: for a release, a preemption or an application's end.
	NotLogged Stopper = iota
	// ByAM is a request from the ApplicationMaster to the NodeManager.
	ByAM
	// ByRestart is the NodeManager's own stop or restart.
	ByRestart
	// ByYARN is the kill of every container on a node whose disks have failed.
	ByYARN
)

// Origin says whether the job or the node caused a failure. One failure rarely shows that, so it is usually Unknown.
type Origin uint8

// The origins.
const (
	Unknown Origin = iota
	// OfNode is a failure in a step that no job can influence: setting up the node's cgroups.
	OfNode
	// OfJob is a request that no node could have met, such as one for a file that its source does not have.
	// It accuses no node. But if everybody's jobs fail so, something that they share is broken.
	OfJob
	// OwnLimit is a job that has outgrown its own memory or log size.
	OwnLimit
	// OtherHost is a task that has lost its input, or its ApplicationMaster, on another host.
	OtherHost
)

// MayBeTheNode reports whether such a failure can be evidence against the node on which it happened.
func (o Origin) MayBeTheNode() bool { return o == Unknown || o == OfNode }

// MayBeShared reports whether such failures of many jobs point to a cause that they share.
func (o Origin) MayBeShared() bool { return o.MayBeTheNode() || o == OfJob }

// Framework is one whose logs show its tasks. It is used as a label value.
type Framework string

// The frameworks.
const (
	MapReduce Framework = "mapreduce"
	Spark     Framework = "spark"
	Tez       Framework = "tez"
	Flink     Framework = "flink"
)

// Frameworks lists them all.
func Frameworks() []Framework { return []Framework{MapReduce, Spark, Tez, Flink} }

// Entry is one container or task, or several of one application that ended the same way within a minute. It is immutable once it is added.
type Entry struct {
	// Container is the latest of them. It is empty for a refused start, and so is User if the log does not name one.
	Container, Application, User string
	// FirstContainer is empty for a single one.
	FirstContainer string
	// TaskOf is empty for containers.
	TaskOf Framework
	// IsAM is set for an ApplicationMaster's container.
	IsAM     bool
	Cause    Cause
	ExitCode int
	// Retries is the part of Count that are failures of a task which had failed here before.
	Count, Retries int
	// Inconclusive is set if the end says nothing of how the work fares. A framework's container exits 0 even if all its tasks have failed,
	// and a log that is kept at WARN shows only the tasks that fail.
	Inconclusive bool
	// First and Last are when the first and the last of them ended. Accepted is when the NodeManager accepted the latest container.
	First, Last, Accepted time.Time
	// Starts is when they began. For a single container it may be left out, as that is Accepted.
	Starts Starts
	// Ran is set if their command got to run. RunTime is the sum over all of them.
	Ran     bool
	RunTime time.Duration
	// Start counts the NodeManager's starts, so that no entry spans a restart.
	Start   int
	Origin  Origin
	Stopper Stopper
	// Quotes are from the NodeManager's log, the root cause first.
	Quotes []condition.Quote
	// Output is the error line from the container's own files. It is private to the job's owner: show it to others only through Entries.QuoteOutput.
	Output string
	// Source is the host and port of a failed Fetch.
	Source string
	// TokenLate is how long before a refused start its container token had expired.
	TokenLate time.Duration

	failure failure
}

// IsTask is false for a container.
func (e *Entry) IsTask() bool { return e.TaskOf != "" }

// IsProof reports whether it shows that work succeeds on this node.
func (e *Entry) IsProof() bool { return e.Cause == Succeeded && !e.IsAM && !e.Inconclusive }

// IsFirstContainer reports whether it is an attempt's first, which usually runs the ApplicationMaster.
func IsFirstContainer(id string) bool { return strings.HasSuffix(id, "_000001") }

// Starts is the seconds in which some containers or tasks began. It forgets those that are over a minute before the latest.
type Starts struct {
	// Latest is a Unix time. Bit n of Seconds stands for n seconds before that.
	Latest  int64
	Seconds uint64
}

// StartedAt is a single start.
func StartedAt(start time.Time) Starts { return Starts{start.Unix(), 1} }

// With returns the starts of both.
func (s Starts) With(other Starts) Starts {
	latest := max(s.Latest, other.Latest)
	return Starts{latest, s.Seconds<<(latest-s.Latest) | other.Seconds<<(latest-other.Latest)}
}

// All yields their Unix times, the latest first.
func (s Starts) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for second, left := s.Latest, s.Seconds; left != 0; second, left = second-1, left>>1 {
			if left&1 != 0 && !yield(second) {
				return
			}
		}
	}
}

// Earliest is the Unix time of the first.
func (s Starts) Earliest() int64 { return s.Latest - int64(max(0, bits.Len64(s.Seconds)-1)) }

// Began is Starts, or for a single container when it was accepted. One that never was began when it ended.
func (e *Entry) Began() Starts {
	switch {
	case e.Starts.Seconds != 0:
		return e.Starts
	case e.Accepted.IsZero():
		return StartedAt(e.Last)
	}
	return StartedAt(e.Accepted)
}
