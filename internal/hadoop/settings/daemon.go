package settings

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"time"

	"yarn_health_exporter/internal/hadoop/release"
)

// Web is where the NodeManager's web server listens.
type Web struct {
	TLS bool
	// Host is the name that its certificate and principal carry, and NodeName the one that it registers under.
	// Each is empty where the configuration leaves it to the machine.
	Host, NodeName string
	// ListenHost is the address to connect to.
	ListenHost string
	// Port is empty when the NodeManager picks one at random.
	Port string
}

// Recovery is what happens to the NodeManager's work when it stops.
type Recovery struct {
	Enabled, Supervised bool
	// Location is the state directory, or empty while this cannot be known.
	Location string
	// Expiry is how long the ResourceManager waits for a heartbeat, as this worker's files have it.
	Expiry time.Duration
	// StopsAsLost is set when a clean stop leaves the node RUNNING until it expires, instead of SHUTDOWN at once.
	StopsAsLost bool
}

func (r *reader) web() Web {
	web := Web{TLS: strings.EqualFold(r.trimmed(keyHTTPPolicy), "HTTPS_ONLY")}
	key := keyWebAddress
	if web.TLS {
		key = keyTLSAddress
	}
	host, port := r.address(key)
	if port == "0" {
		r.find(ImpossibleValue, r.get(key), "the port is picked at random, so the NodeManager's own verdict cannot be read")
		port = ""
	}
	listenHost := cmp.Or(r.trimmed(keyBindHost), host)
	nodeHost, _ := r.address(keyAddress)
	web.NodeName = unlessWildcard(nodeHost)
	web.Host, web.ListenHost, web.Port = cmp.Or(unlessWildcard(host), web.NodeName), cmp.Or(unlessWildcard(listenHost), "127.0.0.1"), port
	return web
}

// address returns an empty host and port for a value that cannot be used.
func (r *reader) address(key string) (host, port string) {
	value := r.get(key)
	if value.Unresolved != "" {
		return "", ""
	}
	host, port, err := net.SplitHostPort(strings.TrimSpace(value.Text))
	if err != nil {
		r.find(ImpossibleValue, value, fmt.Sprintf("%.80q is not HOST:PORT", value.Text))
	}
	return host, port
}

func unlessWildcard(host string) string {
	if net.ParseIP(host).IsUnspecified() {
		return ""
	}
	return host
}

func (r *reader) recovery(source Source) Recovery {
	unregisters := source.Release.Has(release.Unregisters)
	recovery := Recovery{
		Enabled:    r.boolean(keyRecoveryEnabled, false),
		Supervised: unregisters && r.boolean(keyRecoverySupervised, false),
	}
	recovery.StopsAsLost = !unregisters || recovery.Enabled && recovery.Supervised
	optional := &reader{config: r.config}
	recovery.Expiry = optional.millis(keyExpiry, 0)
	r.mergeAsFindings(optional)
	if !recovery.Enabled {
		return recovery
	}
	if name, valid := localPath(r.get(keyRecoveryDir).Text); valid {
		recovery.Location = locate(name, source.WorkDir)
	}
	if _, port := r.address(keyAddress); port == "0" {
		const why = "recovery needs a fixed port here, such as 45454, or the NodeManager does not start"
		r.find(RecoveryEphemeralPort, r.get(keyAddress), why)
		r.refuse(r.get(keyAddress), why)
	}
	if !recovery.StopsAsLost {
		r.find(RecoveryUnsupervised, r.get(keyRecoverySupervised), "recovery is on but not supervised, so a clean stop still kills every container")
	}
	return recovery
}
