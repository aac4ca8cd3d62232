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
	// startupTime is how long after its JVM's start a ResourceManager may win its first election.
	startupTime = 30 * time.Second
	// earlierFailoverAge is how far back failovers from before our start are shown.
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
	lastGCPause time.Duration
	processOf   time.Time // the start time in /info for which its Process was read
	processRead time.Time
}

// noteAvailability takes in one ResourceManager's answer to a poll, or its error.
func (s *state) noteAvailability(index int, now time.Time, err error) {
	rm, history := s.ResourceManagers[index], &s.history[index]
	switch cause := webclient.CauseOf(err); {
	case cause == webclient.Refused:
		history.silent = false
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
		}
		history.processRead, history.lastGCPause = now, reading.lastGCPause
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

// earlierFailovers works out what it can about the time before we started. Each ResourceManager shows when it last became active.
func (s *state) earlierFailovers(now time.Time) (earlier []Failover) {
	epoch := s.ensemble.epoch
	for i, rm := range s.ResourceManagers {
		if rm.Info == nil || now.Sub(rm.Info.Started) > earlierFailoverAge {
			continue
		}
		// One that has never been active shows the time of its own start.
		longAfterStart := !rm.process.Started.IsZero() && rm.Info.Started.Sub(rm.process.Started) > startupTime
		if rm.Info.Active() && (epoch == nil && longAfterStart || epoch != nil && *epoch > 0) || !rm.Info.Active() && longAfterStart && epoch != nil && *epoch > 1 {
			failover := Failover{Time: rm.Info.Started, Count: 1, To: rm.ID, BeforeStart: true, Cause: UnknownCause}
			if managers := s.ResourceManagers; len(managers) <= 2 {
				other := len(managers) - 1 - i
				failover.From = managers[other].ID
				failover.Cause, failover.Evidence = s.earlierCause(other, failover.Time)
			}
			earlier = append(earlier, failover)
		}
	}
	slices.SortFunc(earlier, func(a, b Failover) int { return b.Time.Compare(a.Time) })
	return earlier
}

// earlierCause has only what the ResourceManager that stepped down still shows, which does not say when a pause was.
func (s *state) earlierCause(index int, at time.Time) (FailoverCause, string) {
	from, session := s.ResourceManagers[index], s.settings.Store.SessionTimeout
	started, paused := from.process.Started, s.history[index].lastGCPause.Seconds()
	if jvm := from.JVM; jvm.InfoPauses != nil && *jvm.InfoPauses > 0 && jvm.PausedSeconds != nil && !from.Info.Active() {
		paused = max(paused, *jvm.PausedSeconds / *jvm.InfoPauses) // for a few seconds after it has stepped down
	}
	switch {
	case from.Up != nil && !*from.Up:
		return Restart, from.ID + " is down"
	case started.After(at):
		return Restart, from.ID + " has been restarted since"
	case paused >= session.Seconds()/2:
		return Pause, pauseEvidence(from.ID, paused, session)
	case at.Sub(started) < startupTime: // a kill and a quick start, before its lock had expired
		return Restart, from.ID + " was started just before"
	}
	return UnknownCause, ""
}
