package rules_test

import (
	"fmt"
	"testing"
	"time"
)

// spell is a time in which a fault lasts.
type spell struct{ from, to time.Duration }

// within has a value for each spell, and another one outside them.
func within(spells []spell, outside string, inside func(s spell, at time.Duration) string) reading {
	return func(at time.Duration) string {
		for _, s := range spells {
			if s.from <= at && at < s.to {
				return inside(s, at)
			}
		}
		return outside
	}
}

func flips(spells []spell, inside, outside string) reading {
	return within(spells, outside, func(spell, time.Duration) string { return inside })
}

// secondsIn is the time since a spell began.
func secondsIn(spells []spell) reading {
	return within(spells, "", func(s spell, at time.Duration) string { return fmt.Sprint((at - s.from).Seconds()) })
}

// relapseHold plays the exporter. It holds a condition that is back within the hour, once that has lasted for wait, until some time after it clears.
func relapseHold(spells []spell, wait, after time.Duration, value string) reading {
	var held []spell
	for i, s := range spells[1:] {
		if before := spells[i]; s.from-before.to < time.Hour && s.to-s.from > wait {
			held = append(held, spell{s.from + wait, s.to + after})
		}
	}
	return flips(held, value, "")
}

// suffers gives a worker a condition that blocks work.
func (t *target) suffers(condition string, spells []spell) {
	labels := fmt.Sprintf("{condition=%q}", condition)
	t.set(flips(spells, "0", "1"), "yarn_node_ready")
	t.set(flips(spells, "1", ""), "yarn_node_condition"+labels, "yarn_node_condition_blocking"+labels)
	wait := 5 * minute
	if condition == "containers_cannot_start" {
		wait = minute
	}
	t.set(relapseHold(spells, wait, 15*minute, "1"), "yarn_node_condition_relapse_hold"+labels)
}

func (t *target) stops(spells []spell) {
	t.suffers("nodemanager_down", spells)
	t.set(flips(spells, "0", "1"), "yarn_nodemanager_up", "yarn_shuffle_up")
	t.set(always(120), "yarn_tez_fetch_failure_after_seconds")
	t.set(secondsIn(spells), "yarn_shuffle_down_seconds")
}

// compared has ten workers and `cluster --workers`, so fallback.yml is left out.
func compared(s *scenario, worker func(int, *target), cluster func(*target)) {
	s.noFallback = true
	s.workers("a", 10, worker)
	r := comparing(10, 0, "", nil, leave(0, 0, ""))
	cluster(&r)
	s.scrape(r)
}

func sound(*target) {}

// A scrape and Alertmanager's group_interval leave the rules 90 s of the three minutes in which "resolved" is due.
func TestAlertsEndWithTheCure(t *testing.T) {
	t.Parallel()
	const cure = 18 * minute
	once := []spell{{minute, cure}}
	holds := flips(once, "1", "")
	for _, c := range []struct {
		name            string
		few             int
		worker, cluster func(*target)
		want            []fired
	}{
		{"a NodeManager", 1, func(w *target) { w.stops(once) }, sound, []fired{{alert: "YarnNodeManagerDown", count: 1}}},
		{"three NodeManagers", 3, func(w *target) { w.stops(once) }, sound,
			[]fired{{alert: "YarnNodeManagerDown", count: 3}, {"YarnShuffleOutage", 1, 4 * minute}, {alert: "YarnClusterCapacityLow", count: 1}}},
		{"a black hole", 1, func(w *target) { w.suffers("containers_cannot_start", once) }, sound, []fired{{alert: "YarnNodeBlackHole", count: 1}}},
		{"shuffle", 1, func(w *target) {
			w.suffers("shuffle_down", once)
			w.set(flips(once, "0", "1"), "yarn_shuffle_up")
		}, sound, []fired{{alert: "YarnNodeNotReady", count: 1}, {alert: "YarnShuffleDown", count: 1}}},
		{"an unhealthy node", 1, func(w *target) {
			w.suffers("unhealthy", once)
			w.set(flips(once, "0", "1"), "yarn_node_healthy", "yarn_nodemanager_reported_healthy")
		}, sound, []fired{{alert: "YarnNodeUnhealthy", count: 1}}},
		{"a directory", 1, func(w *target) {
			w.set(holds, `yarn_dir_failure{kind="local",path="/d",cause="not_writable"}`, `yarn_dir_hazard{kind="local",path="/d",hazard="unmounted"}`)
			w.set(flips(once, "0", "1"), `yarn_dirs_spare{kind="local"}`)
		}, sound, []fired{{alert: "YarnDirBad", count: 1}, {alert: "YarnDirHazard", count: 1}, {alert: "YarnNodeLastSpareDisk", count: 1}}},
		{"a filling disk", 1, func(w *target) {
			w.set(flips(once, "500", ""), `yarn_dir_time_to_limit_seconds{kind="local",path="/d"}`)
			w.set(flips(once, "0.1", ""), `yarn_dir_filling_headroom_ratio{kind="local",path="/d"}`)
		}, sound, []fired{{alert: "YarnDirFilling", count: 1}}},
		{"a script and a configuration", 1, func(w *target) {
			w.set(holds, `yarn_script_result{script="s",result="killed"}`)
			w.set(flips(once, "0", "1"), "yarn_config_valid")
		}, sound, []fired{{alert: "YarnScriptFailing", count: 1}, {alert: "YarnConfigInvalid", count: 1}}},
		{"what the comparison finds", 0, sound, func(r *target) {
			for node, condition := range []string{"slow", "containers_fail_here"} {
				r.finds(node, condition, holds)
			}
		}, []fired{{alert: "YarnNodeDegraded", count: 1}, {alert: "YarnNodeBlackHole", count: 1}}},
		{"the cluster's conditions", 0, sound, func(r *target) {
			r.set(holds, `yarn_cluster_condition{condition="scheduler_stuck"}`, `yarn_cluster_condition_blocking{condition="scheduler_stuck"}`, `yarn_cluster_condition{condition="queue_limit"}`)
			r.set(flips(once, "0", ""), `yarn_cluster_condition_blocking{condition="queue_limit"}`)
			r.set(flips(once, "1", "0"), "yarn_state_store_stalled")
		}, []fired{{alert: "YarnClusterNotReady", count: 1}, {alert: "YarnClusterDegraded", count: 1}, {alert: "YarnStateStoreStalled", count: 1}}},
	} {
		play(t, c.name, cure+2*minute, func(s *scenario) {
			s.quiet = []time.Duration{cure + 90*time.Second}
			compared(s, first(c.few, c.worker), c.cluster)
		}, c.want...)
	}
}

