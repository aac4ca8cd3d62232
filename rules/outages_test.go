package rules_test

import (
	"fmt"
	"testing"
	"time"
)

const (
	minute = time.Minute
	// fault is when things go wrong in most scenarios.
	fault = 10 * minute
)

// play runs a scenario beside the others.
func play(t *testing.T, name string, length time.Duration, stage func(s *scenario), want ...fired) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		s := &scenario{length: length}
		stage(s)
		s.expect(t, want...)
	})
}

// first changes only the first few workers.
func first(few int, change func(w *target)) func(int, *target) {
	return func(i int, w *target) {
		if i < few {
			change(w)
		}
	}
}

func dies(w *target)   { w.up = changes(fault, "1", "0") }
func killed(w *target) { w.nodeManagerDown(fault, forever) }

func TestLostCapacity(t *testing.T) {
	t.Parallel()
	play(t, "one expected host of 100 dies", 35*minute, func(s *scenario) {
		s.workers("a", 100, first(1, dies))
		s.scrape(replica(clusterLabels, 100, leave(1, fault+11*minute, "LOST")))
	}, fired{alert: "YarnNodeLost", count: 1})
	play(t, "one NodeManager of 20 is stopped for good", 25*minute, func(s *scenario) {
		s.workers("a", 20, first(1, killed))
		s.scrape(replica(clusterLabels, 20, leave(1, fault, "SHUTDOWN")))
	}, fired{alert: "YarnNodeManagerDown", count: 1})
	play(t, "five expected hosts of 20 are lost, which is one page", 25*minute, func(s *scenario) {
		s.scrape(replica(clusterLabels, 20, leave(5, fault, "LOST")))
	}, fired{alert: "YarnNodeLost", count: 5}, fired{alert: "YarnClusterCapacityLow", count: 1})
	play(t, "the only node is lost", 25*minute, func(s *scenario) {
		s.scrape(replica(clusterLabels, 1, leave(1, fault, "LOST")))
	}, fired{alert: "YarnNodeLost", count: 1}, fired{alert: "YarnTooFewNodes", count: 1})
	play(t, "five hosts of ten die, with no cluster exporter", 25*minute, func(s *scenario) { s.workers("a", 10, first(5, dies)) },
		fired{"YarnClusterCapacityLow", 1, fault + 5*minute}, fired{alert: "YarnExporterDown", count: 5})
	play(t, "three of ten are not ready", 25*minute, func(s *scenario) {
		s.workers("a", 10, first(3, func(w *target) {
			w.set(changes(fault, "1", "0"), "yarn_node_ready")
			w.has("clock_skew", "1")
		}))
	}, fired{alert: "YarnClusterCapacityLow", count: 1}, fired{alert: "YarnNodeNotReady", count: 3})
	play(t, "three NodeManagers are dead, and many more nodes are unhealthy", 20*minute, func(s *scenario) {
		s.workers("a", 30, func(i int, w *target) {
			if i < 3 {
				killed(w)
			} else if i < 16 {
				w.unhealthy()
			}
		})
	}, fired{alert: "YarnClusterCapacityLow", count: 1}, fired{alert: "YarnShuffleOutage", count: 1},
		fired{alert: "YarnNodeManagerDown", count: 3}, fired{alert: "YarnNodeUnhealthy", count: 13})
	play(t, "all twelve disks of every worker fill", 35*minute, func(s *scenario) {
		s.workers("a", 20, func(_ int, w *target) {
			w.unhealthy()
			for disk := range 12 {
				w.set(changes(fault, "", "1"), fmt.Sprintf(`yarn_dir_failure{kind="local",path="/d%d",cause="utilization"}`, disk))
			}
		})
	}, fired{alert: "YarnClusterCapacityLow", count: 1}, fired{alert: "YarnNodeUnhealthy", count: 20})
	play(t, "eight of twelve disks fill, which leaves the workers healthy", 30*minute, func(s *scenario) {
		s.workers("a", 5, func(_ int, w *target) {
			for disk := range 8 {
				dir := fmt.Sprintf(`{kind="local",path="/d%d"`, disk)
				w.set(during(0, fault, "300", ""), "yarn_dir_time_to_limit_seconds"+dir+"}")
				w.set(during(0, fault, "0.05", ""), "yarn_dir_filling_headroom_ratio"+dir+"}")
				w.set(changes(fault, "", "1"), "yarn_dir_failure"+dir+`,cause="utilization"}`)
			}
		})
	}, fired{alert: "YarnDirFilling", count: 5}, fired{alert: "YarnDirBad", count: 5})
	play(t, "one NodeManager of ten is dead, and another node is unhealthy", 20*minute, func(s *scenario) {
		s.workers("a", 10, func(i int, w *target) {
			switch i {
			case 0:
				killed(w)
			case 1:
				w.unhealthy()
			}
		})
	}, fired{alert: "YarnClusterCapacityLow", count: 1}, fired{alert: "YarnNodeManagerDown", count: 1}, fired{alert: "YarnNodeUnhealthy", count: 1})
}

