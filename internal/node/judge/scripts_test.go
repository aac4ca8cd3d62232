package judge

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
	"yarn_health_exporter/internal/webclient"
)

func TestWhileARunIsHeldBackTheNewerResultCounts(t *testing.T) {
	const never = 0
	for name, test := range map[string]struct {
		ours              script.Outcome
		theirsAgo         time.Duration // ours ended 5 minutes ago
		report            string
		refusesUs         bool
		want              verdict.Verdict
		isFromTheirReport bool
	}{
		"ours is newer":               {script.ErrorLine, 9 * time.Minute, "", false, verdict.Unhealthy, false},
		"theirs is newer, and passes": {script.ErrorLine, time.Minute, "", false, verdict.Healthy, true},
		"theirs is newer, and fails":  {script.OK, time.Minute, "ERROR x", false, verdict.Unhealthy, true},
		"theirs cannot be read":       {script.OK, time.Minute, "", true, verdict.Unknown, false},
		"neither has a result yet":    {"", never, "", false, verdict.Unknown, false},
	} {
		w := newWorker()
		w.addScript("a", "", test.ours, "")
		history := w.Scripts["a"]
		history.Last.Ended, history.Hold = w.log.Now().Add(-5*time.Minute), &script.Hold{Reason: "the NodeManager is running it"}
		if test.theirsAgo != never {
			history.Hold.NodeManagerRan = w.log.Now().Add(-test.theirsAgo)
		}
		w.Scripts["a"], w.info.Report, w.info.Healthy = history, test.report, test.report == ""
		if test.refusesUs {
			w.infoErr = failure(webclient.Unauthorized)
		}
		if s := w.observe(); s.Decision.Verdict != test.want || s.Scripts[0].IsRelayed() != test.isFromTheirReport || s.IsMended() {
			t.Errorf("%s: got %s and %+v", name, s.Decision.Verdict, s.Scripts[0])
		}
	}
}
