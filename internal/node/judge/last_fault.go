package judge

import (
	"cmp"
	"slices"

	"yarn_health_exporter/internal/condition"
)

// hasContainers reports whether there is a NodeManager whose containers can be judged.
func (f Facts) hasContainers() bool { return f.NodeManager.running() || f.asOfStop }

// withLastFault wraps the check for a NodeManager that is down.
// The first step against a black hole is to stop it, and the usual advice to start it again would bring the fault back.
// So a NodeManager that was stopped while its containers failed keeps that evidence, and gets other advice.
func withLastFault(check func(Facts) condition.Answer) func(Facts) condition.Answer {
	return func(f Facts) condition.Answer {
		answer := check(f)
		down := answer.Condition
		if down == nil || f.NodeManager.PID != 0 {
			return answer
		}
		f.asOfStop = true
		cannotStart := containersCannotStart(f).Condition
		last := cmp.Or(cannotStart, startsRefused(f).Condition, containersFailing(f).Condition)
		if last == nil {
			return answer
		}
		isStopped := down.Cause == wasStopped || down.Cause == wasDecommissioned
		hasNoReason := down.Cause == "" && down.Quotes == nil
		isNodesFault := cannotStart != nil || last.Blocks
		ended := "the NodeManager went down"
		if isStopped {
			ended = "the NodeManager was stopped"
		}
		switch {
		case isNodesFault && (isStopped || hasNoReason || down.Cause == wasKilled):
			down.Summary = ended + " with this fault: " + last.Summary
			down.Cure = "do not start it unrepaired: " + last.FirstStep()
		case isStopped || hasNoReason:
			down.Summary = ended + " with this warning: " + last.Summary
			down.Cure = "do not start it unrepaired, unless the same jobs have failed on the other workers too"
		default: // it has an error of its own, which says more
			return answer
		}
		down.Cure += "; " + f.logAdvice()
		down.Cause += " " + last.Cause
		down.Quotes = slices.Concat(last.Quotes, down.Quotes)
		return answer
	}
}
