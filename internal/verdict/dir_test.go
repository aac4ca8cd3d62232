package verdict

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/testenv"
)

const gibibyte = 1 << 30

func defaultChecker() DiskChecker {
	mark := Mark{MaxUsedPercent: 90}
	return DiskChecker{
		Enabled: true, MinHealthy: 0.25, Release: release.Newest(),
		Limits: Limits{CheckUtilization: true, CheckFreeSpace: true, Fail: mark, Recover: mark},
	}
}

func TestJudgeDir(t *testing.T) {
	usable := func(bytes int64) DirFacts { return DirFacts{Space: Space{100 * gibibyte, bytes}} }
	same := func(*DiskChecker) {}
	old := func(c *DiskChecker) { c.Release = release.Version{Major: 2, Minor: 10, Patch: 2} }
	readWrite := func(c *DiskChecker) { c.ReadWrite = true }
	watermark := func(c *DiskChecker) { c.Limits.Recover.MaxUsedPercent = 80 }
	minFree := func(c *DiskChecker) { c.Limits.CheckUtilization, c.Limits.Fail.MinFreeMB = false, 10 }
	for name, test := range map[string]struct {
		set     func(*DiskChecker)
		facts   DirFacts
		history DirHistory
		state   State
		message string
	}{
		"last good byte":            {same, usable(10737413632), DirHistory{}, Good, ""},
		"first full byte":           {same, usable(10737413631), DirHistory{}, Full, "used space above threshold of 90.0%"},
		"rounds to 100":             {func(c *DiskChecker) { c.Limits.Fail.MaxUsedPercent = 100 }, usable(4096), DirHistory{}, Full, "used space above threshold of 100.0%"},
		"no size":                   {same, DirFacts{}, DirHistory{}, Good, ""},
		"NaN limit":                 {func(c *DiskChecker) { c.Limits.Fail.MaxUsedPercent = float32(math.NaN()) }, usable(gibibyte), DirHistory{}, Good, ""},
		"between marks, was good":   {watermark, usable(15 * gibibyte), DirHistory{}, Good, ""},
		"between marks, had failed": {watermark, usable(15 * gibibyte), DirHistory{Failed: true}, Full, "used space above threshold of 80.0%"},
		"enough free":               {minFree, usable(10 * mebibyte), DirHistory{}, Good, ""},
		"too little free":           {minFree, usable(10*mebibyte - 1), DirHistory{}, Full, "free space below limit of 10MB"},
		"access before space":       {same, DirFacts{Access: NotWritable, Space: Space{1, 0}}, DirHistory{}, Errored, "Directory is not writable: /d"},
		"missing but creatable":     {same, DirFacts{Missing: true}, DirHistory{Created: true}, Good, ""},
		"missing without inodes":    {same, DirFacts{Missing: true, MkdirFails: true}, DirHistory{}, Errored, "Cannot create directory: /d"},
		"no inodes":                 {same, DirFacts{MkdirFails: true}, DirHistory{}, Good, ""},
		"no inodes, test directory": {old, DirFacts{MkdirFails: true}, DirHistory{}, Errored, "Cannot create directory: /d/XXXXX"},
		"read-write before start":   {readWrite, DirFacts{Missing: true}, DirHistory{}, Good, ""},
		"read-write creates none":   {readWrite, DirFacts{Missing: true}, DirHistory{Created: true}, Errored, "Disk Check failed!"},
		"read-write on 2.10":        {func(c *DiskChecker) { old(c); readWrite(c) }, DirFacts{}, DirHistory{}, Errored, "Disk Check failed!"},
		"content":                   {same, DirFacts{Content: "Can not read /d/f"}, DirHistory{}, Errored, "Can not read /d/f"},
		"content not yet walked":    {same, DirFacts{Incomplete: true}, DirHistory{}, Unjudged, ""},
	} {
		checker := defaultChecker()
		test.set(&checker)
		if state, fault := checker.JudgeDir("/d", test.facts, test.history); state != test.state || fault.Message != test.message {
			t.Errorf("%s: got %s %q, want %s %q", name, state, fault.Message, test.state, test.message)
		}
	}
}

func TestHeadroomIsExactToTheByte(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		total := rapid.Int64Range(1, 1<<50).Draw(t, "total")
		space := Space{total, rapid.Int64Range(0, total).Draw(t, "usable")}
		mark := Mark{rapid.Float32Range(0, 100).Draw(t, "percent"), rapid.Int64Range(0, 1<<20).Draw(t, "megabytes")}
		limits := Limits{CheckUtilization: rapid.Bool().Draw(t, "utilization"), CheckFreeSpace: rapid.Bool().Draw(t, "free space")}
		passes := func(usable int64) bool { return limits.check(Space{total, usable}, mark) == Fault{} }
		headroom := limits.Headroom(space, mark)
		if edge := space.Usable - headroom; passes(space.Usable) != (headroom >= 0) || !passes(edge) || edge > 0 && passes(edge-1) {
			t.Fatalf("headroom %d is not the distance to the limit", headroom)
		}
	})
}

func TestJavaFloat(t *testing.T) {
	for value, want := range map[float32]string{0: "0.0", 90: "90.0", 98.5: "98.5", 90.1: "90.1", 0.001: "0.001", 1e-4: "1.0E-4", 1.5e7: "1.5E7"} {
		if got := JavaFloat(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
