package compare

import (
	"cmp"
	"math"
	"slices"

	"yarn_health_exporter/internal/fleet/digest"
)

// These keep innocent nodes safe among flaky jobs. The price is that a fault which hits only some work takes longer to prove.
const (
	// skewed is the chance that an application fails on an innocent node for a reason of its own, as when its bad input is there.
	// It caps what any one application can prove.
	skewed = 0.01
	// repeated is that chance for a single failure, once the same user has had another. It may be the same job, submitted again.
	repeated = 0.1
	// spared is the chance that a node's fault does not touch an application, which may not need what is missing.
	spared = 0.3
	// flakiness is the failures that an application is expected to have for its first good task, before any witness is heard.
	flakiness = 0.05
	// An application accuses a node only if it loses leastShare of its tasks there, and leastFactor times as many as elsewhere.
	leastShare, leastFactor = 0.1, 2
)

// sample is one cohort's work on the worker that is being judged.
type sample struct {
	tally
	part     []run
	failures []observation
	// usualShare of such work fails on other workers, by the word of so many of their tasks.
	usualShare float64
	witnesses  int
}

// samples has the latest first.
type samples []*sample

// add takes the observations from the latest back.
func (list *samples) add(o observation) {
	i := slices.IndexFunc(*list, func(s *sample) bool { return s.part[0].cohort == o.run.cohort })
	if i < 0 {
		i, *list = len(*list), append(*list, &sample{part: o.part})
	}
	s := (*list)[i]
	s.tally = tally{s.good + o.good, s.failed + o.failed}
	if o.failed > 0 {
		s.failures = append(s.failures, o)
	}
}

// hear asks the workers that ran the same work at the time of the failures. If it fares worse at other times, that counts instead.
func (s *sample) hear() {
	const maxWitnesses = 50 // workers never get quite the same tasks, however many there are
	ever := elsewhere(s.part, always())
	meanwhile := ever
	if len(s.failures) > 0 {
		meanwhile = elsewhere(s.part, around(s.failures[len(s.failures)-1].starts().Earliest(), s.failures[0].starts().Latest))
	}
	s.usualShare, s.witnesses = max(ever.usualShare(), meanwhile.usualShare()), 0
	if meanwhile.workers > 0 {
		s.witnesses = min(max(1, meanwhile.weight-meanwhile.heaviest), maxWitnesses)
	}
}

func (s *sample) isOfApplicationMasters() bool { return s.part[0].unit() == digest.ApplicationMasters }

func failuresOf(list []*sample) (failures []observation) {
	for _, s := range list {
		failures = append(failures, s.failures...)
	}
	return failures
}

func applicationsIn(observations []observation) int {
	applications := map[string]bool{}
	for _, o := range observations {
		applications[o.Application] = true
	}
	return len(applications)
}

// evidence is the logarithm of the odds for a broken node against an innocent one. badLuck is the chance that the work fails here for its own reasons.
// On a broken node, and with such bad luck, any share of failures is as likely as another.
func (s *sample) evidence(badLuck float64) float64 {
	prior := flakiness
	if s.isOfApplicationMasters() { // they are of many applications, and one fails whenever its job does
		prior, badLuck = 1, 0
	}
	failures, successes := prior+s.usualShare*float64(s.witnesses), 1+(1-s.usualShare)*float64(s.witnesses)
	asElsewhere := logBeta(failures+float64(s.failed), successes+float64(s.good)) - logBeta(failures, successes)
	anyShare := logBeta(1+float64(s.failed), 1+float64(s.good))
	innocent := badLuck + (1-badLuck)*math.Exp(asElsewhere-anyShare)
	evidence := math.Log(spared + (1-spared)/innocent)
	switch {
	case s.share() >= max(leastShare, leastFactor*s.usualShare):
		return evidence
	case s.mostlyFailed(): // it fails on sound workers too, so it says nothing of this one
		return 0
	}
	return min(0, evidence)
}

func logBeta(a, b float64) float64 {
	logGamma := func(x float64) float64 {
		value, _ := math.Lgamma(x) // the sign is that of x
		return value
	}
	return logGamma(a) + logGamma(b) - logGamma(a+b)
}

// weigh sums the evidence, and returns copies of the samples that speak against the worker.
func (list samples) weigh() (evidence float64, accusers []*sample) {
	var users, applications []string
	for _, s := range list {
		s.hear()
		badLuck, user := skewed, s.part[0].user()
		if s.failed == 1 && slices.Contains(users, user) {
			badLuck = repeated
		}
		// One bad task among good ones proves no more for being submitted again.
		if s.witnesses == 0 || badLuck == repeated && s.good > 0 {
			continue
		}
		// An application speaks once, though a task that fails may take its container with it.
		if !s.isOfApplicationMasters() && slices.Contains(applications, s.part[0].application()) {
			continue
		}
		own := s.evidence(badLuck)
		evidence += own
		if own > 0 {
			accusers = append(accusers, new(*s))
			users, applications = append(users, user), append(applications, s.part[0].application())
		}
	}
	return evidence, accusers
}

// areIndependent reports whether an accusation rests on several applications, and on the word of two other workers.
// A job can print any task's record, so one application must never be enough.
func areIndependent(accusers []*sample) bool {
	failures := failuresOf(accusers)
	if applicationsIn(failures) < severalApplications {
		return false
	}
	// Other users' ApplicationMasters are no witnesses against a worker on which only one user's fail.
	user := failures[0].User
	needsSameUser := !slices.ContainsFunc(failures, func(o observation) bool { return o.Unit != digest.ApplicationMasters || o.User != user })
	var first *Worker
	for _, s := range accusers {
		for witness := range s.part[0].runsThatWork {
			if needsSameUser && witness.user() != user {
				continue
			}
			first = cmp.Or(first, witness.worker)
			if witness.worker != first {
				return true
			}
		}
	}
	return false
}
