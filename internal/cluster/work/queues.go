package work

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/yarnlog"
)

const (
	// A queue is held if an application has waited for shortWait with no ApplicationMaster launched in that time, or for longWait while the queue moves.
	shortWait, longWait = time.Minute, 15 * time.Minute
	// registrationTime is far more than an ApplicationMaster takes to start.
	registrationTime = 3 * time.Minute
	// leastSilentAMs is more than one job's bug would explain.
	leastSilentAMs = 3
)

// limitBehind takes an ACCEPTED application. It is empty unless the scheduler is what that waits for.
func limitBehind(app api.App) string {
	says := func(words string) bool { return strings.Contains(app.Diagnostics, words) }
	switch {
	case app.State != api.Accepted:
		return ""
	case says("Queue's AM resource limit exceeded"):
		return "maximum-am-resource-percent"
	case says("User's AM resource limit exceeded"):
		return "user-limit-factor"
	case says("exceeds maximum AM resource allowed"):
		return "maxAMShare"
	case says("maximum limit of runnable applications"):
		return "maxRunningApps or max-parallel-apps"
	case says("exceeds current queue or its parents maximum"):
		return "maxResources"
	case says("waiting for resources to be assigned for AM"):
		return "its capacity or user limit, or the ApplicationMaster's size"
	}
	return ""
}

var amPartition = regexp.MustCompile(`AM Partition = (\S+?) ?;`)

func partitionOf(app api.App) string {
	if match := amPartition.FindStringSubmatch(app.Diagnostics); match != nil {
		return match[1]
	}
	return api.DefaultPartition
}

// heldBack has the applications that have waited for the scheduler for some time, in a partition with room. The oldest is first.
func heldBack(sample []api.App, partitions []Partition) []api.App {
	return slices.DeleteFunc(slices.Clone(sample), func(app api.App) bool {
		hasRoom := slices.ContainsFunc(partitions, func(p Partition) bool { return p.Name == partitionOf(app) && p.UsableNodes > 0 && !p.Full })
		return !isHeld(app) || !hasRoom
	})
}

// HeldQueues has the first few in which the scheduler has let an application wait.
func (w *Waiting) HeldQueues() (queues []string) {
	const most = 3
	for _, app := range w.sample {
		if isHeld(app) && len(queues) < most && !slices.Contains(queues, app.Queue) {
			queues = append(queues, app.Queue)
		}
	}
	return queues
}

func isHeld(app api.App) bool { return app.Age() >= shortWait && limitBehind(app) != "" }

func queueLimit(f Facts) condition.Answer {
	if gap := cmp.Or(f.Waiting.sampleGap(), f.Nodes.Gap()); gap != "" {
		return condition.CannotTell(gap)
	}
	if f.schedulerIsStuck() {
		return condition.Clear()
	}
	held := heldBack(f.Waiting.sample, f.Partitions)
	if f.Waiting.Partitions != nil {
		held = heldBack(held, f.Waiting.Partitions)
	}
	if len(held) == 0 {
		return condition.Clear()
	}
	oldest := held[0]
	elsewhere := func(app api.App) bool { return app.Queue != oldest.Queue }
	held = slices.DeleteFunc(held, elsewhere)
	holders := slices.DeleteFunc(slices.Concat(f.Waiting.Running, f.Waiting.unregistered()), elsewhere)
	moves := slices.ContainsFunc(holders, func(app api.App) bool { return app.Listed.Sub(app.Launched) < shortWait })
	if moves && oldest.Age() < longWait {
		return condition.Clear()
	}
	count, limit := english.Plural(len(held), "application waits", "applications wait"), limitBehind(oldest)
	if len(f.Waiting.sample) >= SampleSize {
		count = "at least " + count
	}
	free := f.Partitions[slices.IndexFunc(f.Partitions, func(p Partition) bool { return p.Name == partitionOf(oldest) })].freeBytes()
	return condition.Holds(condition.Condition{
		Since: oldest.Started, Cause: oldest.Queue + " " + limit,
		Summary: fmt.Sprintf("queue %s holds work back by %s%s: %s, since %s UTC, with %s free",
			oldest.Queue, limit, heldBy(holders), count, oldest.Started.UTC().Format("15:04"), humanize.IBytesN(uint64(free), 3)),
		Cure: "raise that limit and run yarn rmadmin -refreshQueues, or end what holds the queue; of " + oldest.ID + " YARN says: " +
			yarnlog.QuoteDiagnostics(oldest.Listed, oldest.Diagnostics).Text,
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
	return slices.DeleteFunc(slices.Clone(w.sample), func(app api.App) bool {
		return app.State != api.Accepted || app.Unmanaged || !strings.Contains(app.Diagnostics, "AM container is launched")
	})
}

func amsSilent(f Facts) condition.Answer {
	if gap := f.Waiting.sampleGap(); gap != "" {
		return condition.CannotTell(gap)
	}
	isRecent := func(app api.App) bool { return app.Listed.Sub(cmp.Or(app.Launched, app.Started)) < registrationTime }
	silent := slices.DeleteFunc(f.Waiting.unregistered(), isRecent)
	if len(silent) < leastSilentAMs {
		return condition.Clear()
	}
	return condition.Holds(condition.Condition{
		Since:   silent[0].Launched,
		Summary: fmt.Sprintf("%d ApplicationMasters %s were launched minutes ago and have not registered, the first on %s", len(silent), whose(silent), silent[0].AMHost),
		Cure: "read the ApplicationMaster's log of " + silent[0].ID + ", as it may be these jobs' own fault; " +
			cmp.Or(silent[0].AMLog, "yarn logs") + " has it; " +
			"if that retries a connection, check yarn.resourcemanager.scheduler.address in the workers' configuration, and the firewall",
	})
}
