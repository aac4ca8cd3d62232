package replay_test

import (
	"fmt"
	"maps"
)

// The exit codes of check and cluster --once.
const (
	good       = 0
	bad        = 2
	cannotTell = 3
)

// incidents are keyed by the recording's name. Write each expectation from what tools/capture stages, not from what the exporter prints.
func incidents() map[string]incident {
	all := fleetIncidents()
	maps.Copy(all, rolloutIncidents())
	maps.Copy(all, workerIncidents())
	maps.Copy(all, resourceManagerIncidents())
	return all
}

// readyWorker has seen so many containers succeed and fail. The counts show that its log was read, without which "ready" would prove nothing.
func readyWorker(succeeded, failed int, warns ...string) worker {
	return worker{readyExit: good, outcome: outcome{status: "healthy", exit: good, warns: warns, metrics: []string{
		"yarn_node_healthy 1", "yarn_node_ready 1", "yarn_nodemanager_up 1", ends("succeeded", succeeded), ends("exit_code", failed),
	}}}
}

func ends(cause string, count int) string {
	return fmt.Sprintf("yarn_nodemanager_container_ends_total{cause=%q} %d", cause, count)
}

func threeWorkers(w1, w2, w3 string) map[string]string {
	return map[string]string{"w1": w1, "w2": w2, "w3": w3}
}

func soundCluster(gates map[string]int) *cluster {
	return &cluster{gates: gates, outcome: outcome{
		status: "healthy", exit: good, compared: threeWorkers("healthy", "healthy", "healthy"),
		metrics: []string{"yarn_cluster_ready 1", "yarn_cluster_compared_workers 3", `yarn_cluster_workers{status="healthy"} 3`},
	}}
}

// fleetIncidents follow one another on the same three workers, so their containers add up.
func fleetIncidents() map[string]incident {
	const importError = "ImportError: libgomp.so.1: cannot open shared object file"
	// By itself, w3 cannot tell its own fault from the jobs'.
	blackHole := readyWorker(8, 24, "containers_failing")
	blackHole.quotes = []string{importError}
	accusesW3 := func(status string) *cluster {
		return &cluster{
			gates: map[string]int{"--workers.only=w1,w2 --workers.proven": good, "--workers.only=w3": bad},
			outcome: outcome{
				status: "unhealthy", exit: bad, compared: threeWorkers("healthy", "healthy", status),
				notReady: []string{"w3"}, findings: []string{"w3 containers_fail_here"},
				metrics: []string{"yarn_cluster_ready 1", "yarn_cluster_compared_workers 3", `yarn_cluster_workers{status="healthy"} 2`},
				quotes:  []string{importError},
			},
		}
	}
	return map[string]incident{
		"sound-fleet": {
			workers: map[string]worker{"w1": readyWorker(6, 0), "w2": readyWorker(6, 0), "w3": readyWorker(6, 0)},
			cluster: soundCluster(map[string]int{"--workers.proven": good}),
		},
		// Six applications of eve fail on every worker, and then one of bob succeeds.
		"one-users-broken-job": {
			workers: map[string]worker{"w1": readyWorker(8, 12), "w2": readyWorker(8, 12), "w3": readyWorker(8, 12)},
			cluster: soundCluster(map[string]int{"--workers.proven": good}),
		},
		// Three users' applications fail on w3, and succeed on the others.
		"black-hole": {
			workers: map[string]worker{"w1": readyWorker(20, 12), "w2": readyWorker(20, 12), "w3": blackHole},
			cluster: accusesW3("not_ready"),
		},
		// The second health script of w3 fails too. YARN runs only the first and goes on sending work, so w3 must still be accused.
		"black-hole-with-ignored-script": {
			workers: map[string]worker{"w1": readyWorker(20, 12), "w2": readyWorker(20, 12), "w3": {readyExit: good, outcome: outcome{
				status: "unhealthy", exit: bad, warns: []string{"unhealthy", "containers_failing"},
				metrics: []string{"yarn_node_healthy 0", "yarn_node_enforced_healthy 1", "yarn_node_ready 1", ends("exit_code", 24)},
				quotes:  []string{"ERROR GPU 0 has fallen off the bus", importError},
			}}},
			cluster: accusesW3("unhealthy"),
		},
	}
}

