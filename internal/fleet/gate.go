package fleet

import (
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

// Gate decides whether a rollout may go on.
type Gate struct {
	// Only names the hosts to judge. Without it, all are judged that are not out of service by plan.
	Only []string
	// Proven asks that work has succeeded on each.
	Proven bool
}

// GateResult is a gate's answer.
type GateResult struct {
	Status condition.Status
	// Reasons has a line for each host that keeps the gate shut.
	Reasons []string
	// ClusterProblems are those of the rest of the cluster, which count unless the gate names its hosts.
	ClusterProblems []string
	// Final is set if containers fail on one of them, which no wait will mend.
	Final bool
}

// Summary has the first reasons.
func (r GateResult) Summary() string {
	const shown = 3
	reasons := slices.Concat(r.ClusterProblems, r.Reasons)
	if more := len(reasons) - shown; more > 0 {
		return fmt.Sprintf("%s; and %d more", strings.Join(reasons[:shown], "; "), more)
	}
	return strings.Join(reasons, "; ")
}

// Unlisted returns the names in Only that the ResourceManager does not list. Without a list there are none.
func (g Gate) Unlisted(nodes []roster.Node) []string {
	if nodes == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.Only), func(host string) bool {
		return slices.ContainsFunc(nodes, func(node roster.Node) bool { return strings.EqualFold(node.Host, host) && !node.NeverListed })
	})
}

// Judges reports whether the worker counts. Maintenance does not excuse one that is named.
func (g Gate) Judges(w Worker) bool {
	if g.Only == nil {
		return w.Plan == ""
	}
	return slices.ContainsFunc(g.Only, func(host string) bool { return strings.EqualFold(host, w.Host) })
}

// Judge takes a view with no Unlisted host.
func (g Gate) Judge(view *View) GateResult {
	result := GateResult{Status: condition.Healthy}
	add := func(host string, status condition.Status, reason string) {
		result.Status = condition.Worse(result.Status, status)
		result.Reasons = append(result.Reasons, host+" "+reason)
	}
	for _, host := range g.Only {
		if !slices.ContainsFunc(view.Workers, func(w Worker) bool { return strings.EqualFold(host, w.Host) }) {
			add(host, condition.NotReady, "is "+string(roster.Decommissioned))
		}
	}
	for _, w := range view.Workers {
		if !g.Judges(w) {
			continue
		}
		fails := g.Proven && w.FailedApplications >= digest.Proof
		result.Final = result.Final || fails || w.isBlackHole()
		switch {
		case w.Judged.InTrouble():
			add(w.Host, w.Judged, "is "+w.Judged.Words()+": "+w.Why)
		case w.State != roster.Running && (g.Only != nil || w.State != roster.Shutdown):
			add(w.Host, condition.NotReady, "is "+string(w.State)+" in the ResourceManager's list")
		case fails:
			why := "run yarn_health_exporter check there"
			if len(w.Conditions) > 0 { // otherwise Why says at most that it is in maintenance
				why = w.Why
			}
			add(w.Host, condition.NotReady, fmt.Sprintf("fails the work of %d applications: %s", w.FailedApplications, why))
		case w.Judged == condition.Unknown:
			add(w.Host, w.Judged, "is unknown: "+w.Why)
		case !g.Proven:
		case w.Proven == nil:
			add(w.Host, condition.Unknown, "cannot be proven: its exporter finds no containers in the NodeManager's log")
		case *w.Proven < digest.Proof:
			add(w.Host, condition.Unknown, fmt.Sprintf("is not proven: the work of %d of %d applications has succeeded since its NodeManager started", *w.Proven, digest.Proof))
		}
	}
	return result
}
