package judge

import (
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/ledger"
)

func startsRefused(f Facts) condition.Answer {
	n := &f.NodeManager
	recent := f.fresh(f.Containers.evidence.Containers())
	logged, unanswered := recent.Of(ledger.Refused), f.fresh(n.Log.Unanswered)
	refused, accepted, isDated := f.counters.recentRequests(f.Containers.until, n.Started)
	if isOld := !isDated && n.Log.Detailed && len(unanswered) == 0; isOld || logged.Count() > refused {
		refused, accepted = logged.Count(), recent.Count()-logged.Count()
	}
	sinceLastAccepted := logged.After(n.Log.LastAccepted)
	skew := clockSkewOf(sinceLastAccepted)
	isNotable := float64(refused) >= notableShare*float64(refused+accepted) || f.counters.refusedInARow() >= inARow || skew != 0
	if !f.hasContainers() || refused < inARow || !isNotable {
		return condition.ClearUnless(f.noInfo())
	}
	cond := condition.Condition{
		Summary: fmt.Sprintf("the NodeManager has refused %d of %d requests to start a container, %s", refused, refused+accepted, slices.Concat(logged, unanswered).Whose()),
		Cure:    "read their diagnostics, as it may be these jobs' own fault; this node offers only the services in its yarn.nodemanager.aux-services",
		Cause:   "unknown",
	}
	if len(logged) > 0 {
		cond.Since, cond.Quotes = logged[0].First, logged.Latest().Quotes
	}
	switch {
	case f.recoveryFault() != "":
		cond.Blocks, cond.Cause = true, f.recoveryFault()
		cond.Summary += ", and " + f.recoveryFault()
		cond.Cure = "repair that directory, in which it records each start, and restart the NodeManager"
	case skew != 0:
		cond.Blocks, cond.Cause = true, "clock"
		cond.Summary = fmt.Sprintf("the NodeManager refuses every container: by its clock, each application's tokens arrive %s after they have expired", skew)
		cond.Cure = "compare this host's clock with the ResourceManager's, and fix NTP; 10 minutes ahead, a node refuses every container"
	case len(logged) > 0 && logged.Latest().TokenLate > 0:
		cond.Cause = "tokens"
		cond.Cure = "compare this host's clock with the ResourceManager's, as their tokens had expired; if it is not ahead, their ApplicationMasters were slow to use them"
	case len(logged) == 0 && f.Settings.Work.NoAuxServices && f.seen.Config.HasOwnSettings():
		cond.Cause = "services"
		cond.Summary += ", and yarn.nodemanager.aux-services is empty"
		cond.Cure = "if this cluster runs MapReduce or Tez, list mapreduce_shuffle in yarn.nodemanager.aux-services and restart the NodeManager"
	}
	return condition.Holds(cond)
}

// clockSkewOf is by how much the latest three applications' tokens had all expired, or 0 if that differs.
// Slow ApplicationMasters are each late by a time of their own. Only a clock makes all of them late by the same.
func clockSkewOf(refusals ledger.Entries) time.Duration {
	const tolerance, least = 10 * time.Second, 30 * time.Second
	if len(refusals) == 0 {
		return 0
	}
	late := refusals.Latest().TokenLate
	alike := refusals.Where(func(refusal *ledger.Entry) bool { return (refusal.TokenLate - late).Abs() < tolerance })
	if late < least || len(alike.Applications()) < 3 {
		return 0
	}
	return late.Round(time.Second)
}
