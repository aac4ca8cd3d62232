package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// recentEpisodeTime is how long an episode stays under the headline. Whoever it has paged finds the node sound by then.
const recentEpisodeTime = time.Hour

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

// OtherAnswers has a sentence for each answer that the headline does not imply: since when, YARN's rule, the NodeManager's own, and readiness.
func (n Node) OtherAnswers() (sentences []string) {
	add := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if unhealthy := condition.List(n.Conditions).Named(judge.NodeUnhealthy); unhealthy != nil && slices.Contains(n.ConditionsInCards, unhealthy.Name) {
		if lasted := age(n.Time, *unhealthy); lasted != "" {
			add("It has been so%s.", strings.TrimPrefix(lasted, ","))
		}
	}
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

// Warnings replaces the page's headline of a healthy node that has any, so that it is not taken for a sound one. It is otherwise empty.
func (n Node) Warnings() string {
	order := n.Order()
	count := len(order.Warnings) + len(order.Lesser)
	if n.Status != condition.Healthy || count == 0 {
		return ""
	}
	return english.Plural(count, "warning", "")
}

// WorkFails reports whether a warning rests on failures that may be the jobs' own.
func (n Node) WorkFails() bool {
	return condition.List(n.Conditions).Named(judge.ContainersFailing) != nil
}

// RecentEpisode is the latest one while no card tells of it, as its fault is gone. It is otherwise nil.
func (n Node) RecentEpisode() *judge.Episode {
	if len(n.Episodes) == 0 || n.Episodes[0].Maintenance {
		return nil
	}
	latest := &n.Episodes[0]
	if n.NodeManager.Mended || !n.Status.InTrouble() && n.Time.Sub(latest.End) < recentEpisodeTime {
		return latest
	}
	return nil
}
