//go:build e2e

// Package judge stages faults under a real NodeManager and holds the exporter to its verdict and report.
package judge

import (
	"fmt"
	"sync/atomic"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/hadoop/release"
)

const (
	localDirs = "yarn.nodemanager.local-dirs"
	logDirs   = "yarn.nodemanager.log-dirs"
	validator = "yarn.nodemanager.disk-validator"

	diskChecker    = "yarn.nodemanager.disk-health-checker."
	diskInterval   = diskChecker + "interval-ms"
	minHealthy     = diskChecker + "min-healthy-disks"
	maxUtilization = diskChecker + "max-disk-utilization-per-disk-percentage"
	lowUtilization = diskChecker + "disk-utilization-watermark-low-per-disk-percentage"
	minFree        = diskChecker + "min-free-space-per-disk-mb"
	highFree       = diskChecker + "min-free-space-per-disk-watermark-high-mb"

	scriptChecker  = "yarn.nodemanager.health-checker."
	scriptPath     = scriptChecker + "script.path"
	scriptTimeout  = scriptChecker + "script.timeout-ms"
	scriptInterval = scriptChecker + "interval-ms"
)

// A trial is a run of scenarios, most often on one NodeManager.
type trial func(*testing.T, *cluster)

// cluster is one release's ResourceManager, which all its trials share.
type cluster struct {
	lab.Hadoop
	release.Version
	nodes, scenarios, differences atomic.Int32
}

func TestJudge(t *testing.T) {
	for _, version := range lab.Releases() {
		t.Run(version, func(t *testing.T) {
			lab.Run(t, lab.Needs{Hadoop: version}, func(hadoop lab.Hadoop) {
				parsed, err := release.Parse(version)
				lab.Must(t, err)
				c := &cluster{Hadoop: hadoop, Version: parsed}
				t.Cleanup(func() {
					t.Logf("Hadoop %s: %d scenarios on %d NodeManagers, and %d known differences", version, c.scenarios.Load(), c.nodes.Load(), c.differences.Load())
				})

				// A NodeManager refreshes the verdict that it serves on each heartbeat.
				conf := lab.ConfDir(t, lab.Site{"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "100"})
				hadoop.ResourceManager(t, lab.JVM{ConfDir: conf}).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")

				for _, trials := range []map[string]trial{spaceTrials(), accessTrials(), shareTrials(), configTrials(), scriptTrials(), refusalTrials()} {
					for name, run := range trials {
						t.Run(name, func(t *testing.T) {
							t.Parallel()
							run(t, c)
						})
					}
				}
			})
		})
	}
}

// configure writes a node's config: site on top of ports of its own, a good directory of each kind and rapid checks.
func (c *cluster) configure(t *testing.T, site lab.Site) *node {
	t.Helper()
	port := 20000 + 2*c.nodes.Add(1)
	address := fmt.Sprintf("127.0.0.1:%d", port)
	site = lab.Site{
		"yarn.nodemanager.webapp.address":    address,
		"yarn.nodemanager.localizer.address": fmt.Sprintf("127.0.0.1:%d", port+1),
		localDirs:                            lab.Dir(t),
		logDirs:                              lab.Dir(t),
		diskInterval:                         "100",
	}.With(site)
	return &node{t: t, cluster: c, site: site, confDir: lab.ConfDir(t, site), infoURL: "http://" + address + "/ws/v1/node/info"}
}

// start is configure, then the node's start.
func (c *cluster) start(t *testing.T, site lab.Site) *node {
	t.Helper()
	return c.configure(t, site).start()
}

// pick is yes on a release that has the feature, and no on the others.
func pick[T any](c *cluster, feature release.Feature, yes, no T) T {
	if c.Has(feature) {
		return yes
	}
	return no
}
