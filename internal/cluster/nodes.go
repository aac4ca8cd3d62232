package cluster

import (
	"cmp"
	"context"
	"net"
	"reflect"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
)

const (
	// These space the requests for a long list: 10,000 nodes are 19 MB. The shorter holds once something is known to have changed.
	pausePerNode, calmPausePerNode = 3 * time.Millisecond, 30 * time.Millisecond

	lookupTime  = 3 * time.Second // for all the names of one list; the rest wait for the next
	addressLife = 10 * time.Minute
	// forgottenAfter bounds the lookups of an autoscaled cluster, whose hosts never come back.
	forgottenAfter = 24 * time.Hour
)

// nodeList is the ResourceManager's list, and the hosts files to hold it against.
type nodeList struct {
	entries []api.Node
	files   roster.HostsFiles
}

// lookup is a name's last known address, and when it was last looked up.
type lookup struct {
	address string
	tried   time.Time
}

// nodes must not run twice at once, because it keeps the addresses.
func (p *probes) nodes(active target, files settings.HostsFiles) (nodeList, error) {
	entries, err := ask(p, question{to: active, kind: apiNodes}, api.ResourceManager.Nodes)
	if err != nil {
		return nodeList{}, err
	}
	hosts := make([]string, len(entries))
	for i, entry := range entries {
		hosts[i] = entry.Host
	}
	ctx, cancel := context.WithTimeout(p.ctx, lookupTime)
	defer cancel()
	lookups, addresses := map[string]lookup{}, map[string]string{}
	for _, name := range roster.NamesToResolve(files, hosts) {
		last := p.lookups[name]
		if time.Since(last.tried) > addressLife && ctx.Err() == nil {
			if found, err := net.DefaultResolver.LookupIP(ctx, "ip4", name); err == nil { // Hadoop runs on IPv4
				last.address = found[0].String()
			}
			last.tried = time.Now()
		}
		lookups[name] = last
	}
	for name, last := range p.lookups { // a host that a failover has dropped from the list is still held against the files
		if _, isWanted := lookups[name]; !isWanted && time.Since(last.tried) < forgottenAfter {
			lookups[name] = last
		}
	}
	p.lookups = lookups
	for name, found := range lookups {
		addresses[name] = found.address
	}
	return nodeList{entries, roster.HostsFiles{HostsFiles: files, Addresses: addresses}}, nil
}

// nodeReading is the latest list that was read.
type nodeReading struct {
	asked   time.Time
	entries int
	counts  *api.NodeCounts // from the poll before it
	files   settings.HostsFiles
}

// needsNodeCounts reports whether the list is so long that /metrics should say when it has changed.
func (s *state) needsNodeCounts() bool {
	return time.Duration(s.lastList.entries)*calmPausePerNode > s.options.Interval
}

func (s *state) nodesAreDue(now time.Time) bool {
	last, pause := s.lastList, pausePerNode
	unchanged := s.nodeCounts != nil && last.counts != nil && *s.nodeCounts == *last.counts && reflect.DeepEqual(last.files, s.settings.Hosts)
	if unchanged && last.asked.Sub(s.activeSeen) > 2*roster.RejoinGrace { // until then, nodes turn MISSING by time alone
		pause = calmPausePerNode
	}
	return s.Nodes == nil || now.Sub(last.asked) >= time.Duration(last.entries)*pause
}

// afterNodes takes the node counts that were known when the list was asked for.
func (s *state) afterNodes(active target, counts *api.NodeCounts, r result[nodeList]) {
	if active != s.active {
		return
	}
	s.setCollector(collectorNodes, r.received.Sub(r.asked), r.err)
	s.Nodes = nil
	if r.err != nil {
		return
	}
	s.lastList = nodeReading{r.asked, len(r.value.entries), counts, r.value.files.HostsFiles}
	s.roster = s.roster.Next(r.received, r.value.entries, s.options.ForgetAfter)
	nodes, neverListed, wanted := s.roster.Against(r.value.files)
	s.setExpectedNodes(wanted)
	// An autoscaled cluster's file lists hosts that are not meant to run, as does one with more hosts than --nodes.expected.
	hadTime := max(r.asked.Sub(s.activeSeen), r.asked.Sub(active.term.Started)) >= roster.RejoinGrace
	if len(neverListed) > 0 && hadTime && !s.Elastic && (s.options.ExpectedNodes == 0 || roster.Count(nodes).Registered() < s.ExpectedNodes) {
		nodes = append(nodes, neverListed...)
		slices.SortFunc(nodes, roster.Compare)
	}
	s.Nodes, s.Read.Nodes = nodes, r.asked
	if s.Waiting != nil && s.Waiting.Nodes == nil {
		s.explainWaits()
	}
	// A ResourceManager that has just started lists its excluded hosts, and no other.
	if s.LastNodes != nil || slices.ContainsFunc(nodes, func(n roster.Node) bool { return n.State != roster.Decommissioned }) {
		s.LastNodes = nodes
	}
}

func (s *state) setExpectedNodes(wantedHosts int) {
	if s.Elastic { // its include file lists hosts that are not meant to run
		wantedHosts = 0
	}
	s.ExpectedNodes = cmp.Or(s.options.ExpectedNodes, wantedHosts)
	s.MayBeEmpty = s.ExpectedNodes == 0 && (s.Elastic || s.options.ExpectedNodesGiven || len(s.settings.Hosts.Included) > 0)
}
