package verdict

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

func localDirs(states ...State) []Dir {
	dirs := make([]Dir, len(states))
	for i, state := range states {
		dirs[i] = Dir{Kind: Local, Path: "/d" + strconv.Itoa(i), Copies: 1, State: state}
	}
	return dirs
}

func TestDecide(t *testing.T) {
	failing, ignored := ScriptVerdict{Verdict: Unhealthy, Enforced: true}, ScriptVerdict{Verdict: Unhealthy}
	for name, test := range map[string]struct {
		minHealthy        float32
		dirs              []Dir
		scripts           []ScriptVerdict
		verdict, enforced Verdict
		reasons           []Reason
	}{
		"one of four":            {0.25, localDirs(Good, Full, Full, Errored), nil, Healthy, Healthy, nil},
		"one of five":            {0.25, localDirs(Good, Full, Full, Full, Errored), nil, Unhealthy, Unhealthy, []Reason{ReasonLocalDirs}},
		"no directories":         {0.25, nil, nil, Healthy, Healthy, nil},
		"fraction 0":             {0, localDirs(Full), nil, Healthy, Healthy, nil},
		"meant as a percentage":  {25, localDirs(Good), nil, Unhealthy, Unhealthy, []Reason{ReasonLocalDirs}},
		"unknown cannot matter":  {0.25, localDirs(Good, Unjudged), nil, Healthy, Healthy, nil},
		"unknown decides":        {0.25, localDirs(Full, Unjudged), nil, Unknown, Unknown, []Reason{ReasonDirs}},
		"script beats unknown":   {0.25, localDirs(Unjudged), []ScriptVerdict{failing}, Unhealthy, Unhealthy, []Reason{ReasonScript}},
		"script without result":  {0.25, localDirs(Good), []ScriptVerdict{{Verdict: Unknown}}, Unknown, Healthy, []Reason{ReasonScripts}},
		"script that is ignored": {0.25, localDirs(Good), []ScriptVerdict{ignored}, Unhealthy, Healthy, []Reason{ReasonScript}},
	} {
		checker := defaultChecker()
		checker.MinHealthy = test.minHealthy
		if got := Decide(checker, test.dirs, test.scripts); got.Verdict != test.verdict || got.Enforced != test.enforced || !slices.Equal(got.Reasons, test.reasons) {
			t.Errorf("%s: got %s, enforced %s, %v", name, got.Verdict, got.Enforced, got.Reasons)
		}
	}
}

func drawNode(t *rapid.T, states ...State) (DiskChecker, []Dir) {
	checker := defaultChecker()
	checker.MinHealthy = float32(rapid.IntRange(0, 12).Draw(t, "twelfths")) / 12
	return checker, localDirs(rapid.SliceOfN(rapid.SampledFrom(states), 0, 8).Draw(t, "states")...)
}

func TestAVerdictIsGivenExactlyWhenNoUnknownCanChangeIt(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		checker, dirs := drawNode(t, Good, Full, Errored, Unjudged)
		for i := range dirs {
			dirs[i].Copies = rapid.IntRange(1, 3).Draw(t, "copies")
		}
		possible := map[Verdict]bool{}
		for choice := range 1 << len(dirs) {
			settled := slices.Clone(dirs)
			for i := range settled {
				if settled[i].State == Unjudged {
					settled[i].State = []State{Good, Full}[choice>>i&1]
				}
			}
			possible[Decide(checker, settled, nil).Verdict] = true
		}
		if got := Decide(checker, dirs, nil).Verdict; (got == Unknown) != (len(possible) == 2) || got != Unknown && !possible[got] {
			t.Fatalf("got %s; possible: %v", got, possible)
		}
	})
}

func TestSpareCountsTheFailuresToAFlip(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		checker, dirs := drawNode(t, Good, Full)
		start := Decide(checker, dirs, nil)
		from, to, want := Good, Full, -1
		if start.Verdict == Unhealthy {
			from, to, want = Full, Good, 0
		}
		for i := range dirs {
			if dirs[i].State == from && Decide(checker, dirs, nil).Verdict == start.Verdict {
				dirs[i].State, want = to, want+1
			}
		}
		if start.Verdict == Unhealthy {
			want = -want
		}
		flipped := Decide(checker, dirs, nil).Verdict != start.Verdict
		if spare := start.Local.Spare; (spare != nil) != flipped || flipped && *spare != want {
			t.Fatalf("spare %v; flipped %t, want %d", spare, flipped, want)
		}
	})
}

func TestExplain(t *testing.T) {
	full := Decide(defaultChecker(), localDirs(Full), nil)
	fine := Decide(defaultChecker(), localDirs(Good), nil)
	scripted := func(enforced bool) Node {
		return Decide(defaultChecker(), localDirs(Good), []ScriptVerdict{{Verdict: Unhealthy, Enforced: enforced}})
	}
	for i, test := range []struct {
		comparison Comparison
		want       Mismatch
	}{
		{Comparison{Ours: full, Theirs: Unhealthy, Drifted: true}, ""},
		{Comparison{Ours: Undecided(ReasonDirs), Theirs: Healthy}, ""},
		{Comparison{Ours: full, Theirs: Healthy, Lasted: time.Minute}, CheckNotDue},
		{Comparison{Ours: full, Theirs: Healthy, Lasted: 3 * time.Minute}, Unexplained},
		{Comparison{Ours: full, Theirs: Healthy, Stale: true}, ResourceManagerLost},
		{Comparison{Ours: full, Theirs: Healthy, Stale: true, Hung: true}, CheckHung},
		{Comparison{Ours: full, Theirs: Healthy, Drifted: true}, ConfigDrift},
		{Comparison{Ours: fine, Theirs: Unhealthy, Report: ParseReport("Linux Container Executor reached unrecoverable exception")}, InternalException},
		{Comparison{Ours: fine, Theirs: Unhealthy, Report: ParseReport("ERROR x"), Lasted: 3 * time.Minute}, CheckNotDue},
		{Comparison{Ours: scripted(false), Theirs: Healthy}, ScriptNotEnforced},
		{Comparison{Ours: scripted(true), Theirs: Healthy, Lasted: 3 * time.Minute}, CheckNotDue},
		{Comparison{Ours: scripted(true), Theirs: Healthy, Lasted: 11 * time.Minute}, ScriptNotEnforced},
	} {
		test.comparison.DiskInterval, test.comparison.ScriptInterval = 2*time.Minute, 10*time.Minute
		if got := test.comparison.Explain(); got != test.want {
			t.Errorf("case %d: got %q, want %q", i, got, test.want)
		}
	}
}
