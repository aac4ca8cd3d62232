//go:build e2e

// Package capture_test stages incidents on real daemons, and saves them in fixtures/incidents for tools/replay. Run it with make fixtures.
package capture_test

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

const (
	threeUsers = "ann bob cy"
	// startsJava is what a task does first.
	startsJava = "$JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -version"
)

func TestJobsAndABlackHole(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		c := startCluster(t, h, nil)
		workers := []*worker{c.newWorker(1), c.newWorker(2), c.newWorker(3)}
		w3 := workers[2]
		for _, w := range workers {
			// Of several health scripts, the NodeManager runs only the first.
			gpu := fmt.Sprintf("#!/bin/sh\n[ ! -e %s/gpu-lost ] || echo ERROR GPU 0 has fallen off the bus\n", w.confDir)
			w.site[nm+"health-checker.scripts"] = "network,gpu"
			w.site[nm+"health-checker.gpu.path"] = lab.WriteFile(t, w.confDir, "gpu.sh", gpu, 0o755)
			w.site[nm+"health-checker.network.path"] = lab.WriteFile(t, w.confDir, "network.sh", "#!/bin/sh\necho OK\n", 0o755)
		}
		c.start(workers...)

		c.run(workers, threeUsers, 2, "true")
		c.save("sound-fleet", workers...)

		c.run(workers, strings.Repeat("eve ", 6), 2, `echo "KeyError: 'customer_id'" >&2; exit 3`)
		c.run(workers, "bob", 2, "true")
		c.save("one-users-broken-job", workers...)

		c.run(workers, threeUsers, 4, `[ "$NM_HOST" != `+w3.host+` ] || { echo "ImportError: libgomp.so.1: cannot open shared object file" >&2; exit 1; }`)
		c.save("black-hole", workers...)

		lab.WriteFile(t, w3.confDir, "gpu-lost", "", 0o644)
		c.save("black-hole-with-ignored-script", workers...)
	})
}

func TestABadRollout(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		c := startCluster(t, h, nil)
		workers := []*worker{c.newWorker(1), c.newWorker(2), c.newWorker(3)}
		rollOut := func(some ...*worker) {
			for _, w := range some {
				w.process.Stop(t)
				w.site[nm+"admin-env"] = "JAVA_TOOL_OPTIONS=-XX:+NoSuchFlag"
			}
			c.start(some...)
		}
		c.start(workers...)
		c.run(workers, "ann bob", 1, startsJava)

		rollOut(workers[0])
		c.save("rollout-not-proven", workers...)

		c.run(workers, "ann bob", 1, startsJava)
		c.save("rollout-fails-containers", workers...)

		rollOut(workers[1:]...)
		c.run(workers, strings.Repeat(threeUsers+" ", 3), 2, startsJava)
		c.save("work-fails-everywhere", workers...)
	})
}

func TestFaultsOfOneWorker(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		c := startCluster(t, h, lab.Site{rm + "nodes.exclude-path": lab.WriteFile(t, lab.Dir(t), "exclude", hostName(4)+"\n", 0o644)})

		full := c.newWorker(1)
		disk := full.mountLocalDisk(t, 64*lab.MiB)
		full.site[nm+"disk-health-checker.min-free-space-per-disk-mb"], full.site[nm+"disk-health-checker.interval-ms"] = "16", "2000"
		c.start(full)
		master := c.submitter.Start(t, lab.Tasks{User: "ann", Command: "sleep 600", Count: 3, AtOnce: 3})
		full.awaitLog(t, "from SCHEDULED to RUNNING", 3)
		disk.LeaveFree(t, lab.MiB)
		full.awaitLog(t, "to DONE", 3)
		master.Kill(t)
		c.save("full-disk", full)
		full.process.Kill(t)

		closed := c.newWorker(2)
		c.start(closed)
		lab.Must(t, os.Chown(closed.site[nm+"local-dirs"]+"/usercache", 0, 0))
		c.run([]*worker{closed}, threeUsers, 1, "true")
		c.saveWorker("unwritable-usercache", closed)
		closed.process.Kill(t)

		portTaken := c.newWorker(3)
		squatter, err := net.Listen("tcp", portTaken.site[nm+"localizer.address"])
		lab.Must(t, err)
		defer squatter.Close()
		c.launch(portTaken).Wait(t)
		c.saveWorker("port-taken", portTaken)

		excluded := c.newWorker(4)
		c.launch(excluded).Wait(t)
		c.saveWorker("refused-by-resourcemanager", excluded)
	})
}
