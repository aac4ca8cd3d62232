//go:build e2e

package readiness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

const cannotStart = "containers_cannot_start"

// job has a file to fetch, as real ones do, so it meets the localizer first.
func (w *worker) job(user, command string) lab.Job {
	w.Helper()
	return lab.Job{User: user, Command: command, File: lab.WriteFile(w, lab.Dir(w), "job.jar", "x", 0o644)}
}

// run waits for the applications, and returns their ids.
func (w *worker) run(applications ...lab.Tasks) []string {
	w.Helper()
	if w.submitter == nil {
		w.submitter = new(w.hadoop.Submitter(w, lab.ConfDir(w, nil)))
	}
	return w.submitter.Run(w, applications...)
}

// expectCured gives the exporter and check the 30 s that they are allowed after a cure, with no new work.
func (w *worker) expectCured(exporter *lab.Exporter) {
	w.Helper()
	lab.Must(w, lab.Within(30*time.Second, func() error {
		m, check := exporter.Await(w, 1, "yarn_nodemanager_up"), w.check("--ready")
		if check.Code != 0 || strings.Contains(check.Stdout, "(warning") {
			return errors.New(check.Stdout)
		}
		return errors.Join(m.Is(1, "yarn_node_ready"), m.Absent("yarn_node_condition"))
	}))
}

func TestABlackHoleAndBrokenJobs(t *testing.T) {
	runIncidents(t, map[string]func(*worker){"on one NodeManager": func(w *worker) {
		w.start()
		exporter := lab.StartExporter(w)
		exporter.Await(w, 1, "yarn_node_ready")
		w.expect(outcome{names: []string{"HEALTHY: it passes YARN's checks and can take work."}})

		w.job("alice", "exit 1").Run(w, 12)
		w.job("alice", "rm -r <LOG_DIR>; exit 1").Run(w, 3)
		w.job("alice", w.forger()).Run(w, 1)
		w.awaitLog("Caused by: FORGED", 1)
		w.expect(outcome{names: []string{"16 died with exit code 1, of 16 applications of alice"}, omits: []string{"FORGED"}})
		m := exporter.Await(w, 16, "yarn_nodemanager_containers_total", "result", "failed")
		lab.Must(w, errors.Join(m.Is(1, "yarn_node_ready"), m.Is(16, "yarn_nodemanager_container_launches_total"),
			m.Is(16, endsTotal, "cause", "exit_code"), m.Absent("yarn_node_condition")))

		closed := filepath.Join(w.localDir, "usercache", "bob")
		lab.Must(w, errors.Join(os.Mkdir(closed, 0o750), os.Chown(closed, lab.UID+7, lab.GID+7)))
		w.job("bob", "true").Run(w, 3)
		w.expect(blocked(cannotStart, "cannot write to "+closed))
		lab.Must(w, w.awaitBlocked(exporter, cannotStart, "Not able to initialize app-cache directories").Is(1, "yarn_node_healthy"))

		lab.Must(w, os.Remove(closed))
		w.expectCured(exporter)
	}})
}

