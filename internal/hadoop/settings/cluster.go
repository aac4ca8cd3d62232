package settings

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
)

const (
	rmPrefix      = "yarn.resourcemanager."
	keyRMHostName = rmPrefix + "hostname"
	keyRMIDs      = rmPrefix + "ha.rm-ids"

	// soleResourceManager is the id of a ResourceManager without HA.
	soleResourceManager = "rm"
)

// ClusterSource is a Source with what the flags of the cluster command add.
type ClusterSource struct {
	Source
	// ResourceManagers replace the configured ones. With them and no Dir, no file is read: it might be another cluster's.
	ResourceManagers []ResourceManager
	// ZooKeeperAddress, ZooKeeperAuthFile and IncludeFile replace what the configuration names.
	ZooKeeperAddress, ZooKeeperAuthFile, IncludeFile string
	// MaxBuffer is ZooKeeper's jute.maxbuffer, which no Hadoop file holds.
	MaxBuffer int64
}

// ResourceManager is the address of one ResourceManager's web server.
type ResourceManager struct {
	ID, URL string
}

// Cluster is the settings of a cluster's ResourceManagers.
type Cluster struct {
	ID               string
	ResourceManagers []ResourceManager
	Store            StateStore
	Hosts            HostsFiles
}

// LoadCluster returns no settings if there is an error.
func LoadCluster(source ClusterSource) (*Cluster, Status) {
	r := source.openAsResourceManager()
	cluster := &Cluster{ID: r.trimmed(rmPrefix + "cluster-id"), ResourceManagers: source.ResourceManagers}
	if len(cluster.ResourceManagers) == 0 {
		cluster.ResourceManagers = r.resourceManagers()
	}
	cluster.Store = r.stateStore(source)
	cluster.Hosts = r.hostsFiles(source.IncludeFile)
	if r.Err != nil {
		return nil, r.Status
	}
	return cluster, r.Status
}

func (s ClusterSource) openAsResourceManager() *reader {
	defaults := []conf.Property{
		{Key: keyRMHostName, Value: "0.0.0.0"},
		{Key: rmPrefix + "webapp.address", Value: "${yarn.resourcemanager.hostname}:8088"},
		{Key: rmPrefix + "webapp.https.address", Value: "${yarn.resourcemanager.hostname}:8090"},
	}
	if len(s.ResourceManagers) > 0 && s.Dir == "" {
		options := conf.Options{Dir: "/", Release: release.Newest(), Properties: s.Properties, Env: s.Env, Renamed: renamedKeys()}
		config, err := conf.Load(options, conf.Overrides("--hadoop.property", s.Overrides...))
		r := &reader{config: config}
		r.fail(err)
		return r
	}
	r := s.open(defaults)
	if r.config != nil && len(s.ResourceManagers) == 0 && !slices.Contains(r.SiteFiles, yarnSite) {
		// Hadoop's default address would send us to localhost:8088, which is rarely the cluster that was meant.
		if len(s.Overrides) == 0 || len(r.config.Files()) == 0 {
			r.fail(r.missing(yarnSite, "no such file; give --hadoop.conf-dir or --resourcemanager.url"))
		}
	}
	return r
}

func (r *reader) trimmed(key string) string { return strings.TrimSpace(r.get(key).Text) }

func (r *reader) resourceManagers() []ResourceManager {
	scheme, key, port := "http", rmPrefix+"webapp.address", "8088"
	if strings.EqualFold(r.trimmed(keyHTTPPolicy), "HTTPS_ONLY") {
		scheme, key, port = "https", rmPrefix+"webapp.https.address", "8090"
	}
	if !r.boolean(rmPrefix+"ha.enabled", false) {
		return []ResourceManager{{soleResourceManager, r.webURL(scheme, r.get(key), port, "")}}
	}
	var managers []ResourceManager
	for _, id := range r.list(r.get(keyRMIDs)) {
		if id == "" || slices.ContainsFunc(managers, func(m ResourceManager) bool { return m.ID == id }) {
			continue
		}
		address := r.get(key + "." + id)
		if strings.TrimSpace(address.Text) == "" {
			address = r.get(keyRMHostName + "." + id)
		}
		if !address.Set {
			r.refuse(r.get(keyRMIDs), fmt.Sprintf("neither %s.%s nor %s.%[2]s is set", key, id, keyRMHostName))
		}
		managers = append(managers, ResourceManager{id, r.webURL(scheme, address, port, "."+id)})
	}
	if len(managers) == 0 {
		r.refuse(r.get(keyRMIDs), "HA is on, but this names no ResourceManager")
	}
	return managers
}

// webURL is the address of the ResourceManager whose keys end in suffix.
// If its web server listens on 0.0.0.0, the host is taken from its other addresses.
func (r *reader) webURL(scheme string, address conf.Value, defaultPort, suffix string) string {
	text := strings.TrimSpace(address.Text)
	if !strings.Contains(text, ":") {
		text += ":" + defaultPort
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil || host == "" || strings.ContainsAny(host, "${}/@?# \t\n") || strings.Trim(port, "0") == "" || strings.Trim(port, "0123456789") != "" {
		r.refuse(address, fmt.Sprintf("%.80q is not HOST:PORT; --resourcemanager.url can give the address instead", address.Text))
	}
	if unlessWildcard(host) == "" {
		rpcHost, _, _ := net.SplitHostPort(r.trimmed(rmPrefix + "address" + suffix))
		host = cmp.Or(unlessWildcard(r.trimmed(keyRMHostName+suffix)), unlessWildcard(rpcHost), "localhost")
	}
	return scheme + "://" + net.JoinHostPort(host, port)
}
