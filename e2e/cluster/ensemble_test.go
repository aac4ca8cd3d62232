//go:build e2e

package cluster_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestAnEnsembleWithoutAQuorumIsDown(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		var servers []*lab.Process
		for id := 1; id <= 3; id++ {
			dir := lab.Dir(t)
			lab.WriteFile(t, dir, "myid", strconv.Itoa(id), 0o644)
			config := lab.WriteFile(t, dir, "zoo.cfg", fmt.Sprintf("dataDir=%s\nclientPort=218%d\ntickTime=2000\ninitLimit=30\nsyncLimit=10\nadmin.enableServer=false\n"+
				"server.1=127.0.0.1:2881:3881\nserver.2=127.0.0.1:2882:3882\nserver.3=127.0.0.1:2883:3883\n", dir, id), 0o644)
			servers = append(servers, h.Java(t, "org.apache.zookeeper.server.quorum.QuorumPeerMain", lab.JVM{
				ConfDir: lab.ConfDir(t, nil), Flags: []string{"-Dreadonlymode.enabled=true"}, Args: []string{config},
			}))
		}
		e := watch(t, lab.ConfDir(t, lab.Site{"hadoop.zk.address": "127.0.0.1:2181,127.0.0.1:2182,127.0.0.1:2183"}))
		awaitUp := func(cause string, up ...float64) {
			t.Helper()
			awaitAll(t, e, fmt.Sprint("servers up: ", up), func(m lab.Metrics) (errs []error) {
				for i, want := range up {
					errs = append(errs, m.Is(want, "yarn_zookeeper_up", "server", fmt.Sprint("127.0.0.1:", 2181+i)))
				}
				return append(errs, m.Is(1, missing, "signal", "commits", "cause", cause))
			})
		}
		awaitUp("no_node", 1, 1, 1)
		servers[0].Kill(t)
		awaitUp("no_node", 0, 1, 1)
		servers[1].Kill(t)
		awaitUp("unreachable", 0, 0, 0)

		// The last one goes on to serve reads. That is no ensemble that a ResourceManager can write to.
		e.Until(t, "the reason", func() error {
			if page, err := lab.Get(e.URL); !strings.Contains(string(page), "it is read-only") {
				return errors.Join(err, errors.New("the page does not give it"))
			}
			return nil
		})
		awaitUp("unreachable", 0, 0, 0)
		if log := servers[2].Log(); strings.Contains(log, "old client") || strings.Contains(log, "not-read-only client") {
			t.Error("ZooKeeper complains of our connect request")
		}
	})
}