func TestContainerIncidents(t *testing.T) {
	lab.Long(t)
	const java = "{{JAVA_HOME}}/bin/java -version"
	runIncidents(t, map[string]func(*worker){
		"a wrong JAVA_HOME": func(w *worker) {
			home := filepath.Join(lab.Dir(w), "removed")
			w.jvm.Env = []string{"JAVA_HOME=" + home}
			w.start()
			exporter := lab.StartExporter(w)
			w.job("alice", java).Run(w, 3)
			w.expect(blocked(cannotStart, home+"/bin/java", "exit code: 127"))
			w.expect(blocked(cannotStart, home+"/bin/java"), "--no-collector.log")
			lab.Must(w, os.Symlink(w.hadoop.JavaHome, home))
			w.expectCured(exporter)
		},
		"failures that could be either": func(w *worker) {
			w.start()
			lab.Job{User: "alice", Command: "true", File: "/absent/job.jar"}.Run(w, 4)
			w.expect(warned("containers_failing", "4 of 4 containers, of 4 applications of alice, failed during localization", "file:/absent/job.jar does not exist"))
			w.expect(outcome{warns: []string{"containers_failing"}, unknown: true}, "--no-collector.log")
			w.job("alice", java).Run(w, 1)
			w.job("alice", "mistyped").Run(w, 5)
			w.expect(warned("containers_failing", "5 of 10 containers", "exit code 127", "mistyped: command not found"))
		},
		"an unwritable usercache": func(w *worker) {
			w.start()
			exporter := lab.StartExporter(w)
			usercache := filepath.Join(w.localDir, "usercache")
			lab.Must(w, os.Chown(usercache, 0, 0))
			w.runForUsers("true", "alice", "bob", "carol")
			w.expect(blocked(cannotStart, usercache, "IOException"))
			w.expect(blocked(cannotStart, usercache), "--no-collector.log")
			lab.Must(w, os.Chown(usercache, lab.UID, lab.GID))
			w.expectCured(exporter)
		},
		"three users die with one line, and log aggregation deletes it": func(w *worker) {
			const line = "Could not find or load main class Absent"
			w.site["yarn.log-aggregation-enable"], w.site[nm+"remote-app-log-dir"] = "true", lab.Dir(w)
			w.start()
			exporter, discreet := lab.StartExporter(w), lab.StartExporter(w, "--no-collector.stderr")
			exporter.Await(w, 1, "yarn_node_ready")
			dying := func(user string) lab.Tasks {
				return lab.Tasks{User: user, Command: "{{JAVA_HOME}}/bin/java Absent 2><LOG_DIR>/stderr; sleep 0.3; exit 1", Count: 2}
			}
			w.run(dying("alice"), dying("bob"))
			exporter.Await(w, 4, endsTotal, "cause", "exit_code")
			w.expectPage(exporter, "4 died with exit code 1", line)
			w.run(dying("carol"))
			exporter.Await(w, 0, "yarn_node_condition_blocking", "condition", "containers_failing")
			w.expectPage(exporter, line, "")
			discreet.Await(w, 6, endsTotal, "cause", "exit_code")
			discreet.Await(w, 0, "yarn_node_condition_blocking", "condition", "containers_failing")
			w.expectPage(discreet, "6 of 6 containers, of 3 applications of 3 users", line)
		},
		"kills": func(w *worker) {
			w.site = w.site.With(lab.Site{
				nm + "pmem-check-enabled": "true", nm + "vmem-check-enabled": "true", nm + "resource.memory.enforced": "false",
				nm + "vmem-pmem-ratio": "6", nm + "container-monitor.interval-ms": "200",
			})
			w.start()
			ids := w.run(lab.Tasks{User: "alice", Command: "head -c 300M /dev/zero | tail | sleep 100", Count: 3},
				lab.Tasks{User: "bob", Command: "sleep 100", Count: 3, AtOnce: 3, StopAfter: time.Second})
			w.expect(outcome{names: []string{"3 killed for physical memory, all of " + ids[0] + " of alice", "3 stopped by their ApplicationMasters"}, omits: []string{"/dev/zero", "memory_not_enforced"}})
			source := lab.WriteFile(w, lab.Dir(w), "Small.java", "class Small { public static void main(String[] a) throws Exception { Thread.sleep(99000); } }", 0o644)
			lab.Exec(w, w.hadoop.JavaHome+"/bin/javac", source)
			w.run(lab.Tasks{User: "carol", Command: "{{JAVA_HOME}}/bin/java -Xmx32m -cp " + filepath.Dir(source) + " Small", Count: 3})
			w.expect(warned("containers_failing", "3 killed for virtual memory", nm+"vmem-pmem-ratio"))
			w.run(lab.Tasks{User: "dave", Command: "[ $((TASK % 5)) != 0 ] || kill -9 $$", Count: 23, AtOnce: 4})
			w.expect(warned("containers_failing", "5 of 32 containers", "SIGKILL", "OOM killer"))
		},
		"the clock is ahead": func(w *worker) {
			w.jvm.Env = fakeClock(w, "+20m")
			w.start()
			w.expect(blocked("clock_skew", "clock is 20 minutes ahead"))
			w.job("alice", "true").Run(w, 3)
			w.expect(outcome{blocks: []string{"clock_skew", "starts_refused"}, names: []string{"This token is expired"}})
		},
	})
}

// expectPage looks at the status page and its JSON. omits may be empty.
func (w *worker) expectPage(exporter *lab.Exporter, names, omits string) {
	w.Helper()
	for _, path := range []string{"/", "/status.json"} {
		page, err := lab.Get(exporter.URL + path)
		if err != nil || !strings.Contains(string(page), names) || omits != "" && strings.Contains(string(page), omits) {
			w.Fatalf("%s should have %q and not %q: %v\n%s", path, names, omits, err, page)
		}
	}
}

func TestLayouts(t *testing.T) {
	lab.Long(t)
	incidents := map[string]func(*worker){}
	blackHole := func(w *worker) {
		w.useExecutor(`fail 255 "User $user not found"`)
		w.start()
		for _, user := range []string{"alice", "bob", "carol"} {
			w.job(user, "true").Run(w, 1)
		}
	}
	for name, layout := range map[string]string{
		"Apache's Docker image": "%d{yyyy-MM-dd HH:mm:ss} %-5p %c{1}:%L - %m%n",
		"Huawei":                "%d | %-5p | %t | %m | %F:%L%n",
		"Minos":                 "%d{yyyy-MM-dd,HH:mm:ss,SSS} %p %c: %m%n",
	} {
		incidents[name] = func(w *worker) {
			w.layout = layout
			blackHole(w)
			w.expect(blocked(cannotStart, "of 3 users", " not found"))
			w.process.Stop(w)
			w.expect(blocked(down, "RECEIVED SIGNAL 15"))
		}
	}
	for i, layout := range []string{"%p %d{HH:mm:ss} %m%n", "%d{ISO8601} %p %t: %m%n"} {
		incidents[fmt.Sprint("an unknown one, ", i)] = func(w *worker) {
			w.layout = layout
			blackHole(w)
			w.expect(outcome{warns: []string{"containers_failing"}, unknown: true})
		}
	}
	runIncidents(t, incidents)
}

// fakeClock is the environment for a JVM whose clock is off.
func fakeClock(t testing.TB, offset string) []string {
	t.Helper()
	library := strings.TrimSpace(lab.Exec(t, "faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"))
	return []string{"LD_PRELOAD=" + library, "FAKETIME=" + offset, "DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"}
}
