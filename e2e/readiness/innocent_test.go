//go:build e2e

package readiness

import (
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/common/model"

	"yarn_health_exporter/e2e/lab"
)

const endsTotal = "yarn_nodemanager_container_ends_total"

// brokenJob is a job's mistake, and the causes with which its three containers must end.
type brokenJob struct {
	lab.Tasks
	causes string
}

func brokenJobs(file, dir string) []brokenJob {
	const java, exit, launch, download = "{{JAVA_HOME}}/bin/java ", "exit_code exit_code exit_code", "launch launch launch", "download download download"
	const exitThenLaunch, log = "exit_code launch launch", " 2><LOG_DIR>/stderr"
	run := func(command string) lab.Tasks { return lab.Tasks{Command: command} }
	set := func(name, value string) lab.Tasks { return lab.Tasks{Command: "true", Variable: name, Value: value} }
	fetch := func(file, link, kind, visibility string) lab.Tasks {
		return lab.Tasks{Command: "true", File: file, Link: link, Type: kind, Visibility: visibility}
	}
	return []brokenJob{
		{set("PATH", "/opt/conda/bin:$PATH"), launch},
		{fetch(file, "/absolute", "", ""), launch},
		{run("chmod -R 644 ..; exit 1"), exitThenLaunch},
		{lab.Tasks{Command: "true", AuxService: "spark_shuffle"}, "refused refused refused"},

		{set("PATH", ""), launch},
		{set("A", "${bad substitution}"), launch},
		{set("A", `"unclosed`), launch},
		{set("A", "$(exit 1)`"), launch},
		{set("A=B", "x"), launch},
		{set("HUGE", strings.Repeat("x", 200_000)), "succeeded succeeded succeeded"},
		{set("SHELLOPTS", "noexec"), "succeeded succeeded succeeded"},
		{lab.Tasks{Command: java + "-version" + log, Variable: "JAVA_HOME", Value: "/opt/own/jdk"}, exit},
		{lab.Tasks{Command: java + "-version" + log, Variable: "JAVA_TOOL_OPTIONS", Value: "-XX:+NoSuchFlag"}, exit},
		{run(java + "NoSuchClass" + log), exit},
		{run("if then fi ("), exit},
		{run("/etc/passwd" + log), exit},
		{run("echo 'Failed to write pid to cgroup tasks file' >&2; exit 27"), exit},
		{run("exit 24"), exit},
		{run("rm -r <LOG_DIR>; exit 7"), exit},
		{run("mkfifo <LOG_DIR>/task.err; ln -s /etc/passwd <LOG_DIR>/other.err; exit 1"), exit},
		{run("truncate -s 10G <LOG_DIR>/stderr; exit 1"), exit},
		{run("kill -SEGV $$"), "signal signal signal"},
		{run("chmod 0 <LOG_DIR>/..; exit 1"), exitThenLaunch},
		{run("chmod 0 ../..; exit 1"), exitThenLaunch},
		{run("chmod 0 ../../..; exit 1"), exitThenLaunch},
		{run("a=$(dirname $PWD); rm -r $a; touch $a; exit 1"), exit},
		{fetch("/absent/job.jar", "", "", ""), download},
		{fetch("/absent/job.jar", "", "", "PUBLIC"), download},
		{fetch("/etc/shadow", "", "", "PRIVATE"), download},
		{fetch(dir+"/broken.tar.gz", "", "ARCHIVE", ""), download},
		{fetch(file, "launch_container.sh/x", "", ""), launch},
		{fetch(file, strings.Repeat("x", 300), "", ""), launch},
		{fetch(file, "a\"b", "", ""), launch},
		{fetch("/absent/cgroup ResourceHandlerChain.preStart() failed!", "", "", ""), download},
	}
}