// Alertmanager holds a loss back only while the node is down or unreachable, and the ResourceManager is the last to see it return.
func TestALossEndsWithTheAlertThatHeldItBack(t *testing.T) {
	t.Parallel()
	const back = 18 * minute
	away := []spell{{minute, back}}
	listsItLate := func(r *target) {
		lost := []spell{{12 * minute, back + minute}}
		r.set(flips(lost, "1", ""), `yarn_cluster_node_state{yarn_node="w0",state="LOST"}`)
		r.set(flips(lost, "", "1"), `yarn_cluster_node_state{yarn_node="w0",state="RUNNING"}`)
	}
	lost := fired{alert: "YarnNodeLost", count: 1}
	play(t, "its NodeManager is started", 25*minute, func(s *scenario) {
		s.quiet = []time.Duration{back, back + tick}
		compared(s, first(1, func(w *target) { w.stops(away) }), listsItLate)
	}, lost, fired{alert: "YarnNodeManagerDown", count: 1})
	play(t, "its host is back", 25*minute, func(s *scenario) {
		s.quiet = []time.Duration{back, back + tick}
		compared(s, first(1, func(w *target) { w.up = flips(away, "0", "1") }), func(r *target) {
			listsItLate(r)
			r.finds(0, "unreachable", flips(away, "1", ""))
		})
	}, lost, fired{alert: "YarnNodeUnreachable", count: 1})
}

