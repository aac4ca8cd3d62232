//go:build e2e

package paging

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/snappy"
	"google.golang.org/protobuf/encoding/protowire"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/tools/stack"
)

const scrapeInterval = 30 * time.Second

// series has as much history as the rules read of it.
type series struct {
	labels  []byte // encoded for remote write
	value   float64
	history time.Duration
	// recorded series stop when the rules take over.
	recorded bool
}

// fleetSeries is what the rules read of workers with 12 disks, each with a local and a log directory, and of two `cluster` replicas.
func fleetSeries(workers int, full bool) (all []series) {
	target := ""
	add := func(history time.Duration, value float64, name, labels string) {
		pairs := map[string]string{"__name__": name, "yarn_cluster": "prod"}
		for pair := range strings.FieldsSeq(target + " " + labels) {
			name, value, _ := strings.Cut(pair, "=")
			pairs[name] = value
		}
		s := series{value: value, history: history, recorded: strings.Contains(name, ":")}
		for _, name := range slices.Sorted(maps.Keys(pairs)) {
			s.labels = field(s.labels, 1, field(field(nil, 1, []byte(name)), 2, []byte(pairs[name])))
		}
		all = append(all, s)
	}
	healthy, state := 1.0, "RUNNING"
	if full {
		healthy, state = 0, "UNHEALTHY"
	}
	for i := range workers {
		node := fmt.Sprintf("yarn_node=w%d", i)
		target = fmt.Sprintf("job=workers instance=w%d:10842 %s", i, node)
		for _, name := range []string{"up", "yarn_node_info", "yarn_health_exporter_build_info", "yarn_nodemanager_up", "yarn_config_valid", "yarn_nodemanager_start_timestamp_seconds",
			"yarn_tez_fetch_failure_after_seconds", "yarn_node_episode_containers_killed_total"} {
			add(15*time.Minute, 1, name, "")
		}
		for _, name := range []string{"yarn_node_healthy", "yarn_node_enforced_healthy", "yarn_node_ready", "yarn_nodemanager_reported_healthy"} {
			add(5*time.Minute, healthy, name, "")
		}
		add(5*time.Minute, 1, "yarn_node_status", "status="+strings.Replace(strings.ToLower(state), "running", "healthy", 1))
		for _, cause := range ledger.Causes() {
			add(10*time.Minute, math.NaN(), "yarn_nodemanager_container_ends_total", "cause="+string(cause))
		}
		if full {
			add(5*time.Minute, 1, "yarn_node_condition", "condition=unhealthy")
			add(5*time.Minute, 1, "yarn_node_condition_blocking", "condition=unhealthy")
			add(5*time.Minute, 1, "yarn_node_notice_start_timestamp_seconds", "condition=unhealthy summary=full first_step=free")
		}
		add(15*time.Minute, 0, "yarn_node_maintenance", "")
		add(5*time.Minute, 1, "yarn_health_exporter_web_info", "scheme=http")
		add(time.Hour, 600, "yarn_nodemanager_expiry_interval_seconds", "")
		add(10*time.Minute, 1, "yarn_shuffle_up", "aux_service=mapreduce_shuffle")
		for _, name := range []string{"healthy", "enforced", "last_run_timestamp_seconds", "interval_seconds", "timeout_seconds"} {
			add(15*time.Minute, math.MaxInt32, "yarn_script_"+name, "script=script")
		}
		for _, result := range []string{"completed", "failed", "killed"} {
			add(5*time.Minute, math.NaN(), "yarn_nodemanager_containers_total", "result="+result)
		}
		for part := range strings.FieldsSeq("config dirs scripts nodemanager jmx shuffle log maintenance") {
			add(3*time.Minute, math.NaN(), "yarn_health_exporter_collector_duration_seconds", "collector="+part)
		}
		for _, kind := range []string{"kind=local", "kind=log"} {
			add(5*time.Minute, 12*healthy-3, "yarn_dirs_spare", kind)
			add(5*time.Minute, 12-12*healthy, "yarn_dirs", kind+" state=full")
			for disk := range 12 {
				dir := fmt.Sprintf("%s path=/d%d", kind, disk)
				for _, name := range []string{"healthy", "size_bytes", "utilization_ratio", "headroom_bytes"} {
					add(0, healthy, "yarn_dir_"+name, dir)
				}
				if full {
					add(5*time.Minute, 1, "yarn_dir_failure", dir+" cause=utilization")
				}
			}
		}
		add(time.Hour, 1, "instance:yarn_exporter:last_seen_timestamp_seconds", "yarn_role=worker")
		target = node
		if full {
			add(time.Hour, 1, "yarn_node:yarn_unhealthy:info", "")
			add(time.Hour, 1, "yarn_node:yarn_unhealthy:bool", "")
			add(5*time.Minute, 1, "yarn_node:yarn_unusable:bool", "")
		}
		for replica := range 2 {
			target = fmt.Sprintf("job=masters instance=m%d:10888", replica)
			add(time.Hour, 1, "yarn_cluster_node_state", node+" nodemanager=8042 state="+state)
			if i == 0 {
				for _, name := range []string{"up", "yarn_cluster_info", "yarn_cluster_nodes", "yarn_cluster_active_resourcemanagers"} {
					add(time.Hour, 1, name, "")
				}
				add(time.Hour, 1, "yarn_health_exporter_web_info", "scheme=http")
				add(time.Hour, float64(workers), "yarn_cluster_compared_workers", "")
			}
		}
	}
	return all
}

