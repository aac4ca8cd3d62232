package fleet

import (
	"slices"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/verdict"
)

// Line is the workers that are in trouble for the same cause, or in none. Its Worker is the first, with the earliest Since of all.
type Line struct {
	Worker
	Members []*Worker
	// Varies is set if the others' sentences or quotes differ from the first's in figures or names of hosts.
	Varies bool
	// SharedRack is set if they are several, and all in one of the cluster's several racks.
	SharedRack string
}

// lineKey is the same for the members of a line.
type lineKey struct {
	plan          Plan
	group, remark string
	state         roster.State
	status        string
	ready         verdict.Verdict
}

// lineKey has the ResourceManager's state only if no condition says more. NodeManagers that die of one error turn LOST one by one.
func (w *Worker) lineKey() lineKey {
	if w.Lead != nil {
		return lineKey{plan: w.Plan, group: w.Lead.Group, remark: w.remarkCause}
	}
	return lineKey{remark: w.remarkCause, state: w.State, status: w.Status, ready: verdict.IfKnown(w.Ready)}
}

// Lines keeps the workers' order.
func Lines(workers []Worker) (lines []Line) {
	positions := map[lineKey]int{}
	for i := range workers {
		w := &workers[i]
		key := w.lineKey()
		if _, seen := positions[key]; !seen {
			positions[key], lines = len(lines), append(lines, Line{Worker: *w})
		}
		lines[positions[key]].add(w)
	}
	hasRacks := slices.ContainsFunc(workers, func(w Worker) bool { return w.Rack != "" && w.Rack != workers[0].Rack })
	for i, line := range lines {
		isSpread := slices.ContainsFunc(line.Members, func(w *Worker) bool { return w.Rack != line.Rack })
		if hasRacks && !isSpread && len(line.Members) > 1 && line.Why != "" {
			lines[i].SharedRack = line.Rack
		}
	}
	return lines
}

func (l *Line) add(w *Worker) {
	l.Members = append(l.Members, w)
	l.Varies = l.Varies || w.Why != l.Why || w.Remark != l.Remark || w.leadQuote() != l.leadQuote()
	if l.Since.IsZero() || !w.Since.IsZero() && w.Since.Before(l.Since) {
		l.Since, l.SinceAtLeast = w.Since, w.SinceAtLeast
	}
}

func (w *Worker) leadQuote() string {
	if w.Lead == nil || len(w.Lead.Quotes) == 0 {
		return ""
	}
	return w.Lead.Quotes[0].Text
}
