//go:build e2e

package faults

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// scrapeThroughHang scrapes 200 times. Only the first may wait for the hung directories, or this takes minutes.
func scrapeThroughHang(t *testing.T, exporter *lab.Exporter, each func(lab.Metrics) error) {
	t.Helper()
	deadline := time.Now().Add(lab.Patience)
	staysFlat(t, exporter, 200, func() {
		lab.Must(t, each(scrape(t, exporter)))
		if time.Now().After(deadline) {
			t.Fatal("scrapes keep waiting for a probe that is overdue")
		}
	})
}

func unresponsive(m lab.Metrics, dirs ...string) error {
	var errs []error
	for _, dir := range dirs {
		errs = append(errs, m.Is(1, hazard, "path", dir, "hazard", "unresponsive"))
	}
	return errors.Join(errs...)
}

func TestOneMountHangs(t *testing.T) {
	inLab(t, func() {
		hung, other := lab.Fuse(t), lab.Tmpfs(t, lab.MiB)
		exporter := lab.StartExporter(t, configure(t, lab.Site{localDirs: list(hung.Path, other.Path)}, "--dirs.write-probe")...)
		hasNoHazard(t, exporter)

		resume := hung.Hang()
		defer resume()
		other.LeaveFree(t, lab.Block)
		scrapeThroughHang(t, exporter, func(m lab.Metrics) error {
			// As in YARN, the hung directory keeps its last state.
			return errors.Join(unresponsive(m, hung.Path), m.Is(1, "yarn_dir_healthy", "path", hung.Path),
				m.Is(0, "yarn_dir_healthy", "path", other.Path), m.Is(1, "yarn_node_healthy"))
		})

		// A reload must not start a second probe beside the stuck one.
		staysFlat(t, exporter, 20, func() {
			exporter.Signal(t, syscall.SIGHUP)
			lab.Must(t, unresponsive(scrape(t, exporter), hung.Path))
		})

		hung.LeaveFree(0)
		resume()
		exporter.Await(t, 0, "yarn_node_healthy")
		all(t, scrape(t, exporter).Absent(hazard)) // the scrape before may have had the probe that hung
	})
}

func TestEveryMountHangs(t *testing.T) {
	inLab(t, func() {
		var disks []lab.FuseDisk
		var local, log []string
		for range 12 {
			disk := lab.Fuse(t)
			disks = append(disks, disk)
			local, log = append(local, lab.Mkdir(t, disk.Path, "local")), append(log, lab.Mkdir(t, disk.Path, "log"))
		}
		exporter := lab.StartExporter(t, configure(t, lab.Site{localDirs: list(local...), logDirs: list(log...)})...)
		hasNoHazard(t, exporter)

		func() {
			for _, disk := range disks {
				defer disk.Hang()()
			}
			scrapeThroughHang(t, exporter, func(m lab.Metrics) error {
				return errors.Join(unresponsive(m, local...), unresponsive(m, log...), m.Is(1, "yarn_node_healthy"))
			})
		}()
		hasNoHazard(t, exporter)
	})
}

func TestMountHungAtStart(t *testing.T) {
	inLab(t, func() {
		hung, good := lab.Fuse(t), lab.Dir(t)
		const contentCheck = "yarn.nodemanager.disk-health-checker.working-dir-content-accessibility-validation.enabled"
		decisive := configure(t, lab.Site{localDirs: hung.Path, logDirs: good, contentCheck: "true"})
		outvoted := configure(t, lab.Site{localDirs: list(hung.Path, good)}, "--maintenance.file="+hung.Path+"/maintenance")
		resume := hung.Hang()
		defer resume()

		exporter := lab.StartExporter(t, decisive...)
		exporter.Await(t, 1, "yarn_dir_healthy", "path", good)
		scrapeThroughHang(t, exporter, func(m lab.Metrics) error {
			return errors.Join(unresponsive(m, hung.Path), m.Absent("yarn_dir_healthy", "path", hung.Path),
				m.Absent("yarn_node_healthy"), m.Is(1, "yarn_node_unknown_cause", "cause", "dirs"))
		})
		// One good directory of two is enough, whatever the other turns out to be.
		all(t, unresponsive(lab.StartExporter(t, outvoted...).Await(t, 1, "yarn_node_healthy"), hung.Path))

		resume()
		hasNoHazard(t, exporter)
	})
}

