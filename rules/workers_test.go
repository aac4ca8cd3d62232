package rules_test

import (
	"fmt"
	"testing"
	"time"
)

// comparing is a `cluster --workers` that finds a condition of the first few workers.
func comparing(count, few int, condition string, holds reading, state func(int) reading) target {
	r := replica(clusterLabels, count, state)
	r.set(always(float64(count)), "yarn_cluster_compared_workers", `yarn_cluster_workers{status="healthy"}`)
	for i := range few {
		r.finds(i, condition, holds)
	}
	return r
}

// finds gives a `cluster` exporter a condition of one worker, for as long as holds has a value.
func (t *target) finds(worker int, condition string, holds reading) {
	labels := fmt.Sprintf(`{yarn_node="w%d",condition=%q}`, worker, condition)
	t.set(holds, "yarn_cluster_node_condition"+labels)
	t.set(func(at time.Duration) string {
		if holds(at) != "" && (condition == "slow" || condition == "config_differs") {
			return "0"
		}
		return holds(at)
	}, "yarn_cluster_node_condition_blocking"+labels)
}

func TestTheComparisonOfWorkers(t *testing.T) {
	t.Parallel()
	fromTheFault, stay := changes(fault, "", "1"), leave(0, 0, "")
	play(t, "a host dies", 20*minute, func(s *scenario) {
		s.workers("a", 10, first(1, dies))
		s.scrape(comparing(10, 1, "unreachable", fromTheFault, stay))
	}, fired{"YarnNodeUnreachable", 1, fault + 2*minute})
	play(t, "a rack dies", 20*minute, func(s *scenario) {
		s.workers("a", 10, first(3, dies))
		s.scrape(comparing(10, 3, "unreachable", fromTheFault, stay))
	}, fired{alert: "YarnNodeUnreachable", count: 3}, fired{"YarnClusterCapacityLow", 1, fault + 5*minute})
	play(t, "a port is closed for one round", 20*minute, func(s *scenario) {
		s.workers("a", 10, nothing)
		s.scrape(comparing(10, 1, "unreachable", during(fault, fault+minute, "1", ""), stay))
	})
	play(t, "a host is switched off in maintenance", 20*minute, func(s *scenario) {
		s.workers("a", 10, first(1, func(w *target) {
			dies(w)
			w.set(always(1), "yarn_node_maintenance")
		}))
		s.scrape(comparing(10, 1, "unreachable", fromTheFault, stay))
	})
	play(t, "three spot workers vanish, and a fourth is behind a firewall", 20*minute, func(s *scenario) {
		s.workers("a", 10, first(3, dies))
		r := comparing(10, 4, "unreachable", fromTheFault, stay)
		r.set(always(1), "yarn_cluster_elastic")
		s.scrape(r)
	}, fired{alert: "YarnNodeUnreachable", count: 1})
	play(t, "one has missed a push", 30*minute, func(s *scenario) {
		s.workers("a", 4, nothing)
		r := comparing(4, 1, "config_differs", fromTheFault, stay)
		r.up = misses(4, 1, 0)
		s.scrape(r)
	}, fired{"YarnNodeDegraded", 1, fault + 16*minute})

	oneNodeFails := func(hasLedger bool) func(*scenario) {
		return func(s *scenario) {
			s.workers("a", 4, func(i int, w *target) {
				w.set(always(0), `yarn_nodemanager_containers_total{result="failed"}`)
				w.set(counts(10, forever, 0), fmt.Sprintf("yarn_nodemanager_containers_total{result=%q}", []string{"failed", "completed"}[min(i, 1)]))
				if hasLedger || i > 0 {
					w.set(always(0), `yarn_nodemanager_container_ends_total{cause="succeeded"}`)
				}
			})
			s.scrape(comparing(4, 0, "", nil, stay))
		}
	}
	play(t, "one broken job keeps failing on one node, which the comparison does not blame", 15*minute, oneNodeFails(true))
	play(t, "a worker in textfile mode is still judged by its counters", 15*minute, oneNodeFails(false), fired{alert: "YarnNodeBlackHole", count: 1})
	play(t, "containers cannot start anywhere", 13*minute, func(s *scenario) {
		s.workers("a", 3, func(_ int, w *target) {
			w.set(changes(fault, "1", "0"), "yarn_node_ready")
			w.has("containers_cannot_start", "1")
		})
		r := comparing(3, 0, "", nil, stay)
		r.set(changes(fault+minute, "", "1"), `yarn_cluster_condition{condition="work_fails_everywhere"}`, `yarn_cluster_condition_blocking{condition="work_fails_everywhere"}`)
		s.scrape(r)
	}, fired{alert: "YarnClusterNotReady", count: 1})
}
