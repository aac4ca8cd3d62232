package report

import (
	"time"

	"yarn_health_exporter/internal/cluster"
)

// oldAfter is longer than a small cluster goes without a reading of any kind. A large one's nodes and workers are asked less often.
const oldAfter = 30 * time.Second

// Age is how long before the report's time something was read. It is zero for what has never been read.
type Age struct {
	read, now time.Time
	// IsOld is set if the reading must not pass for the present.
	IsOld bool
}

func ageOf(read, now time.Time) Age {
	return Age{read: read, now: now, IsOld: !read.IsZero() && now.Sub(read) > oldAfter}
}

// Words is empty for what has never been read.
func (a Age) Words() string {
	switch {
	case a.read.IsZero():
		return ""
	case a.IsOld:
		return "last known, " + a.ago()
	}
	return "as of " + a.ago()
}

func (a Age) ago() string { return secondsText(max(0, a.now.Sub(a.read).Seconds())) + " ago" }

// IfOld is Words for a place where a fresh reading needs none.
func (a Age) IfOld() string {
	if !a.IsOld {
		return ""
	}
	return a.Words()
}

// after adds the age of an old reading to a title.
func (a Age) after(title string) string {
	if !a.IsOld {
		return title
	}
	return title + " " + parenthesised(a.Words())
}

// Ages has one for each part of the cluster that is read at its own pace.
type Ages struct {
	// Poll is that of the ResourceManagers' states, the state store and ZooKeeper.
	Poll, Nodes, Waiting Age
	// Workers is that of their answers. WorkerStates is that of the node list by which they were asked.
	Workers, WorkerStates Age
}

func agesOf(s cluster.Snapshot) Ages {
	ages := Ages{Poll: ageOf(s.Read.Poll, s.Time), Nodes: ageOf(s.Read.Nodes, s.Time)}
	if s.Waiting != nil {
		ages.Waiting = ageOf(s.Read.Waiting, s.Time)
	}
	if s.Fleet != nil {
		ages.Workers, ages.WorkerStates = ageOf(s.Fleet.Time, s.Time), ageOf(s.Fleet.Listed, s.Time)
	}
	if s.Nodes == nil && s.LastNodes != nil { // however recent the list is, nobody vouches for it now
		ages.Nodes.IsOld, ages.WorkerStates.IsOld = true, true
	}
	return ages
}

// Work is the older of the two readings from which capacity and pending work come.
func (a Ages) Work() Age {
	if a.Nodes.read.IsZero() || !a.Waiting.read.IsZero() && a.Waiting.read.Before(a.Nodes.read) {
		return a.Waiting
	}
	return a.Nodes
}

// OfStatus is empty unless the status rests on an old reading. An old node list is none: each poll shows whether its counts have changed.
func (a Ages) OfStatus() string {
	switch {
	case a.Poll.IsOld:
		return "This is the last known state: the ResourceManagers were asked " + a.Poll.ago() + "."
	case a.Workers.IsOld:
		return "The workers' answers are the last known: they were asked " + a.Workers.ago() + "."
	}
	return ""
}
