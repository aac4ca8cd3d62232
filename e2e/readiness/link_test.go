//go:build e2e

package readiness

import (
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

const (
	notHeartbeating = "not_heartbeating"
	rmHost          = "yarn.resourcemanager.hostname"
)

// addSubnet puts 192.0.2.0/24 on the loopback interface. Its other addresses then look like other machines.
func addSubnet(t *testing.T) {
	t.Helper()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	lab.Must(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo:1")
	lab.Must(t, err)
	lab.Must(t, request.SetInet4Addr([]byte{192, 0, 2, 1}))
	lab.Must(t, unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request))
}

func TestRegistrationIncidents(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		addSubnet(t)
		const remote = "192.0.2.9"
		lab.Cover(t, "/etc/hosts", "127.0.0.1 localhost\n127.0.1.1 debian\n192.0.2.1 worker\n192.0.2.2 stranger\n"+remote+" master\n")
		site := lab.Site{
			"yarn.resourcemanager.resource-tracker.address": remote + ":8031",
			"yarn.resourcemanager.nodes.include-path":       lab.WriteFile(t, lab.Dir(t), "include", "localhost\ndebian\nworker\n", 0o644),
		}
		resourceManager := startResourceManager(t, h, site)
		resourceManager.AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		run := func(name, host string, stage func(*worker)) {
			t.Run(name, func(t *testing.T) {
				w := newWorker(t, h)
				w.site[rmHost], w.site[nm+"address"], w.site[nm+"disk-health-checker.interval-ms"] = "master", host+":8041", "500"
				stage(w)
			})
		}

		run("the ResourceManager's name is not set", "worker", func(w *worker) {
			w.site[rmHost] = "0.0.0.0" // Hadoop's default
			w.launch()
			w.awaitLog("Retrying connect", 1)
			w.expect(blocked(notHeartbeating, "has not registered", "0.0.0.0:8031", rmHost, "Retrying connect"))
			w.expect(blocked(notHeartbeating, "0.0.0.0:8031", rmHost), "--no-collector.log")
		})
		run("not in the include file", "stranger", func(w *worker) {
			w.startAndDie()
			w.expect(blocked(down, "Disallowed NodeManager"))
		})
		run("it registers as localhost", "0.0.0.0", func(w *worker) {
			w.start()
			w.expect(blocked("loopback_address", "localhost:8041", "loopback", "/etc/hosts"))
		})
		run("its name is a loopback address", "debian", func(w *worker) {
			w.start()
			w.expect(blocked("loopback_address", "debian:8041", "/etc/hosts"))
		})
		run("the ResourceManager freezes, dies and comes back", "worker", func(w *worker) {
			w.start()
			exporter := lab.StartExporter(w)
			exporter.Await(w, 1, "yarn_node_ready")
			resourceManager.Signal(w, syscall.SIGSTOP)
			w.expect(blocked(notHeartbeating, "no answer to its heartbeats from master:8031"))
			resourceManager.Kill(w)
			w.expect(blocked(notHeartbeating, "has lost the ResourceManager at master:8031"))
			lab.Must(w, w.awaitBlocked(exporter, notHeartbeating, "master:8031").Is(1, "yarn_nodemanager_reported_healthy"))
			resourceManager = startResourceManager(t, h, site)
			w.awaitLog("Registered with ResourceManager as", 2)
			w.expect(outcome{})
			exporter.Await(w, 1, "yarn_node_ready")
		})
		run("neither of an HA pair answers", "worker", func(w *worker) {
			const ha = "yarn.resourcemanager.ha."
			w.site = w.site.With(lab.Site{ha + "enabled": "true", ha + "rm-ids": "a,b", rmHost + ".a": "stranger", rmHost + ".b": "master"})
			w.start()
			w.expect(outcome{})
			resourceManager.Kill(w)
			w.expect(blocked(notHeartbeating, "has lost the ResourceManager at stranger:8031 or master:8031", "Connection refused"))
			resourceManager = startResourceManager(t, h, site)
			w.awaitLog("Registered with ResourceManager as", 2)
			w.expect(outcome{})
		})
		run("it gives up", "worker", func(w *worker) {
			w.site["yarn.resourcemanager.connect.max-wait.ms"], w.site["ipc.client.connect.max.retries"] = "400", "1"
			w.start()
			resourceManager.Kill(w)
			w.process.Wait(w)
			w.expect(blocked(down, "gave up on the ResourceManager at master:8031"))
		})
	})
}

// When the whole worker's clock is ahead, the exporter's is too, and only the refused tokens show it.
func TestTheResourceManagersClockIsBehind(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		h.ResourceManager(t, lab.JVM{ConfDir: lab.ConfDir(t, nil), Env: fakeClock(t, "-20m")}).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		w := newWorker(t, h)
		w.start()
		w.job("alice", "true").Run(w, 3)
		w.expect(blocked("starts_refused", "This token is expired", "this host's clock"))
	})
}
