package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/cluster/wait"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// Work is held if an application has made no progress for shortWait with no ApplicationMaster launched in its queue in that time, or for longWait while the queue moves.
	shortWait, longWait = time.Minute, 15 * time.Minute
	// registrationTime is far more than an ApplicationMaster takes to start.
	registrationTime = 3 * time.Minute
	// leastSilentAMs is more than one job's bug would explain.
	leastSilentAMs = 3
)

// isHeld reports whether the wait is one that room alone will not end.
// A limit that does its job is no incident, so an application at its limit counts only while it makes no progress.
func (w Wait) isHeld() bool {
	switch w.reason.Kind {
	case wait.AtLimit, wait.NeverFits:
		return w.isStill
	case wait.Unexplained: // a running one may only be waiting for a node that has its data
		return w.State == api.Accepted
	}
	return false
}

func queueLimit(f Facts) condition.Answer {
	if gap := cmp.Or(f.Waiting.sampleGap(), f.Nodes.Gap()); gap != "" {
		return condition.CannotTell(gap)
	}
	if f.schedulerIsStuck() {
		return condition.Clear()
	}
	b := f.Waiting.Backlog
	for _, held := range f.Waiting.Waits {
		if !held.isHeld() {
			continue
		}
		holders := slices.DeleteFunc(slices.Concat(b.Running, b.Accepted), func(app api.App) bool {
			return app.Queue != held.Queue || app.ID == held.Application || app.State == api.Accepted && !wait.IsLaunched(app)
		})
		// A queue that starts other applications is only working through its line.
		moves := slices.ContainsFunc(holders, func(app api.App) bool { return app.Listed.Sub(app.Launched) < shortWait })
		if !moves || held.app.Listed.Sub(held.Since) >= longWait {
			return condition.Holds(f.heldCondition(held, holders))
		}
	}
	return condition.ClearUnless(condition.GapIf(f.Waiting.AwaitsScheduler() && (b == nil || b.Queues == nil), "the queues cannot be read"))
}

func (f Facts) heldCondition(held Wait, holders []api.App) condition.Condition {
	count := english.Plural(held.Count, "application waits", "applications wait")
	if len(f.Waiting.Backlog.Accepted) >= SampleSize {
		count = "at least " + count
	}
	var free api.Size
	for _, partition := range f.Partitions {
		if partition.Name == held.app.Request.Partition {
			free = api.Size{{Resource: api.Memory, Value: partition.freeBytes()}}
		}
	}
	cond := condition.Condition{
		Since: held.Since, Cause: held.Queue + " " + held.reason.Setting, Cure: held.Cure,
		Summary: fmt.Sprintf("%s of %s waits in queue %s because %s", held.Application, held.User, held.Queue, held.Why),
	}
	if held.reason.Kind == wait.AtLimit {
		cond.Summary = fmt.Sprintf("queue %s holds work back by %s%s: %s, since %s UTC, with %s free",
			held.Queue, held.reason.Setting, heldBy(holders), count, held.Since.UTC().Format("15:04"), free)
		cond.Cure += fmt.Sprintf("; %s of %s waits because %s", held.Application, held.User, held.Why)
	}
	return cond
}

func deadlock(f Facts) condition.Answer {
	if gap := cmp.Or(f.Waiting.sampleGap(), f.Nodes.Gap()); gap != "" {
		return condition.CannotTell(gap)
	}
	patience := shortWait
	if f.IsElastic { // its ApplicationMasters usually wait for new nodes
		patience = longWait
	}
	var since time.Time
	stuck := f.Waiting.deadlocked
	for _, app := range stuck {
		if last := cmp.Or(f.Waiting.Backlog.waitsSince(app), app.Launched, app.Started); last.After(since) {
			since = last
		}
	}
	if stuck == nil || stuck[0].Listed.Sub(since) < patience {
		return condition.Clear()
	}
	youngest := slices.MaxFunc(stuck, func(a, b api.App) int { return a.Started.Compare(b.Started) })
	return condition.Holds(condition.Condition{
		Blocks: true, Since: since, Cure: wait.DeadlockCure,
		Summary: fmt.Sprintf("a deadlock: the ApplicationMasters of %d applications %s have taken all the room, and each waits for a container; the youngest is %s",
			len(stuck), whose(stuck), youngest.ID),
	})
}

// heldBy names the one that has run longest.
func heldBy(holders []api.App) string {
	if len(holders) == 0 {
		return ""
	}
	first := slices.MinFunc(holders, func(a, b api.App) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	if len(holders) == 1 {
		return fmt.Sprintf(", held by %s of %s", first.ID, first.User)
	}
	return fmt.Sprintf(", held by %s of %s and %d more", first.ID, first.User, len(holders)-1)
}

// unregistered has those whose ApplicationMaster was launched, and has not called the ResourceManager.
func (w *Waiting) unregistered() []api.App {
	return slices.DeleteFunc(slices.Clone(w.sample), func(app api.App) bool { return !wait.IsLaunched(app) })
}

func amsSilent(f Facts) condition.Answer {
	if gap := f.Waiting.sampleGap(); gap != "" {
		return condition.CannotTell(gap)
	}
	// An application's own launch time is that of its first attempt. The log's address shows whether the attempt is still the one that was dated.
	launched := func(app api.App) time.Time {
		if attempt := cmp.Or(f.Waiting.Backlog, &Backlog{}).Attempts[app.ID]; strings.Contains(app.AMLog, attempt.Container) {
			return attempt.LastAllocation
		}
		return time.Time{}
	}
	isRecent := func(app api.App) bool {
		return launched(app).IsZero() || app.Listed.Sub(launched(app)) < registrationTime
	}
	silent := slices.DeleteFunc(f.Waiting.unregistered(), isRecent)
	if len(silent) < leastSilentAMs {
		return condition.Clear()
	}
	first := silent[0]
	if first.AMHost == "" {
		return condition.Holds(condition.Condition{
			Since: launched(first), Cure: wait.NotSentCure,
			Summary: fmt.Sprintf("%d ApplicationMasters %s got containers minutes ago and have not registered; the first was sent to no node", len(silent), whose(silent)),
		})
	}
	cure := "read the ApplicationMaster's log of " + first.ID + ", as it may be these jobs' own fault; " + cmp.Or(first.AMLog, "yarn logs") + " has it; " +
		"if there is none, its container has not started, and the page of " + first.AMHost + " says why"
	if slices.Contains(f.HostsWithStuckContainers, first.AMHost) {
		cure = "see the page of " + first.AMHost + ", where containers are stuck"
	}
	return condition.Holds(condition.Condition{
		Since: launched(first), Cure: cure,
		Summary: fmt.Sprintf("%d ApplicationMasters %s were launched minutes ago and have not registered, the first on %s", len(silent), whose(silent), first.AMHost),
	})
}
