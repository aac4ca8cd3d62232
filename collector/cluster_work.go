package collector

import (
	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/work"
)

// pendingWork is the capacity that is lost, and the work that waits.
type pendingWork struct {
	memory, used, cores, apps, containers, pendingMemory, oldest, failed Metric
	partition                                                            struct{ nodes, memory, cores, containers, pendingMemory, starved, full Metric }
}

func newWork(c *catalog) pendingWork {
	m := pendingWork{
		memory: c.gauge("yarn_cluster_memory_bytes", "Memory for containers on the nodes that are usable (RUNNING) or lost (UNHEALTHY, LOST, REBOOTED, MISSING). "+
			"It lacks a lost node whose size was never seen.", "state"),
		used:          c.gauge("yarn_cluster_used_memory_bytes", "The part of the usable memory that containers have."),
		cores:         c.gauge("yarn_cluster_vcores", "Virtual cores for containers on the nodes that are usable or lost.", "state"),
		apps:          c.gauge("yarn_cluster_pending_applications", "Applications whose ApplicationMaster has no container yet."),
		containers:    c.gauge("yarn_cluster_pending_containers", "Containers that were asked for and are not placed."),
		pendingMemory: c.gauge("yarn_cluster_pending_memory_bytes", "Memory of the containers that were asked for and are not placed."),
		oldest: c.gauge("yarn_cluster_oldest_accepted_application_seconds",
			"Time since the submission of the oldest application that is not RUNNING yet; 0 if there is none. Absent if the exporter may not view it."),
		failed: c.gauge("yarn_cluster_failed_application_info", "1 for 10 minutes after an application has failed, or has reported its own failure. "+
			"Of those that end in FAILED, at most 20 are read in 30 seconds.", "application", "user"),
	}
	m.partition.nodes = c.gauge("yarn_partition_nodes", "Nodes with this label that are usable or lost. Those without a label are <DEFAULT_PARTITION>.", "partition", "state")
	m.partition.memory = c.gauge("yarn_partition_memory_bytes", "Memory for containers on the nodes with this label.", "partition", "state")
	m.partition.cores = c.gauge("yarn_partition_vcores", "Virtual cores for containers on the nodes with this label.", "partition", "state")
	m.partition.containers = c.gauge("yarn_partition_pending_containers", "Containers that wait for this partition.", "partition")
	m.partition.pendingMemory = c.gauge("yarn_partition_pending_memory_bytes", "Memory of the containers that wait for this partition.", "partition")
	m.partition.starved = c.gauge("yarn_partition_starved", "Whether containers wait for this partition while it has no usable node.", "partition")
	m.partition.full = c.gauge("yarn_partition_full", "Whether the partition has no room for the work that waits. If it has room, a limit holds that work back.", "partition")
	return m
}

func (m pendingWork) Update(s cluster.Snapshot, ch chan<- prometheus.Metric) {
	if waiting := s.Waiting; waiting != nil {
		m.apps.send(ch, float64(waiting.Applications))
		m.containers.send(ch, float64(waiting.Containers))
		if waiting.MemoryBytes != nil {
			m.pendingMemory.send(ch, float64(*waiting.MemoryBytes))
		}
		if waiting.Oldest != nil {
			m.oldest.sendKnown(ch, waiting.Oldest.Seconds)
		} else if waiting.Applications == 0 && waiting.NotRunning == 0 {
			m.oldest.send(ch, 0)
		}
	}
	for application, user := range s.Waiting.FailedApplications() {
		m.failed.send(ch, 1, application, user)
	}
	if total := s.Capacity; total != nil {
		sendCapacity(ch, *total, m.memory, m.cores)
		m.used.send(ch, float64(total.UsedBytes))
	}
	for _, p := range s.Partitions {
		m.partition.nodes.send(ch, float64(p.UsableNodes), p.Name, "usable")
		m.partition.nodes.send(ch, float64(p.LostNodes), p.Name, "lost")
		sendCapacity(ch, p.Capacity, m.partition.memory, m.partition.cores, p.Name)
		if p.Pending == nil {
			continue
		}
		m.partition.containers.send(ch, float64(p.Pending.Containers), p.Name)
		m.partition.full.sendBool(ch, p.Full, p.Name)
		m.partition.starved.sendBool(ch, *p.Starved, p.Name)
		if p.Pending.MemoryBytes != nil {
			m.partition.pendingMemory.send(ch, float64(*p.Pending.MemoryBytes), p.Name)
		}
	}
}

func sendCapacity(ch chan<- prometheus.Metric, c work.Capacity, memory, cores Metric, labels ...string) {
	memory.send(ch, float64(c.Usable.MemoryBytes), append(labels, "usable")...)
	memory.send(ch, float64(c.Lost.MemoryBytes), append(labels, "lost")...)
	cores.send(ch, float64(c.Usable.VCores), append(labels, "usable")...)
	cores.send(ch, float64(c.Lost.VCores), append(labels, "lost")...)
}
