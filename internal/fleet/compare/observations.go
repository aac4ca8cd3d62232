package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/ledger"
)

// observation is a batch on the worker that is being judged.
type observation struct {
	// run is the batch's, and part the worker's part of its cohort.
	run  *run
	part []run
	*digest.Batch
	tally
}

func (o observation) starts() ledger.Starts { return o.run.startsOf(o.Batch) }

// time puts a good batch after all failures that began before any of it.
func (o observation) time() int64 {
	if o.failed > 0 {
		return o.starts().Earliest()
	}
	return o.starts().Latest
}

// scaled keeps the share of its tasks that goes with the starts which match.
func (o observation) scaled(matches func(second int64) bool) observation {
	var starts vote
	for second := range o.starts().All() {
		starts = starts.with(matches(second))
	}
	o.tally = tally{o.good * starts.yes / max(1, starts.of), o.failed * starts.yes / max(1, starts.of)}
	return o
}

// observe returns the failures that match, and the good batches of the same units. The earliest is first.
func (f *fleet) observe(w *Worker, matches func(kind uint32) bool) (observations []observation) {
	for runs := range w.runsByUnit() {
		var ofUnit []observation
		for part := range splitBy(runs, func(r *run) *cohort { return r.cohort }) {
			for i := range part {
				for b := range part[i].all {
					if b.Good > 0 || f.isEvidence(&part[i], b) && matches(b.Kind) {
						ofUnit = append(ofUnit, observation{&part[i], part, b, tally{int(b.Good), int(b.Failed)}})
					}
				}
			}
		}
		if slices.ContainsFunc(ofUnit, func(o observation) bool { return o.failed > 0 }) {
			observations = append(observations, ofUnit...)
		}
	}
	slices.SortStableFunc(observations, func(a, b observation) int { return cmp.Or(cmp.Compare(a.time(), b.time()), b.failed-a.failed) })
	return withoutOutage(observations)
}

// withoutOutage drops the failures that one outage of a shared service would explain. While the NameNode is away, whatever starts fails,
// and all of that may be on one worker. So of the pauses in which these applications started nothing good anywhere, it drops the one with most failures.
// Only a pause that has hit more than one application counts. A single one's bad luck is allowed for in skewed,
// and on busy workers its tasks often begin many seconds apart with no outage at all.
func withoutOutage(observations []observation) []observation {
	// Two starts that are this many seconds apart count as simultaneous, as workers get their containers with their own heartbeats.
	const simultaneous = 3
	failures := slices.DeleteFunc(slices.Clone(observations), func(o observation) bool { return o.failed == 0 })
	withDownload := slices.ContainsFunc(failures, func(o observation) bool { return o.IsDownload })
	goodSeconds := seconds{}
	for _, o := range failures {
		for word, bits := range o.run.cohort.goodStarts(withDownload) {
			goodSeconds[word] |= bits
		}
	}
	good := goodSeconds.sorted()
	// pauses has the failed starts by the position of the next good start, and hit has their batches.
	pauses, hit := map[int][]int64{}, map[int][]observation{}
	for _, o := range failures {
		for second := range o.starts().All() {
			if next, isShared := slices.BinarySearch(good, second); !isShared {
				pauses[next] = append(pauses[next], second)
				hit[next] = append(hit[next], o)
			}
		}
	}
	var outage []int64
	for _, next := range slices.Sorted(maps.Keys(pauses)) {
		middle := (slices.Min(pauses[next]) + slices.Max(pauses[next])) / 2
		isWitnessed := next > 0 && middle-good[next-1] <= simultaneous || next < len(good) && good[next]-middle <= simultaneous
		if !isWitnessed && applicationsIn(hit[next]) > 1 && len(pauses[next]) > len(outage) {
			outage = pauses[next]
		}
	}
	for i, o := range observations {
		if o.failed > 0 {
			observations[i] = o.scaled(func(second int64) bool { return !slices.Contains(outage, second) })
		}
	}
	return slices.DeleteFunc(observations, func(o observation) bool { return o.total() == 0 })
}

// afterRepair looks for more good work in a row than the fault would allow, and returns the observations after that.
func afterRepair(observations []observation) (rest []observation, isMended bool) {
	const (
		byChance     = 0.001
		highestShare = 0.8 // or one good task would clear a node on which all had failed
	)
	// before is each application's work up to the last failure, and since its good work after that.
	before, since := map[*run]tally{}, map[*run]int{}
	lastFailure := int64(math.MinInt64)
	for i, o := range observations {
		switch {
		case o.failed > 0:
			for r, good := range since {
				before[r] = tally{before[r].good + good, before[r].failed}
			}
			clear(since)
			lastFailure = max(lastFailure, o.starts().Latest)
			before[o.run] = tally{before[o.run].good, before[o.run].failed + o.failed}
			continue
		case len(before) == 0:
			continue
		}
		later := o.scaled(func(second int64) bool { return second > lastFailure }).good
		if later < o.good {
			before[o.run] = tally{before[o.run].good + o.good - later, before[o.run].failed}
		}
		since[o.run] += later
		var hit vote
		var ofHit tally
		for _, t := range before {
			hit = hit.with(t.failed > 0)
			if t.failed > 0 {
				ofHit = tally{ofHit.good + t.good, ofHit.failed + t.failed}
			}
		}
		chance := 1.0
		for r, good := range since {
			isSpared := (float64(hit.of-hit.yes) + spared) / float64(hit.of+1)
			if before[r].failed > 0 {
				isSpared = skewed // its next stage may not need what is missing
			}
			chance *= isSpared + (1-isSpared)*math.Pow(1-min(ofHit.share(), highestShare), float64(good))
		}
		if hit.yes >= severalApplications && chance < byChance {
			return observations[i+1:], true
		}
	}
	return nil, false
}
