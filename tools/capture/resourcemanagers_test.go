//go:build e2e

package capture_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

func TestSubmissions(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		// Only a ResourceManager with Kerberos renews tokens.
		kdc := lab.StartKDC(t)
		lab.OverlaySystem(t)
		lab.Exec(t, "cp", kdc.Config, "/etc/krb5.conf")
		ha := h.StartSteeredHA(t, singleResourceManager().With(lab.Site{
			"hadoop.security.authentication": "kerberos", rm + "principal": "rm/localhost@" + lab.Realm, rm + "keytab": kdc.Keytab(t, "rm/localhost"),
			rm + "delegation-token-renewer.thread-timeout": "600s",
		}))
		submit := func(service string) {
			for user := range strings.FieldsSeq(threeUsers + " " + threeUsers) {
				ha.Order(t, "submit-with-token "+user+" "+service)
			}
		}

		submit("hung")
		time.Sleep(70 * time.Second) // a submission may take a minute
		saveResourceManagers(t, "applications-stay-new", ha)

		ha.Managers["rm1"].Kill(t)
		ha.Start(t, "rm1")
		ha.Order(t, "kill-renewer")
		submit("sound")
		saveResourceManagers(t, "submissions-fail", ha)
	})
}

func TestHighAvailability(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		zooKeeper := h.ZooKeeper(t)
		ha := h.StartHA(t, lab.Site{rm + "zk-timeout-ms": "6000"})
		killBoth := func() {
			ha.Managers["rm1"].Kill(t)
			ha.Managers["rm2"].Kill(t)
		}

		culprit := ha.Submit(t, "dora")
		ha.AwaitState(t, culprit, "ACCEPTED")
		ha.Kill(t, culprit, "dora", lab.Oversized)
		ha.AwaitState(t, culprit, "FINAL_SAVING")
		time.Sleep(5 * time.Second)
		ha.AwaitState(t, ha.Submit(t, "bob"), "NEW_SAVING")
		time.Sleep(30 * time.Second) // far longer than a write or a ZooKeeper session may take
		saveResourceManagers(t, "stalled-state-store", ha)

		// Each holds an election of its own, and without a state store neither can fence the other.
		killBoth()
		ha.Site[rm+"recovery.enabled"] = "false"
		for _, id := range []string{"rm1", "rm2"} {
			ha.Site[rm+"ha.automatic-failover.zk-base-path"] = "/election-" + id
			ha.Start(t, id)
			awaitHAState(t, id, "ACTIVE")
		}
		saveResourceManagers(t, "two-actives", ha)

		// The queues are read again at each takeover, which a restart of ZooKeeper forces.
		const queue = "yarn.scheduler.capacity.root."
		zooKeeper.Kill(t)
		for id, dir := range ha.ConfDirs {
			awaitHAState(t, id, "STANDBY")
			lab.WriteSite(t, dir, "capacity-scheduler.xml", lab.Site{queue + "queues": "default,etl", queue + "default.capacity": "60", queue + "etl.capacity": "50"})
		}
		zooKeeper.Start(t)
		for _, manager := range ha.Managers {
			manager.AwaitLog(t, "Illegal capacity")
		}
		saveResourceManagers(t, "no-active", ha)
	})
}

func awaitHAState(t *testing.T, id, state string) {
	t.Helper()
	lab.Eventually(t, id+" to be "+state, func() error {
		info, err := lab.GetJSON[struct{ ClusterInfo struct{ HAState string } }](lab.HAURL(id) + "/ws/v1/cluster/info")
		if err == nil && info.ClusterInfo.HAState != state {
			err = fmt.Errorf("it is %s", info.ClusterInfo.HAState)
		}
		return err
	})
}
