package judge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/webclient"
)

func TestWhichTroubleIsAnIncident(t *testing.T) {
	stop := func(w *worker) { w.exit().log.Add("ERROR", "NodeManager", "RECEIVED SIGNAL 15: SIGTERM").Stop() }
	kill := func(w *worker) { w.exit() }
	abort := func(w *worker) { w.exit().log.Add("FATAL", "NodeManager", "boom").Stop() }
	exclude := func(w *worker) {
		w.exit().log.Add("WARN", "NodeStatusUpdaterImpl", "Message from ResourceManager: Disallowed NodeManager nodeId: w1:8041 hostname: w1.").Stop()
	}
	mark := func(w *worker) { w.Maintenance.Value = new(w.log.Now()) }
	logStart := func(w *worker) { w.log.Start() }
	launch := func(w *worker) { w.start().infoErr = failure(webclient.Refused) }
	register := func(w *worker) {
		w.infoErr = nil
		w.log.Register()
	}
	restartExporter := func(w *worker) { w.state = New(w.state.policy, w.state.enabled) }
	after := func(pause time.Duration) func(*worker) { return func(w *worker) { w.wait(pause) } }
	fillDisk := func(w *worker) {
		w.setDir(used(95))
		w.info.Healthy = false
	}
	freeDisk := func(w *worker) {
		w.setDir(used(50))
		w.info.Healthy = true
	}
	countKills := func(w *worker) { w.counts.Killed += 3 }
	for name, test := range map[string]struct {
		steps []func(*worker)
		want  string
	}{
		"a restart":                           {[]func(*worker){stop, after(3 * time.Minute), launch, register}, ""},
		"the log shows the start first":       {[]func(*worker){stop, logStart, launch, register}, ""},
		"a restart, with the exporter's":      {[]func(*worker){stop, restartExporter, after(time.Minute), launch, register, restartExporter}, ""},
		"a long stop in maintenance":          {[]func(*worker){mark, stop, after(time.Hour)}, ""},
		"a decommission":                      {[]func(*worker){exclude, after(time.Hour), restartExporter, after(time.Hour)}, ""},
		"a stop that nobody ends":             {[]func(*worker){stop, after(restartTime)}, "nodemanager, 0 killed"},
		"it is killed, and back at once":      {[]func(*worker){kill, launch, register}, "nodemanager, 0 killed"},
		"it is killed soon after its start":   {[]func(*worker){stop, launch, register, kill}, "nodemanager, 0 killed"},
		"it aborts, and is back at once":      {[]func(*worker){abort, launch, register}, "nodemanager, 0 killed"},
		"a full disk, whose kills show later": {[]func(*worker){fillDisk, freeDisk, countKills}, "disks, 3 killed"},
	} {
		w := newWorker()
		s := w.observe()
		for _, step := range test.steps {
			step(w)
			s = w.wait(time.Second).observe()
		}
		var got []string
		for _, one := range s.Episodes.Incidents.All() {
			killed := 0
			for _, cost := range one.Costs {
				killed += cost.KilledContainers
			}
			got = append(got, fmt.Sprintf("%s, %d killed", one.Cause, killed))
		}
		if strings.Join(got, "; ") != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