// rolloutIncidents give the containers a flag that Java refuses: first on w1, then on all.
func rolloutIncidents() map[string]incident {
	const refusal = "Unrecognized VM option 'NoSuchFlag'"
	return map[string]incident{
		// Work has succeeded on w1, but only before its restart.
		"rollout-not-proven": {
			workers: map[string]worker{"w1": readyWorker(2, 0), "w2": readyWorker(2, 0), "w3": readyWorker(2, 0)},
			cluster: soundCluster(map[string]int{
				"--workers.only=w1": good, "--workers.only=w1 --workers.proven": cannotTell, "--workers.only=w2 --workers.proven": good,
			}),
		},
		// Two applications have failed on w1 since. That is too few to accuse it, but it ends the gate's wait at once.
		"rollout-fails-containers": {
			workers: map[string]worker{"w1": readyWorker(2, 2), "w2": readyWorker(4, 0), "w3": readyWorker(4, 0)},
			cluster: soundCluster(map[string]int{
				"--workers.only=w1 --workers.proven --workers.wait=15m": bad, "--workers.only=w2 --workers.proven": good,
			}),
		},
		// Nine applications of three users fail on every worker. No worker is accused.
		"work-fails-everywhere": {
			workers: map[string]worker{
				"w1": readyWorker(2, 20, "containers_failing"), "w2": readyWorker(4, 18, "containers_failing"), "w3": readyWorker(4, 18, "containers_failing"),
			},
			cluster: &cluster{outcome: outcome{
				status: "not_ready", exit: bad, blocks: []string{"work_fails_everywhere"}, compared: threeWorkers("healthy", "healthy", "healthy"),
				metrics: []string{"yarn_cluster_ready 0", "yarn_cluster_compared_workers 3"}, quotes: []string{refusal},
			}},
		},
	}
}

func workerIncidents() map[string]incident {
	// It passes YARN's rule, which asks nothing of the daemon.
	deadWorker := func(quotes ...string) worker {
		return worker{readyExit: bad, outcome: outcome{
			status: "not_ready", exit: good, blocks: []string{"nodemanager_down"}, quotes: quotes,
			metrics: []string{"yarn_node_healthy 1", "yarn_node_ready 0", "yarn_nodemanager_up 0"},
		}}
	}
	return map[string]incident{
		// The only worker's local disk is full, and YARN has killed its three containers. They are not failures of the node's work.
		"full-disk": {
			workers: map[string]worker{"w1": {
				// No disk can be filled without root, so the limit asks for more free space than any has.
				flags:     []string{"--hadoop.property=yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb=2000000000"},
				readyExit: bad,
				outcome: outcome{
					status: "unhealthy", exit: bad, blocks: []string{"unhealthy"}, quotes: []string{"1/1 local-dirs usable space is below"},
					metrics: []string{
						"yarn_node_healthy 0", "yarn_node_ready 0", "yarn_nodemanager_reported_healthy 0", `yarn_node_unhealthy_cause{cause="local_dirs"} 1`,
						`yarn_nodemanager_containers_total{result="killed"} 3`, ends("exit_code", 0), ends("signal", 0),
					},
				},
			}},
			cluster: &cluster{outcome: outcome{
				status: "unhealthy", exit: bad, blocks: []string{"no_usable_node"}, compared: map[string]string{"w1": "unhealthy"}, notReady: []string{"w1"},
				metrics: []string{"yarn_cluster_ready 0", `yarn_cluster_nodes{state="UNHEALTHY"} 1`}, quotes: []string{"1/1 local-dirs usable space is below"},
			}},
		},
		// The usercache directory belongs to root, so the containers of three users fail alike before their command runs.
		"unwritable-usercache": {workers: map[string]worker{"w2": {readyExit: bad, outcome: outcome{
			status: "not_ready", exit: good, blocks: []string{"containers_cannot_start"}, quotes: []string{"w2/local/usercache/cy"},
			metrics: []string{"yarn_node_healthy 1", "yarn_node_ready 0", ends("launch", 3)},
		}}}},
		"port-taken":                 {workers: map[string]worker{"w3": deadWorker("BindException", "Address already in use")}},
		"refused-by-resourcemanager": {workers: map[string]worker{"w4": deadWorker("Disallowed NodeManager")}},
	}
}

func resourceManagerIncidents() map[string]incident {
	blocked := func(condition string, quotes []string, metrics ...string) incident {
		return incident{cluster: &cluster{outcome: outcome{
			status: "not_ready", exit: bad, blocks: []string{condition}, quotes: quotes, metrics: append(metrics, "yarn_cluster_ready 0"),
		}}}
	}
	// An oversized kill message of dora's application heads the queue, and bob's submission waits behind it.
	stalled := blocked("state_store_stalled", []string{"dora"}, "yarn_state_store_stalled 1", "yarn_cluster_apps_new_saving 1")
	stalled.cluster.flags = []string{"--hadoop.property=hadoop.zk.timeout-ms=6000"} // as in the lab
	return map[string]incident{
		// The service that renews their tokens hangs, for six applications of three users.
		"applications-stay-new": blocked("submissions_wait", nil, "yarn_state_store_stalled 0"),
		// The token renewer's timer has died.
		"submissions-fail":    blocked("submissions_rejected", []string{"Timer already cancelled"}, "yarn_state_store_stalled 0"),
		"stalled-state-store": stalled,
		"two-actives":         blocked("multiple_active_resourcemanagers", nil, "yarn_cluster_active_resourcemanagers 2"),
		// The queues' capacities sum to 110, so every takeover fails.
		"no-active": blocked("no_active_resourcemanager", []string{"Illegal capacity"}, "yarn_cluster_active_resourcemanagers 0"),
	}
}
