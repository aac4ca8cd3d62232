//go:build e2e

// Package grafana passes a real Prometheus's answers through Grafana's own table code. It draws nothing.
package grafana

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/dashboards"
	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/tools/stack"
)

// fleet is what each worker exports. w1 has two of every cause, and 30 directories that fill sooner than w2's.
func fleet() []string {
	w1 := `yarn_node_healthy 0
yarn_node_status{status="unhealthy"} 1
yarn_node_ready 0
yarn_node_unhealthy_cause{cause="script"} 1
yarn_node_unhealthy_cause{cause="log_dirs"} 1
yarn_node_condition_blocking{condition="unhealthy"} 1
yarn_node_trouble_info{condition="unhealthy",summary="a health script says: ERROR"} 1
yarn_dir_healthy{kind="local",path="/bad"} 0
yarn_dir_hazard{kind="local",path="/bad",hazard="no_inodes"} 1
yarn_dir_hazard{kind="local",path="/bad",hazard="write_failed"} 1
`
	for disk := range 30 {
		w1 += fmt.Sprintf("yarn_dir_time_to_limit_seconds{kind=\"local\",path=\"/d%d\"} %d\n", disk, 60+disk)
	}
	return []string{
		w1,
		"yarn_node_status{status=\"not_ready\"} 1\n" +
			"yarn_node_healthy 1\nyarn_node_ready 0\nyarn_node_condition{condition=\"clock_skew\"} 1\nyarn_dir_time_to_limit_seconds{kind=\"local\",path=\"/d0\"} 600\n",
		"yarn_node_status{status=\"healthy\"} 1\nyarn_node_healthy 1\nyarn_node_ready 1\n",
	}
}

// clusterMetrics adds w4, which is lost and never had an exporter.
const clusterMetrics = `yarn_cluster_info 1
yarn_cluster_condition_blocking{condition="scheduler_stuck"} 1
yarn_cluster_condition_blocking{condition="queue_limit"} 0
yarn_cluster_trouble_info{condition="scheduler_stuck",summary="no heartbeat is handled"} 1
yarn_cluster_node_trouble_info{yarn_node="w1",condition="slow",summary="w1 is slow"} 1
yarn_cluster_node_trouble_info{yarn_node="w2",condition="slow",summary="w2 is slow"} 1
yarn_cluster_nodes{state="RUNNING"} 2
yarn_cluster_node_state{yarn_node="w1",state="UNHEALTHY"} 1
yarn_cluster_node_state{yarn_node="w2",state="RUNNING"} 1
yarn_cluster_node_state{yarn_node="w3",state="RUNNING"} 1
yarn_cluster_node_state{yarn_node="w4",state="LOST"} 1
yarn_incident_start_timestamp_seconds{yarn_node="w3",cause="containers"} 1772366400
yarn_incident_end_timestamp_seconds{yarn_node="w3",cause="containers"} 1772367000
yarn_incident_duration_seconds{yarn_node="w3",cause="containers",summary="no libgomp"} 600
yarn_incident_failed_containers{yarn_node="w3",cause="containers",period="1"} 100
yarn_incident_failed_containers{yarn_node="w3",cause="containers",period="2"} 47
`

func serve(t *testing.T, address, metrics, targets string) {
	listener, err := net.Listen("tcp", address)
	lab.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			contentType, body := "text/plain; version=0.0.4", metrics
			if r.URL.Path == "/sd" {
				contentType, body = "application/json", targets
			}
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		}))
	}()
}

type row struct {
	Cells map[string]string
	Links []string
}

// tables returns the rows of every table of every board, by "uid/title".
func tables(t *testing.T, prometheusURL string) map[string][]row {
	all := map[string][]row{}
	paths, _ := filepath.Glob(lab.Repository + "/dashboards/*.json")
	for _, path := range paths {
		var board struct {
			UID    string
			Panels []json.RawMessage
		}
		text, err := os.ReadFile(path)
		lab.Must(t, err)
		lab.Must(t, json.Unmarshal(text, &board))
		for _, raw := range board.Panels {
			var panel struct {
				Type, Title string
				Targets     []struct{ RefID, Expr string }
			}
			if lab.Must(t, json.Unmarshal(raw, &panel)); panel.Type != "table" {
				continue
			}
			answers, now := map[string]json.RawMessage{}, time.Now().Format(time.RFC3339Nano)
			for _, target := range panel.Targets {
				expr := dashboards.Query{Expr: target.Expr}.With(dashboards.Selection{Cluster: ".*", Node: "127.0.0.1:10842", Range: time.Minute, RateInterval: time.Minute})
				reply, err := lab.GetJSON[struct {
					Data struct{ Result json.RawMessage }
				}](prometheusURL + "/api/v1/query?" + url.Values{"query": {expr}, "time": {now}}.Encode())
				lab.Must(t, err)
				answers[target.RefID] = reply.Data.Result
			}
			all[board.UID+"/"+panel.Title] = throughGrafana(t, raw, answers)
		}
	}
	return all
}

