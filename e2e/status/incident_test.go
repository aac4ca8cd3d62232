//go:build e2e

package status

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"yarn_health_exporter/e2e/lab"
)

// realWorker is a NodeManager and its exporter, on a loopback address of their own.
type realWorker struct {
	host, address string
	jvm           lab.JVM
	nodeManager   *lab.Process
	exporter      *lab.Exporter
}

func startRealWorkers(t *testing.T, h lab.Hadoop, count int) (workers []*realWorker, hosts []string) {
	t.Helper()
	const nm = "yarn.nodemanager."
	hostsFile := "127.0.0.1 localhost\n"
	for number := 1; number <= count; number++ {
		w := &realWorker{host: fmt.Sprintf("worker%d.example.com", number), address: fmt.Sprint("127.0.0.", 10+number)}
		w.jvm.ConfDir = lab.ConfDir(t, lab.Site{
			nm + "hostname": w.host, nm + "local-dirs": lab.Dir(t), nm + "log-dirs": lab.Dir(t),
			nm + "vmem-check-enabled": "false", nm + "resource.memory-mb": "2048", nm + "sleep-delay-before-sigkill.ms": "0",
		})
		w.jvm.Flags = []string{"-Dhadoop.log.dir=" + lab.Dir(t), "-Dhadoop.log.file=nodemanager.log"}
		lab.WriteFile(t, w.jvm.ConfDir, "log4j.properties", lab.RollingLog(lab.ShippedLayout), 0o644)
		workers, hosts, hostsFile = append(workers, w), append(hosts, w.host), hostsFile+w.address+" "+w.host+"\n"
	}
	lab.Cover(t, "/etc/hosts", hostsFile)
	for _, w := range workers {
		w.nodeManager = h.NodeManager(t, w.jvm)
	}
	for _, w := range workers {
		w.exporter = lab.StartExporter(t, "--hadoop.conf-dir="+w.jvm.ConfDir, "--web.listen-address="+w.address+":10842")
		w.exporter.Await(t, 1, "yarn_node_ready")
	}
	return workers, hosts
}

// cardOf is the text of the one card of the open page that has the host.
func (b browser) cardOf(t *testing.T, host string) string {
	t.Helper()
	cards := run(t, b, chromedp.Evaluate[[]string](fmt.Sprintf(`[...document.querySelectorAll('.card')].map(e => e.innerText).filter(text => text.includes(%q))`, host)))
	if len(cards) != 1 {
		t.Fatalf("%s is on %d cards: %q", host, len(cards), cards)
	}
	return cards[0]
}

// `make screenshots` takes the README's picture from this test.
func TestAnIncidentOnTheClustersPage(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		const line, unrepaired = "ImportError: libgomp.so.1: cannot open shared object file", "Cure: do not start it unrepaired"
		conf := lab.ConfDir(t, lab.Site{
			"yarn.resourcemanager.cluster-id": "prod", "yarn.scheduler.minimum-allocation-mb": "128", "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "200",
		})
		resourceManager := h.ResourceManager(t, lab.JVM{ConfDir: conf})
		workers, hosts := startRealWorkers(t, h, 3)
		stopped, crashed, broken := workers[0], workers[1], workers[2]
		args := []string{"cluster", "--workers", "--hadoop.conf-dir=" + conf, "--resourcemanager.poll-interval=1s"}
		cluster, b := lab.StartExporter(t, args...), openBrowser(t)
		cluster.Await(t, 3, "yarn_cluster_workers", "status", "healthy")

		t.Log("one worker fails the work of three users")
		task := fmt.Sprintf("#!/bin/sh\nif [ $NM_HOST = %s ]; then echo '%s' >$LOG_DIRS/stderr; exit 1; fi\n", broken.host, line)
		script := lab.WriteFile(t, lab.Dir(t), "task", task, 0o755)
		var applications []lab.Tasks
		for _, user := range []string{"etl", "ann", "reports"} {
			applications = append(applications, lab.Tasks{User: user, Command: script, Hosts: hosts, Count: 12, AtOnce: 12})
		}
		h.Submitter(t, conf).Run(t, applications...)
		cluster.AwaitPage(t, "/", "12 of 12 containers of 3 applications failed here")
		b.visit(t, "black-hole", cluster.URL, "Cluster prod: unhealthy", broken.host+": containers_fail_here", line, "Cure: stop its NodeManager")
		b.saveTop(t, "Applications that fail most", "readme.png")

		t.Log("it is stopped, and so is a sound one; a third cannot start again")
		for _, w := range workers {
			w.nodeManager.Stop(t)
		}
		squatter, err := net.Listen("tcp", crashed.address+":8040")
		lab.Must(t, err)
		defer squatter.Close()
		h.NodeManager(t, crashed.jvm).Wait(t)
		for _, text := range []string{portTaken, startIt, "it was a black hole"} {
			cluster.AwaitPage(t, "/", text)
		}
		b.visit(t, "stopped", cluster.URL)
		for w, texts := range map[*realWorker][]string{stopped: {sigterm, startIt}, crashed: {portTaken, fixFirst}, broken: {line, unrepaired}} {
			card := b.cardOf(t, w.host)
			if !strings.Contains(card, texts[0]) || !strings.Contains(card, texts[1]) || strings.Count(card, "Cure:") != 1 {
				t.Errorf("the card of %s is:\n%s", w.host, card)
			}
		}
		text := lab.RunExporter(t, append(args, "--once")...).Stdout
		t.Log(text)
		if !strings.Contains(text, portTaken) || !strings.Contains(text, line) || strings.Count(text, startIt) != 1 {
			t.Error("--once lacks a quote, or advises to start the black hole")
		}

		t.Log("the black hole's exporter goes, and the ResourceManager")
		broken.exporter.Stop(t)
		resourceManager.Kill(t)
		cluster.AwaitPage(t, "/", "its exporter gives no answer")
		cluster.AwaitPage(t, "/", "no ResourceManager answers")
		seen := b.visit(t, "no-resourcemanager", cluster.URL, "Cluster prod:", "SHUTDOWN in the ResourceManager's list (last known, ", "3 SHUTDOWN · last known, ", line, unrepaired)
		if present, _, _ := strings.Cut(strings.ToLower(seen.Text), "episodes"); strings.Count(present, "no resourcemanager") != 1 {
			t.Errorf("it is not said once:\n%s", seen.Text)
		}
	})
}
