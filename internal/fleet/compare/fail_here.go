package compare

import (
	"fmt"
	"maps"
	"math"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

const (
	// skewed is the chance that an application fails on an innocent node for a reason of its own, as when a task with bad input is retried there.
	// It caps what any one application can prove.
	skewed = 0.01
	// spared is the chance that a node's fault does not touch an application, which may not need what is missing.
	spared = 0.3
	// A node is accused only if it loses leastShare of these containers, and leastFactor times as many as the other workers do.
	leastShare, leastFactor = 0.1, 2
	// witnessTime is how long before a failure the application must still have worked elsewhere.
	witnessTime = 2 * time.Minute
	// mendedOdds are those against a run of good containers that shows the fault to be gone.
	mendedOdds = 10_000
)

// sample is one application's tasks on the suspect.
type sample struct {
	tally
	// expected is how many of them would have failed on the other workers, of whose containers witnesses count.
	expected  float64
	witnesses int
	latest    time.Time
}

// evidence is the logarithm of the odds for a broken node against an innocent one.
// On a broken node, and for a skewed application, any share of failures is as likely as another.
func (s sample) evidence(flakiness float64) float64 {
	const maxWitnesses = 50 // workers never get quite the same tasks, however many there are
	usual, witnesses := s.expected/float64(s.total()), float64(min(s.witnesses, maxWitnesses))
	// Before any witness, an application is taken to be as flaky as the fleet's are.
	failures, successes := flakiness+usual*witnesses, 1+(1-usual)*witnesses
	asElsewhere := logBeta(failures+float64(s.failed), successes+float64(s.good)) - logBeta(failures, successes)
	anyShare := logBeta(1+float64(s.failed), 1+float64(s.good))
	innocent := skewed + (1-skewed)*math.Exp(asElsewhere-anyShare)
	evidence := math.Log(spared + (1-spared)/innocent)
	if float64(s.failed) <= s.expected {
		return min(0, evidence)
	}
	return evidence
}

func logBeta(a, b float64) float64 {
	logGamma := func(x float64) float64 {
		value, _ := math.Lgamma(x) // the sign is that of x
		return value
	}
	return logGamma(a) + logGamma(b) - logGamma(a+b)
}

// suspicion gathers a worker's evidence minute by minute. It starts afresh whenever that speaks for the worker, so that a good past hides no new fault.
type suspicion struct {
	flakiness float64
	samples   map[string]sample
	proven    bool
	// first and last are the times of its failures, and how is what has happened in the last.
	first, last time.Time
	how         string
	// upToLast is all tasks up to the last failure, whether they have witnesses or not. goodSince came after it.
	upToLast  tally
	goodSince int
}

func (s *suspicion) add(b batch, usual float64, witnesses int) {
	if b.Failed == 0 {
		s.goodSince += int(b.Good)
	}
	if witnesses == 0 {
		return
	}
	if s.samples == nil {
		s.samples = map[string]sample{}
	}
	one := s.samples[b.Application]
	one.add(b)
	one.expected += usual * float64(b.Good+b.Failed)
	one.witnesses, one.latest = witnesses, b.time
	s.samples[b.Application] = one
	if isUnusual := float64(b.Failed) > leastFactor*usual*float64(b.Good+b.Failed); !isUnusual {
		return
	}
	if s.first.IsZero() {
		s.first = b.time
	}
	s.last, s.how = b.time, b.How
	s.upToLast.add(b)
	s.upToLast.good += s.goodSince
	s.goodSince = 0
}

// sum counts as accusers the applications that speak against the worker.
func (s *suspicion) sum() (all sample, evidence float64, accusers int) {
	for _, one := range s.samples {
		own := one.evidence(s.flakiness)
		evidence += own
		all.good, all.failed, all.expected = all.good+one.good, all.failed+one.failed, all.expected+one.expected
		if own > 0 {
			accusers++
		}
	}
	return all, evidence, accusers
}

// isMended reports whether more containers in a row have been good than the fault would allow.
func (s *suspicion) isMended() bool {
	const highestShare = 0.8 // or one good container would clear a node on which all had failed
	return math.Pow(1-min(s.upToLast.share(), highestShare), float64(s.goodSince)) < 1.0/mendedOdds
}

func (s *suspicion) endMinute(proof float64) {
	if s.first.IsZero() || s.isMended() {
		*s = suspicion{flakiness: s.flakiness}
		return
	}
	all, evidence, accusers := s.sum()
	isFarMore := all.share() >= leastShare && float64(all.failed) >= leastFactor*all.expected
	if evidence <= 0 {
		*s = suspicion{flakiness: s.flakiness}
	} else if evidence >= proof && accusers >= severalApplications && isFarMore {
		s.proven = true
	}
}

func failHere(f Facts) condition.Answer {
	// YARN sends no work to a node that it finds unhealthy. It does to one that only fails a script which YARN ignores.
	if unhealthy := f.worker.Own.Named("unhealthy"); f.worker.Own.Named("nodemanager_down") != nil || unhealthy != nil && unhealthy.Blocks {
		return condition.Clear()
	}
	own, ownByMinute := f.tasksByApplication(f.worker), f.workingByMinute(f.tasks(f.worker))
	s := suspicion{flakiness: f.flakiness}
	var minute int64
	for b := range f.tasks(f.worker) {
		if b.minute() != minute {
			s.endMinute(f.proof())
			minute = b.minute()
		}
		usual, witnesses := f.elsewhere(b, own[b.Application], ownByMinute[minute])
		s.add(b, usual, witnesses)
	}
	s.endMinute(f.proof())
	if !s.proven || f.now.Sub(s.last) > condition.EvidenceTime {
		return condition.ClearUnless(f.notCompared())
	}
	// The proof has also weighed the applications of the minute before the first failure. The sentence is about what has happened since.
	maps.DeleteFunc(s.samples, func(_ string, one sample) bool { return one.latest.Before(s.first) })
	all, _, _ := s.sum()
	return condition.Holds(condition.Condition{
		Blocks: true, Since: s.first, Quotes: f.worker.quoteOfFailures(),
		Summary: digest.Sentence(fmt.Sprintf("%d of %d containers of %d applications failed here, against %.0f%% on other workers; the last %s",
			all.failed, all.total(), len(s.samples), 100*all.expected/float64(all.total()), s.how)),
		Cure: "stop its NodeManager; then find what this host lacks: its own page has the failed containers; " +
			"this clears when containers succeed there, at a restart, or after 15 minutes without such a failure",
	})
}

// elsewhere is the share of such a batch that fails on other workers. It has no witnesses unless two of them have run the application.
// Of the application's share, its share in that minute and the whole fleet's, it takes the one that is kindest to the suspect.
func (f Facts) elsewhere(b batch, ownOfApplication, ownOfMinute tally) (usual float64, witnesses int) {
	app := f.applications[b.Application]
	others := app.workers.without(ownOfApplication)
	if others.count < 2 || b.time.Sub(app.lastGood) > witnessTime {
		return 0, 0
	}
	thatMinute := f.byMinute[applicationMinute{app.id, b.minute()}].without(tally{int(b.Good), int(b.Failed)})
	wholeFleet := f.fleetByMinute[b.minute()].without(ownOfMinute)
	return max(others.mean(), thatMinute.mean(), wholeFleet.mean()), max(1, app.weight-min(ownOfApplication.total(), maxWeight)-app.heaviest)
}

// failedApplications is for the gate of a rollout, which must stop on less than proof: at the first node, no other may have run the same applications.
func (f Facts) failedApplications(failsEverywhere bool) (count int) {
	own := sumByApplication(f.batches(f.worker))
	tasks, nothingWorks := f.tasksByApplication(f.worker), true
	for id, here := range own {
		nothingWorks = nothingWorks && (here.mostlyFailed() || tasks[id].mostlyFailed())
	}
	for id, here := range own {
		app := f.applications[id]
		worksElsewhere := tasks[id].mostlyFailed() && 2*app.goodOn >= max(1, app.workers.count-1)
		failsOnlyHere := here.mostlyFailed() && app.all.failed == here.failed
		if worksElsewhere || nothingWorks && (failsOnlyHere || failsEverywhere) {
			count++
		}
	}
	return count
}
