package report

import (
	"net"
	"slices"
	"strings"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/fleet"
)

// longestHostName is DNS's limit.
const longestHostName = 253

// WithSearch makes the page show only the hosts that somebody has asked for, sound ones too. An empty text changes nothing.
// The text is only held against the snapshot's names, so it cannot make the exporter connect to anything.
func (c Cluster) WithSearch(typed string) Cluster {
	c.Search = escape.Short(typed, longestHostName)
	if c.Search == "" {
		return c
	}
	name := strings.ToLower(c.Search)
	if host, _, err := net.SplitHostPort(name); err == nil && host != "" { // a node's id, or an instance of Prometheus
		name = host
	}
	// w1 is a part of w10 too, so a whole name wins.
	matches := func(host string) bool {
		host = strings.ToLower(host)
		short, _, _ := strings.Cut(host, ".")
		return name == host || name == short || strings.HasPrefix(name, host+".")
	}
	if !slices.ContainsFunc(c.lastNodes, func(node roster.Node) bool { return matches(node.Host) }) {
		matches = func(host string) bool { return strings.Contains(strings.ToLower(host), name) }
	}
	c.Workers, _ = split(c.Workers, func(w fleet.Worker) bool { return matches(w.Host) })
	c.lastNodes, _ = split(c.lastNodes, func(node roster.Node) bool { return matches(node.Host) })
	c.Episodes = nil // the cluster's own
	return c
}

// FoundNothing is for a search.
func (c Cluster) FoundNothing() bool { return len(c.Workers)+len(c.lastNodes) == 0 }
