package cluster

import (
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/webclient"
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

const (
	// jmxCacheTime is how old JvmMetrics may be.
	jmxCacheTime = 10 * time.Second
	// earlierFailoverAge is how far back a failover from before our start is shown.
	earlierFailoverAge = 24 * time.Hour
)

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
	processOf   time.Time // the start time in /info for which its Process was read
	processRead time.Time
}

// noteAvailability takes in one ResourceManager's answer to a poll, or its error.
func (s *state) noteAvailability(index int, now time.Time, err error) {
	rm, history := s.ResourceManagers[index], &s.history[index]
	switch cause := webclient.CauseOf(err); {
	case cause == webclient.Refused:
		// The next answer is that of another process, however long it takes.
		history.lastAnswer, history.silent = time.Time{}, false
		s.failovers.note(trouble{Restart, rm.ID, now, now, rm.ID + " was not running"})
	case cause == webclient.Timeout:
		history.silent = !history.lastAnswer.IsZero()
	case err == nil:
		// Its own count of pauses is no sure sign: that begins again when it steps down, and a standby before Hadoop 3 gives none.
		if history.silent {
			s.failovers.note(trouble{Pause, rm.ID, history.lastAnswer, now, fmt.Sprintf(
				"%s gave no answer for %.0f s and then went on; its JVM or its host stood still, or was cut off", rm.ID, now.Sub(history.lastAnswer).Seconds())})
		}
		history.lastAnswer, history.silent = now, false
	}
}

// noteZooKeeper believes the ResourceManagers only if we cannot reach ZooKeeper ourselves, and they all agree.
func (s *state) noteZooKeeper(now time.Time) {
	outage := len(s.ZooKeeper) > 0 && !slices.ContainsFunc(s.ZooKeeper, func(z ZooKeeperServer) bool { return z.Up == nil || *z.Up })
	if !s.zooKeeper.everAnswered {
		outage = !slices.ContainsFunc(s.ResourceManagers, func(rm ResourceManager) bool {
			return rm.Info == nil || rm.Info.ZooKeeperConnected == nil || *rm.Info.ZooKeeperConnected
		})
	}
	if outage {
		s.failovers.note(trouble{ZooKeeperOutage, "", now, now, "no ZooKeeper server granted a session"})
	}
}

func (s *state) noteStall(now time.Time) {
	id, writes := s.active.term.ID, s.Store.Writes
	switch stalled := writes != nil && writes.Stalled; {
	case stalled && writes.Cause == stall.GC:
		s.failovers.note(trouble{Pause, id, now, now, id + " spent half of its time collecting garbage"})
	case stalled && writes.Suspect != nil:
		s.failovers.note(trouble{StalledStore, id, now, now, "the state store was stalled, with the suspect " + writes.Suspect.Application})
	case stalled:
		s.failovers.note(trouble{StalledStore, id, now, now, "the state store was stalled, with the likely cause " + string(writes.Cause)})
	case s.NoActive != nil && s.NoActive.Cause == string(stall.WriteSize):
		id = s.NoActive.ResourceManager
		s.failovers.note(trouble{StalledStore, id, now, now, id + " held a write larger than ZooKeeper takes"})
	case s.inTerm(s.active) && s.detector.LargeWriteWaits():
		s.failovers.note(trouble{StalledStore, id, now, now, id + " had sent a write larger than ZooKeeper takes"})
	}
}

// noteJVM compares a ResourceManager's JVM with what was last read of it.
func (s *state) noteJVM(index int, now time.Time, reading jvmReading) {
	rm, history := s.ResourceManagers[index], &s.history[index]
	if process := reading.process; process == nil {
		history.processRead = now // its start time in /info has not changed, so neither has its process
	} else if !process.Started.IsZero() {
		if !rm.process.Started.IsZero() && !rm.process.Started.Equal(process.Started) {
			s.failovers.note(trouble{Restart, rm.ID, history.processRead, now, rm.ID + " was restarted"})
			history.jvm = api.JVM{} // the new process's pauses are not the old one's
		}
		history.processRead = now
	}
	growth := func(before, after *float64) float64 {
		if before == nil || after == nil {
			return 0
		}
		return *after - *before
	}
	paused := max(growth(history.jvm.PausedSeconds, reading.jvm.PausedSeconds), growth(history.jvm.GCSeconds, reading.jvm.GCSeconds))
	// The client sends a heartbeat every third of the session, and gives up after two thirds without an answer.
	// Over a long time, short pauses add up to as much.
	if session := s.settings.Store.SessionTimeout; paused >= session.Seconds()/2 && paused >= now.Sub(history.jvmRead).Seconds()/10 {
		s.failovers.note(trouble{Pause, rm.ID, history.jvmRead.Add(-jmxCacheTime), now, pauseEvidence(rm.ID, paused, session)})
	}
	if reading.jvm.GCSeconds != nil {
		history.jvm, history.jvmRead = reading.jvm, now
	}
}

func pauseEvidence(id string, seconds float64, session time.Duration) string {
	return fmt.Sprintf("the JVM of %s stood still for %.0f s, and its ZooKeeper session lasts %.0f s", id, seconds, session.Seconds())
}

// earlierFailover has only what is sure of the time before we started: when the active took over, and that it was not the first to try.
// Start times do not show from whom, or why.
func (s *state) earlierFailover(now time.Time) []Failover {
	term, epoch := s.active.term, s.ensemble.epoch
	if len(s.ResourceManagers) < 2 || epoch == nil || *epoch == 0 || now.Sub(term.Started) > earlierFailoverAge {
		return nil
	}
	return []Failover{{Time: term.Started, Count: 1, To: term.ID, BeforeStart: true, Cause: UnknownCause}}
}