// misses fails one scrape in so many, of a target that is scraped on every step-th tick.
func misses(oneIn, step, phase int) reading {
	return func(at time.Duration) string {
		switch n := int(at/tick) + phase; {
		case n%step != 0:
			return ""
		case n/step%oneIn == oneIn-1:
			return "0"
		}
		return "1"
	}
}

func TestGapsInTheScrapes(t *testing.T) {
	t.Parallel()
	play(t, "five of ten are unhealthy, and each misses one scrape in eight", 30*minute, func(s *scenario) {
		s.workers("a", 10, func(i int, w *target) {
			if i < 5 {
				w.unhealthy()
				w.up = misses(8, 1, i)
			}
		})
	}, fired{"YarnClusterCapacityLow", 1, fault + 5*minute}, fired{"YarnNodeUnhealthy", 5, fault + 2*minute})
	for phase := range 8 {
		play(t, fmt.Sprint("scrapes a minute apart, one in four missed, phase ", phase), 25*minute, func(s *scenario) {
			s.workers("a", 2, first(1, func(w *target) {
				killed(w)
				w.up = misses(4, 2, phase)
			}))
		}, fired{"YarnNodeManagerDown", 1, fault + 6*minute})
	}
	play(t, "the cluster exporter misses one scrape in four", 25*minute, func(s *scenario) {
		r := replica(clusterLabels, 10, leave(3, fault, "LOST"))
		r.up = misses(4, 1, 0)
		s.scrape(r)
	}, fired{alert: "YarnNodeLost", count: 3}, fired{alert: "YarnClusterCapacityLow", count: 1})
	play(t, "nothing is scraped for six minutes, just after shuffle failed", 25*minute, func(s *scenario) {
		s.workers("a", 40, func(i int, w *target) {
			if w.up = during(fault+minute, fault+7*minute, "", "1"); i < 3 {
				killed(w)
			}
		})
	}, fired{"YarnShuffleOutage", 1, fault + 8*minute}, fired{alert: "YarnNodeManagerDown", count: 3})
}

func TestUnmonitoredClusters(t *testing.T) {
	t.Parallel()
	unobserved := fired{alert: "YarnClusterUnobserved", count: 1}
	vanishes := func(_ int, w *target) { w.up = changes(fault, "1", "gone") }
	never := func(_ int, w *target) { w.up = always(0) }
	play(t, "there is no target at all", fault, func(*scenario) {}, unobserved)
	play(t, "every target of one cluster vanishes", 90*minute, func(s *scenario) {
		s.workers("a", 3, vanishes)
		s.workers("b", 3, nothing)
	}, unobserved)
	play(t, "the workers vanish, and the cluster exporter stays", 20*minute, func(s *scenario) {
		s.workers("a", 3, vanishes)
		s.scrape(replica(clusterLabels, 3, leave(0, 0, "")))
	}, unobserved)
	play(t, "no worker ever answers", fault, func(s *scenario) {
		s.workers("a", 3, never)
		s.scrape(replica(clusterLabels, 3, leave(0, 0, "")))
	}, unobserved, fired{alert: "YarnExporterDown", count: 3})
	play(t, "nothing in one cluster ever answers", fault, func(s *scenario) {
		s.workers("a", 3, never)
		s.workers("b", 3, nothing)
	}, unobserved, fired{alert: "YarnExporterDown", count: 3})
	play(t, "the cluster exporter runs alone, beside another program that is down", 20*minute, func(s *scenario) {
		s.scrape(replica(clusterLabels, 3, leave(0, 0, "")))
		s.scrape(target{labels: `job="hive",yarn_cluster="a",instance="h:9083"`, up: always(0)})
	})

	const mtime, timing = `node_textfile_mtime_seconds{file="/textfiles/health.prom"}`, `yarn_health_exporter_collector_duration_seconds{collector="dirs"}`
	textfile := func(change func(w *target)) func(*scenario) {
		return func(s *scenario) {
			s.workers("a", 3, func(i int, w *target) {
				w.set(counts(60, forever, 0), mtime, timing)
				w.set(always(7), `node_textfile_mtime_seconds{file="/textfiles/role.prom"}`)
				first(1, change)(i, w)
			})
		}
	}
	unknown := fired{alert: "YarnVerdictUnknown", count: 1}
	play(t, "a textfile is no longer rewritten", 45*minute, textfile(func(w *target) { w.set(counts(60, fault, 0), mtime, timing) }), unknown)
	play(t, "a textfile disappears", 90*minute, textfile(func(w *target) {
		for name, value := range w.metrics {
			w.metrics[name] = func(at time.Duration) string { return changes(fault, value(at), "")(at) }
		}
	}), unknown)
}

