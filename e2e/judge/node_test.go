//go:build e2e

package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// settleLimit is how long a running NodeManager, or our background work, may take to see a staged change.
const settleLimit = 30 * time.Second

// node is a NodeManager and an exporter on the same config. The exporter is never allowed to ask the NodeManager.
type node struct {
	t       *testing.T
	cluster *cluster
	site    lab.Site
	confDir string
	infoURL string

	// Set before start.
	properties []string // the JVM's, as KEY=VALUE
	env        []string
	background bool // our verdict comes from a script or a tree walk, so it may trail the fault
	noChecks   bool // the NodeManager checks nothing after its start
	// runsScripts gives the exporter a host of its own, as beside this NodeManager it would find no time for a run.
	runsScripts bool

	nodeManager *lab.Process
	exporter    *lab.Exporter
	// relaying is nil, or a second exporter that sees the NodeManager, and so takes the script's result from its report.
	relaying *lab.Exporter
	last     verdict
}

func (n *node) exporterCommand(args ...string) *exec.Cmd {
	args = append(args, "--hadoop.conf-dir="+n.confDir, "--hadoop.version="+n.cluster.Release,
		"--scripts.policy=nodemanager", "--no-collector.nodemanager", "--no-collector.shuffle")
	for _, property := range n.properties {
		args = append(args, "--jvm.property="+property)
	}
	cmd := lab.ExporterCommand(n.t, args...)
	cmd.Env = append(cmd.Env, n.env...)
	if n.runsScripts {
		n.hideNodeManagers(cmd)
	}
	return cmd
}

// hideNodeManagers takes away each sign of one: its process, its web port, and what it leaves in a local directory.
func (n *node) hideNodeManagers(cmd *exec.Cmd) {
	cmd.Path, cmd.SysProcAttr = "/usr/bin/unshare", nil // the exporter gives up root by itself
	cmd.Args = slices.Concat([]string{"unshare", "--pid", "--mount-proc", "--kill-child"}, cmd.Args, []string{
		"--hadoop.property=yarn.nodemanager.webapp.address=127.0.0.1:1", "--hadoop.property=" + localDirs + "=" + lab.Dir(n.t),
	})
}

func (n *node) check() lab.Result {
	return lab.Finish(n.t, n.exporterCommand("check", "--output=json"))
}

func (n *node) launchNodeManager() {
	jvm := lab.JVM{ConfDir: n.confDir, Env: n.env}
	for _, property := range n.properties {
		jvm.Flags = append(jvm.Flags, "-D"+property)
	}
	n.nodeManager = n.cluster.NodeManager(n.t, jvm)
}

func (n *node) start() *node {
	n.t.Helper()
	n.exporter = lab.Serve(n.t, n.exporterCommand("node"))
	n.exporter.Scrape(n.t)
	n.launchNodeManager()
	n.nodeManager.AwaitRegistered(n.t)
	return n
}

// judge is one scenario: the NodeManager must show want, which proves the staging,
// and then the serving exporter and `check` must each give the NodeManager's verdict and report.
func (n *node) judge(name string, want expectation) {
	n.t.Helper()
	n.scenario(name, want, n.check)
}

// judgeStart is start and judge, with `check` asked first: before the NodeManager has created any directory.
func (n *node) judgeStart(name string, want expectation) {
	n.t.Helper()
	checked := n.check()
	n.start().scenario(name, want, func() lab.Result { return checked })
}

// judgeWithHistory is judge for a verdict that depends on earlier ones, which a single `check` cannot know.
func (n *node) judgeWithHistory(name string, want expectation) {
	n.t.Helper()
	n.scenario(name, want, nil)
}

// knownDifference pins a case from the manual's list of differences: what the NodeManager says, and what we say instead.
func (n *node) knownDifference(name string, theirs expectation, ours verdict) {
	n.t.Helper()
	n.cluster.differences.Add(1)
	if _, err := n.awaitNodeManager(theirs); err != nil {
		n.t.Errorf("%s: the staging failed: %v", name, err)
	}
	if err := errors.Join(n.exporterAgrees(ours, theirs), checkAgrees(ours, n.check())); err != nil {
		n.t.Errorf("%s: the difference is not the documented one: %v", name, err)
	}
}

