package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

// job is a simulated application. None of its troubles is a node's fault.
type job struct {
	id, user string
	// workers get some of its tasks in each minute until it ends.
	workers []int
	ends    int
	// flakiness is the share of its tasks that fail anywhere. Tasks take seconds, give or take spread in the logarithm.
	flakiness, seconds, spread float64
	// needsPython is for a fault that only some jobs meet.
	needsPython bool
}

// plant is a fault of one node.
type plant struct {
	name string
	cond condition.Name
	hit  func(j *job) (failing, slowness float64)
}

func plants() []plant {
	return []plant{
		{"black-hole", FailHere, func(*job) (float64, float64) { return 1, 1 }},
		{"no-python", FailHere, func(j *job) (float64, float64) {
			if j.needsPython {
				return 1, 1
			}
			return 0, 1
		}},
		{"one-in-five", FailHere, func(*job) (float64, float64) { return 0.2, 1 }},
		{"slow", "slow", func(*job) (float64, float64) { return 0, 9 }},
	}
}

// planted is one of them on one worker, in minutes. It ends with a restart.
type planted struct {
	plant
	firstHit, found, ends int
}

type datedBatch struct {
	digest.Batch
	second int
}

// simulation is a cluster with a scheduler that prefers some workers, and an outage of all of them every six hours.
type simulation struct {
	*rand.Rand
	minute  int
	jobs    []*job
	started int
	ledgers [][]datedBatch
	faults  map[int]*planted

	wrong []string
	// delays has the minutes from each planted fault's first effect to its condition, or -1.
	delays       map[string][]int
	outagesFound int
}

const plantedMinutes = 30

func (s *simulation) sinceOutage() int { return (s.minute + 360 - 100) % 360 }

func (s *simulation) startJob() {
	s.started++
	user := int(math.Min(30, s.ExpFloat64()*6))
	j := &job{
		id: (fmt.Sprint("application_1_", s.started)), user: (fmt.Sprint("user", user)), ends: s.minute + 1 + int(s.ExpFloat64()*2),
		seconds: math.Exp(2.5 + 0.7*s.NormFloat64()), spread: 0.1 + 0.9*s.Float64()*s.Float64(), needsPython: s.IntN(3) == 0,
	}
	switch luck := s.Float64(); {
	case luck < 0.02, user == 3: // one user's jobs are all broken
		j.flakiness = 1
	case luck < 0.06:
		j.flakiness = 0.1 + 0.4*s.Float64()
	case luck < 0.2:
		j.flakiness = 0.1 * s.Float64()
	}
	for range min(len(s.ledgers)/2, int(3/math.Pow(1-s.Float64(), 0.8))) {
		preferring := math.Pow(s.Float64(), 1.3)
		j.workers = append(j.workers, int(preferring*float64(len(s.ledgers))))
	}
	slices.Sort(j.workers)
	j.workers = slices.Compact(j.workers)
	s.jobs = append(s.jobs, j)
}

func (s *simulation) runTasks(j *job, worker int) {
	b := datedBatch{digest.Batch{Application: j.id, User: j.user}, 60*s.minute + s.IntN(60)}
	failing, slowness, fault := 0.0, 1.0, s.faults[worker]
	if fault != nil {
		failing, slowness = fault.hit(j)
	}
	if s.IntN(30) == 0 { // a skewed partition
		slowness *= 10
	}
	isOutage := s.sinceOutage() < 4 && (s.sinceOutage() > 0 || b.second%60 > 45)
	for range 1 + int(2*s.ExpFloat64()) {
		isHit := s.Float64() < failing
		if fault != nil && fault.firstHit < 0 && (isHit || fault.name == "slow") {
			fault.firstHit = s.minute
		}
		if isHit || isOutage || s.Float64() < j.flakiness {
			b.Failed++
			continue
		}
		b.Good, b.Succeeded = b.Good+1, b.Succeeded+1
		b.Seconds += float32(slowness * j.seconds * math.Exp(j.spread*s.NormFloat64()))
	}
	if s.IntN(500) == 0 { // a task with bad input, retried where that input is
		b.Failed += 4
	}
	s.ledgers[worker] = append(s.ledgers[worker], b)
}

