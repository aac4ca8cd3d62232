package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

func failHere(f Facts) condition.Answer {
	// YARN sends no work to a node that it finds unhealthy. It does to one that only fails a script which YARN ignores.
	if unhealthy := f.worker.Own.Named("unhealthy"); unhealthy != nil && unhealthy.Blocks {
		return condition.Clear()
	}
	outage := f.everywhere.Condition
	isPartOfOutage := outage != nil && outage.Blocks && f.worker.Tracker.Last().Conditions.Named(FailHere) == nil
	if accusation := f.accused[f.worker]; accusation != nil && !isPartOfOutage {
		return condition.Holds(*failsHere(f.worker, accusation))
	}
	return condition.ClearUnless(f.notCompared())
}

// accuseWorkers asks for less proof of failures that have already convicted several workers, as one more of those is no rare event.
func (f *fleet) accuseWorkers() map[*Worker][]*sample {
	accused, convicting := map[*Worker][]*sample{}, map[uint32]bool{}
	for i := range f.workers {
		w := &f.workers[i]
		if accusers := f.accusersOf(w); accusers != nil {
			accused[w] = accusers
			for _, o := range failuresOf(accusers) {
				convicting[o.Kind] = true
			}
		}
	}
	if len(accused) < severalApplications {
		return accused
	}
	proof := proofAmong(len(f.workers) / len(accused))
	for i := range f.workers {
		w := &f.workers[i]
		if accused[w] != nil {
			continue
		}
		if accusers := accuse(f.observe(w, func(kind uint32) bool { return convicting[kind] }), proof); accusers != nil {
			accused[w] = accusers
		}
	}
	return accused
}

// accusersOf tries each kind of failure that several applications have met on the worker.
// It then tries all kinds together, as bad memory gives each application an error of its own.
func (f *fleet) accusersOf(w *Worker) []*sample {
	proof, runsOfKind, failingRuns := proofAmong(len(f.workers)), map[uint32]int{}, 0
	for i := range w.runs {
		kinds := f.kindsIn(&w.runs[i])
		failingRuns += min(1, len(kinds))
		for _, kind := range kinds {
			runsOfKind[kind]++
		}
	}
	for _, common := range slices.Sorted(maps.Keys(runsOfKind)) {
		if runsOfKind[common] < severalApplications {
			continue
		}
		if accusers := accuse(f.observe(w, func(kind uint32) bool { return kind == common }), proof); accusers != nil {
			return accusers
		}
	}
	if failingRuns < severalApplications || len(runsOfKind) == 1 {
		return nil
	}
	// Unrelated failures meet by chance more often, so it takes one application more.
	return accuse(f.observe(w, func(uint32) bool { return true }), proof-math.Log(skewed))
}

// isEvidence reports whether the batch is a failure that can still count against its worker.
func (f *fleet) isEvidence(r *run, b *digest.Batch) bool {
	return b.Failed > 0 && b.Origin.MayBeTheNode() && f.now.Sub(r.endOf(b)) <= condition.EvidenceTime
}

func (f *fleet) kindsIn(r *run) (kinds []uint32) {
	for b := range r.all {
		if f.isEvidence(r, b) && !slices.Contains(kinds, b.Kind) {
			kinds = append(kinds, b.Kind)
		}
	}
	return kinds
}

// accuse returns the samples that prove the worker broken, or nil. It tries each minute as the start of the fault, so that a good past hides no new one.
func accuse(observations []observation, proof float64) (accusers []*sample) {
	var samples samples
	var sinceFault []observation
	strongest, hasNewFailure := proof, false
	for i, o := range slices.Backward(observations) {
		samples.add(o)
		hasNewFailure = hasNewFailure || o.failed > 0
		if !hasNewFailure || i > 0 && observations[i-1].time()/60 == o.time()/60 {
			continue
		}
		hasNewFailure = false
		if evidence, against := samples.weigh(); evidence >= strongest && areIndependent(against) {
			strongest, accusers, sinceFault = evidence, against, observations[i:]
		}
	}
	if rest, isMended := afterRepair(sinceFault); isMended {
		return accuse(rest, proof)
	}
	return accusers
}

func failsHere(w *Worker, accusers []*sample) *condition.Condition {
	var all tally
	var expected float64
	var units []string
	for _, s := range accusers {
		all = tally{all.good + s.good, all.failed + s.failed}
		expected += s.usualShare * float64(s.total())
		units = append(units, s.part[0].unit().String())
	}
	failures := failuresOf(accusers)
	first := slices.MinFunc(failures, func(a, b observation) int { return cmp.Compare(b.EndAge, a.EndAge) })
	last := slices.MinFunc(failures, func(a, b observation) int { return cmp.Compare(a.EndAge, b.EndAge) })
	slices.Sort(units)
	summary := fmt.Sprintf("%d of %d %s of %d applications failed here, against %.0f%% on other workers",
		all.failed, all.total(), english.WordSeries(slices.Compact(units), "and"), applicationsIn(failures), 100*expected/float64(all.total()))
	quotes := w.quoteOfFailures()
	if last.Unit != digest.Tasks || quotes == nil { // a task's quote has all that its How has
		summary += "; the last " + last.How
	}
	return &condition.Condition{
		Blocks: true, Since: first.run.endOf(first.Batch), Quotes: quotes, Summary: digest.Sentence(summary),
		Cure: "stop its NodeManager, and leave it down until the host is repaired; find what this host lacks: its own page has the failures; " +
			"this clears when work succeeds there, at a restart, or after 15 minutes without such a failure",
	}
}
