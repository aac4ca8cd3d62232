package cluster

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/webclient"
)

const (
	// A small cluster's workers are asked at every third poll. A large one's are asked less often, down to once in longestRound.
	pollsBetweenRounds = 3
	pausePerWorker     = 30 * time.Millisecond
	longestRound       = time.Minute
	maxHolders         = 50
)

func workFailsEverywhere(f Facts) *condition.Condition {
	if f.Fleet == nil || f.Fleet.Everywhere == nil {
		return nil
	}
	return new(*f.Fleet.Everywhere)
}

func (p *probes) workers(nodes []roster.Node, before *fleet.View) *fleet.View {
	return p.options.Workers.Run(p.ctx, fleet.Round{Nodes: nodes, Before: before, HeldBy: p.heldBy, Progress: p.options.Progress})
}

// heldBy asks the NodeManager, as neither the ResourceManager's REST API nor the log has this. The node drains all the same if it does not say.
func (p *probes) heldBy(ctx context.Context, node roster.Node) []string {
	scheme, _, _ := strings.Cut(p.managers[0].URL, ":") // yarn.http.policy is for both
	endpoint := webclient.Endpoint{URL: scheme + "://" + net.JoinHostPort(node.Host, node.NodeManager)}
	if strings.Trim(node.NodeManager, "0123456789") != "" {
		return nil
	}
	defer p.options.Client.Forget(endpoint)
	ctx, cancel := probe.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ids, _ := api.NodeManager{Client: p.options.Client, Endpoint: endpoint}.UnfinishedApplications(ctx)
	slices.Sort(ids)
	return ids[:min(len(ids), maxHolders)]
}

// knownNodes lets the workers be asked while no ResourceManager answers.
func (s *state) knownNodes() []roster.Node {
	if s.Nodes != nil {
		return s.Nodes
	}
	return s.LastNodes
}

func (s *state) workersAreDue(now time.Time) bool {
	nodes := s.knownNodes()
	if !s.AsksWorkers || nodes == nil {
		return false
	}
	pause := max(pollsBetweenRounds*s.options.Interval, min(longestRound, time.Duration(len(nodes))*pausePerWorker))
	return s.Fleet == nil || now.Sub(s.Fleet.Time) >= pause-s.options.Interval/2
}

func (s *state) afterWorkers(r result[*fleet.View]) { s.Fleet = r.value }

func (s Snapshot) workerProblems() (problems []string) {
	if s.Fleet == nil {
		return nil
	}
	for _, status := range []fleet.Status{fleet.Unhealthy, fleet.NotReady} {
		if count := fleet.Count(s.Fleet.Workers, status); count > 0 {
			problems = append(problems, fmt.Sprintf("%d of %d workers are %s", count, len(s.Fleet.Workers), status))
		}
	}
	return problems
}

// WorkersDoubt is empty unless something about the workers keeps us from calling the cluster healthy.
func (s Snapshot) WorkersDoubt() string {
	switch {
	case !s.AsksWorkers:
		return ""
	case s.Fleet == nil:
		return "they have not been asked yet"
	}
	if unknown := fleet.Count(s.Fleet.Workers, fleet.Unknown); unknown > 0 {
		return fmt.Sprintf("the state of %d of %d is unknown", unknown, len(s.Fleet.Workers))
	}
	return ""
}

// Passage is the gate's answer. The rest of the cluster counts too, unless the gate names its hosts.
func (s Snapshot) Passage(gate fleet.Gate) fleet.Passage {
	if s.Nodes == nil || s.Fleet == nil {
		return fleet.Passage{Status: condition.Unknown, Reasons: []string{"no ResourceManager lists the workers"}}
	}
	passage := gate.Judge(s.Fleet)
	if status, problems := s.Status(); gate.Only == nil && status != condition.Healthy {
		passage.Status, passage.Reasons = condition.Worse(passage.Status, status), append(problems, passage.Reasons...)
		if passage.Reasons == nil {
			passage.Reasons = []string{"the cluster's state is unknown"}
		}
	}
	return passage
}
