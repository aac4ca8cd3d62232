//go:build e2e

package paging

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing"
	"time"

	"yarn_health_exporter/dashboards"
	"yarn_health_exporter/e2e/lab"
)

// plot is everything that a query showed during the scenario.
type plot struct {
	values []float64 // distinct and sorted
	labels []string  // distinct name=value pairs
}

// sight checks a plot, and says what it wanted.
type sight func(plot) (ok bool, want string)

// only wants exactly these values, which also shows that two replicas doubled nothing.
func only(values ...float64) sight {
	return func(p plot) (bool, string) { return slices.Equal(p.values, values), fmt.Sprint("the values ", values) }
}

// reaches wants the largest value between low and high.
func reaches(low, high float64) sight {
	return func(p plot) (bool, string) {
		return len(p.values) > 0 && slices.Max(p.values) >= low && slices.Max(p.values) <= high, fmt.Sprintf("a peak from %v to %v", low, high)
	}
}

func crossesZero(p plot) (bool, string) {
	return len(p.values) > 0 && p.values[0] < 0 && slices.Max(p.values) > 0, "values on both sides of 0"
}

func names(pairs ...string) sight {
	return func(p plot) (bool, string) {
		return !slices.ContainsFunc(pairs, func(pair string) bool { return !slices.Contains(p.labels, pair) }), fmt.Sprint("the labels ", pairs)
	}
}

func something(p plot) (bool, string) { return len(p.values) > 0, "some data" }

func nothing(p plot) (bool, string) { return len(p.values) == 0, "no data" }

// byChance is for a query that must run, but whose data depends on timing, such as how the scenario's events fall between scrapes.
func byChance(plot) (bool, string) { return true, "" }

// sights says what the boards must show of the scenario. Any other query must show something.
func sights() map[string]sight {
	all := map[string]sight{
		"yarn-fleet/$cluster":                          names("yarn_cluster=prod"),
		"yarn-fleet/Healthy share/A":                   only(0, 1),
		"yarn-fleet/Healthy/A":                         only(0, 1),
		"yarn-fleet/Unhealthy/A":                       only(0, 1),
		"yarn-fleet/Down/A":                            only(0, 1),
		"yarn-fleet/In maintenance/A":                  only(0),
		"yarn-fleet/Active ResourceManagers/A":         reaches(1, 1),
		"yarn-fleet/Nodes in trouble/B":                names("yarn_node=localhost", "instance="+boardNode),
		"yarn-fleet/Nodes in trouble/C":                names("instance="+boardNode, "state=UNHEALTHY", "state=RUNNING"),
		"yarn-fleet/Firing alerts/A":                   names("alertname=YarnNodeUnhealthy", "alertname=YarnNodeManagerDown", "alertname=YarnStateStoreStalled"),
		"yarn-fleet/Nodes by ResourceManager state/A":  only(1),
		"yarn-fleet/Nodes by ResourceManager state/B":  nothing, // there is no include file
		"yarn-fleet/Nodes by cause/A":                  names("cause=local_dirs"),
		"yarn-fleet/Nodes by cause/B":                  byChance,
		"yarn-fleet/Nodes by cause/C":                  names("cause=refused"),
		"yarn-fleet/Directories by fault/A":            names("cause=utilization"),
		"yarn-fleet/Directories by fault/B":            nothing,
		"yarn-fleet/Most troubled nodes/A":             reaches(4, 4),
		"yarn-fleet/Least room left/A":                 reaches(0.89*diskSize, 0.91*diskSize),
		"yarn-fleet/Fewest spare directories/A":        nothing, // the node has one directory of each kind
		"yarn-fleet/Fewest spare directories/B":        nothing,
		"yarn-fleet/Filling soonest/A":                 byChance,
		"yarn-fleet/Unhealthy nodes, by who says so/A": only(0, 1),
		"yarn-fleet/Unhealthy nodes, by who says so/B": only(0, 1),
		"yarn-fleet/Unhealthy nodes, by who says so/C": only(0, 1),
		"yarn-fleet/Disagreements/A":                   byChance,

		"yarn-history/Incidents/C":                          names("yarn_node=localhost", "cause=disks", "cause=nodemanager"),
		"yarn-history/Incidents/D":                          nothing, // no node fails work
		"yarn-history/Incidents/E":                          nothing,
		"yarn-history/Incidents/F":                          nothing, // no container runs while the disk is full
		"yarn-history/Nodes with an incident/A":             reaches(1, 1),
		"yarn-history/Failed containers/A":                  only(0),
		"yarn-history/Failed tasks/A":                       only(0),
		"yarn-history/Containers killed/A":                  only(0),
		"yarn-history/Failed applications by user/A":        byChance, // the culprit may be given another attempt
		"yarn-history/Incidents over time/A":                only(0, 1),
		"yarn-history/The cluster's own trouble/A":          names("condition=state_store_stalled"),
		"yarn-history/The cluster's conditions over time/A": names("condition=state_store_stalled"),
		"yarn-history/Stalls/A":                             reaches(1, 1),
		"yarn-history/Users who filled disks/A":             nothing, // the file that fills the disk is not YARN's
		"yarn-history/Users who filled disks/B":             nothing,

		"yarn-node/$cluster":                    names("yarn_cluster=prod"),
		"yarn-node/$node":                       names("instance=" + boardNode),
		"yarn-node/$scheme":                     names("scheme=http"),
		"yarn-node/Verdict/A":                   only(0, 1),
		"yarn-node/NodeManager says/A":          only(0, 1),
		"yarn-node/Against the other workers/A": nothing, // it is the only one
		"yarn-node/Verdicts/C":                  only(0, 1),
		"yarn-node/What is wrong/A":             names("reason=local_dirs", "topic=failed directory", "reason=utilization", "subject=mapreduce_shuffle", "reason=refused"),
		"yarn-node/Good local directories/A":    only(0, 1),
		"yarn-node/Needed local directories/A":  only(0.25),
		"yarn-node/Spare local directories/A":   only(-1, 0),
		"yarn-node/Least local headroom/A":      crossesZero,
		"yarn-node/Each local directory/B":      names("cause=utilization"),
		"yarn-node/Each local directory/C":      nothing,
		"yarn-node/Each local directory/E":      only(diskSize),
		"yarn-node/Each local directory/G":      byChance,
		"yarn-node/Local utilisation/A":         reaches(0.98, 0.99),
		"yarn-node/Local utilisation/B":         nothing, // the two watermarks are equal
		"yarn-node/Local utilisation/C":         reaches(0.899, 0.901),
		"yarn-node/Local headroom/A":            crossesZero,
		"yarn-node/Good log directories/A":      only(1),
		"yarn-node/Each log directory/B":        nothing,
		"yarn-node/Each log directory/C":        nothing,
		"yarn-node/Each log directory/G":        byChance,
		"yarn-node/Log utilisation/B":           nothing,
		"yarn-node/Each script/B":               names("result=ok"),
		"yarn-node/Script results/A":            only(1),
		"yarn-node/NodeManager/A":               only(0, 1),
		"yarn-node/Who answers/B":               only(0, 1),

		"yarn-resourcemanager/$cluster":                      names("yarn_cluster=prod"),
		"yarn-resourcemanager/Failovers/A":                   reaches(1, 1),
		"yarn-resourcemanager/State store/A":                 only(0, 1),
		"yarn-resourcemanager/In NEW_SAVING/A":               only(0, 1),
		"yarn-resourcemanager/Suspects/A":                    names("user=yarn", "am_host=localhost", "confirmed=false"),
		"yarn-resourcemanager/Who was active/A":              reaches(3, 3),
		"yarn-resourcemanager/Each ResourceManager/B":        names("rm_id=rm1", "rm_id=rm2", "state=ACTIVE", "state=STANDBY"),
		"yarn-resourcemanager/Each ResourceManager/C":        byChance, // a working elector may say TERMINATED, which is not exported
		"yarn-resourcemanager/Each ResourceManager/E":        names("cause=refused"),
		"yarn-resourcemanager/Stalls/B":                      names("cause=write_size"),
		"yarn-resourcemanager/Size against jute.maxbuffer/C": only(1),
		"yarn-resourcemanager/ZooKeeper servers/A":           reaches(1, 1),
		"yarn-resourcemanager/Missing signals/A":             byChance,
	}
	for _, board := range []string{"yarn-fleet", "yarn-node", "yarn-resourcemanager", "yarn-history"} {
		all[board+"/Cluster/A"] = only(0, 1)
		all[board+"/The cluster's conditions/B"] = names("condition=state_store_stalled")
	}
	// The one container that fails is the ApplicationMaster that the runbook kills.
	for _, table := range []string{"yarn-fleet/Why containers died, last 15m", "yarn-resourcemanager/Why containers died, last 15m", "yarn-history/Why containers died, last 15m"} {
		all[table+"/A"], all[table+"/B"] = something, only(1)
	}
	return all
}

