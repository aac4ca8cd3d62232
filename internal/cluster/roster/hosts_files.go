package roster

import (
	"cmp"
	"maps"
	"net"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/settings"
)

// HostsFiles is the include and exclude files, with what it takes to match them as YARN does: by name or by address.
type HostsFiles struct {
	settings.HostsFiles
	Addresses map[string]string // by host name; looked up only if the files hold addresses
}

// NamesToResolve lists the names whose addresses the files may hold.
func NamesToResolve(files settings.HostsFiles, hosts []string) []string {
	entries := slices.AppendSeq(slices.Collect(maps.Keys(files.Included)), maps.Keys(files.Excluded))
	if !slices.ContainsFunc(entries, isAddress) {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(hosts, entries), isAddress)
}

func isAddress(host string) bool { return net.ParseIP(host) != nil }

func (f HostsFiles) excludes(host string) bool {
	return f.Excluded[host] || f.Excluded[f.Addresses[host]]
}

// wanted returns the included hosts that are not excluded. An include file often has a host's address
// or short name beside its full name, or instead of it. Each host is given once, by the name that it registered with.
func (r Roster) wanted(files HostsFiles) map[string]bool {
	if len(files.Included) == 0 {
		return nil
	}
	fullName := map[string]string{}
	// Later names win: the full name after the short one, and registered hosts after those that are only in the file.
	for _, host := range slices.Concat(slices.Sorted(maps.Keys(files.Included)), slices.Sorted(maps.Keys(r.hosts))) {
		if short, _, _ := strings.Cut(host, "."); !isAddress(host) {
			fullName[short], fullName[files.Addresses[host]] = host, host
		}
	}
	wanted := map[string]bool{}
	for entry := range files.Included {
		host := entry
		if r.hosts[entry] == nil {
			host = cmp.Or(fullName[entry], entry)
		}
		if !files.excludes(host) && !files.excludes(entry) {
			wanted[host] = true
		}
	}
	return wanted
}

// Against holds the roster against the hosts files. It returns the nodes, and the wanted hosts that the ResourceManager has never listed.
//
// -refreshNodes visits only registered nodes, so YARN leaves a LOST node LOST when an operator removes it. Here it is DECOMMISSIONED.
func (r *Roster) Against(files HostsFiles) (nodes, neverListed []Node, wantedHosts int) {
	wanted := r.wanted(files)
	nodes = r.Nodes()
	allResolved := true
	everIncluded := maps.Clone(wanted)
	for i, node := range nodes {
		allResolved = allResolved && (isAddress(node.Host) || files.Addresses[node.Host] != "")
		// A host that the file never had may only be spelt differently there, and an empty file admits every host.
		takenOut := len(files.Included) > 0 && r.everIncluded[node.Host] && !wanted[node.Host]
		if takenOut {
			everIncluded[node.Host] = true
		}
		if !node.State.Present() && (takenOut || files.excludes(node.Host)) {
			nodes[i].State = Decommissioned
		}
	}
	r.everIncluded = everIncluded
	for host := range wanted {
		// An address may be that of a registered host whose name did not resolve.
		if r.hosts[host] == nil && (allResolved || !isAddress(host)) {
			neverListed = append(neverListed, Node{Host: host, NodeManager: unknownNodeManager, ID: host, State: Missing, NeverListed: true})
		}
	}
	return nodes, neverListed, len(wanted)
}
