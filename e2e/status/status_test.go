//go:build e2e

// Package status reads the status pages in a real Chromium.
package status

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/chromedp/chromedp"

	"yarn_health_exporter/e2e/lab"
)

const (
	hijacked = "hijacked"
	// markup would run, or fetch, if a page took it for HTML.
	markup = `</pre></td><script>document.title="` + hijacked + `"</script><img src=/fetched onerror=document.title="` + hijacked + `">`
	// markupName can be a file's name, and survives Hadoop's parsing of paths.
	markupName = `"><img src=fetched><h1>&amp;`
)

func TestOutsideTextStaysText(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		good, full, broken := lab.Tmpfs(t, 16*lab.MiB), lab.Tmpfs(t, 16*lab.MiB), lab.Tmpfs(t, 16*lab.MiB)
		dirs := []string{
			lab.Mkdir(t, good.Path, strings.Repeat("long", 50)), lab.Mkdir(t, full.Path, markupName),
			lab.WriteFile(t, broken.Path, markupName, "", 0o644),
		}
		full.LeaveFree(t, 0)
		unbroken := strings.Repeat("x", 400)
		script := lab.WriteFile(t, lab.Dir(t), markupName, fmt.Sprintf("#!/bin/sh\necho 'ERROR %s %s'\necho 'stderr %[1]s' >&2\n", markup, unbroken), 0o755)
		exporter := lab.StartExporter(t, "--hadoop.conf-dir="+lab.ConfDir(t, lab.Site{
			"yarn.nodemanager.local-dirs":                 strings.Join(dirs, ","),
			"yarn.nodemanager.log-dirs":                   lab.Mkdir(t, good.Path, "logs"),
			"yarn.nodemanager.health-checker.script.path": script,
		}))
		exporter.Await(t, 0, "yarn_script_healthy")
		openBrowser(t).visit(t, "markup", exporter.URL, append(dirs, "is unhealthy", script, "ERROR "+markup, "stderr ***", unbroken)...)
	})
}

func TestPageCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		conf := lab.ConfDir(t, lab.Site{"yarn.nodemanager.local-dirs": lab.Dir(t)})
		for _, command := range []string{"node", "cluster"} {
			exporter := lab.StartExporter(t, command, "--hadoop.conf-dir="+conf, "--no-web.status-page")
			exporter.Await(t, 1, "yarn_health_exporter_build_info")
			for _, path := range []string{"/", "/status.json"} {
				if body, err := lab.Get(exporter.URL + path); err == nil || !strings.Contains(err.Error(), "404") {
					t.Errorf("%s %s: want 404, got %v: %s", command, path, err, body)
				}
			}
		}
	})
}