func (s *simulation) work() {
	for range len(s.ledgers) / 4 {
		s.startJob()
	}
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool { return j.ends <= s.minute })
	for _, j := range s.jobs {
		for _, worker := range j.workers {
			s.runTasks(j, worker)
		}
		if j.ends == s.minute+1 && j.flakiness > 0.3 { // its ApplicationMaster fails with it
			am := j.workers[0]
			s.ledgers[am] = append(s.ledgers[am], datedBatch{digest.Batch{Application: j.id, User: j.user, Failed: 1, AM: true}, 60*s.minute + 59})
		}
	}
}

func (s *simulation) tendFaults() {
	for worker, fault := range s.faults {
		if fault.ends == s.minute {
			delay := -1
			if fault.found >= 0 {
				delay = fault.found + 1 - fault.firstHit
			}
			s.delays[fault.name], s.ledgers[worker] = append(s.delays[fault.name], delay), nil
			delete(s.faults, worker)
		}
	}
	if worker := s.IntN(len(s.ledgers)); s.minute%15 == 5 && s.faults[worker] == nil {
		s.faults[worker] = &planted{plants()[s.minute/15%len(plants())], -1, -1, s.minute + plantedMinutes}
	}
}

func (s *simulation) round() Result {
	second := 60 * (s.minute + 1)
	now, workers := time.Unix(int64(second), 0), make([]Worker, len(s.ledgers))
	for i, batches := range s.ledgers {
		slices.SortStableFunc(batches, func(a, b datedBatch) int { return a.second - b.second })
		batches = slices.DeleteFunc(batches[max(0, len(batches)-digest.MaxBatches):], func(b datedBatch) bool { return second-b.second > 1800 })
		s.ledgers[i], workers[i] = batches, Worker{Answered: now, Details: &digest.Details{UpSeconds: 1e6, Batches: make([]digest.Batch, len(batches))}}
		for k, b := range batches {
			b.Age = int32(second - b.second)
			workers[i].Details.Batches[k] = b.Batch
		}
	}
	return Fleet(workers, now)
}

func (s *simulation) score(result Result) {
	for worker, outcome := range result.Workers {
		for _, cond := range outcome.Conditions {
			switch fault := s.faults[worker]; {
			case fault == nil || fault.cond != cond.Name:
				s.wrong = append(s.wrong, fmt.Sprintf("minute %d, worker %d: %s", s.minute, worker, cond.Summary))
			case fault.found < 0:
				fault.found = s.minute
			}
		}
	}
	switch isNear := s.sinceOutage() < 7; {
	case result.Everywhere.Condition != nil && !isNear:
		s.wrong = append(s.wrong, fmt.Sprintf("minute %d: %s", s.minute, result.Everywhere.Condition.Summary))
	case result.Everywhere.Condition != nil && s.sinceOutage() == 3:
		s.outagesFound++
	}
}

// simulate fails on a false condition, a missed outage, or a black hole that takes over 5 minutes to find.
func simulate(t testing.TB, workers, minutes int, seed uint64) *simulation {
	t.Helper()
	s := &simulation{Rand: rand.New(rand.NewPCG(seed, 0)), ledgers: make([][]datedBatch, workers), faults: map[int]*planted{}, delays: map[string][]int{}}
	for ; s.minute < minutes; s.minute++ {
		s.tendFaults()
		s.work()
		s.score(s.round())
	}
	t.Logf("%d applications; minutes to find each fault, or -1: %v", s.started, s.delays)
	if len(s.wrong) > 0 {
		t.Errorf("%d false conditions, first %q", len(s.wrong), s.wrong[:min(8, len(s.wrong))])
	}
	if outages := (minutes + 360 - 104) / 360; s.outagesFound != outages {
		t.Errorf("found %d of %d outages", s.outagesFound, outages)
	}
	if delays := s.delays["black-hole"]; slices.Min(delays) < 0 || slices.Max(delays) > 5 {
		t.Errorf("black holes took %v minutes", delays)
	}
	return s
}

func TestTwoHoursOfFortyWorkers(t *testing.T) { simulate(t, 40, 120, 1) }

// BenchmarkDay has a round each minute for 1,000 workers.
func BenchmarkDay(b *testing.B) {
	s := simulate(b, 1000, 24*60, 1)
	b.ReportMetric(float64(len(s.wrong)), "false")
	for name, delays := range s.delays {
		late := slices.DeleteFunc(slices.Clone(delays), func(delay int) bool { return delay >= 0 && delay <= 5 })
		b.ReportMetric(float64(len(late)), name+"-late")
	}
}