func throughGrafana(t *testing.T, panel json.RawMessage, answers map[string]json.RawMessage) (rows []row) {
	input, err := json.Marshal(struct {
		Panel   json.RawMessage            `json:"panel"`
		Answers map[string]json.RawMessage `json:"answers"`
	}{panel, answers})
	lab.Must(t, err)
	node := exec.CommandContext(t.Context(), "node", lab.Repository+"/e2e/grafana/tables.js")
	node.Stdin, node.Stderr = bytes.NewReader(input), t.Output()
	output, err := node.Output()
	lab.Must(t, err)
	lab.Must(t, json.Unmarshal(output, &rows))
	return rows
}

func TestTables(t *testing.T) {
	if _, err := stack.FindPrograms(); err != nil || os.Getenv("NODE_PATH") == "" {
		testenv.Missing(t, "make e2e-boards provides Prometheus and Grafana's packages")
	}
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		var targets []string
		for i, metrics := range fleet() {
			address := fmt.Sprintf("127.0.0.%d:10842", i+1)
			serve(t, address, fmt.Sprintf("yarn_node_info{yarn_node=\"w%d\"} 1\n%s", i+1, metrics), "")
			targets = append(targets, fmt.Sprintf(`{"targets":[%q],"labels":{"yarn_node":"w%d"}}`, address, i+1))
		}
		replicas := []string{"127.0.0.1:10888", "127.0.0.2:10888"}
		for _, address := range replicas {
			serve(t, address, clusterMetrics, "["+strings.Join(targets, ",")+"]")
		}
		s, err := stack.Start(t.Context(), stack.Options{Repository: lab.Repository, Dir: lab.Dir(t), Speedup: 15, Clusters: replicas})
		lab.Must(t, err)
		defer s.Stop()
		lab.Eventually(t, "the rules to see every node", func() error {
			reply, err := lab.Get(s.PrometheusURL + "/api/v1/query?query=" + url.QueryEscape("sum(yarn_node:yarn_status:code) == 3 + 2 + 0 + 4"))
			if !bytes.Contains(reply, []byte(`"value"`)) {
				return fmt.Errorf("%s (%w)", reply, err)
			}
			return nil
		})

		shown := tables(t, s.PrometheusURL)
		want := func(table string, columns []string, lines ...string) {
			var got []string
			for _, r := range shown[table] {
				var cells []string
				for _, column := range columns {
					cells = append(cells, r.Cells[column])
				}
				for _, link := range r.Links {
					_, node, _ := strings.Cut(link, "var-node=")
					cells = append(cells, node)
				}
				got = append(got, strings.Join(cells, " | "))
			}
			if diff := cmp.Diff(lines, slices.Sorted(slices.Values(got))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", table, diff)
			}
		}
		for _, board := range []string{"yarn-fleet", "yarn-resourcemanager", "yarn-history"} {
			want(board+"/Nodes in trouble", []string{"Host", "Status", "Why", "ResourceManager says"},
				"w1 | Unhealthy | a health script says: ERROR | UNHEALTHY | 127.0.0.1:10842",
				"w2 | Not ready | clock_skew | RUNNING | 127.0.0.2:10842",
				"w4 | Down | - | LOST | w4")
		}
		for _, board := range []string{"yarn-fleet", "yarn-node", "yarn-resourcemanager", "yarn-history"} {
			want(board+"/The cluster's conditions", []string{"Condition", "Effect", "Cause"}, "queue_limit | Warning | -", "scheduler_stuck | Blocks work | no heartbeat is handled")
		}
		clock := func(unixTime int64) string { return time.Unix(unixTime, 0).Format(time.DateTime) }
		want("yarn-history/Incidents", []string{"Host", "Cause", "From", "Until", "Why", "Failed containers"},
			"w3 | containers | "+clock(1772366400)+" | "+clock(1772367000)+" | no libgomp | 147")
		want("yarn-node/Against the other workers", []string{"Condition", "Cause"}, "slow | w1 is slow")
		want("yarn-fleet/Filling soonest", []string{"Directory", "Time to full"}, "/d0 | 1 min | 127.0.0.1:10842", "/d0 | 10 mins | 127.0.0.2:10842")
		want("yarn-node/Conditions", []string{"Condition", "Effect", "Cause"}, "unhealthy | Blocks work | a health script says: ERROR")
		if rows := len(shown["yarn-node/Each local directory"]); rows != 31 {
			t.Errorf("31 directories make %d rows", rows)
		}
		for table, rows := range shown {
			for _, r := range rows {
				for column := range r.Cells {
					if strings.HasPrefix(column, "Value") || column == "Time" || column != strings.ToUpper(column[:1])+column[1:] {
						t.Errorf("%s has a column %q that nobody named", table, column)
					}
				}
			}
		}
	})
}
