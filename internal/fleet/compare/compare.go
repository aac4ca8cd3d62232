// Package compare holds the workers against each other. One worker cannot know whether a failure is the job's or its own;
// the fleet can, because the same application runs on other nodes. It does no I/O and reads no clock.
//
// A worker's digest is outside text. So each worker has one vote whatever its figures, and no accusation rests on one witness.
package compare

import (
	"math"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

// The conditions that other code asks for by name.
const (
	FailHere    condition.Name = "containers_fail_here"
	Unreachable condition.Name = "unreachable"
)

// severalApplications is how many it takes to accuse a node. That many do not meet the same bad luck on it.
const severalApplications = 3

// Conditions is the table of what only the fleet can see of a worker.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: Unreachable, Check: unreachable, Episode: "unreachable", AlertWait: 2 * time.Minute, Help: "its name or one of its ports does not answer, or tasks cannot fetch its output, while other workers are fine"},
		{Name: FailHere, Check: outlivingStop(FailHere, "a black hole", failHere), Episode: "containers", AlertWait: 2 * time.Minute, Help: "tasks or containers fail here, and the same applications fail far less often on other workers"},
		{Name: "slow", Check: outlivingStop("slow", "slow", slow), Help: "the same applications' tasks take far less time on other workers"},
		{Name: "config_differs", Check: configDiffers, Help: "a setting or a version differs from that of other workers"},
	}
}

// Worker is all that one round has learnt of a host.
type Worker struct {
	Host string
	// Kind is the same for workers with the same hardware and purpose.
	Kind string
	// Partition is its node label. Work is compared only within a partition, as an application sends different stages to each.
	Partition string
	// Answered is when its exporter answered, or zero. Details is nil without such an answer from an exporter of our version.
	Answered time.Time
	Details  *digest.Details
	// Status, Maintenance and Own are its own word. Own are its conditions.
	Status      condition.Status
	Maintenance time.Time
	Own         condition.List
	// IsAway is set if the NodeManager is known to be stopped or down, so that there is nothing to compare.
	IsAway bool
	// IsDraining is set while it is DECOMMISSIONING.
	IsDraining bool
	Dials      []Dial
	// Tracker is from the last round.
	Tracker condition.Tracker

	runs []run
}

// Result has the workers in the order in which they were given.
type Result struct {
	Workers []Outcome
	// Everywhere says whether work fails on most workers.
	Everywhere condition.Answer
	// Failing is the applications with the most failures.
	Failing []Application
	// FinishTasks has the applications whose work has succeeded somewhere in the last few minutes.
	FinishTasks map[string]bool
}

// Outcome is what the comparison says of one worker.
type Outcome struct {
	condition.Result
	Tracker condition.Tracker
	// FailedApplications have failed there since its NodeManager's start, and nothing shows that they fail elsewhere too.
	FailedApplications int
}

// Facts is what a condition's check reads.
type Facts struct {
	*fleet
	worker *Worker
}

// fleet is the sums over all workers, from which each check takes its own worker out again.
type fleet struct {
	now        time.Time
	workers    []Worker
	everywhere condition.Answer
	accused    map[*Worker][]*sample
	lags       vote
	complaints complaints
	// withDetails counts the workers that have sent them.
	withDetails int
	votes       votes
	// answered is by service.
	answered map[string]vote
}

func newFleet(workers []Worker, now time.Time) *fleet {
	f := &fleet{now: now, workers: workers, votes: countVotes(workers), answered: countDials(workers)}
	for i := range workers {
		if workers[i].Details != nil {
			f.withDetails++
		}
	}
	groupWork(workers)
	f.everywhere, f.accused = f.failsEverywhere(), f.accuseWorkers()
	f.lags, f.complaints = countLags(workers), f.gatherComplaints()
	return f
}

// Fleet takes now as the time at which the first worker was asked. It reorders their batches.
func Fleet(workers []Worker, now time.Time) Result {
	f := newFleet(workers, now)
	result := Result{Workers: make([]Outcome, len(workers)), Everywhere: f.everywhere, Failing: f.failingApplications()}
	result.FinishTasks = f.finishingTasks()
	table := Conditions()
	for i := range workers {
		w, outcome := &workers[i], &result.Workers[i]
		facts := Facts{f, w}
		outcome.Tracker, outcome.Result = table.Track(w.Tracker, facts, condition.Observation{Time: now, Status: w.Status, Maintenance: w.Maintenance})
		outcome.FailedApplications = facts.failedApplications()
	}
	return result
}

// notCompared is the gap in a comparison by the workers' digests. It takes the worker's own, and those of two others.
func (f Facts) notCompared() string {
	switch {
	case f.worker.IsAway:
		return ""
	case f.worker.Details == nil:
		return "its exporter sends nothing to compare"
	}
	return condition.GapIf(f.withDetails < 3, "too few other workers' exporters answer for a comparison")
}

// proofAmong is the logarithm of the odds that it takes to single out one of so many workers. The more there are, the more of them are unlucky.
// It is 10,000 to 1 with up to 3 workers, and 60 million to 1 with 1,000. BenchmarkDay holds it to no false condition.
func proofAmong(workers int) float64 {
	return math.Log(2000) + 1.5*math.Log(float64(max(3, workers)))
}

// quoteOfFailures is nil unless the worker itself has a condition with the line that says why its containers fail.
func (w *Worker) quoteOfFailures() []condition.Quote {
	for _, name := range []condition.Name{"containers_cannot_start", "containers_failing", "starts_refused"} {
		if own := w.Own.Named(name); own != nil && len(own.Quotes) > 0 {
			return own.Quotes[:1]
		}
	}
	return nil
}