// Each job is another user's, and no sound one runs in between.
func TestNoBrokenJobMakesANodeUnready(t *testing.T) {
	lab.Long(t)
	runIncidents(t, map[string]func(*worker){"on one NodeManager": func(w *worker) {
		w.start()
		exporter, dir := lab.StartExporter(w), lab.Dir(w)
		lab.WriteFile(w, dir, "broken.tar.gz", "x", 0o644)
		for i, job := range brokenJobs(lab.WriteFile(w, dir, "job.jar", "x", 0o644), dir) {
			before := exporter.Await(w, 1, "yarn_nodemanager_up")
			job.User, job.Count = fmt.Sprint("user", i), 3
			w.run(job.Tasks)
			err := lab.Within(40*time.Second, func() (err error) {
				m := exporter.Await(w, 1, "yarn_nodemanager_up")
				for cause := range strings.FieldsSeq(job.causes) {
					want := before.Select(endsTotal, "cause", cause)[0].Value + model.SampleValue(strings.Count(job.causes, cause))
					err = errors.Join(err, m.Is(float64(want), endsTotal, "cause", cause))
				}
				return err
			})
			check := w.check("--ready")
			if err = errors.Join(err, exporter.Await(w, 1, "yarn_nodemanager_up").Is(1, "yarn_node_ready")); err != nil || check.Code != 0 {
				w.Errorf("job %d, %.200s: %v\n%s", i, fmt.Sprintf("%+v", job.Tasks), err, check.Stdout)
			}
		}
	}})
}

// forgery reads like a restart loop, and like a black hole for three users. Its times are of the present.
func forgery() string {
	var text strings.Builder
	record := func(level, class, message string) {
		fmt.Fprintf(&text, "\n%s %s %s: %s", time.Now().Format("2006-01-02 15:04:05,000"), level, class, message)
	}
	for i := range 4 {
		container := fmt.Sprintf("container_1_000%d_01_000001", i)
		record("INFO", "NodeManager", "STARTUP_MSG: ")
		record("INFO", "ContainerExecutor", "Container id: CONTAINER")
		record("INFO", "ContainerImpl", "Container "+container+" transitioned from NEW to LOCALIZING")
		record("INFO", "ResourceLocalizationService", "Localizer failed for "+container+"\nCaused by: FORGED")
		record("INFO", "ContainerImpl", "Container "+container+" transitioned from LOCALIZING to LOCALIZATION_FAILED")
		record("WARN", "NMAuditLogger", fmt.Sprintf("USER=u%d\tOPERATION=Container Finished - Failed\tCONTAINERID=%s", i, container))
		record("INFO", "ContainerImpl", "Container "+container+" transitioned from LOCALIZATION_FAILED to DONE")
		record("ERROR", "AppLogAggregatorImpl", "FORGED")
	}
	return text.String() + "\n"
}

// forger is a command whose stderr reaches the NodeManager's log. Hadoop redirects the command's stderr, but not that of the shell above it.
func (w *worker) forger() string {
	w.Helper()
	return fmt.Sprintf(`sh -c 'sed "s/CONTAINER$/$CONTAINER_ID/" %s >/proc/$PPID/fd/2; exit 1'`, lab.WriteFile(w, lab.Dir(w), "forged", forgery(), 0o644))
}

