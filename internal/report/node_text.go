package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/probe/disk"
)

// WriteText writes the report for a terminal, in the page's order.
func (n Node) WriteText(w io.Writer) error {
	var t text
	headline := strings.ToUpper(n.Headline)
	if warnings := n.Warnings(); warnings != "" {
		headline += ", with " + warnings
	}
	t.linef("%s: %s.", headline, n.HeadlineReason)
	for _, answer := range n.OtherAnswers() {
		t.linef("%s", answer)
	}
	if !n.Maintenance.IsZero() {
		t.linef("In maintenance since %s.", clock(n.Maintenance))
	}
	t.linef("%s, by the rules of Hadoop %s, from %s", n.Host, n.HadoopVersion, n.Config.Dir)
	order := n.Order()
	t.problems(order.Unhealthy)
	t.conditions(order.Blocking, n.Time)
	t.problems(order.Unknown)
	t.conditions(order.Warnings, n.Time)
	t.problems(order.Lesser)
	t.containers(order.FailingNow)
	for _, usage := range order.Crowded {
		t.usage(usage)
	}
	t.table(n.dirRows())
	for _, line := range n.DirsSummary {
		t.linef("%s", line)
	}
	t.table(n.scriptRows())
	for _, one := range n.Scripts {
		if source := one.Source(); source != "" {
			t.linef("%s", source)
		}
	}
	t.section("NodeManager", n.NodeManager.Summary)
	t.containers(order.NotFailingNow)
	t.findings(n.Findings)
	if n.Usage != nil && len(n.Usage) == 0 {
		t.heading("No disk could be measured.")
	}
	for _, usage := range order.Roomy {
		t.usage(usage)
	}
	return t.writeTo(w)
}

func (t *text) problems(list []ProblemCard) {
	for _, card := range list {
		t.heading(card.Title + " " + parenthesised(card.Effect))
		for _, cause := range card.Causes {
			t.linef("  cause:   %s", cause)
		}
		t.linef("  cure:    %s", card.Cure)
		for _, setting := range card.Settings {
			t.linef("  setting: %s", setting)
		}
	}
}

func (t *text) containers(containers *Containers) {
	if containers == nil {
		return
	}
	t.heading("Containers")
	t.linef("  %s", containers.Summary)
	for _, group := range containers.LatestFirst() {
		t.linef("  %s  %s", group.Last.UTC().Format("15:04:05 MST"), group.Summary)
		if group.Reason != "" {
			t.linef("                %s", group.Reason)
		}
	}
}

func (n Node) dirRows() [][]string {
	rows := [][]string{{"KIND", "STATE", "USED", "LIMIT", "HEADROOM", "PATH"}}
	for _, dir := range n.Dirs {
		used, limit, headroom := "-", "-", "-"
		if dir.Space != nil {
			used, limit, headroom = fmt.Sprintf("%.1f%%", dir.UsedPercent), fmt.Sprintf("%.1f%%", dir.LimitPercent), bytesText(dir.HeadroomBytes)
		}
		rows = append(rows, []string{string(dir.Kind), string(dir.State), used, limit, headroom, dir.Path})
	}
	return rows
}

func (n Node) scriptRows() [][]string {
	rows := [][]string{{"SCRIPT", "STATE", "RESULT", "ENFORCED", "PATH"}}
	for _, one := range n.Scripts {
		enforced := "no"
		if one.Enforced {
			enforced = "yes"
		}
		rows = append(rows, []string{one.Name, string(one.Verdict()), cmp.Or(string(one.Result), "not run"), enforced, one.Path})
	}
	return rows
}

func (t *text) usage(usage diskuse.Usage) {
	t.heading("What fills " + usage.MountPoint)
	t.linef("  %s", usageTotals(usage))
	for _, share := range usedKinds(usage) {
		t.linef("  %10s  %s", bytesText(share.Bytes), strings.TrimSpace(usage.KindName(share.Kind)+" "+parenthesised(share.Setting)))
	}
	for _, share := range usage.Applications {
		t.linef("  %10s  %s", bytesText(share.Bytes), strings.TrimSpace(share.Name+" "+parenthesised(share.User)))
	}
	for _, share := range usage.Users {
		t.linef("  %10s  user %s", bytesText(share.Bytes), share.Name)
	}
	for _, line := range usageGaps(usage) {
		t.linef("  %s", line)
	}
}

func usedKinds(usage diskuse.Usage) []diskuse.KindShare {
	used, _ := split(usage.Kinds, func(share diskuse.KindShare) bool { return share.Bytes > 0 })
	return used
}

func usageTotals(usage diskuse.Usage) string {
	other := usage.KindName(disk.NotYARNs)
	return fmt.Sprintf("%s used: %s in YARN's directories, %s %s", bytesText(usage.UsedBytes), bytesText(usage.YARNBytes), bytesText(usage.OtherBytes), other)
}

func usageGaps(usage diskuse.Usage) (lines []string) {
	if usage.UnreadableCount > 0 {
		lines = append(lines, fmt.Sprintf("Could not read %d paths, such as %s. Root can, with check --usage --yarn.user=root --no-collector.scripts.",
			usage.UnreadableCount, strings.Join(usage.Unreadable, ", ")))
	}
	var closed []string
	for _, share := range usage.Closed {
		closed = append(closed, share.Who())
	}
	if len(closed) > 0 {
		lines = append(lines, "These applications may have files there: "+strings.Join(closed, ", ")+".")
	}
	if usage.TimedOut {
		lines = append(lines, "The walk reached its limit, so these figures are incomplete.")
	}
	return lines
}
