package cluster

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/settings"
)

// nameByHosts names a cluster that has no id after its ResourceManagers' hosts. On another host's screen "localhost" would name the wrong one.
func nameByHosts(managers []settings.ResourceManager, thisHost string) string {
	var hosts []string
	for _, rm := range managers {
		address, err := url.Parse(rm.URL)
		if err != nil {
			continue
		}
		host := address.Hostname()
		ip := net.ParseIP(host)
		if thisHost != "" && (host == "localhost" || ip.IsLoopback() || ip.IsUnspecified()) {
			host = thisHost
		}
		if !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	return strings.Join(hosts, ", ")
}
