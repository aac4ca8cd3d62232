//go:build e2e

package readiness

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/report"
)

func TestTheFillerIsNamedBeforeTheFlipAndRememberedAfter(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		const consumer, filler = "yarn_node_disk_consumer_bytes", "yarn_node_disk_filler_info"
		startResourceManager(t, h, lab.Site{"yarn.scheduler.capacity.maximum-am-resource-percent": "1"}).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		w, disk := newWorker(t, h), lab.Tmpfs(t, 200*lab.MiB)
		w.site[nm+"local-dirs"], w.site[nm+"disk-health-checker.interval-ms"], w.site[nm+"resource.memory-mb"] = disk.Path, "2000", "8192"
		w.start()
		scraped, neverScraped := lab.StartExporter(t), lab.StartExporter(t)
		lab.Must(t, scraped.Await(t, 1, "yarn_node_healthy").Absent(consumer))
		// This one burst may be worth a walk, but it is no trend.
		steady := lab.Job{User: "ann", Command: "head -c 20M /dev/zero > held; sleep 600"}.Submit(t, lab.ResourceManagerURL)
		m := scraped.Await(t, 1, "yarn_nodemanager_containers_running")
		lab.Must(t, errors.Join(m.Absent(filler), m.Absent("yarn_dir_time_to_limit_seconds")))

		writer := lab.Job{User: "bob", Command: "while sleep 0.5 & head -c 1M /dev/zero >> spill; do wait; done; sleep 600"}.Submit(t, lab.ResourceManagerURL)
		m = scraped.AwaitMetrics(t, "the writer to be named", func(m lab.Metrics) error {
			return errors.Join(m.Is(1, filler, "application", writer, "user", "bob"), m.Is(1, "yarn_node_condition", "condition", "disk_filling"))
		})
		_, noSteady := m.Value(consumer, "application", steady, "user", "ann")
		left, noForecast := m.Value("yarn_node_time_to_unhealthy_seconds")
		lab.Must(t, errors.Join(noSteady, noForecast, m.Is(1, "yarn_node_healthy"), m.Is(1, filler)))
		if notice := m.Select("yarn_node_trouble_info"); left < 20 || left > 90 || len(notice) != 1 || !strings.Contains(string(notice[0].Metric["summary"]), writer+" of user bob") {
			t.Errorf("%v s are left, and the sentence is %v", left, notice)
		}

		foreseen := time.Now()
		scraped.Await(t, 1, "yarn_node_episodes_total", "cause", "disks")
		if took := time.Since(foreseen).Seconds(); math.Abs(left-took) > took/3 {
			t.Errorf("the first forecast was %.0f s, and it took %.0f s", left, took)
		}

		scraped.AwaitMetrics(t, "YARN to kill both and clean up", func(m lab.Metrics) error {
			return errors.Join(m.Is(2, "yarn_node_episode_containers_killed_total"), m.Is(1, "yarn_node_ready"), m.Is(1, "yarn_node_episodes_total", "cause", "disks"),
				m.Is(1, filler, "application", writer))
		})
		for _, e := range []*lab.Exporter{scraped, neverScraped} {
			e.Until(t, "the whole episode", func() error {
				view, err := lab.GetJSON[report.Node](e.URL + "/status.json")
				if err != nil || len(view.Episodes) != 1 {
					return fmt.Errorf("%+v (%w)", view.Episodes, err)
				}
				episode := view.Episodes[0]
				if episode.Filler == nil || episode.Filler.Name != writer || episode.ContainersKilled == nil || *episode.ContainersKilled != 2 || !strings.Contains(episode.Why, writer) {
					text, _ := json.Marshal(episode)
					return fmt.Errorf("%s", text)
				}
				return nil
			})
			e.AwaitPage(t, "/", "2 killed by YARN")
			if page, err := lab.Get(e.URL); !strings.Contains(string(page), writer+"</code> <b") {
				t.Errorf("the page does not name %s: %v\n%s", writer, err, page)
			}
		}
	})
}

func TestAFullDiskCostsTheNodeManagerFewRequests(t *testing.T) {
	runIncidents(t, map[string]func(*worker){"with no scrapes": func(w *worker) {
		if !strings.HasPrefix(w.hadoop.Release, "3.4") && !strings.HasPrefix(w.hadoop.Release, "3.5") {
			w.Skip("this release does not log its requests")
		}
		w.start()
		lab.StartExporter(w).Await(w, 1, "yarn_node_status", "status", "healthy")
		requests := func() int { return strings.Count(w.log(), `"GET /`) }
		time.Sleep(3 * time.Second) // for the one request of /conf
		before := requests()
		lab.Disk{Path: w.localDir}.LeaveFree(w, 0)
		time.Sleep(15 * time.Second)
		if made := requests() - before; made == 0 || made > 8 {
			w.Errorf("%d requests in 15 s", made)
		}
	}})
}

func TestApplicationsInAClosedCacheAreNamed(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		startResourceManager(t, h, nil).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		w := newWorker(t, h)
		w.start()
		id := lab.Job{User: "ann", Command: "head -c 20M /dev/zero > held; sleep 600"}.Submit(t, lab.ResourceManagerURL)
		lab.Eventually(t, "the job to write", func() error {
			if usable, total := (lab.Disk{Path: w.localDir}).Space(t); total-usable < 20*lab.MiB {
				return errors.New("not yet")
			}
			return nil
		})
		if out := lab.RunExporter(t, "check", "--usage").Stdout; !strings.Contains(out, "MiB  "+id+" (ann)") {
			t.Errorf("on a disk that is far from full:\n%s", out)
		}
		lab.Exec(t, "chown", "root", w.localDir+"/usercache/ann")
		lab.Exec(t, "chmod", "700", w.localDir+"/usercache/ann")
		out := lab.RunExporter(t, "check", "--usage").Stdout
		if !strings.Contains(out, " MiB not YARN's or not read") || !strings.Contains(out, "may have files there: "+id+" of user ann") {
			t.Errorf("with the cache closed:\n%s", out)
		}
	})
}