func TestRelapses(t *testing.T) {
	t.Parallel()
	every := func(period, length time.Duration) (spells []spell) {
		for i := range time.Duration(4) {
			spells = append(spells, spell{minute + i*period, minute + i*period + length})
		}
		return spells
	}
	play(t, "a NodeManager dies four times, which is two tickets", 55*minute, func(s *scenario) {
		s.quiet = []time.Duration{8 * minute, 53 * minute}
		compared(s, first(1, func(w *target) { w.stops(every(10*minute, 6*minute)) }), sound)
	}, fired{alert: "YarnNodeManagerDown", count: 2})
	play(t, "four restarts are no relapses", 40*minute, func(s *scenario) {
		compared(s, first(1, func(w *target) { w.stops(every(10*minute, 3*minute)) }), sound)
	})
	play(t, "a black hole comes and goes, which is two pages", 25*minute, func(s *scenario) {
		compared(s, first(1, func(w *target) { w.suffers("containers_cannot_start", every(5*minute, 3*minute)) }), sound)
	}, fired{alert: "YarnNodeBlackHole", count: 2})
	found := func(spells []spell, cluster func(*target)) func(*scenario) {
		return func(s *scenario) {
			s.quiet = []time.Duration{spells[0].to + 90*time.Second, s.length}
			compared(s, nothing, cluster)
		}
	}
	ofNode := func(condition string, spells []spell) func(*scenario) {
		return found(spells, func(r *target) {
			r.finds(0, condition, flips(spells, "1", ""))
			r.set(relapseHold(spells, 2*minute, 15*minute, "1"), fmt.Sprintf(`yarn_cluster_node_condition_relapse_hold{yarn_node="w0",condition=%q}`, condition))
		})
	}
	ofCluster := func(condition, blocks string, spells []spell) func(*scenario) {
		labels := fmt.Sprintf("{condition=%q}", condition)
		hold := relapseHold(spells, 5*minute, 15*minute, "0")
		if blocks == "1" {
			hold = relapseHold(spells, 2*minute, 5*minute, "1")
		}
		return found(spells, func(r *target) {
			r.set(flips(spells, "1", ""), "yarn_cluster_condition"+labels)
			r.set(flips(spells, blocks, ""), "yarn_cluster_condition_blocking"+labels)
			r.set(hold, "yarn_cluster_condition_relapse_hold"+labels)
		})
	}
	often := every(8*minute, 4*minute)
	play(t, "the comparison finds a black hole four times", 46*minute, ofNode("containers_fail_here", often), fired{alert: "YarnNodeBlackHole", count: 2})
	play(t, "a host is unreachable four times", 46*minute, ofNode("unreachable", often), fired{alert: "YarnNodeUnreachable", count: 2})
	play(t, "four quick reboots are no relapses", 30*minute, ofNode("unreachable", every(8*minute, 2*minute)))
	play(t, "the scheduler is stuck four times", 36*minute, ofCluster("scheduler_stuck", "1", often), fired{alert: "YarnClusterNotReady", count: 2})
	play(t, "a queue is at its limit four times", 60*minute, ofCluster("queue_limit", "0", every(12*minute, 7*minute)), fired{alert: "YarnClusterDegraded", count: 2})
	play(t, "four short waits in a queue are no relapses", 30*minute, ofCluster("queue_limit", "0", every(7*minute, 5*minute)))
	play(t, "the state store stalls four times", 38*minute, found(often, func(r *target) {
		r.set(flips(often, "1", "0"), "yarn_state_store_stalled")
		r.set(flips(often, "1", ""), `yarn_cluster_condition{condition="state_store_stalled"}`)
		r.set(relapseHold(often, 2*minute, 5*minute, "1"), `yarn_cluster_condition_relapse_hold{condition="state_store_stalled"}`)
	}), fired{alert: "YarnStateStoreStalled", count: 2})
	play(t, "a missed scrape does not end a hold", 45*minute, func(s *scenario) {
		compared(s, first(1, func(w *target) {
			w.suffers("clock_skew", every(10*minute, 7*minute))
			w.up = during(19*minute, 20*minute, "0", "1")
		}), sound)
	}, fired{alert: "YarnNodeNotReady", count: 2})
	play(t, "a slow trend comes and goes, which is one ticket more at most", 55*minute, func(s *scenario) {
		compared(s, first(1, func(w *target) {
			w.set(flips(every(13*minute, 11*minute), "7200", ""), `yarn_dir_time_to_limit_seconds{kind="local",path="/d"}`)
			w.set(flips(every(13*minute, 11*minute), "0.1", ""), `yarn_dir_filling_headroom_ratio{kind="local",path="/d"}`)
		}), sound)
	}, fired{alert: "YarnDirFilling", count: 1})
}

func TestADiskThatFillsInMinutes(t *testing.T) {
	t.Parallel()
	// The limit is reached after the given time, unless the job ends first.
	fills := func(limit, jobEnds time.Duration) func(*scenario) {
		return func(s *scenario) {
			seen := []spell{{fault + minute, fault + jobEnds}}
			left := func(at time.Duration) float64 { return (fault + limit - at).Seconds() }
			compared(s, first(1, func(w *target) {
				w.set(within(seen, "", func(_ spell, at time.Duration) string { return fmt.Sprint(left(at)) }), `yarn_dir_time_to_limit_seconds{kind="local",path="/d"}`)
				w.set(within(seen, "", func(_ spell, at time.Duration) string { return fmt.Sprint(0.9 * left(at) / limit.Seconds()) }), `yarn_dir_filling_headroom_ratio{kind="local",path="/d"}`)
				w.set(flips(seen, "1", ""), `yarn_node_condition{condition="disk_filling"}`)
			}), sound)
		}
	}
	play(t, "a job fills it in four and a half", 16*minute, fills(270*time.Second, 270*time.Second), fired{"YarnDirFilling", 1, fault + 150*time.Second})
	play(t, "a job writes as fast, but for two", 16*minute, fills(270*time.Second, 2*minute))
	play(t, "a job's shuffle data takes half of it in six", 20*minute, fills(12*minute, 6*minute))
}