func TestRestarts(t *testing.T) {
	t.Parallel()
	play(t, "a NodeManager is killed", 30*minute, func(s *scenario) { s.workers("a", 3, first(1, killed)) }, fired{"YarnNodeManagerDown", 1, fault + 4*minute})
	play(t, "every NodeManager is down for four minutes, two at a time", 40*minute, func(s *scenario) {
		s.workers("a", 10, func(i int, w *target) {
			from := fault + time.Duration(i/2)*4*minute
			w.nodeManagerDown(from, from+4*minute)
			w.set(changes(from+4*minute, "0", "1"), "yarn_nodemanager_start_timestamp_seconds")
		})
	})
	play(t, "a NodeManager crashes every minute, and its log cannot be read", 30*minute, func(s *scenario) {
		s.workers("a", 3, first(1, func(w *target) { w.set(counts(0, fault, 1), "yarn_nodemanager_start_timestamp_seconds") }))
	}, fired{"YarnNodeManagerRestarting", 1, fault + 3*minute})
}

func TestBlackHoles(t *testing.T) {
	t.Parallel()
	// run gives a worker ten good containers a minute, and from the fault on these rates.
	run := func(w *target, completed, failed float64) {
		w.set(counts(10, fault, completed), `yarn_nodemanager_containers_total{result="completed"}`)
		w.set(counts(0.2, fault, failed), `yarn_nodemanager_containers_total{result="failed"}`)
	}
	holes := func(few, of int, completed, failed float64) func(*scenario) {
		return func(s *scenario) {
			s.workers("a", of, func(i int, w *target) {
				run(w, 10, 0.2)
				first(few, func(w *target) { run(w, completed, failed) })(i, w)
			})
		}
	}
	play(t, "one node fails every container", 25*minute, holes(1, 10, 0, 10), fired{"YarnNodeBlackHole", 1, fault + 4*minute})
	play(t, "two do, and draw most of the work", 25*minute, holes(2, 10, 0, 100), fired{"YarnNodeBlackHole", 2, fault + 4*minute})
	play(t, "one of only two does", 25*minute, holes(1, 2, 0, 10), fired{alert: "YarnNodeBlackHole", count: 1})
	play(t, "a broken job fails everywhere", 25*minute, holes(10, 10, 2, 30))
	play(t, "a broken job fails on half of the nodes", 25*minute, holes(5, 10, 2, 30))
	play(t, "a broken job is all that one node runs", 40*minute, func(s *scenario) {
		s.workers("a", 10, func(i int, w *target) {
			run(w, min(float64(i), 1)*100, 10)
			w.has("containers_failing", "0")
		})
	})
	warns := func(sinceLastFailure reading) func(*scenario) {
		return func(s *scenario) {
			s.workers("a", 10, func(i int, w *target) {
				if run(w, 10, 0.2); i == 0 {
					w.has("containers_failing", "0")
					w.set(sinceLastFailure, "yarn_node_last_failure_age_seconds")
				}
			})
		}
	}
	play(t, "a burst of failures leaves a warning behind", 40*minute, warns(secondsIn([]spell{{fault, forever}})))
	play(t, "the failures go on", 40*minute, warns(changes(fault, "", "120")), fired{alert: "YarnNodeDegraded", count: 1})
	play(t, "a broken job fails twenty containers on one node, once", 25*minute, func(s *scenario) {
		s.workers("a", 10, func(i int, w *target) {
			if run(w, 10, 0.2); i == 0 {
				w.set(always(5), `yarn_nodemanager_containers_total{result="completed"}`)
				w.set(changes(fault, "0", "20"), `yarn_nodemanager_containers_total{result="failed"}`)
			}
		})
	})
}

func TestSites(t *testing.T) {
	t.Parallel()
	for stopping := range 2 {
		play(t, fmt.Sprint("of two replicas in different zones, one stops: ", stopping), 40*minute, func(s *scenario) {
			for i := range 2 {
				r := replica(fmt.Sprintf(`yarn_cluster="a",instance="m%d:10888",zone="%[1]d"`, i), 10, leave(2, fault, "LOST"))
				r.set(changes(fault, "1", "0"), `yarn_zookeeper_up{server="z1"}`)
				if i == stopping {
					r.up = during(20*minute, 25*minute, "0", "1")
				}
				s.scrape(r)
			}
		}, fired{alert: "YarnClusterCapacityLow", count: 1}, fired{alert: "YarnNodeLost", count: 2}, fired{alert: "YarnZooKeeperUnreachable", count: 1})
	}
	thresholds := read(t, "thresholds.yml")
	override := func(name string, value int) string {
		return fmt.Sprintf("%s      - {record: 'yarn:threshold:%s', expr: vector(%d), labels: {yarn_cluster: b}}\n", thresholds, name, value)
	}
	play(t, "one cluster of three has a higher threshold", 13*minute, func(s *scenario) {
		s.thresholds = override("shuffle_outage_nodes", 10)
		for _, cluster := range []string{"a", "b", ""} {
			s.workers(cluster, 3, first(3, killed))
		}
	}, fired{alert: "YarnShuffleOutage", count: 2})
	play(t, "one cluster of two has a lower threshold", 13*minute, func(s *scenario) {
		s.thresholds = override("shuffle_outage_nodes", 1)
		s.workers("a", 3, first(1, killed))
		s.workers("b", 3, first(1, killed))
	}, fired{alert: "YarnShuffleOutage", count: 1})
}
