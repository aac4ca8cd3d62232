package report

import (
	"fmt"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// statusReason says why the node has its status.
func statusReason(s *judge.Snapshot) string {
	switch {
	case s.Panic != nil:
		return s.Doubt
	case s.Status == condition.Healthy && len(s.Conditions) > 0 && s.Conditions[0].IsSeen():
		return "nothing is seen to block work, but " + s.Conditions[0].Headline()
	case s.Status == condition.Healthy && s.Doubt == "":
		return "it passes YARN's checks and can take work"
	case s.Status == condition.StatusOf(s.Decision.Verdict.IsHealthy()):
		return summary(s)
	case s.Status == condition.NotReady:
		return s.Conditions[0].Headline()
	}
	return s.Doubt
}

// OtherAnswers has a sentence for each answer that the headline does not imply: YARN's rule, the NodeManager's own, and readiness.
func (n Node) OtherAnswers() (sentences []string) {
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	switch daemon := n.NodeManager; {
	case daemon.Mended: // its condition says so
	case daemon.Mismatch != "":
		add("The NodeManager reports the node %s, unlike the exporter: %s.", verdict.IfKnown(daemon.Healthy), daemon.MismatchReason)
	case condition.StatusOf(n.Healthy) == n.Status:
	case n.Healthy == nil:
		add("YARN's verdict on the node is unknown: %s.", n.Summary)
	default:
		add("By YARN's rule the node is %s.", n.Verdict())
	}
	switch {
	case n.Ready == nil && n.ReadyUnknownReason != n.HeadlineReason:
		add("Whether it can take work is unknown: %s.", n.ReadyUnknownReason)
	case n.Ready != nil && *n.Ready && n.Status != condition.Healthy:
		add("It can still take work.")
	}
	return sentences
}