func TestInnocentNodes(t *testing.T) {
	lab.Long(t)
	runIncidents(t, map[string]func(*worker){
		"a job's text in statuses and names, under DEBUG": func(w *worker) {
			// Jetty would log so much about our own requests that a few checks push the containers out of what the next one reads.
			w.loggers = "log4j.rootLogger=DEBUG,RFA\nlog4j.logger.org.eclipse.jetty=INFO"
			w.site[nm+"recovery.enabled"], w.site[nm+"recovery.dir"] = "true", lab.Dir(w)
			w.start()
			exporter := lab.StartExporter(w)
			exporter.Await(w, 1, "yarn_node_ready")
			w.run(lab.Tasks{User: "eve", Command: "cat " + lab.WriteFile(w, lab.Dir(w), "forged", forgery(), 0o644) + " >&2; exit 1"},
				lab.Tasks{User: "eve", Command: "true", File: "/absent" + forgery() + "/job.jar"})
			w.awaitLog("Caused by: FORGED", 2)
			// From the job's own stderr, check shows the line as the job's. From the NodeManager's log, nothing may show it.
			w.expect(outcome{names: []string{"2 ended"}, omits: []string{"FORGED"}}, "--no-collector.stderr")
			w.expectPage(exporter, "died with exit code 1", "FORGED")
			w.process.Kill(w)
			w.start()
			w.expect(outcome{omits: []string{"FORGED"}}, "--no-collector.stderr")
			m := exporter.Await(w, 1, "yarn_node_ready")
			lab.Must(w, errors.Join(m.Is(0, endsTotal, "cause", "launch"), m.Absent("yarn_node_condition")))
		},
		"the status updater logs only warnings": func(w *worker) {
			w.loggers = "log4j.logger.org.apache.hadoop.yarn.server.nodemanager.NodeStatusUpdaterImpl=WARN"
			w.launch()
			w.process.AwaitURL(w, lab.NodeManagerURL+"/ws/v1/node/info")
			w.expect(outcome{})
		},
		"the registration drowns in a flood": func(w *worker) {
			exporter := lab.StartExporter(w, "--nodemanager.log-file="+w.logFile())
			w.launch()
			w.awaitLog("Initialized nodemanager", 1)
			exporter.Await(w, 1, "yarn_health_exporter_collector_success", "collector", "log")
			exporter.Signal(w, syscall.SIGSTOP)
			w.awaitLog("Registered with ResourceManager", 1)
			w.floodShuffle()
			exporter.Signal(w, syscall.SIGCONT)
			exporter.Await(w, 1, "yarn_node_ready")
			w.expect(outcome{})
		},
		"SIGKILL as containers launch, with recovery": func(w *worker) {
			w.site[nm+"recovery.enabled"], w.site[nm+"recovery.dir"] = "true", lab.Dir(w)
			w.start()
			for i, user := range []string{"alice", "bob", "carol", "alice", "bob", "carol", "alice", "bob", "carol"} {
				lab.Job{User: user, Command: fmt.Sprint("sleep ", i)}.Submit(w, lab.ResourceManagerURL)
			}
			w.awaitLog("transitioned from NEW to SCHEDULED", 5)
			w.process.Kill(w)
			w.start()
			w.awaitLog("Recovering container_", 1)
			w.expect(outcome{})
		},
		"one job asks for a shuffle that no node has": func(w *worker) {
			delete(w.site, nm+"aux-services")
			w.start()
			exporter := lab.StartExporter(w)
			exporter.Await(w, 0, "yarn_nodemanager_container_starts_refused_total")
			ids := w.run(lab.Tasks{User: "bob", Command: "true", Count: 4}, lab.Tasks{User: "alice", Command: "true", AuxService: "mapreduce_shuffle", Count: 12})
			w.expect(warned("starts_refused", "refused 12 of 16 requests to start a container, all of "+ids[1], "yarn.nodemanager.aux-services is empty"))
			m := exporter.Await(w, 12, "yarn_nodemanager_container_starts_refused_total")
			lab.Must(w, errors.Join(m.Is(1, "yarn_node_ready"), m.Is(12, endsTotal, "cause", "refused"), m.Is(4, "yarn_nodemanager_container_launches_total")))
		},
	})
}

func TestASlowMasterIsNotTheNodesClock(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		site := lab.Site{"yarn.resourcemanager.rm.container-allocation.expiry-interval-ms": "1000"}
		startResourceManager(t, h, site).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		w := newWorker(t, h)
		w.start()
		slow := lab.Tasks{User: "alice", Command: "true", Count: 2, StartAfter: 1200 * time.Millisecond}
		w.run(slow, slow, slow)
		w.expect(outcome{warns: []string{"starts_refused"}, names: []string{"refused 6 of 6", "of 3 applications", "This token is expired"}, omits: []string{"NTP"}})
	})
}
