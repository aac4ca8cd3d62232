package judge

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/webclient"
)

func TestTheNoticeIsOfThePresentTrouble(t *testing.T) {
	w := newWorker()
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { w.Process.Descriptors = process.Descriptors{Open: 760, Limit: 800} }, "760 of its 800"},
		{func() { w.Process.Descriptors.Open = 790 }, "760 of its 800"},
		{func() { w.exit().log.Add("ERROR", "NodeManager", "RECEIVED SIGNAL 15").Stop() }, "is down: RECEIVED SIGNAL 15"},
		{func() { w.start().infoErr = failure(webclient.Timeout) }, "process 12 exists but does not answer"},
		{func() { w.infoErr = nil }, "has not registered"},
		{func() { w.log.Register(); w.Process.Descriptors = process.Descriptors{Open: 770, Limit: 800} }, "770 of its 800"}, // the step names another process
		{func() { w.Process.Descriptors.Open = 1 }, ""},
		{func() { w.Process.Descriptors.Open = 780 }, "770 of its 800"},
		{func() { w.wait(3 * time.Minute).exit() }, "ends without a shutdown message"},
		{func() { w.log.Add("FATAL", "NodeManager", "OutOfMemoryError") }, "is down: OutOfMemoryError"},
	} {
		step.change()
		if got := w.wait(3 * time.Second).observe().Notice().Text; !strings.Contains(got, step.want) {
			t.Errorf("got %q, want %q", got, step.want)
		}
	}
}

func TestANoticeChangesWithTheFillerAndNotWithItsSize(t *testing.T) {
	w := newWorker()
	w.setDir(used(95))
	w.measure("application_1_1")
	first := w.observe().Notice()
	w.measure("application_1_1").Filler.Bytes <<= 30
	if later := w.wait(time.Hour).observe().Notice(); later != first {
		t.Errorf("%+v became %+v", first, later)
	}
	w.measure("application_1_2")
	if got := w.observe().Notice().Text; !strings.Contains(got, "application_1_2") {
		t.Errorf("got %q", got)
	}
}

func TestChurnDropsTheNoticeUntilATroubleStands(t *testing.T) {
	w := newWorker()
	w.addScript("a", "", script.OK, "")
	series := map[string]bool{}
	for i := range 600 {
		w.setScript("a", script.ErrorLine, fmt.Sprint("ERROR eth", i))
		if text := w.wait(time.Second).observe().Notice().Text; text != "" {
			series[text] = true
		}
	}
	if got := w.wait(time.Minute).observe().Notice().Text; len(series) != 6 || !strings.HasSuffix(got, "eth599") {
		t.Errorf("%d series, and then %q", len(series), got)
	}
}

func TestTheFirstStepNamesWhatToActOn(t *testing.T) {
	for want, stage := range map[string]func(*worker){
		"have its owner stop it, or run yarn application -kill application_1_1": func(w *worker) { w.setDir(used(95)); w.measure("application_1_1") },
		"free space on the disk of /d":                                          func(w *worker) { w.setDir(used(95)) },
		"fix what the script reports":                                           func(w *worker) { w.addScript("a", "", script.ErrorLine, "ERROR") },
		"start it again, unless somebody has stopped it on purpose":             func(w *worker) { w.exit().log.Add("ERROR", "NodeManager", "RECEIVED SIGNAL 15").Stop() },
		"wait for the NodeManager's next check, as the fault is mended": func(w *worker) {
			w.info.Healthy, w.info.Report = false, "1/1 local-dirs usable space is below configured utilization percentage/no more usable space [ /d : used space above threshold of 90.0% ] ; "
		},
	} {
		w := newWorker()
		stage(w)
		if got := w.wait(3 * time.Second).observe().Notice().FirstStep; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFailedDownloadIsQuotedWithItsSource(t *testing.T) {
	w := newWorker()
	for i, user := range []string{"ann", "bob", "cat"} {
		w.log.Wait(time.Second).Accept(user, i+1).FailDownload("http://repo.example.com:8081/udf.jar", "Connection refused")
	}
	if got := w.observe().Notice().Text; !strings.Contains(got, "repo.example.com:8081") || strings.Count(got, "Connection refused") != 1 {
		t.Errorf("got %q", got)
	}
}
