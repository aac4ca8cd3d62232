package collector

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/cluster"
)

// stateStore is the ResourceManager's state store and the ZooKeeper that holds it.
type stateStore struct {
	newSaving, oldest, commits, stalled, cause, suspect, stuck, stalls, stallSeconds Metric
	znode, listing, missing, up, maxBuffer                                           Metric
}

func newStateStore(c *catalog) stateStore {
	return stateStore{
		newSaving: c.gauge("yarn_cluster_apps_new_saving", "Applications in NEW_SAVING, whose first write to the state store has not ended."),
		oldest: c.gauge("yarn_state_store_oldest_pending_write_seconds",
			"How long the oldest known write to the state store has waited; 0 while the store commits."),
		commits: c.counter("yarn_state_store_commits_total", "Writes that ZooKeeper has committed for the state store since the exporter started."),
		stalled: c.gauge("yarn_state_store_stalled",
			"Whether a write has waited, with none committed, for 20 s by default. Absent when that cannot be told."),
		stalls:       c.counter("yarn_state_store_stalls_total", "Stalls since the exporter started. One that returns after a failover counts again."),
		stallSeconds: c.counter("yarn_state_store_stall_seconds_total", "How long the stalls since the exporter started have lasted."),
		cause:        c.gauge("yarn_state_store_stall_cause", "1 for the likely cause of a stall: write_size, zookeeper, gc, resourcemanager or unknown.", "cause"),
		suspect: c.gauge("yarn_state_store_suspect", "1 for the application whose write heads a stalled queue. It stays while no ResourceManager is active. "+
			"Confirmed takes evidence that the write is too large, and that no other is ahead of it.",
			"application", "attempt", "user", "am_host", "am_container", "confirmed"),
		stuck: c.gauge("yarn_state_store_stuck_application", "1 for an application whose write the store has given up, while others go through. Ten at most.", "application", "user"),
		znode: c.gauge("yarn_state_store_largest_znode_ratio", "The largest application or attempt znode, as a share of the servers' jute.maxbuffer."),
		listing: c.gauge("yarn_state_store_largest_listing_ratio",
			"The largest child listing in the store, as a share of jute.maxbuffer in the ResourceManager's own ZooKeeper client. Past 1, recovery fails."),
		missing: c.gauge("yarn_state_store_signal_missing", "1 while a signal cannot be had: commits, epoch, reconnects, sizes, buffer_pool, attempts, attempt_finish, applications "+
			"or application_details. Causes: other_store, not_configured, unreachable, forbidden, tls, no_node, unsupported, unreadable, exporter_error.", "signal", "cause"),
		up:        c.gauge("yarn_zookeeper_up", "Whether this ZooKeeper server serves clients, even if it lets us read nothing.", "server"),
		maxBuffer: c.gauge("yarn_zookeeper_max_buffer_bytes", "ZooKeeper's jute.maxbuffer, as --zookeeper.max-buffer gives it."),
	}
}

func (m stateStore) Update(s cluster.Snapshot, ch chan<- prometheus.Metric) {
	store := s.Store
	if store.NewSaving != nil {
		m.newSaving.send(ch, float64(*store.NewSaving))
	}
	if store.Commits != nil {
		m.commits.send(ch, float64(*store.Commits))
	}
	if writes := store.Writes; writes != nil {
		m.oldest.send(ch, writes.OldestPendingSeconds)
		m.stalled.sendBool(ch, writes.Stalled)
		if writes.Stalled {
			m.cause.send(ch, 1, string(writes.Cause))
		}
		for _, app := range writes.Stuck {
			m.stuck.send(ch, 1, app.Application, app.User)
		}
	}
	if suspect := store.Suspect(); suspect != nil {
		m.suspect.send(ch, 1, suspect.Application, suspect.Attempt, suspect.User, suspect.AMHost, suspect.AMContainer, strconv.FormatBool(suspect.Confirmed))
	}
	if largest := store.Largest; largest != nil {
		m.znode.send(ch, float64(largest.Znode.Bytes)/float64(store.MaxBuffer))
		m.listing.send(ch, float64(largest.Listing.Bytes)/float64(store.ListingLimit))
	}
	for _, missing := range store.Missing {
		m.missing.send(ch, 1, missing.Signal, missing.Cause)
	}
	for _, server := range s.ZooKeeper {
		m.up.sendAnswer(ch, server.Up, server.Address)
	}
	m.stalls.send(ch, float64(s.Stalls.Count))
	m.stallSeconds.send(ch, s.Stalls.Seconds)
	m.maxBuffer.send(ch, float64(store.MaxBuffer))
}
