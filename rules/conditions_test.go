package rules_test

import (
	"fmt"
	"testing"
	"time"
)

func TestTheClustersConditions(t *testing.T) {
	t.Parallel()
	holds := func(condition, blocks string, until time.Duration) func(*scenario) {
		return func(s *scenario) {
			r := replica(clusterLabels, 3, leave(0, 0, ""))
			r.up = misses(4, 1, 0)
			r.set(during(fault, until, "1", ""), fmt.Sprintf("yarn_cluster_condition{condition=%q}", condition))
			r.set(during(fault, until, blocks, ""), fmt.Sprintf("yarn_cluster_condition_blocking{condition=%q}", condition))
			s.scrape(r)
		}
	}
	play(t, "the scheduler is stuck", 20*minute, holds("scheduler_stuck", "1", forever), fired{"YarnClusterNotReady", 1, fault + 2*minute})
	play(t, "a label has no node", 20*minute, holds("partition_without_nodes", "0", forever), fired{"YarnClusterDegraded", 1, fault + 6*minute})
	play(t, "a queue is held for a few minutes", 20*minute, holds("queue_limit", "0", fault+4*minute))
	play(t, "a stalled store is left to its own alert", 20*minute, holds("state_store_stalled", "1", forever))
	play(t, "so is a standby", 20*minute, holds("standby_down", "0", forever))

	waits := func(full float64) func(*scenario) {
		return func(s *scenario) {
			r := replica(clusterLabels, 3, leave(1, fault, "LOST"))
			r.set(always(15), `yarn_partition_pending_containers{partition="p"}`)
			r.set(changes(fault, "0", "1"), `yarn_partition_memory_bytes{partition="p",state="lost"}`)
			r.set(always(2), `yarn_partition_memory_bytes{partition="p",state="usable"}`)
			r.set(always(full), `yarn_partition_full{partition="p"}`)
			s.scrape(r)
		}
	}
	lost := fired{alert: "YarnNodeLost", count: 1}
	play(t, "a limit holds work back, and an unrelated node fails", 20*minute, waits(0), lost)
	play(t, "the other nodes are full", 20*minute, waits(1), lost, fired{alert: "YarnWorkStarving", count: 1})
}
