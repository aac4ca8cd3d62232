package cluster

import (
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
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

func (p *probes) workers(nodes []roster.Node, listed time.Time, before *fleet.View) *fleet.View {
	return p.options.Workers.Run(p.ctx, fleet.Round{
		Nodes: nodes, Listed: listed, IsElastic: p.options.ForgetAfter > 0, Before: before, HeldBy: p.heldBy, Progress: p.options.Progress,
	})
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

func (s *state) workersAreDue(now time.Time) bool {
	nodes := s.KnownNodes()
	if !s.AsksWorkers || nodes == nil {
		return false
	}
	pause := max(pollsBetweenRounds*s.options.Interval, min(longestRound, time.Duration(len(nodes))*pausePerWorker))
	return s.Fleet == nil || now.Sub(s.Fleet.Time) >= pause-s.options.Interval/2
}