func (n *node) scenario(name string, want expectation, check func() lab.Result) {
	n.t.Helper()
	n.cluster.scenarios.Add(1)
	theirs, err := n.awaitNodeManager(want)
	if err != nil {
		n.t.Errorf("%s: the staging failed: %v", name, err)
		return
	}
	if err := n.exporterAgrees(theirs, want); err != nil {
		n.t.Errorf("%s: the exporter disagrees: %v", name, err)
	}
	if err := n.relayAgrees(theirs); err != nil {
		n.t.Errorf("%s: the exporter beside the NodeManager disagrees: %v", name, err)
	}
	if check != nil {
		if err := checkAgrees(theirs, check()); err != nil {
			n.t.Errorf("%s: check disagrees: %v", name, err)
		}
	}
	n.t.Logf("%s: %v", name, theirs)
}

// awaitNodeManager returns the NodeManager's verdict once it meets want and cannot be a leftover from before the staging.
func (n *node) awaitNodeManager(want expectation) (verdict, error) {
	type reply struct {
		NodeInfo struct {
			NodeHealthy        bool
			HealthReport       string
			LastNodeUpdateTime int64
		}
	}
	before, newest, checks := n.last, time.Now().UnixMilli(), 0
	err := lab.Within(settleLimit, func() error {
		got, err := lab.GetJSON[reply](n.infoURL)
		if err != nil {
			return err
		}
		info := got.NodeInfo
		n.last = verdict{info.NodeHealthy, info.HealthReport}
		if info.LastNodeUpdateTime > newest {
			newest = info.LastNodeUpdateTime
			checks++
		}
		if err := want.metBy(n.last, n.cluster); err != nil {
			return err
		}
		// The first check may have begun before the staging, and a heartbeat reads the report before the time.
		// Before 3.3 a failing script stops the clock, but a new report is proof enough.
		if checks < 3 && !n.noChecks && (want.script == "" || n.last == before) {
			return errors.New("the NodeManager has not checked again")
		}
		return nil
	})
	return n.last, err
}

func (n *node) exporterAgrees(theirs verdict, want expectation) error {
	// This scrape also lets a newly failed directory move on to its recovery limit, as the NodeManager's has.
	before := scriptRuns(n.exporter.Scrape(n.t))
	var limit time.Duration
	if n.background {
		limit = settleLimit
	}
	return lab.Within(limit, func() error {
		metrics := n.exporter.Scrape(n.t)
		if runs := scriptRuns(metrics); runs > 0 && runs < before+2 && !n.noChecks {
			return errors.New("the script has not run again")
		}
		status, err := lab.Get(n.exporter.URL + "/status.json")
		if err != nil {
			return err
		}
		errs := []error{jsonAgrees(theirs, status), metrics.Is(map[bool]float64{true: 1}[theirs.healthy], "yarn_node_healthy")}
		for _, failed := range want.failures {
			errs = append(errs, metrics.Is(0, "yarn_dir_healthy", "path", failed.dir))
		}
		return errors.Join(errs...)
	})
}

func (n *node) relayAgrees(theirs verdict) error {
	if n.relaying == nil {
		return nil
	}
	return lab.Within(settleLimit, func() error {
		status, err := lab.Get(n.relaying.URL + "/status.json")
		return errors.Join(err, jsonAgrees(theirs, status), n.relaying.Scrape(n.t).Absent("yarn_script_runs_total"))
	})
}

func scriptRuns(metrics lab.Metrics) (runs float64) {
	for _, sample := range metrics.Select("yarn_script_runs_total") {
		runs += float64(sample.Value)
	}
	return runs
}

func checkAgrees(theirs verdict, checked lab.Result) error {
	if want := map[bool]int{true: 0, false: 2}[theirs.healthy]; checked.Code != want {
		return fmt.Errorf("exit code %d, but the NodeManager says %v\n%s%s", checked.Code, theirs, checked.Stdout, checked.Stderr)
	}
	return jsonAgrees(theirs, []byte(checked.Stdout))
}

// status is the part of our JSON that the judge reads.
type status struct {
	Healthy *bool
	Report  string
	Config  struct{ Error string }
}

func jsonAgrees(theirs verdict, text []byte) error {
	var got status
	if err := json.Unmarshal(text, &got); err != nil {
		return err
	}
	if got.Healthy == nil {
		return fmt.Errorf("no verdict in %s", text)
	}
	if ours := (verdict{*got.Healthy, got.Report}); ours.canonical() != theirs.canonical() {
		return fmt.Errorf("\nNodeManager: %v\nours:        %v", theirs, ours)
	}
	return nil
}
