package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
)

const (
	// An application lags on a worker if its containers take lagFactor times as long there, and lagSeconds more.
	lagFactor, lagSeconds = 3, 10
	// lagOnSlowNode is the share of applications that lag on a slow node. The others wait for something else than the node.
	lagOnSlowNode = 0.7
	// leastLagByChance holds even if no application lags on another worker: some always have a task with more data.
	leastLagByChance = 0.01
	// maxCompared is the worker's latest applications. They are few enough for a cure to show.
	maxCompared = 40
)

// runs is the tasks of one application that have succeeded on one worker.
type runs struct {
	count   int32
	seconds float32
	latest  time.Time
}

// mean is at least a second, as the log's times are no better.
func (r runs) mean() float64 { return max(1, float64(r.seconds)/float64(r.count)) }

// pace is how long an application's tasks take on the workers. It sums logarithms, so that a straggler counts for little.
type pace struct {
	workers       int
	sum, quickest float64
}

// speeds has each application's pace, and how often one lags anywhere.
type speeds struct {
	paces map[string]pace
	lags  vote
}

// timing is how long one application's tasks take on one worker, and on the others.
type timing struct {
	here, elsewhere float64
	latest          time.Time
}

func (t timing) lags() bool {
	return t.here >= lagFactor*t.elsewhere && t.here >= t.elsewhere+lagSeconds
}

func (f *fleet) runsOn(w *Worker) map[string]runs {
	byApplication := map[string]runs{}
	for b := range f.tasks(w) {
		if before := byApplication[b.Application]; b.Succeeded > 0 {
			byApplication[b.Application] = runs{before.count + b.Succeeded, before.seconds + b.Seconds, b.time}
		}
	}
	return byApplication
}

func (f *fleet) sumSpeeds() speeds {
	s := speeds{paces: map[string]pace{}}
	for i := range f.workers {
		for id, here := range f.runsOn(&f.workers[i]) {
			p, own := s.paces[id], math.Log(here.mean())
			if p.workers == 0 || own < p.quickest {
				p.quickest = own
			}
			s.paces[id] = pace{p.workers + 1, p.sum + own, p.quickest}
		}
	}
	for i := range f.workers {
		for _, one := range s.timings(f.runsOn(&f.workers[i])) {
			s.lags = s.lags.with(one.lags())
		}
	}
	return s
}

// timings needs two other workers, and leaves out the quickest, which may be lying.
func (s speeds) timings(byApplication map[string]runs) []timing {
	timings := make([]timing, 0, len(byApplication))
	for id, here := range byApplication {
		if p := s.paces[id]; p.workers >= 3 {
			others := (p.sum - math.Log(here.mean()) - p.quickest) / float64(p.workers-2)
			timings = append(timings, timing{here.mean(), math.Exp(others), here.latest})
		}
	}
	return timings
}

// lagByChance is how often an application lags on the other workers.
func (s speeds) lagByChance(own []timing) float64 {
	others := s.lags
	for _, one := range own {
		others.of--
		if one.lags() {
			others.yes--
		}
	}
	return max(leastLagByChance, float64(others.yes)/float64(max(1, others.of)))
}

func slow(f Facts) condition.Answer {
	timings := f.speeds.timings(f.runsOn(f.worker))
	slices.SortFunc(timings, func(a, b timing) int {
		return cmp.Or(b.latest.Compare(a.latest), cmp.Compare(a.here, b.here), cmp.Compare(a.elsewhere, b.elsewhere))
	})
	byChance := f.speeds.lagByChance(timings)
	var lagging []timing
	var evidence float64
	// It goes back in time until the applications are enough for a proof, or the latest ones have shown that the node is quick again.
	for i, one := range timings[:min(len(timings), maxCompared)] {
		if one.lags() {
			lagging = append(lagging, one)
			evidence += math.Log(lagOnSlowNode / byChance)
		} else {
			evidence += math.Log((1 - lagOnSlowNode) / (1 - min(byChance, lagOnSlowNode)))
		}
		switch {
		case evidence < -f.proof()/3:
			return condition.Clear()
		case evidence >= f.proof() && len(lagging) >= severalApplications:
			return slowCondition(f, lagging, i+1)
		}
	}
	return condition.ClearUnless(f.notCompared())
}

// slowCondition takes the latest first.
func slowCondition(f Facts, lagging []timing, compared int) condition.Answer {
	latest := lagging[0]
	if ended := latest.latest.Add(time.Duration(latest.here * float64(time.Second))); f.now.Sub(ended) > condition.EvidenceTime {
		return condition.Clear()
	}
	return condition.Holds(condition.Condition{
		Since: lagging[len(lagging)-1].latest,
		Summary: fmt.Sprintf("the containers of %d of its last %d applications took far longer here than on other workers, the latest one's %.0f s against %.0f s",
			len(lagging), compared, latest.here, latest.elsewhere),
		Cure: "look at this host's load, swap, CPU frequency, disks and network; " +
			"jobs wait for their slowest task, so stop its NodeManager if the cure will take time",
	})
}
