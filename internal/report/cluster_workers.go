package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/node/judge"
)

// workersOf explains a worker that is sound while the ResourceManager lists it as UNHEALTHY.
// A worker's State is older than its answer, so a fault that has only just begun cannot pass for one that is mended.
func workersOf(s cluster.Snapshot) []fleet.Worker {
	// Where a host has several NodeManagers, its exporter may speak for another than the unhealthy one.
	stillUnhealthy := map[string]bool{}
	for _, node := range s.Nodes {
		if others, seen := stillUnhealthy[node.Host]; node.State.Present() {
			stillUnhealthy[node.Host] = node.State == roster.Unhealthy && (others || !seen)
		}
	}
	workers := slices.Clone(s.Fleet.Workers)
	for i, w := range workers {
		if w.State == roster.Unhealthy && stillUnhealthy[w.Host] && w.Plan == "" && w.Judged == condition.Healthy && w.Ready != nil {
			workers[i].Explain(judge.MendedText + ": the ResourceManager lists it as UNHEALTHY until the NodeManager's next heartbeat, usually within seconds")
		}
	}
	inTrouble, healthy := split(workers, func(w fleet.Worker) bool { return w.Status != condition.Healthy.Words() })
	return listed(slices.Concat(inTrouble, s.Fleet.Decommissioned, healthy))
}

// WithGate gives the view the gate's answer, and only the workers that were named.
func (c Cluster) WithGate(gate fleet.Gate, result fleet.GateResult) Cluster {
	c.Status, c.Healthy = result.Status, result.Status.IsHealthy()
	c.Problems = listed(slices.Concat(result.ClusterProblems, result.Reasons))
	if result.ClusterProblems == nil {
		c.lines = nil
	}
	if !c.isNoneActive() { // the gate could only say that again
		c.lines = slices.Concat(c.lines, result.Reasons)
	}
	if gate.Only != nil {
		c.Workers = slices.DeleteFunc(slices.Clone(c.Workers), func(w fleet.Worker) bool { return !gate.Judges(w) })
		c.Errors, c.shownErrors, c.namedWorkersOnly = []string{}, nil, true
	}
	return c
}

// SoundWorkers have nothing to say. A search gives them cards instead.
func (c Cluster) SoundWorkers() (hosts Hosts) {
	for i := range c.Workers {
		if w := &c.Workers[i]; w.Why == "" && c.Search == "" {
			hosts = append(hosts, Host{w.Host, w.URL})
		}
	}
	return hosts
}

// WorkersSummary counts them by status.
func (c Cluster) WorkersSummary() string {
	var counts []string
	for _, status := range fleet.Statuses() {
		if count := fleet.Count(c.Workers, status); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, status))
		}
	}
	return strings.Join(counts, ", ")
}

// ApplicationURL is its page on the active ResourceManager.
func (c Cluster) ApplicationURL(id string) string {
	var base string
	for _, rm := range c.ResourceManagers {
		if base == "" || rm.IsActive() {
			base = rm.URL
		}
	}
	return base + "/cluster/app/" + url.PathEscape(id)
}

// WorkerURL is its own page.
func (c Cluster) WorkerURL(host string) string {
	if i := slices.IndexFunc(c.Workers, func(w fleet.Worker) bool { return w.Host == host }); i >= 0 {
		return c.Workers[i].URL
	}
	return ""
}

func (c Cluster) failingLines() (lines []string) {
	for _, app := range c.Failing {
		lines = append(lines, fmt.Sprintf("%s of %s: %d of %d %s %s, on %d of %d workers (%s)",
			app.ID, cmp.Or(app.User, "an unknown user"), app.Failed, app.Total, app.Unit, app.How, app.FailsOn, app.Reached, strings.Join(app.Hosts, ", ")))
	}
	return lines
}

// HostEpisode is one of a worker, or of the cluster if Host is empty.
type HostEpisode struct {
	condition.Episode
	Host string
}

// AllEpisodes has the latest of the cluster's and of those that the comparison has found, the newest first.
func (c Cluster) AllEpisodes() (all []HostEpisode) {
	const shown = 20
	for _, episode := range c.Episodes {
		if episode.End.IsZero() && c.isNoneActive() && episode.Cause == ha.Episode {
			episode.Why = "" // the first card has it
		}
		all = append(all, HostEpisode{Episode: episode})
	}
	for _, worker := range c.Workers {
		for _, episode := range worker.Episodes {
			all = append(all, HostEpisode{episode, worker.Host})
		}
	}
	slices.SortStableFunc(all, func(a, b HostEpisode) int { return b.Start.Compare(a.Start) })
	return all[:min(len(all), shown)]
}
