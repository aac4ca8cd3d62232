package collector

import (
	"slices"
	"sync"
	"time"

	dto "github.com/prometheus/client_model/go"

	"yarn_health_exporter/internal/cluster"
)

// SharedFor is how long one gathering of a cluster's series serves all scrapes.
const SharedFor = 200 * time.Millisecond

// Cluster returns the collectors of the cluster command.
func Cluster() Set[cluster.Snapshot] {
	c := &catalog{}
	return Set[cluster.Snapshot]{c, []collector[cluster.Snapshot]{newResourceManagers(c), newClusterNodes(c), newStateStore(c)}}
}

// SharedCluster gathers once for scrapes that arrive together: the series of 10,000 nodes take megabytes.
func SharedCluster() func(cluster.Snapshot) []*dto.MetricFamily {
	set := Cluster()
	var mu sync.Mutex
	var families []*dto.MetricFamily
	var expires time.Time
	return func(snapshot cluster.Snapshot) []*dto.MetricFamily {
		mu.Lock()
		defer mu.Unlock()
		if snapshot.Time.After(expires) {
			families, expires = slices.Clip(set.Gather(snapshot)), snapshot.Time.Add(SharedFor)
		}
		return families
	}
}

// resourceManagers is the cluster's identity and its HA state.
type resourceManagers struct {
	common
	cluster, configured, activeCount, failovers            *Metric
	up, active, state, info, connected, gc, pauses, failed *Metric
}

func newResourceManagers(c *catalog) resourceManagers {
	return resourceManagers{
		common:     newCommon(c),
		cluster:    c.gauge("yarn_cluster_info", "Always 1; the label is yarn.resourcemanager.cluster-id.", "yarn_cluster_id"),
		configured: c.gauge("yarn_cluster_resourcemanagers", "ResourceManagers that are configured."),
		activeCount: c.gauge("yarn_cluster_active_resourcemanagers",
			"ResourceManagers that say they are active. Absent when none does and one refuses to say."),
		failovers: c.counter("yarn_cluster_failovers_total",
			"Activations of a ResourceManager since the exporter started, whichever one won. A lower bound while ZooKeeper's epoch node cannot be read."),
		up:     c.gauge("yarn_resourcemanager_up", "Whether the ResourceManager answers. Absent when it refuses us or its reply makes no sense.", "rm_id"),
		active: c.gauge("yarn_resourcemanager_active", "Whether the ResourceManager says that it is active. Absent when it does not say.", "rm_id"),
		state:  c.gauge("yarn_resourcemanager_ha_state", "1 for the current HA state: ACTIVE, STANDBY, INITIALIZING or STOPPING.", "rm_id", "state"),
		info:   c.gauge("yarn_resourcemanager_info", "Always 1; the labels are the release and the state store's class.", "rm_id", "version", "state_store"),
		connected: c.gauge("yarn_resourcemanager_zookeeper_connected",
			"Whether the ResourceManager's elector is connected to ZooKeeper. Absent without HA, and when its word proves nothing.", "rm_id"),
		gc: c.counter("yarn_resourcemanager_gc_seconds_total", "Time that the ResourceManager has spent collecting garbage.", "rm_id"),
		pauses: c.counter("yarn_resourcemanager_gc_pauses_total",
			"JVM pauses past a threshold: info (1 s by default) or warn (10 s).", "rm_id", "threshold"),
		failed: c.gauge("yarn_resourcemanager_request_error",
			"1 while requests of this kind fail: info, jmx, nodes, appstatistics, metrics, apps, appattempts or state.", "rm_id", "api", "cause"),
	}
}

func (m resourceManagers) collect(s cluster.Snapshot, out *sink) {
	m.write(s.Config, s.Collectors, out)
	out.add(m.cluster, 1, s.ID)
	if len(s.ResourceManagers) == 0 {
		return
	}
	out.add(m.configured, float64(len(s.ResourceManagers)))
	out.add(m.failovers, float64(s.Failovers))
	if count, known := s.Active(); known {
		out.add(m.activeCount, float64(count))
	}
	for _, rm := range s.ResourceManagers {
		if rm.Up != nil {
			out.addBool(m.up, *rm.Up, rm.ID)
		}
		if info := rm.Info; info != nil {
			out.addBool(m.active, info.Active(), rm.ID)
			out.add(m.state, 1, rm.ID, info.HAState)
			out.add(m.info, 1, rm.ID, info.Version, info.StateStore)
			if info.ZooKeeperConnected != nil {
				out.addBool(m.connected, *info.ZooKeeperConnected, rm.ID)
			}
		}
		out.addKnown(m.gc, rm.JVM.GCSeconds, rm.ID)
		out.addKnown(m.pauses, rm.JVM.InfoPauses, rm.ID, "info")
		out.addKnown(m.pauses, rm.JVM.WarnPauses, rm.ID, "warn")
		for _, failure := range rm.Failures {
			out.add(m.failed, 1, rm.ID, failure.API, string(failure.Cause))
		}
	}
}
