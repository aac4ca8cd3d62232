//go:build e2e

package nodemanager

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// TestDisagreement stages each reason for which a NodeManager's verdict can lag or differ from ours.
func TestDisagreement(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		resourceManager := h.ResourceManager(t, lab.JVM{ConfDir: lab.ConfDir(t, nil)})
		disk := lab.Tmpfs(t, 16*lab.MiB)
		fill := func(t *testing.T) {
			disk.LeaveFree(t, 0)
			t.Cleanup(func() { disk.LeaveFree(t, 16*lab.MiB) })
		}
		scripts := lab.Dir(t)
		script := filepath.Join(scripts, "script")
		site := lab.Site{"yarn.nodemanager.local-dirs": disk.Path, healthChecker + "script.path": script, healthChecker + "interval-ms": "300"}
		writeScript := func(output string) {
			lab.WriteFile(t, scripts, "script", "#!/bin/sh\ntouch "+scripts+"/run$YARN_HEALTH_EXPORTER\necho "+output+"\n", 0o755)
		}

		// This NodeManager checks its disks once an hour, and skips its script, which is not there yet.
		conf := workerConf(t, site.With(lab.Site{diskChecker + "interval-ms": "3600000"}))
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf})
		e := lab.StartExporter(t)
		agree := func(t *testing.T) {
			e.AwaitMetrics(t, "two healthy verdicts", func(m lab.Metrics) error {
				return errors.Join(m.Is(1, "yarn_node_healthy"), m.Is(1, "yarn_nodemanager_reported_healthy"),
					m.Absent("yarn_nodemanager_verdict_mismatch"), m.Absent("yarn_config_drift"))
			})
		}

		t.Run("script not enforced", func(t *testing.T) {
			m := expectMismatch(t, e, "script_not_enforced")
			expect(t, m.Is(0, "yarn_script_enforced"), m.Is(1, "yarn_node_enforced_healthy"))
		})
		writeScript("fine")
		t.Run("check not due", func(t *testing.T) {
			agree(t)
			fill(t)
			expectMismatch(t, e, "check_not_due")
		})
		t.Run("config drift", func(t *testing.T) {
			agree(t)
			const key = diskChecker + "min-free-space-per-disk-mb"
			original := addProperty(t, conf, key, "100")
			m := e.Await(t, 1, "yarn_config_drift", "key", key)
			expect(t, m.Is(1, "yarn_config_drift"), m.Is(1, "yarn_node_healthy")) // like the NodeManager, we keep the old rule
			e.Signal(t, syscall.SIGHUP)
			expectMismatch(t, e, "config_drift")
			lab.WriteFile(t, conf, "yarn-site.xml", original, 0o644)
			e.Signal(t, syscall.SIGHUP)
			agree(t)
		})

		t.Run("an edit while /conf is slow", func(t *testing.T) {
			const key = diskChecker + "min-free-space-per-disk-mb"
			slow := lab.StartExporter(t, "--hadoop.property=yarn.nodemanager.webapp.address="+withSlowConf(t))
			slow.Await(t, 1, "yarn_nodemanager_up")
			addProperty(t, conf, key, "100")
			slow.Await(t, 1, "yarn_config_drift", "key", key)
			for range 20 { // longer than a request for /conf may take
				expect(t, slow.Scrape(t).Is(1, "yarn_node_healthy"))
				time.Sleep(500 * time.Millisecond)
			}
		})

		nodeManager.Kill(t)
		e.Stop(t)
		nodeManager = startNodeManager(t, h, lab.JVM{ConfDir: workerConf(t, site.With(lab.Site{diskChecker + "interval-ms": "300"}))})
		lab.Must(t, os.Remove(scripts+"/run1"))
		e = lab.StartExporter(t, "--scripts.policy=relay")

		t.Run("relay", func(t *testing.T) {
			agree(t)
			writeScript("ERROR bad cable")
			m := e.Await(t, 0, "yarn_script_healthy", "script", "script")
			expect(t, m.Is(0, "yarn_node_healthy"), m.Is(0, "yarn_nodemanager_reported_healthy"), m.Is(1, "yarn_node_unhealthy_cause", "cause", "script"))
			if result := lab.RunExporter(t, "check", "--scripts.policy=relay"); result.Code != 2 || !strings.Contains(result.Stdout, "ERROR bad cable") {
				t.Errorf("check: %+v", result)
			}
			writeScript("fine")
			agree(t)
			if _, err := os.Stat(scripts + "/run1"); err == nil {
				t.Error("the exporter ran the script")
			}
		})
		t.Run("ResourceManager lost", func(t *testing.T) {
			resourceManager.Kill(t)
			nodeManager.AwaitLog(t, "Retrying connect to server") // its last heartbeat is stuck, with the verdict of that moment
			fill(t)
			expectMismatch(t, e, "resourcemanager_lost")
		})
	})
}

// addProperty edits yarn-site.xml, and returns the file as it was.
func addProperty(t *testing.T, conf, key, value string) string {
	t.Helper()
	original, err := os.ReadFile(filepath.Join(conf, "yarn-site.xml"))
	lab.Must(t, err)
	edited := strings.Replace(string(original), "</configuration>", strings.TrimPrefix(lab.Site{key: value}.XML(), "<configuration>"), 1)
	lab.WriteFile(t, conf, "yarn-site.xml", edited, 0o644)
	return string(original)
}

// withSlowConf returns the address of a proxy for the NodeManager that never answers /conf.
func withSlowConf(t *testing.T) string {
	t.Helper()
	nodeManager := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:8042"})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/conf" {
			<-r.Context().Done()
			return
		}
		nodeManager.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

// expectMismatch waits until we say unhealthy and the NodeManager says healthy, and wants the same reason from `check`.
func expectMismatch(t *testing.T, e *lab.Exporter, cause string) lab.Metrics {
	t.Helper()
	m := e.Await(t, 1, "yarn_nodemanager_verdict_mismatch", "cause", cause)
	expect(t, m.Is(0, "yarn_node_healthy"), m.Is(1, "yarn_nodemanager_reported_healthy"))

	result := lab.RunExporter(t, "check", "--output=json")
	var report struct{ NodeManager struct{ Mismatch string } }
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || result.Code != 2 || report.NodeManager.Mismatch != cause {
		t.Errorf("check: exit %d, mismatch %q (%v), want exit 2 and %q\n%s", result.Code, report.NodeManager.Mismatch, err, cause, result.Stderr)
	}
	return m
}
