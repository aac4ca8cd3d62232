//go:build e2e

package readiness

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

const down = "nodemanager_down"

func TestStopsAndRestarts(t *testing.T) {
	runIncidents(t, map[string]func(*worker){"of one NodeManager": func(w *worker) {
		w.jvm.Flags = []string{"-Xmx1k"}
		w.startAndDie()
		w.expect(blocked(down, "Error occurred during initialization of VM"))

		w.jvm.Flags, w.site[nm+"container-executor.class"] = nil, "com.example.Absent"
		w.startAndDie()
		w.expect(outcome{blocks: []string{down}, names: []string{"ClassNotFoundException: Class com.example.Absent not found"}, omits: []string{"initialization of VM"}})

		delete(w.site, nm+"container-executor.class")
		w.start()
		exporter := lab.StartExporter(w)
		w.expect(outcome{})
		exporter.Await(w, 1, "yarn_node_ready")
		w.process.Kill(w)
		w.expect(outcome{blocks: []string{down}, names: []string{"without a shutdown message"}, omits: []string{"com.example.Absent"}})
		w.awaitBlocked(exporter, down, "the NodeManager is down")

		w.start()
		w.expect(blocked("restart_loop", "started 4 times"))
		w.awaitBlocked(exporter, "restart_loop", "started 4 times")
	}})
}

func TestAStopOfTheNodeManagerIsNotBlamedOnApplicationMasters(t *testing.T) {
	runIncidents(t, map[string]func(*worker){"with a container running": func(w *worker) {
		w.start()
		exporter := lab.StartExporter(w)
		lab.Job{User: "ann", Command: "sleep 600"}.Submit(w, lab.ResourceManagerURL)
		exporter.Await(w, 1, "yarn_nodemanager_containers_running")
		w.process.Stop(w)
		if page := exporter.AwaitPage(w, "/status.json", "1 ended by the NodeManager's stop"); strings.Contains(page, "stopped by their") {
			w.Errorf("no ApplicationMaster has stopped any:\n%s", page)
		}
	}})
}

func (w *worker) useRecovery(dir string) {
	w.site[nm+"recovery.enabled"], w.site[nm+"recovery.dir"] = "true", dir
}

func TestStartIncidents(t *testing.T) {
	lab.Long(t)
	runIncidents(t, map[string]func(*worker){
		"a table of the recovery store is gone": func(w *worker) {
			dir := lab.Dir(w)
			w.useRecovery(dir)
			for range 2 { // the second start turns the store's journal into a table
				w.start()
				w.expect(outcome{})
				w.process.Stop(w)
			}
			w.expect(blocked(down, "RECEIVED SIGNAL 15"))
			tables, _ := filepath.Glob(dir + "/yarn-nm-state/*.sst")
			lab.Must(w, os.Remove(tables[0]))
			w.startAndDie()
			w.expect(blocked(down, "Corruption: 1 missing files", tables[0]))
		},
		"the recovery disk is full": func(w *worker) {
			disk := lab.Tmpfs(w, lab.MiB)
			disk.LeaveFree(w, 0)
			w.useRecovery(disk.Path)
			w.startAndDie()
			w.expect(blocked(down, disk.Path+" has no space left"))
		},
		"a dot in an aux service's name": func(w *worker) {
			w.site[nm+"aux-services"] = "mapreduce.shuffle"
			w.startAndDie()
			w.expect(outcome{blocks: []string{down}, exit: 3, names: []string{nm + "aux-services", "The valid service name"}})
		},
		"a placeholder for the memory": func(w *worker) {
			w.site[nm+"resource.memory-mb"] = "MEMORY_HERE"
			w.startAndDie()
			w.expect(outcome{blocks: []string{down}, exit: 3, names: []string{nm + "resource.memory-mb", "NumberFormatException"}})
		},
		"a loop of short lives, without the log": func(w *worker) {
			w.start()
			exporter := lab.StartExporter(w, "--no-collector.log")
			exporter.Await(w, 1, "yarn_node_ready")
			w.process.Kill(w)
			exporter.Await(w, 0, "yarn_nodemanager_processes", "owner", "self")
			w.site[nm+"container-executor.class"] = "com.example.Absent"
			for range 3 {
				w.startAndDie()
			}
			w.awaitBlocked(exporter, "restart_loop", "started 4 times")
			w.expect(outcome{blocks: []string{"restart_loop", down}, names: []string{"com.example.Absent"}})
		},
		"a frozen JVM": func(w *worker) {
			w.start()
			w.process.Signal(w, syscall.SIGSTOP)
			w.expect(blocked(down, "exists but does not answer"))
		},
		"a log that cannot be read": func(w *worker) {
			w.start()
			fifo := filepath.Join(lab.Dir(w), "fifo")
			lab.Must(w, syscall.Mkfifo(fifo, 0o644))
			w.expect(outcome{names: []string{"not a regular file"}}, "--nodemanager.log-file="+fifo)

			hung := lab.Fuse(w)
			resume := hung.Hang()
			defer resume()
			m := lab.StartExporter(w, "--nodemanager.log-file="+hung.Path+"/nodemanager.log").Await(w, 1, "yarn_node_ready")
			lab.Must(w, m.Is(0, "yarn_health_exporter_collector_success", "collector", "log"))

			w.process.Stop(w)
			lab.Must(w, os.RemoveAll(w.logDir))
			w.expect(blocked(down, "journalctl", "--nodemanager.log-file"))
		},
	})
}