func TestRestartDuringHang(t *testing.T) {
	inLab(t, func() {
		const address = "127.0.0.1:10842"
		hung := lab.Fuse(t)
		flags := configure(t, lab.Site{localDirs: hung.Path}, "--web.listen-address="+address)
		old := lab.StartExporter(t, flags...)
		hasNoHazard(t, old)
		resume := hung.Hang()
		defer resume()
		hasHazard(t, old, hung.Path, "unresponsive")

		// The stuck thread keeps the process, and every descriptor that it has not closed, alive.
		old.Signal(t, syscall.SIGTERM)
		lab.Eventually(t, "the old exporter to give up its port", func() error {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			return listener.Close()
		})
		restarted := lab.StartExporter(t, flags...)
		restarted.Await(t, 1, hazard, "hazard", "unresponsive")
		if old.Exited() {
			t.Error("the hang did not hold the old process, so the restart proves nothing")
		}

		resume()
		if code := old.Wait(t); code != 0 {
			t.Errorf("the old exporter exited with %d", code)
		}
		hasNoHazard(t, restarted)
	})
}

func TestConfigOnHungMount(t *testing.T) {
	inLab(t, func() {
		hung := lab.Fuse(t)
		lab.WriteSite(t, hung.Path, "yarn-site.xml", lab.Site{localDirs: lab.Dir(t), logDirs: lab.Dir(t)})
		resume := hung.Hang()
		defer resume()
		exporter := lab.StartExporter(t, "--hadoop.conf-dir="+hung.Path)
		metrics := scrape(t, exporter)
		all(t, metrics.Absent("yarn_node_healthy"), metrics.Is(1, "yarn_node_unknown_cause", "cause", "config"))

		resume()
		hasNoHazard(t, exporter)
	})
}

// A thread that is stuck on the mount may keep the process listed, so the test looks for the end of its main thread.
func TestSIGTERMEndsACommandOnAHungMount(t *testing.T) {
	inLab(t, func() {
		hung := lab.Fuse(t)
		confOnHung := "--hadoop.conf-dir=" + hung.Path
		commands := [][]string{
			{"cluster", confOnHung, "--web.listen-address=" + lab.FreeAddress(t)},
			{"cluster", "--once", confOnHung},
			{"node", confOnHung, "--web.listen-address=" + lab.FreeAddress(t)},
			{"check", confOnHung},
			append([]string{"check"}, configure(t, nil, "--output=prometheus", "--output.file="+hung.Path+"/yarn.prom")...),
		}
		defer hung.Hang()()
		var running []*lab.Process
		for _, args := range commands {
			running = append(running, lab.Start(t, args[0], lab.ExporterCommand(t, args...)))
		}
		for _, process := range running {
			process.Until(t, "a call on the hung mount", func() error { return someThread(process, "wchan", "request_wait_answer") })
			if waitsIn, _ := os.ReadFile(fmt.Sprintf("/proc/%d/wchan", process.PID)); string(waitsIn) == "request_wait_answer" {
				t.Error("the main thread, which gets the signal, is the one that is stuck")
			}
			process.Signal(t, syscall.SIGTERM)
		}
		for i, process := range running {
			if err := lab.Within(scrapeTimeout, func() error { return someThread(process, "status", "zombie") }); err != nil && !process.Exited() {
				t.Errorf("%q goes on: %v", commands[i], err)
			}
		}
	})
}

// someThread returns an error unless one of a process's threads has the text in its file in /proc.
func someThread(process *lab.Process, file, text string) error {
	paths, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", process.PID, file))
	for _, path := range paths {
		if content, _ := os.ReadFile(path); strings.Contains(string(content), text) {
			return nil
		}
	}
	return errors.Join(err, fmt.Errorf("no thread has %q in its %s", text, file))
}
