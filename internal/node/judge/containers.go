package judge

import (
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/ledger"
)

// inARow is how many failures make a pattern. Fewer can be one job's bad luck.
const inARow = 3

// Containers is the ledger, and what the conditions make of it.
type Containers struct {
	// Recent are the ends of the last half hour. While the NodeManager is down, that is the half hour before its end.
	Recent ledger.Entries
	// Totals is nil unless the log shows containers.
	Totals map[ledger.Cause]int
	// Tasks is nil while Totals is.
	Tasks map[ledger.TaskEnd]int
	// Proven counts the applications whose work has succeeded since the NodeManager's start, up to digest.Proof.
	Proven int
	// FailureHistory is from the NodeManager's counters.
	FailureHistory FailureHistory

	// until is the present, or the end of a NodeManager that is down. No evidence expires after that, as no work could refute it.
	until time.Time
	// evidence is the part of Recent since the NodeManager's start and the last gap in its log, without the failures whose cause has been mended.
	evidence  ledger.Entries
	running   ledger.Entries
	selfTests []SelfTest
	// lastStart is when the NodeManager last accepted a container whose command then ran.
	lastStart time.Time
	// unexplained is how many containers have failed in a row by the counters, if the log does not account for them.
	unexplained int
	// unordered is how many more may have, where the counters give only a total and the log does not show the order.
	unordered int
}

// addContainers takes refused, the count of refused starts over all of the NodeManager's starts.
func (s *Snapshot) addContainers(seen Observed, selfTests []SelfTest, counters counters, refused int, until time.Time) {
	n, c := &s.NodeManager, &s.Containers
	var book ledger.Ledger
	if seen.Log != nil {
		book, c.running = seen.Log.Value.Ledger, seen.Log.Value.Log.Running
	}
	c.until, c.selfTests = until, selfTests
	c.Recent = book.Entries.After(until.Add(-ledger.Window))
	if n.Log.Detailed || len(book.Totals) > 0 {
		c.Totals = map[ledger.Cause]int{}
		for _, cause := range ledger.Causes() {
			c.Totals[cause] = book.Totals[cause]
		}
		c.Tasks = map[ledger.TaskEnd]int{}
		maps.Copy(c.Tasks, book.Tasks)
		// Most refusals leave no line in the log, and only the counters have them.
		c.Totals[ledger.Refused] = max(c.Totals[ledger.Refused], refused)
	}
	// The containers that ended well may be in a gap. So the failures before one prove nothing together with those after it.
	unbroken := c.Recent.After(n.evidenceBegins()).Where(func(entry *ledger.Entry) bool { return !entry.First.Before(n.Log.AfterGap) })
	c.evidence, c.lastStart = withoutMended(unbroken, selfTests), unbroken.LastStart()
	if n.Log.LastRunning.After(c.lastStart) {
		c.lastStart = n.Log.LastRunning
	}

	failures := counters.failures
	c.FailureHistory = failures
	hasRecentGap := n.Log.AfterGap.After(n.Started) && until.Sub(n.Log.AfterGap) < condition.EvidenceTime
	ends := unbroken.Containers()
	showsTooLittle := hasRecentGap && ends.Count() == ends.Failures().Count() && ends.Count() < inARow
	logKeepsUp := book.LastEnd.After(n.Started) && book.LastEnd.After(failures.FailedAfter) && !showsTooLittle
	if logKeepsUp || until.Sub(failures.FailedBefore) >= condition.EvidenceTime {
		return
	}
	c.unexplained = failures.InARow
	if !n.Log.Detailed || hasRecentGap { // or else the log shows that they are old
		c.unordered = failures.Unordered
	}
}

// addProof outlasts the ledger, so that a node stays proven while it gets no work.
func (s *Snapshot) addProof(proven []string) []string {
	if len(proven) < digest.Proof {
		lead := map[string]int{} // of each application's successes over its failures
		for _, entry := range s.Containers.evidence {
			if entry.IsProof() && entry.Accepted.After(s.NodeManager.Started) {
				lead[entry.Application] += entry.Count
			} else if entry.Cause.IsFailure() && entry.Origin.MayBeTheNode() {
				lead[entry.Application] -= entry.Count - entry.Retries
			}
		}
		for _, application := range slices.Sorted(maps.Keys(lead)) {
			if lead[application] > 0 && !slices.Contains(proven, application) && len(proven) < digest.Proof {
				proven = append(slices.Clip(proven), application)
			}
		}
	}
	s.Containers.Proven = len(proven)
	return proven
}

// ForComparison is the containers and tasks that show how the node works now: those that still count as evidence, and those that run.
func (s *Snapshot) ForComparison() ledger.Entries {
	entries := slices.Concat(s.Containers.evidence.After(s.Time.Add(-ledger.Window)), s.Containers.running)
	if s.Conditions.Named(StartsRefused) != nil && len(entries.Of(ledger.Refused)) == 0 { // the log has no line on these
		entries = append(entries, s.NodeManager.Log.Unanswered...)
	}
	return entries
}

// noStartSince keeps the failures after which no container has started.
func (c Containers) noStartSince(failures ledger.Entries) ledger.Entries {
	return failures.Where(func(failure *ledger.Entry) bool { return failure.Accepted.After(c.lastStart) })
}

// fresh keeps the entries that still count as evidence.
func (f Facts) fresh(entries ledger.Entries) ledger.Entries {
	return entries.After(f.Containers.until.Add(-condition.EvidenceTime))
}

// ofSeveralOwners is true for three applications of two users, which do not make the same mistake by chance.
func ofSeveralOwners(failures ledger.Entries) bool {
	return len(failures.Applications()) >= 3 && len(failures.Users()) >= 2
}

// LastFailure is when a container or a task last failed or was refused, while a warning rests on such failures. Otherwise, and without the log, it is zero.
func (s *Snapshot) LastFailure() time.Time {
	failures := slices.Concat(s.Containers.Recent.Containers().Failures(), s.Containers.Recent.Tasks().Failures(), s.NodeManager.Log.Unanswered)
	if len(failures) == 0 || s.Conditions.Named(ContainersFailing) == nil && s.Conditions.Named(StartsRefused) == nil {
		return time.Time{}
	}
	return failures.Latest().Last
}
