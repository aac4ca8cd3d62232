package fleet

import (
	"slices"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/verdict"
)

// Line is the workers that have the same answers for the same cause. Its Worker is the first, with the earliest Since of all.
type Line struct {
	Worker
	Members []*Worker
	// Varies is set if the others' sentences differ from Why in figures or names of hosts.
	Varies bool
	// SharedRack is set if they are several, and all in one of the cluster's several racks.
	SharedRack string
}

// Lines keeps the workers' order.
func Lines(workers []Worker) (lines []Line) {
	type key struct {
		state          roster.State
		status         string
		healthy, ready verdict.Verdict
		cause          string
	}
	positions := map[key]int{}
	for i := range workers {
		w := &workers[i]
		k := key{w.State, w.Status, verdict.IfKnown(w.Healthy), verdict.IfKnown(w.Ready), w.cause}
		if _, seen := positions[k]; !seen {
			positions[k], lines = len(lines), append(lines, Line{Worker: *w})
		}
		line := &lines[positions[k]]
		line.Members, line.Varies = append(line.Members, w), line.Varies || w.Why != line.Why
		if line.Since.IsZero() || !w.Since.IsZero() && w.Since.Before(line.Since) {
			line.Since = w.Since
		}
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
