//go:build e2e

package readiness

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

const logSuccess = "yarn_health_exporter_collector_success"

func TestLogIncidents(t *testing.T) {
	lab.Long(t)
	incidents := map[string]func(*worker){
		"no log, and failures after successes": totalsWithoutALog,
		"the log is away for a moment":         logIsAway,
		"the log grows fast":                   logGrowsFast,
	}
	for name, jvm := range map[string]lab.JVM{
		"a fixed offset":       {Flags: []string{"-Duser.timezone=GMT-5"}},
		"an old abbreviation":  {Flags: []string{"-Duser.timezone=PST"}},
		"a rule in POSIX form": {Env: []string{"TZ=NST3:30"}},
	} {
		incidents["the zone is "+name] = func(w *worker) {
			w.jvm = jvm
			w.useExecutor(`fail 255 "User $user not found"`)
			w.start()
			exporter := lab.StartExporter(w)
			w.runForUsers("true", "alice", "bob", "carol")
			w.expect(blocked(cannotStart, "of 3 users"))
			w.awaitBlocked(exporter, cannotStart, "not found")
		}
	}
	runIncidents(t, incidents)
}

func totalsWithoutALog(w *worker) {
	w.loggers = "log4j.rootLogger=OFF\n"
	w.launch()
	w.process.AwaitURL(w, lab.NodeManagerURL+"/ws/v1/node/info")
	exporter := lab.StartExporter(w)
	w.run(lab.Tasks{User: "alice", Command: "true", Count: 24, AtOnce: 8})
	exporter.Await(w, 24, "yarn_nodemanager_containers_total", "result", "completed")
	w.expect(outcome{})
	w.run(lab.Tasks{User: "alice", Command: "exit 1", Count: 15, AtOnce: 8})
	exporter.AwaitAbsent(w, "yarn_node_ready")
	w.expect(outcome{unknown: true, names: []string{"15 containers have failed"}})

	textfile := lab.Dir(w) + "/yarn.prom"
	isReady := func() error {
		w.check("--output=prometheus", "--output.file="+textfile)
		text, err := os.ReadFile(textfile)
		return errors.Join(err, lab.ParseMetrics(w, string(text)).Is(1, "yarn_node_ready"))
	}
	if isReady() == nil {
		w.Error("the textfile says ready")
	}
	w.run(lab.Tasks{User: "alice", Command: "true"})
	lab.Eventually(w, "the textfile to show the success", isReady)
	lab.Must(w, isReady())
}

func logIsAway(w *worker) {
	w.start()
	exporter := lab.StartExporter(w)
	six := lab.Tasks{User: "alice", Command: "true", Count: 6, AtOnce: 6}
	w.run(six)
	exporter.Await(w, 6, endsTotal, "cause", "succeeded")
	lab.Must(w, os.Rename(w.logFile(), w.logFile()+".away"))
	exporter.Await(w, 0, logSuccess, "collector", "log")
	w.run(six)
	lab.Must(w, os.Rename(w.logFile()+".away", w.logFile()))
	lab.Must(w, exporter.Await(w, 1, logSuccess, "collector", "log").Is(12, endsTotal, "cause", "succeeded"))
}

func logGrowsFast(w *worker) {
	w.start()
	exporter := lab.StartExporter(w)
	exporter.Await(w, 1, logSuccess, "collector", "log")
	log, err := os.OpenFile(w.logFile(), os.O_APPEND|os.O_WRONLY, 0)
	lab.Must(w, err)
	defer log.Close()
	grow := func(bytes int) {
		record := fmt.Sprintf("%s DEBUG org.apache.hadoop.ipc.Server: %s\n", time.Now().Format("2006-01-02 15:04:05,000"), strings.Repeat("x", 140))
		_, err := log.WriteString(strings.Repeat(record, bytes/len(record)))
		lab.Must(w, err)
	}
	master := w.hadoop.Submitter(w, lab.ConfDir(w, nil)).Start(w, lab.Tasks{User: "alice", Command: "true", Count: 160, AtOnce: 8})
	for ; !master.Exited(); time.Sleep(100 * time.Millisecond) {
		grow(300_000)
	}
	lab.Must(w, exporter.Await(w, 160, endsTotal, "cause", "succeeded").Is(1, logSuccess, "collector", "log"))

	grow(100 * lab.MiB)
	exporter.Await(w, 0, logSuccess, "collector", "log")
	w.expectPage(exporter, "were skipped between", "")
}
