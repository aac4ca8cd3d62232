//go:build e2e

package fleet_test

import (
	"fmt"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/docs"
	"yarn_health_exporter/e2e/lab"
)

// runbook runs the commands of "Taking a node out and putting it back" as they are written, on one worker.
type runbook struct {
	*cluster
	worker *worker
	// bin has the commands yarn and yarn_health_exporter.
	bin string
}

// Hadoop's shell scripts are not among its jars. This one runs the same classes, and hands --daemon to the test.
const yarnScript = `#!/bin/sh
command=$1; shift
case $command in
  rmadmin) exec %[1]s org.apache.hadoop.yarn.client.cli.RMAdminCLI "$@" ;;
  node) exec %[1]s org.apache.hadoop.yarn.client.cli.NodeCLI "$@" ;;
  --daemon) touch "$0.$1.$2"; while [ -e "$0.$1.$2" ]; do sleep 0.1; done ;;
  *) exit 1 ;;
esac
`

func (c *cluster) runbookFor(w *worker) runbook {
	c.Helper()
	r := runbook{c, w, lab.Dir(c)}
	java := fmt.Sprintf("%s/bin/java %s -cp '%s:%s'", c.hadoop.JavaHome, strings.Join(c.hadoop.JVMFlags(), " "), c.confDir, c.hadoop.Classpath())
	lab.WriteFile(c, r.bin, "yarn", fmt.Sprintf(yarnScript, java), 0o755)
	// All workers share this host, so the flag must say whose NodeManager check is to look at.
	lab.WriteFile(c, r.bin, "yarn_health_exporter", "#!/bin/sh\nexec "+lab.Repository+`/yarn_health_exporter "$@" --hadoop.conf-dir="$HADOOP_CONF_DIR"`, 0o755)
	return r
}

// start begins the block of commands that has the phrase, as root.
func (r runbook) start(phrase, confDir string) *lab.Process {
	r.Helper()
	_, entry, _ := strings.Cut(docs.Runbooks, "\n## Taking a node out and putting it back\n")
	entry, _, _ = strings.Cut(entry, "\n## ")
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(entry, -1) {
		if strings.Contains(block[1], phrase) {
			cmd := lab.Command(r, "/bin/sh", "-ec", block[1])
			cmd.SysProcAttr.Credential = nil
			cmd.Env = append(cmd.Env, "PATH=/usr/bin:/bin:"+r.bin)
			cmd.Env = append(cmd.Env, "HADOOP_CONF_DIR="+confDir, "host="+r.worker.host, "exclude_file="+r.excludeFile)
			return lab.Start(r, phrase, cmd)
		}
	}
	r.Fatalf("the runbook has no command with %q", phrase)
	return nil
}

// do requires that the block succeeds.
func (r runbook) do(phrase string) {
	r.Helper()
	commands := r.start(phrase, r.confDir)
	actions := map[string]func(){"stop": func() { r.worker.nodeManager.Stop(r) }, "start": func() { r.launch(r.worker) }}
	for deadline := time.Now().Add(lab.Patience); !commands.Exited() && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		for name, act := range actions {
			if request := r.bin + "/yarn." + name + ".nodemanager"; exists(request) {
				act()
				lab.Must(r, os.Remove(request))
			}
		}
	}
	if code := commands.Wait(r); code != 0 {
		r.Fatalf("%q exits %d:\n%s", phrase, code, commands.Log())
	}
}

// startAndPassGate runs jobs while the gate waits, and returns its exit code.
func (r runbook) startAndPassGate(task string) int {
	r.Helper()
	r.do("--daemon start")
	gate := r.start("--workers.proven", r.confDir)
	gate.AwaitLog(r, "Waiting: "+r.worker.host+" is not proven")
	r.run(threeUsers, 4, task)
	code := gate.Wait(r)
	r.Log(gate.Log())
	return code
}

// expectEvidence requires the containers' error, and no advice to just start the NodeManager, on the worker's page and from check.
func (r runbook) expectEvidence(line string) {
	r.Helper()
	page := html.UnescapeString(r.worker.exporter.AwaitPage(r, "/", "do not start it unrepaired"))
	check := r.start("yarn_health_exporter check", r.worker.confDir)
	check.Wait(r)
	for _, text := range []string{page, check.Log()} {
		if err := lacks(text, []string{line, "do not start it unrepaired"}); err != nil || strings.Contains(text, "start it again") {
			r.Errorf("%v:\n%s", err, text)
		}
	}
}

func TestTakingABlackHoleOutAndPuttingItBack(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		const line = "ImportError: libgomp.so.1: cannot open shared object file"
		const broken = `if [ "$NM_HOST" = w3 ]; then echo "` + line + `" >&2; exit 1; fi`
		lab.OverlaySystem(t)
		lab.Must(t, os.MkdirAll("/etc/yarn_health_exporter", 0o755))
		c := startCluster(t, h, nil, nil, nil)
		w3 := c.workers[2]
		for _, w := range c.workers[:2] { // they share w3's /etc
			w.exporter.Stop(t)
			c.launchExporter(w, "--maintenance.file="+w.confDir+"/maintenance")
		}
		// With the NodeManager down, check has only its configuration to find the log by.
		lab.WriteFile(t, w3.confDir, "yarn-env.sh", "export YARN_LOG_DIR="+w3.logDir+"\n", 0o644)
		r, pager := c.runbookFor(w3), c.startPager(10)
		c.run(threeUsers+" "+threeUsers, 2, broken)
		c.expect(2, "w3 containers_fail_here", line)
		pager.await("yarn-page", "YarnNodeBlackHole", "w3 is a black hole", line)

		c.step("it is stopped, without the marker")
		r.do("--daemon stop")
		pager.awaitFrom("http://w3:10842", "yarn-ticket", "YarnNodeManagerDown", "it was a black hole", line, "do not start it unrepaired")
		c.exporter.AwaitPage(t, "/", "it was a black hole")
		r.expectEvidence(line)

		c.step("its exporter restarts")
		w3.exporter.Stop(t)
		c.launchExporter(w3)
		r.expectEvidence(line)

		c.step("it is started unrepaired")
		r.do("touch")
		w3.exporter.Await(t, 1, "yarn_node_maintenance")
		if code := r.startAndPassGate(broken); code != 2 {
			t.Fatalf("the gate exits %d", code)
		}

		c.step("it is drained")
		r.do("-refreshNodes -g")
		w3.nodeManager.Wait(t)
		r.expectEvidence(line)

		c.step("it is repaired, and put back")
		r.do("sed -i")
		if code := r.startAndPassGate("true"); code != 0 {
			t.Fatalf("the gate exits %d", code)
		}
		r.do("rm ")
		w3.exporter.Await(t, 0, "yarn_node_maintenance")
		c.expect(0, "")
		time.Sleep(30 * time.Second) // five minutes for the rules
		pager.expectPages("YarnNodeBlackHole")
	})
}