func TestUnhealthyWorker(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		const host, conf, report = "worker17.example.com", "/etc/hadoop/conf", "ERROR bond0: only 1 of 2 links is up"
		const spill = "/mnt/data2/yarn/local/usercache/etl/appcache/application_1767225600000_0412/spill.out"
		lab.OverlaySystem(t)
		lab.Must(t, unix.Sethostname([]byte(host)))
		lab.Cover(t, "/etc/hosts", "127.0.0.1 "+host+" localhost\n")
		lab.Must(t, unix.Mount("disks", "/mnt", "tmpfs", 0, "mode=755"))
		used := map[string]float64{"/mnt/data1": 0.61, "/mnt/data2": 0.94, "/mnt/data3": 0.58}
		for path, part := range used {
			dataDisk(t, path, part)
		}
		lab.Must(t, unix.Mount("", "/mnt/data3", "", unix.MS_REMOUNT|unix.MS_RDONLY, ""))
		lab.Exec(t, "install", "-d", conf)
		lab.Must(t, unix.Mount(lab.ConfDir(t, lab.Site{
			"yarn.nodemanager.local-dirs":                  "/mnt/data1/yarn/local,/mnt/data2/yarn/local,/mnt/data3/yarn/local",
			"yarn.nodemanager.log-dirs":                    "/mnt/data1/yarn/logs",
			"yarn.nodemanager.health-checker.script.path":  conf + "/health.sh", // before Hadoop 3.3
			"yarn.nodemanager.health-checker.scripts":      "network",
			"yarn.nodemanager.health-checker.network.path": conf + "/health.sh",
			"yarn.nodemanager.health-checker.interval-ms":  "3000",
		}), conf, "", unix.MS_BIND, ""))
		lab.WriteFile(t, conf, "health.sh", "#!/bin/sh\necho '"+report+"'\n", 0o755)

		h.ResourceManager(t, lab.JVM{ConfDir: conf})
		h.NodeManager(t, lab.JVM{ConfDir: conf}).AwaitRegistered(t)
		lab.Exec(t, "install", "-D", "/dev/null", spill) // only now, as a NodeManager empties its caches when it starts
		lab.Exec(t, "mv", "/mnt/data2/filler", spill)
		node, browser := lab.StartExporter(t), openBrowser(t)
		node.Await(t, 0, "yarn_script_healthy")
		node.Await(t, 0, "yarn_nodemanager_reported_healthy")
		node.Await(t, 1, "yarn_node_disk_filler_info", "user", "etl")
		seen := browser.visit(t, "node", node.URL, host+" is unhealthy", report, "What fills /mnt/data2", "application_1767225600000_0412", "Episodes",
			"NodeManager", "Recent changes", "Health settings", conf+"/yarn-site.xml:")
		for path, state := range map[string]string{"/mnt/data1": "good", "/mnt/data2": "full", "/mnt/data3": "error"} {
			wantBar(t, seen.Bars, path+"/yarn/local", state, used[path])
		}
		browser.wantOnFirstScreen(t, ".problem, .warning")

		lab.WriteFile(t, conf, "health.sh", "#!/bin/sh\necho 'ERROR "+markup+"'\n", 0o755)
		cluster := lab.StartExporter(t, "cluster", "--hadoop.conf-dir="+conf, "--resourcemanager.poll-interval=1s")
		cluster.Until(t, "the ResourceManager to pass the report on", func() error {
			if body, err := lab.Get(cluster.URL + "/status.json"); !strings.Contains(string(body), hijacked) {
				return fmt.Errorf("%s (%w)", body, err)
			}
			return nil
		})
		browser.visit(t, "runbooks", node.URL+"/runbooks#yarnmaintenanceforgotten", "YarnNodeUnhealthy")
		if top := run(t, browser, chromedp.Evaluate[float64](`document.querySelector(':target').getBoundingClientRect().top`)); math.Abs(top) > 1 {
			t.Errorf("the link to the last runbook lands %v px from it", top)
		}
		browser.visit(t, "cluster", cluster.URL, "ACTIVE", host, "UNHEALTHY", "lost: 1 node", markup)
	})
}

// This follows one job that fills a disk, as somebody with a phone sees it.
func TestAFullDiskAndWhatIsLeftOfIt(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		const killed = "1 killed by YARN when the node became unhealthy"
		disk := lab.Tmpfs(t, 64*lab.MiB)
		conf := lab.ConfDir(t, lab.Site{
			"yarn.nodemanager.local-dirs": lab.Mkdir(t, disk.Path, "local"), "yarn.nodemanager.log-dirs": lab.Mkdir(t, disk.Path, "logs"),
			"yarn.nodemanager.disk-health-checker.interval-ms": "2000",
			"yarn.nodemanager.delete.debug-delay-sec":          "600", // or YARN would free the disk before the page is read
		})
		h.ResourceManager(t, lab.JVM{ConfDir: conf})
		daemon := h.NodeManager(t, lab.JVM{ConfDir: conf, Env: []string{"TZ=Asia/Tokyo"}})
		daemon.AwaitRegistered(t)
		node, browser, signal := lab.StartExporter(t), openBrowser(t), lab.Dir(t)+"/fill"
		job := lab.Job{User: "bob", Command: "until test -e " + signal + "; do sleep 0.1; done; head -c 60M /dev/zero > spill; sleep 600"}.Submit(t, lab.ResourceManagerURL)
		node.Await(t, 1, "yarn_nodemanager_containers_running")
		lab.Must(t, os.WriteFile(signal, nil, 0o644))
		node.Await(t, 1, "yarn_node_disk_filler_info", "application", job)
		browser.visit(t, "full", node.URL, "is unhealthy", "The disk "+disk.Path+" is full", job+" of user bob holds", "yarn application -kill "+job)
		lab.Must(t, chromedp.Do(browser.ctx, chromedp.EmulateViewport(phoneWidth, screenHeight)))
		browser.wantOnFirstScreen(t, ".card")
		browser.await(t, `document.querySelectorAll('.card').length == 1`)
		node.AwaitPage(t, "/", killed)
		if check := lab.RunExporter(t, "check", "--usage").Stdout; strings.Count(check, "cure:") != 1 {
			t.Errorf("check repeats itself:\n%s", check)
		}

		lab.Exec(t, "find", disk.Path, "-name", "spill", "-delete")
		node.Await(t, 1, "yarn_node_status", "status", "healthy")
		node.AwaitPage(t, "/", "YARN has killed 1 of its containers")
		seen := browser.visit(t, "freed", node.URL, "is healthy", "It was unhealthy until", killed)
		browser.await(t, fmt.Sprintf(`recent.innerText.includes("%s of user bob holds")`, job))
		browser.wantOnFirstScreen(t, "#recent")
		if check := lab.RunExporter(t, "check").Stdout; !strings.Contains(check, killed) || strings.Contains(check+seen.Text, "stopped by") {
			t.Errorf("%s\n%s", check, seen.Text)
		}

		daemon.Stop(t)
		late := lab.StartExporter(t, "--hadoop.conf-dir="+conf)
		late.Await(t, 0, "yarn_node_ready")
		browser.visit(t, "late", late.URL, "at least since")
	})
}

