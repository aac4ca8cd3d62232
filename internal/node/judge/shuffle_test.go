package judge

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/webclient"
)

func TestAShuffleOutageIsTimedFromItsFirstSight(t *testing.T) {
	w := newWorker()
	refused, unknown := failure(webclient.Refused), failure(webclient.ExporterError)
	const notDown = -1
	for _, step := range []struct {
		name        string
		err         error
		maintenance bool
		minutes     time.Duration
	}{
		{"it has never answered", refused, false, notDown},
		{"it answers", nil, false, notDown},
		{"it fails", refused, false, 0},
		{"we cannot ask", unknown, false, notDown},
		{"it still fails", refused, false, 2},
		{"maintenance begins", refused, true, notDown},
		{"maintenance ends", refused, false, 0},
		{"it is back", nil, false, notDown},
		{"it fails anew", refused, false, 0},
	} {
		w.Shuffle[0].Err, w.Maintenance.Value = step.err, nil
		if step.maintenance {
			w.Maintenance.Value = new(w.log.Now())
		}
		s, got := w.wait(time.Minute).observe(), time.Duration(notDown)
		if since := s.Shuffle[0].DownSince; !since.IsZero() {
			got = s.Time.Sub(since) / time.Minute
		}
		if got != step.minutes {
			t.Errorf("%s: down for %d minutes, want %d", step.name, got, step.minutes)
		}
	}
}

func TestANewExporterTimesAnOutageByTheLog(t *testing.T) {
	for containers, want := range map[string]bool{"a1:R": true, "": false} {
		w := newWorker().containers(containers).exit()
		died := w.log.Now()
		since := w.wait(5 * time.Minute).observe().Shuffle[0].DownSince
		if since.IsZero() == want || want && died.Sub(since).Abs() > time.Second {
			t.Errorf("with the containers %q, it died at %v and is down since %v", containers, died, since)
		}
	}
}

func TestChecksInTextfileModeTimeAnOutageTogether(t *testing.T) {
	w := newWorker()
	check := func() *Snapshot {
		s := w.wait(time.Minute).observe()
		w.state = New(Documented, w.state.enabled).Resume(s.History)
		return s
	}
	check()
	w.Shuffle[0].Err = failure(webclient.Refused)
	if first, second := check(), check(); !second.Shuffle[0].DownSince.Equal(first.Time) {
		t.Errorf("it failed at %v, and is down since %v", first.Time, second.Shuffle[0].DownSince)
	}
}
