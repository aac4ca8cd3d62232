package fleet

import (
	"slices"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/fleet/compare"
)

// keepDecommissioned carries on the finding of each worker that was decommissioned for it. It takes the last round's workers.
// A drain ends so, and the worker is then no longer asked. Whoever is about to let it back in must still be warned.
func (v *View) keepDecommissioned(nodes []roster.Node, before map[string]*Worker) {
	var workers []Worker
	var seen []compare.Worker
	known := v.ByHost()
	for _, node := range nodes {
		earlier := before[node.Host]
		if node.State != roster.Decommissioned || known[node.Host] != nil || earlier == nil || len(earlier.Findings) == 0 {
			continue
		}
		known[node.Host] = earlier // a host may have several NodeManagers
		workers = append(workers, Worker{
			Host: node.Host, Rack: node.Rack, URL: earlier.URL, State: node.State, Plan: Stopped, Ready: new(false), lastFailure: earlier.lastFailure,
		})
		seen = append(seen, compare.Worker{Host: node.Host, IsAway: true, Tracker: earlier.Tracker})
	}
	workers = newView(v.Time, workers, compare.Fleet(seen, v.Time)).Workers
	v.Decommissioned = slices.DeleteFunc(workers, func(w Worker) bool { return !w.IsTakenOut() })
}