func TestAMendedWorker(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		disk := lab.Tmpfs(t, 16*lab.MiB)
		disk.LeaveFree(t, lab.MiB)
		// This NodeManager sees the full disk as it starts, and does not look again during the test.
		conf := lab.ConfDir(t, lab.Site{
			"yarn.nodemanager.local-dirs": disk.Path, "yarn.nodemanager.log-dirs": lab.Dir(t), "yarn.nodemanager.disk-health-checker.interval-ms": "3600000",
		})
		h.ResourceManager(t, lab.JVM{ConfDir: conf})
		h.NodeManager(t, lab.JVM{ConfDir: conf}).AwaitRegistered(t)
		node, browser := lab.StartExporter(t, "--web.listen-address=127.0.0.1:10842"), openBrowser(t)
		node.Await(t, 0, "yarn_nodemanager_reported_healthy")
		node.Await(t, 1, "yarn_node_condition", "condition", "disk_filling")
		disk.LeaveFree(t, 16*lab.MiB)
		node.Await(t, 1, "yarn_node_healthy")

		const mended = "is mended, but YARN has not noticed yet: the NodeManager checks again within "
		seen := browser.visit(t, "mended", node.URL, "is not ready", mended, "What filled "+disk.Path+" earlier")
		if strings.Index(seen.Text, "What filled") < strings.Index(seen.Text, "It is up") {
			t.Errorf("the past comes before the present:\n%s", seen.Text)
		}
		if check := lab.RunExporter(t, "check", "--ready"); check.Code != 2 || !strings.HasPrefix(check.Stdout, "NOT READY: the fault "+mended) {
			t.Errorf("check: %+v", check)
		}
		cluster := lab.StartExporter(t, "cluster", "--workers", "--hadoop.conf-dir="+conf, "--resourcemanager.poll-interval=1s")
		cluster.Until(t, "the worker's answer", func() error {
			if body, err := lab.Get(cluster.URL + "/status.json"); !strings.Contains(string(body), mended) {
				return fmt.Errorf("%s (%w)", body, err)
			}
			return nil
		})
		if seen := browser.visit(t, "mended-cluster", cluster.URL, mended); strings.Contains(seen.Text, "State store") || strings.Contains(seen.Text, "ZooKeeper") {
			t.Errorf("this cluster has no store:\n%s", seen.Text)
		}
		browser.wantOnFirstScreen(t, ".problem")
	})
}

// dataDisk mounts a terabyte that takes almost no room, with YARN's directories on it.
func dataDisk(t *testing.T, path string, used float64) {
	t.Helper()
	image := lab.Dir(t) + "/image"
	lab.Exec(t, "mkfs.ext4", "-q", "-T", "largefile4", "-O", "^has_journal,sparse_super2", image, "1T")
	lab.Exec(t, "mount", "-o", "loop,noinit_itable,X-mount.mkdir", image, path)
	lab.Exec(t, "install", "-d", "-o", lab.User, "-g", lab.User, path+"/yarn/local", path+"/yarn/logs")
	disk := lab.Disk{Path: path}
	_, total := disk.Space(t)
	disk.LeaveFree(t, int64(float64(total)*(1-used))/lab.Block*lab.Block)
}

func wantBar(t *testing.T, bars []bar, path, state string, used float64) {
	t.Helper()
	const limit, pixel = 0.9, 0.01
	for _, bar := range bars {
		if strings.Contains(bar.Row, path) && strings.Contains(bar.Row, state) && math.Abs(bar.Used-used) < pixel && math.Abs(bar.Limit-limit) < pixel {
			return
		}
	}
	t.Errorf("no row shows %s as %s with a bar at %v and a mark at %v: %+v", path, state, used, limit, bars)
}
