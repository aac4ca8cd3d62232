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

const (
	// evidenceTime is how long evidence counts, so that a node that gets no work does not stay accused.
	evidenceTime = 15 * time.Minute
	// severalApplications do not meet the same bad luck on one node.
	severalApplications = 3
)

// Conditions is the table of what only the fleet can see of a worker.
func Conditions() condition.Table[Facts] {
	return condition.Table[Facts]{
		{Name: Unreachable, Check: unreachable, Help: "its name or one of its ports gives no answer, while most others' do"},
		{Name: FailHere, Check: failHere, Help: "the same applications fail far less often on other workers"},
		{Name: "slow", Check: slow, Help: "the same applications' containers take far less time on other workers"},
		{Name: "config_differs", Check: configDiffers, Help: "a setting or version is not that of its peers"},
	}
}

// Worker is all that one round has learnt of a host.
type Worker struct {
	// Kind is the same for workers with the same hardware and purpose.
	Kind string
	// Answered is when its exporter answered, or zero. Details is nil if that has no digest.
	Answered time.Time
	Details  *digest.Details
	// Own are the conditions that it has found itself, and Before those that the last round has found.
	Own, Before condition.List
	Dials       []Dial
}

// Result has the workers in the order in which they were given.
type Result struct {
	Workers []Outcome
	// Everywhere is nil unless work fails on most workers.
	Everywhere *condition.Condition
	// Failing is the applications with the most failures.
	Failing []Application
}

// Outcome is what the comparison says of one worker.
type Outcome struct {
	Conditions condition.List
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
	now     time.Time
	workers []Worker
	work
	speeds   speeds
	lastRuns map[digest.Name]runs
	votes    votes
	// answered is by service.
	answered map[string]poll
}

// Fleet takes now as the time at which the first worker was asked.
func Fleet(workers []Worker, now time.Time) Result {
	f := &fleet{now: now, workers: workers, votes: countVotes(workers), answered: countDials(workers), lastRuns: map[digest.Name]runs{}}
	f.work = f.sumWork()
	f.speeds = f.sumSpeeds()
	result := Result{Workers: make([]Outcome, len(workers)), Everywhere: f.failsEverywhere(), Failing: f.failingApplications()}
	table := Conditions()
	for i := range workers {
		facts := Facts{f, &workers[i]}
		result.Workers[i] = Outcome{table.Check(facts, now, workers[i].Before), facts.failedApplications(result.Everywhere != nil)}
	}
	return result
}

// proof is the logarithm of the odds that an accusation needs. The more workers there are, the more of them are unlucky.
// It is 10,000 to 1 with 3 workers, and 60 million to 1 with 1,000. BenchmarkDay holds it to no false condition.
func (f *fleet) proof() float64 {
	return math.Log(2000) + 1.5*math.Log(float64(len(f.workers)))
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
