//go:build e2e

package judge

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/hadoop/release"
)

// refusalTrials are configs on which a NodeManager does not start.
func refusalTrials() map[string]trial {
	const notANumber, auxServices = "NumberFormatException", "yarn.nodemanager.aux-services"
	return map[string]trial{
		"refused percent sign":            refusedValue(maxUtilization, "90%", notANumber),
		"refused lower-case nan":          refusedValue(minHealthy, "nan", notANumber),
		"refused fractional size":         refusedValue(minFree, "1.5", notANumber),
		"refused time unit":               refusedValue(diskInterval, "2m", notANumber),
		"refused zero interval":           refusedValue(diskInterval, "0", "Non-positive period"),
		"refused scheme":                  refusedValue(localDirs, "hdfs://host/yarn", "is not a valid path"),
		"refused upper-case file":         refusedValue(logDirs, "FILE:///tmp/logs", "is not a valid path"),
		"refused empty entry":             refusedValue(logDirs, "/tmp/a,,/tmp/b", "is not a valid path"),
		"refused 20 substitutions":        refusedValue(logDirs, "/tmp/"+strings.Repeat("${user.name}", 20), "Variable substitution depth too large"),
		"refused memory placeholder":      refusedValue("yarn.nodemanager.resource.memory-mb", "MEMORY_HERE", notANumber),
		"refused fractional cores":        refusedValue("yarn.nodemanager.resource.cpu-vcores", "1.5", notANumber),
		"refused memory ratio":            refusedValue("yarn.nodemanager.vmem-pmem-ratio", "0.5", "should be at least 1.0"),
		"refused dotted service":          refusedValue(auxServices, "mapreduce.shuffle", "is invalid"),
		"refused space before a service":  refusedValue(auxServices, " mapreduce_shuffle", "is invalid"),
		"refused service without a class": refusedValue(auxServices, "spark_shuffle", "Error starting NodeManager"),
		"accepted 19 substitutions": func(t *testing.T, c *cluster) {
			c.configure(t, lab.Site{logDirs: lab.Dir(t) + strings.Repeat("/${user.name}", 19)}).judgeStart("starts", healthy())
		},
		"refused validator": func(t *testing.T, c *cluster) {
			refusedOr(t, c, release.DiskValidators, lab.Site{validator: "basic "}, validator, "DiskValidator class not found")
		},
		"refused five scripts": func(t *testing.T, c *cluster) {
			refusedOr(t, c, release.NamedScripts, lab.Site{scriptChecker + "scripts": "a,b,c,d,e"}, scriptChecker+"scripts", "is not allowed")
		},
		"refused negative script timeout": func(t *testing.T, c *cluster) {
			site := lab.Site{scriptPath: "/bin/true", scriptTimeout: "-1", scriptInterval: "150"}
			refusedOr(t, c, release.NamedScripts, site, scriptTimeout, "can only be set to a positive number")
		},
		"refused zero script interval": func(t *testing.T, c *cluster) {
			c.configure(t, lab.Site{scriptPath: "/bin/true", scriptInterval: "0"}).refuses(scriptInterval, "Non-positive period")
		},
		"refused recovery on any port": func(t *testing.T, c *cluster) {
			site := lab.Site{"yarn.nodemanager.recovery.enabled": "true", "yarn.nodemanager.recovery.dir": lab.Dir(t)}
			c.configure(t, site).refuses("yarn.nodemanager.address", "ephemeral")
		},
		"refused unclosed element": refusedXML("<property>"),
		"refused invalid UTF-8":    refusedXML("<!-- caf\xe9 -->"),
		"refused missing include":  refusedXML(`<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="/absent.xml"/>`),
	}
}

func refusedValue(key, value, logged string) trial {
	return func(t *testing.T, c *cluster) { c.configure(t, lab.Site{key: value}).refuses(key, logged) }
}

func refusedXML(xml string) trial {
	return func(t *testing.T, c *cluster) {
		n := c.configure(t, nil)
		n.appendXML(xml)
		n.refuses("yarn-site.xml", "onf.Configuration.loadResource")
	}
}

// refusedOr expects a refusal from releases with the feature, and a healthy node from the others.
func refusedOr(t *testing.T, c *cluster, feature release.Feature, site lab.Site, key, logged string) {
	t.Helper()
	n := c.configure(t, site)
	if c.Has(feature) {
		n.refuses(key, logged)
		return
	}
	n.background, n.runsScripts = true, site[scriptPath] != ""
	n.judgeStart("this release starts", healthy())
}

// refuses is one scenario: the NodeManager must exit and log why, and we must give no verdict and name the culprit.
func (n *node) refuses(culprit, logged string) {
	t := n.t
	t.Helper()
	n.cluster.scenarios.Add(1)
	n.launchNodeManager()
	n.nodeManager.AwaitLog(t, logged)
	if n.nodeManager.Wait(t) == 0 {
		t.Fatal("the staging failed: the NodeManager exited with 0")
	}

	checked := n.check()
	var got status
	lab.Must(t, json.Unmarshal([]byte(checked.Stdout), &got))
	if checked.Code != 3 || got.Healthy != nil || !strings.Contains(got.Config.Error, culprit) {
		t.Errorf("check disagrees: want exit code 3, no verdict and an error that names %s, got %d\n%s", culprit, checked.Code, checked.Stdout)
	}
	metrics := lab.Serve(t, n.exporterCommand("node")).Scrape(t)
	if err := errors.Join(metrics.Is(0, "yarn_config_valid"), metrics.Absent("yarn_node_healthy")); err != nil {
		t.Errorf("the exporter disagrees: %v", err)
	}
}
