//go:build e2e

package cluster_test

import (
	"crypto/sha1"
	"encoding/base64"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// One ResourceManager without HA stays active through an outage, so here the stall itself must clear the applications.
func TestClosedZooKeeperUnderAChroot(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step := steps(t)
		const login = "rm:open-sesame"
		hash := sha1.Sum([]byte(login))
		zooKeeper := h.ZooKeeper(t)
		if h.Java(t, "org.apache.zookeeper.ZooKeeperMain", lab.JVM{Args: []string{"-server", lab.ZooKeeperAddress, "create", "/yarn", ""}}).Wait(t) != 0 {
			t.Fatal("cannot create the chroot")
		}
		public := quickSessions().With(lab.Site{
			"yarn.resourcemanager.recovery.enabled": "true",
			"yarn.resourcemanager.store.class":      "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",
			"yarn.resourcemanager.zk-address":       lab.ZooKeeperAddress + "/yarn",
			"yarn.resourcemanager.zk-acl":           "digest:rm:" + base64.StdEncoding.EncodeToString(hash[:]) + ":rwcda",
		})
		conf := lab.ConfDir(t, public.With(lab.Site{"yarn.resourcemanager.zk-auth": "digest:" + login}))
		h.ResourceManager(t, lab.JVM{ConfDir: conf}).AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		rm := &lab.HA{Hadoop: h, ConfDir: conf} // rm1 has the default ports
		rm.Active(t)
		secrets := lab.Dir(t)
		lab.WriteFile(t, secrets, "auth", "digest:"+login+"\n", 0o644)
		byConfig := watch(t, conf)
		byFile := watch(t, lab.ConfDir(t, public), "--zookeeper.auth-file="+filepath.Join(secrets, "auth"))
		stranger := watch(t, lab.ConfDir(t, public))

		step("only those with the password can read")
		for _, e := range []*lab.Exporter{byConfig, byFile} {
			awaitAll(t, e, "the store to be read", func(m lab.Metrics) []error {
				_, noSize := m.Value("yarn_state_store_largest_listing_ratio")
				return []error{noSize, m.Absent(missing, "signal", "commits"), m.Absent(missing, "signal", "epoch")}
			})
		}
		must(t, stranger.Await(t, 1, missing, "signal", "sizes", "cause", "forbidden").Is(1, "yarn_zookeeper_up"))
		rm.Submit(t, "ann")
		byFile.AwaitMetrics(t, "the writes of an application and its attempt", func(m lab.Metrics) error {
			commits, err := m.Value("yarn_state_store_commits_total")
			if err == nil && commits < 2 {
				err = fmt.Errorf("%v commits", commits)
			}
			return err
		})

		step("an outage is a stall without a suspect")
		zooKeeper.Kill(t)
		rm.Submit(t, "bob")
		for _, e := range []*lab.Exporter{byFile, stranger} {
			must(t, e.Await(t, 1, stallCause, "cause", "zookeeper").Absent(suspect))
		}
		zooKeeper.Start(t)
		stranger.Await(t, 0, stalled)
		byFile.Await(t, 0, stalled)

		step("a stranger to ZooKeeper still names the culprit")
		culprit := rm.Submit(t, "carl")
		rm.AwaitState(t, culprit, "ACCEPTED")
		rm.Kill(t, culprit, "carl", lab.Oversized)
		stranger.Await(t, 1, suspect, "application", culprit, "confirmed", "false")
		for _, e := range []*lab.Exporter{byConfig, byFile, stranger} {
			blamesOnly(t, e, culprit)
			status, err := lab.Get(e.URL + "/status.json")
			if err != nil || strings.Contains(string(status)+e.Log(), "open-sesame") {
				t.Errorf("the password shows, or the status fails: %v", err)
			}
		}
	})
}

func TestResourceManagerBehindTLSAndKerberos(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		kdc := lab.StartKDC(t)
		conf := lab.ConfDir(t, lab.Site{"yarn.http.policy": "HTTPS_ONLY", "yarn.resourcemanager.hostname": "localhost"})
		lab.WriteSite(t, conf, "core-site.xml", lab.Site{
			"hadoop.http.filter.initializers":               "org.apache.hadoop.security.AuthenticationFilterInitializer",
			"hadoop.http.authentication.type":               "kerberos",
			"hadoop.http.authentication.kerberos.principal": "HTTP/localhost@" + lab.Realm,
			"hadoop.http.authentication.kerberos.keytab":    kdc.Keytab(t, "HTTP/localhost"),
		})
		trust := "--http.ca-file=" + h.Certify(t, conf, "localhost")
		h.ResourceManager(t, lab.JVM{ConfDir: conf, Flags: []string{"-Djava.security.krb5.conf=" + kdc.Config}})

		admitted := watch(t, conf, trust, "--kerberos.config="+kdc.Config, "--kerberos.keytab="+kdc.Keytab(t, "monitor"))
		awaitAll(t, admitted, "the whole picture", func(m lab.Metrics) []error {
			return []error{m.Is(1, activeCount), m.Is(0, stalled), m.Is(0, "yarn_cluster_nodes", "state", "LOST"), m.Absent("yarn_resourcemanager_request_error")}
		})
		for cause, e := range map[string]*lab.Exporter{"tls": watch(t, conf), "unauthorized": watch(t, conf, trust)} {
			m := e.Await(t, 1, "yarn_resourcemanager_request_error", "api", "info", "cause", cause)
			must(t, m.Absent("yarn_resourcemanager_up"), m.Absent(activeCount))
		}
	})
}