func field(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// write sends each series' samples from one time to another, as far as its history goes back from end. A NaN value rises with the time.
func write(b *testing.B, url string, all []series, from, to, end time.Time) {
	for batch := range slices.Chunk(all, 5000) {
		var request []byte
		for _, s := range batch {
			message := slices.Clip(s.labels)
			for at := from; at.Before(to); at = at.Add(scrapeInterval) {
				if at.Before(end.Add(-s.history)) || s.recorded && !at.Before(end) {
					continue
				}
				value := s.value
				if math.IsNaN(value) {
					value = float64(at.Unix())
				}
				sample := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), math.Float64bits(value))
				message = field(message, 2, protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(at.UnixMilli())))
			}
			if len(message) > len(s.labels) {
				request = field(request, 1, message)
			}
		}
		if request != nil {
			send(b, url+"/api/v1/write", snappy.Encode(nil, request))
		}
	}
}

func send(b *testing.B, url string, body []byte) {
	reply, err := http.Post(url, "application/x-protobuf", bytes.NewReader(body))
	lab.Must(b, err)
	defer reply.Body.Close()
	if text, _ := io.ReadAll(reply.Body); reply.StatusCode/100 != 2 {
		b.Fatalf("%s: %s: %s", url, reply.Status, text)
	}
}

// BenchmarkRules fills a real Prometheus by remote write, lets the shipped rules settle, and measures one evaluation of them all.
func BenchmarkRules(b *testing.B) {
	for _, fleet := range []struct {
		workers int
		full    bool
	}{{1000, false}, {1000, true}, {10000, false}} {
		b.Run(fmt.Sprintf("workers=%d,full=%t", fleet.workers, fleet.full), func(b *testing.B) {
			lab.Benchmark(b, lab.Needs{}, func(lab.Hadoop) {
				programs, err := stack.FindPrograms()
				lab.Must(b, err)
				dir, s := lab.Dir(b), &stack.Stack{}
				lab.WriteFile(b, dir, "prometheus.yml", "", 0o644)
				url, err := s.Run(b.Context(), dir, programs.Prometheus, lab.FreeAddress(b),
					"--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", "--web.enable-remote-write-receiver", "--web.enable-lifecycle")
				lab.Must(b, err)
				defer s.Stop()
				all, end := fleetSeries(fleet.workers, fleet.full), time.Now()
				next := end.Add(-time.Hour)
				for ; next.Before(end); next = next.Add(30 * time.Minute) {
					write(b, url, all, next, next.Add(30*time.Minute), end)
				}
				// One interval for all groups, so that a minute holds each rule once.
				paths, _ := filepath.Glob(lab.Repository + "/rules/*.yml")
				for _, path := range paths {
					text, err := os.ReadFile(path)
					lab.Must(b, err)
					lab.WriteFile(b, dir, "rules-"+filepath.Base(path), regexp.MustCompile(`(?m)^ +interval: .*$`).ReplaceAllString(string(text), ""), 0o644)
				}
				lab.WriteFile(b, dir, "prometheus.yml", "global: {evaluation_interval: 1m}\nrule_files: [rules-*.yml]\n", 0o644)
				send(b, url+"/-/reload", nil)
				for stop := time.Now().Add(2 * time.Minute); next.Before(stop); next = next.Add(scrapeInterval) {
					time.Sleep(time.Until(next))
					write(b, url, all, next, next.Add(scrapeInterval), end)
				}
				before := cpuSeconds(b, url)
				time.Sleep(time.Minute) // without writes
				b.ReportMetric(cpuSeconds(b, url)-before, "cpu-s/evaluation")
				reportRules(b, url, fleet.workers, fleet.full)
			})
		})
	}
}

func cpuSeconds(b *testing.B, url string) float64 {
	body, err := lab.Get(url + "/metrics")
	lab.Must(b, err)
	seconds, err := lab.ParseMetrics(b, string(body)).Value("process_cpu_seconds_total")
	lab.Must(b, err)
	return seconds
}

func reportRules(b *testing.B, url string, workers int, full bool) {
	reply, err := lab.GetJSON[struct {
		Data struct {
			Groups []struct {
				EvaluationTime float64
				Rules          []struct {
					Name, Health, LastError string
					Alerts                  []struct{}
				}
			}
		}
	}](url + "/api/v1/rules")
	lab.Must(b, err)
	seconds, alerts := 0.0, map[string]int{}
	for _, group := range reply.Data.Groups {
		seconds += group.EvaluationTime
		for _, rule := range group.Rules {
			if rule.Health != "ok" {
				b.Errorf("%s is %s: %s", rule.Name, rule.Health, rule.LastError)
			}
			if len(rule.Alerts) > 0 {
				alerts[rule.Name] = len(rule.Alerts)
			}
		}
	}
	want := map[string]int{}
	if full {
		want = map[string]int{"YarnClusterCapacityLow": 1, "YarnNodeUnhealthy": workers}
	}
	if !maps.Equal(alerts, want) {
		b.Errorf("want the alerts %v, got %v", want, alerts)
	}
	b.ReportMetric(seconds, "s/evaluation")
	b.ReportMetric(0, "ns/op")
}