const boardNode = "localhost:10842"

// checkBoards runs every panel's and variable's query over the whole scenario, for one cluster and for all.
func checkBoards(t *testing.T, prometheusURL string, start, end time.Time) {
	t.Helper()
	queries, err := dashboards.Queries()
	lab.Must(t, err)
	for _, cluster := range []string{"prod", ".*"} {
		unchecked := sights()
		for _, q := range queries {
			expr := q.With(dashboards.Selection{Cluster: cluster, Node: boardNode, Range: end.Sub(start), Step: time.Second, RateInterval: 20 * time.Second})
			check, named := unchecked[q.Name]
			if delete(unchecked, q.Name); !named {
				check = something
			}
			shown, err := plotOf(prometheusURL, expr, start, end)
			if ok, want := check(shown); err != nil || !ok {
				t.Errorf("%s: want %s, got %v (error: %v) from %s", q.Name, want, shown, err, expr)
			}
		}
		if len(unchecked) > 0 {
			t.Errorf("no board has the queries %q", slices.Sorted(maps.Keys(unchecked)))
		}
	}
}

func plotOf(prometheusURL, expr string, start, end time.Time) (plot, error) {
	parameters := url.Values{"query": {expr}, "start": {start.Format(time.RFC3339)}, "end": {end.Format(time.RFC3339)}, "step": {"1s"}}
	reply, err := lab.GetJSON[struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				Values [][2]json.Number // a time and a value
			}
		}
	}](prometheusURL + "/api/v1/query_range?" + parameters.Encode())
	values, labels := map[float64]bool{}, map[string]bool{}
	for _, series := range reply.Data.Result {
		for name, value := range series.Metric {
			labels[name+"="+value] = true
		}
		for _, point := range series.Values {
			value, _ := point[1].Float64() // NaN and infinities fail the decoding above, as they should
			values[value] = true
		}
	}
	return plot{slices.Sorted(maps.Keys(values)), slices.Sorted(maps.Keys(labels))}, err
}
