//go:build e2e

package readiness

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

func TestWarnings(t *testing.T) {
	lab.Long(t)
	runIncidents(t, map[string]func(*worker){
		"noexec and too much memory": func(w *worker) {
			lab.Exec(w, "mount", "-o", "remount,noexec", w.localDir)
			var host unix.Sysinfo_t
			lab.Must(w, unix.Sysinfo(&host))
			w.site[nm+"resource.memory-mb"] = fmt.Sprint(8 * host.Totalram >> 20)
			w.start()
			w.expect(outcome{warns: []string{"noexec", "memory_overcommitted"}, names: []string{"noexec: " + w.localDir, nm + "resource.memory-mb"}})
		},
		"idle shuffle connections": func(w *worker) {
			w.jvm.Wrapper = []string{"/usr/bin/prlimit", "--nofile=800"}
			w.start()
			w.expect(outcome{})
			open, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", w.process.PID))
			lab.Must(w, err)
			for range 760 - len(open) {
				connection, err := net.Dial("tcp", "127.0.0.1:13562")
				lab.Must(w, err)
				w.Cleanup(func() { connection.Close() })
			}
			w.expect(warned("few_descriptors", "of its 800 file descriptors"))
		},
		"the remote log directory takes no more entries": func(w *worker) {
			remote := lab.Tmpfs(w, lab.MiB, "nr_inodes=64")
			filler := remote.UseUpInodes(w)
			w.site["yarn.log-aggregation-enable"], w.site[nm+"remote-app-log-dir"] = "true", remote.Path
			w.start()
			w.job("alice", "true").Run(w, 1)
			w.expect(warned("log_aggregation", "log aggregation fails", remote.Path))
			lab.Must(w, os.RemoveAll(filler))
			w.job("alice", "true").Run(w, 1)
			w.expect(outcome{})
		},
		"containers outlive a restart": func(w *worker) {
			w.start()
			id := lab.Job{User: "alice", Command: "sleep 600"}.Submit(w, lab.ResourceManagerURL)
			w.awaitLog("ip = ", 1) // its monitor has found the process
			w.process.Kill(w)
			w.start()
			w.expect(warned("orphaned_containers", strings.Replace(id, "application", "container", 1)+"_01_000001 of alice"))
			pid := regexp.MustCompile(`\(process (\d+)\)`).FindStringSubmatch(w.check().Stdout)[1]
			lab.Exec(w, "sh", "-c", "kill -TERM -"+pid)
			w.expect(outcome{})
		},
		"threads run short": func(w *worker) {
			w.site[nm+"pmem-check-enabled"] = "true"
			w.start()
			w.expect(outcome{names: []string{"no limit"}})
			threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", w.process.PID))
			lab.Must(w, err)
			// The ResourceManager runs as the same user, and its threads count too.
			lab.Must(w, lab.Command(w, "/usr/bin/prlimit", fmt.Sprint("--pid=", w.process.PID), fmt.Sprint("--nproc=", 2*len(threads))).Run())
			w.expect(warned("few_threads", fmt.Sprintf("of the %d threads", 2*len(threads))))
		},
		"shuffle is out of direct memory": func(w *worker) {
			w.jvm.Flags = []string{"-Dio.netty.allocator.numDirectArenas=1", "-XX:MaxDirectMemorySize=2m"} // Netty takes 4 MiB at a time
			w.start()
			w.expect(blocked("shuffle_down", "MemoryError"))
		},
		"garbage collection": func(w *worker) {
			w.start()
			exporter := lab.StartExporter(w)
			commands := lab.WriteFile(w, lab.Dir(w), "commands", strings.Repeat("GC.run\n", 10000), 0o644)
			lab.Start(w, "jcmd", lab.Command(w, w.hadoop.JavaHome+"/bin/jcmd", fmt.Sprint(w.process.PID), "-f", commands))
			w.expect(warned("garbage_collection", "of its time in garbage collection"))
			exporter.Await(w, 0, "yarn_node_condition_blocking", "condition", "garbage_collection")
		},
	})
}
