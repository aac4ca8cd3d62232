//go:build e2e

package cluster_test

import (
	"cmp"
	"os"
	"strconv"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

// Every setting that bears on the time has its default. APPLICATIONS changes the size of the crowd.
func TestTheCulpritIsNamedInACrowd(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		count, err := strconv.Atoi(cmp.Or(os.Getenv("APPLICATIONS"), "300"))
		lab.Must(t, err)
		h.ZooKeeper(t)
		ha := h.StartHA(t, nil)
		e := lab.StartExporter(t, "cluster", "--hadoop.conf-dir="+ha.ConfDir)
		culprit := ha.UnmanagedMaster(t, count-1)
		ha.AwaitState(t, ha.Submit(t, "ann"), "ACCEPTED") // a commit just before the write is the slow case
		culprit.Finish(t, lab.Oversized)
		written := time.Now()
		e.Await(t, 1, suspect, "application", culprit.Application)
		t.Logf("named among %d running applications after %.0f s", count, time.Since(written).Seconds())
		blamesOnly(t, e, culprit.Application)
	})
}
