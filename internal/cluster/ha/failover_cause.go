package ha

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/gc"
)

// FailoverCause is the likely reason for a failover.
type FailoverCause string

// The causes.
const (
	ZooKeeperOutage FailoverCause = "zookeeper"
	Pause           FailoverCause = "pause"
	StalledStore    FailoverCause = "stalled_store"
	Restart         FailoverCause = "restart"
	UnknownCause    FailoverCause = "unknown"
)

// outranks orders the causes so that one comes before what it can lead to: an operator restarts a ResourceManager whose store has stalled.
func (c FailoverCause) outranks(other FailoverCause) bool {
	order := []FailoverCause{ZooKeeperOutage, Pause, StalledStore, Restart, UnknownCause}
	return slices.Index(order, c) < slices.Index(order, other)
}

// trouble is something that can cost a ResourceManager its place. It happened at some time between from and to.
type trouble struct {
	cause           FailoverCause
	resourceManager string // empty for all
	from, to        time.Time
	evidence        string
}

// managerHistory is what it takes to notice that one ResourceManager has paused or restarted.
type managerHistory struct {
	lastAnswer  time.Time
	silent      bool // it has timed out since, and never refused a connection
	jvm         api.JVM
	jvmRead     time.Time
	processRead time.Time
}

// NoteRefusal is for a ResourceManager whose port is closed. Its next answer is that of another process, however long that takes.
func (f *Failovers) NoteRefusal(rm *ResourceManager, now time.Time) {
	rm.history.lastAnswer, rm.history.silent = time.Time{}, false
	f.note(trouble{Restart, rm.ID, now, now, rm.ID + " was not running"})
}

// NoteTimeout is for a poll that the ResourceManager has not answered in time.
func (*Failovers) NoteTimeout(rm *ResourceManager) {
	rm.history.silent = !rm.history.lastAnswer.IsZero()
}

// NoteAnswer takes a silence that ends for a pause. The ResourceManager's own count of pauses is no sure sign:
// that begins again when it steps down, and a standby before Hadoop 3 gives none.
func (f *Failovers) NoteAnswer(rm *ResourceManager, now time.Time) {
	if last := rm.history.lastAnswer; rm.history.silent {
		f.note(trouble{Pause, rm.ID, last, now, fmt.Sprintf(
			"%s gave no answer for %.0f s and then went on; its JVM or its host stood still, or was cut off", rm.ID, now.Sub(last).Seconds())})
	}
	rm.history.lastAnswer, rm.history.silent = now, false
}

// NoteZooKeeperOutage is for a poll in which no server has granted a session.
func (f *Failovers) NoteZooKeeperOutage(now time.Time) {
	f.note(trouble{ZooKeeperOutage, "", now, now, "no ZooKeeper server granted a session"})
}

// NoteStore takes what a poll has found of the store of the ResourceManager with this id. writes and obstacle may be nil.
func (f *Failovers) NoteStore(now time.Time, id string, writes *stall.Writes, obstacle *Obstacle, largeWriteWaits bool) {
	switch stalled := writes != nil && writes.Stalled; {
	case stalled && writes.Cause == stall.GC:
		f.note(trouble{Pause, id, now, now, id + " spent half of its time collecting garbage"})
	case stalled && writes.Suspect != nil:
		f.note(trouble{StalledStore, id, now, now, "the state store was stalled, with the suspect " + writes.Suspect.Application})
	case stalled:
		f.note(trouble{StalledStore, id, now, now, "the state store was stalled, with the likely cause " + string(writes.Cause)})
	case obstacle != nil && obstacle.Cause == string(stall.WriteSize):
		id = obstacle.ResourceManager
		f.note(trouble{StalledStore, id, now, now, id + " held a write larger than ZooKeeper takes"})
	case largeWriteWaits:
		f.note(trouble{StalledStore, id, now, now, id + " had sent a write larger than ZooKeeper takes"})
	}
}

// NoteJVM gives the ResourceManager its JVM's new figures, and compares them with the last.
// process is nil if the start time in /info has not changed, so that it was not read. session is ZooKeeper's timeout.
func (f *Failovers) NoteJVM(rm *ResourceManager, now time.Time, jvm api.JVM, process *api.Process, session time.Duration) {
	history := &rm.history
	if process == nil {
		history.processRead = now
	} else if !process.Started.IsZero() {
		if !rm.Process.Started.IsZero() && !rm.Process.Started.Equal(process.Started) {
			f.note(trouble{Restart, rm.ID, history.processRead, now, rm.ID + " was restarted"})
			history.jvm, rm.gc = api.JVM{}, nil // the new process's pauses are not the old one's
		}
		history.processRead = now
	}
	paused := max(growth(history.jvm.PausedSeconds, jvm.PausedSeconds), growth(history.jvm.GCSeconds, jvm.GCSeconds))
	// ZooKeeper's client sends a heartbeat every third of the session, and gives up after two thirds without an answer.
	// Over a long time, short pauses add up to as much, so they must also be a tenth of the time.
	if paused >= session.Seconds()/2 && paused >= now.Sub(history.jvmRead).Seconds()/10 {
		f.note(trouble{Pause, rm.ID, history.jvmRead.Add(-gc.JMXCacheTime), now, fmt.Sprintf(
			"the JVM of %s stood still for %.0f s, and its ZooKeeper session lasts %.0f s", rm.ID, paused, session.Seconds())})
	}
	rm.JVM = jvm
	if process != nil {
		rm.Process = cmp.Or(*process, rm.Process)
	}
	if jvm.GCSeconds != nil {
		history.jvm, history.jvmRead = jvm, now
		rm.gc = rm.gc.With(gc.Sample{Time: now, Seconds: *jvm.GCSeconds}, gcWindow)
	}
}

func growth(before, after *float64) float64 {
	if before == nil || after == nil {
		return 0
	}
	return *after - *before
}
