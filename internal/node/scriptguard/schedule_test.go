package scriptguard

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/testenv"
)

func millis(t *rapid.T, least, most time.Duration, name string) time.Duration {
	return time.Duration(rapid.Int64Range(least.Milliseconds(), most.Milliseconds()).Draw(t, name)) * time.Millisecond
}

func TestARunThatHasRoomEndsBeforeTheNodeManagersNext(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		plan := schedule{earliest: time.Unix(1e9, 0), interval: millis(t, 100*time.Millisecond, 20*time.Minute, "interval")}
		plan.latest = plan.earliest.Add(millis(t, 0, 30*time.Second, "start-up"))
		first := plan.earliest.Add(millis(t, 0, plan.latest.Sub(plan.earliest), "first run"))
		takes := millis(t, time.Millisecond, plan.interval, "duration")
		expected := rapid.SampledFrom([]time.Duration{0, takes}).Draw(t, "expected")
		for now := plan.latest; now.Before(plan.latest.Add(3 * plan.interval)); now = now.Add(plan.interval / 97) {
			intoCycle := now.Sub(first) % plan.interval
			if intoCycle >= takes && plan.hasRoom(now, expected) && intoCycle+takes > plan.interval-plan.margin() {
				t.Fatalf("a run of %v begins %v into a cycle of %v", takes, intoCycle, plan.interval)
			}
		}
	})
}

func TestTheDefaultIntervalLeavesRoom(t *testing.T) {
	start := time.Unix(1e9, 0)
	plan := schedule{earliest: start, latest: start.Add(time.Second), interval: 10 * time.Minute}
	for _, test := range []struct {
		into, expected time.Duration
		want           bool
	}{
		{5 * time.Second, 0, false}, // the NodeManager may only be late
		{12 * time.Second, 0, true},
		{4 * time.Minute, 0, true},
		{6 * time.Minute, 0, false}, // a script that has never been timed may take that long
		{9 * time.Minute, 10 * time.Second, true},
		{9*time.Minute + 30*time.Second, 10 * time.Second, false},
		{6*time.Minute + time.Second, 6 * time.Minute, false},
	} {
		if got := plan.hasRoom(start.Add(24*time.Hour+test.into), test.expected); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestTheNodeManagerHasNoResultDuringItsFirstRun(t *testing.T) {
	start := time.Unix(1e9, 0)
	plan := schedule{earliest: start, latest: start, interval: time.Minute}
	if got := plan.lastResult(start.Add(5*time.Second), true); !got.IsZero() {
		t.Errorf("during the first run: got %v", got)
	}
	if got := plan.lastResult(start.Add(65*time.Second), true); !got.Equal(start) {
		t.Errorf("during the second: got %v", got)
	}
	if got := plan.lastResult(start.Add(75*time.Second), false); !got.Equal(start.Add(time.Minute)) {
		t.Errorf("after the second: got %v", got)
	}
}

func TestWhichScriptsAreShared(t *testing.T) {
	script := func(name, file string, skipped settings.SkipReason) settings.Script {
		one := settings.Script{Name: name, Location: file, SkipReason: skipped}
		one.Path.Text = file
		return one
	}
	config := follow.Config{Settings: &settings.Node{Scripts: []settings.Script{
		script("first", "/a.sh", ""), script("second", "/b.sh", settings.NotFirst), script("same file", "/a.sh", settings.NotFirst),
		script("first before an edit", "/c.sh", settings.NotFirst), script("unlisted", "/d.sh", settings.NotListed),
	}}}
	config.ScriptDrift.Paths = []string{"/c.sh"}
	for name, want := range map[string]string{"first": "first", "second": "", "same file": "first", "first before an edit": "first before an edit", "unlisted": ""} {
		if shared, isShared := sharedScript(config, name); isShared != (want != "") || isShared && shared.Name != want {
			t.Errorf("%s: got %t, with the settings of %q", name, isShared, shared.Name)
		}
	}
}
