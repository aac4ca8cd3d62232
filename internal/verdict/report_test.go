package verdict

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/testenv"
)

func TestReportFollowsTheRelease(t *testing.T) {
	dirs := []Dir{
		{Local, "/a", 1, Full, Fault{Message: "too full"}}, {Local, "/b", 1, Errored, Fault{Message: "broken"}},
		{Local, "/c", 2, Good, Fault{}}, {Log, "/d", 4, Errored, Fault{Message: "broken"}},
	}
	const disks = "1/4 local-dirs have errors:  [ /b : broken ] " +
		"1/4 local-dirs usable space is below configured utilization percentage/no more usable space [ /a : too full ] ; " +
		"1/1 log-dirs have errors:  [ /d : broken ] "
	for _, test := range []struct {
		version string
		dirs    []Dir
		want    string
	}{
		{"3.4.2", dirs, disks + ";ERROR x\n"},
		{"3.4.2", nil, "ERROR x\n"},
		{"2.10.2", dirs, "ERROR x\n;" + disks},
		{"2.7.3", dirs, "ERROR x\n;2/4 local-dirs are bad: /b,/a; 1/1 log-dirs are bad: /d"},
		{"2.7.3", nil, "ERROR x\n;"},
	} {
		checker := defaultChecker()
		checker.Release, _ = release.Parse(test.version)
		if got := Decide(checker, test.dirs, []ScriptVerdict{{Verdict: Unhealthy, Report: "ERROR x\n"}}).Report; got != test.want {
			t.Errorf("%s:\n got %q\nwant %q", test.version, got, test.want)
		}
	}
}

func TestAParsedReportListsWhatFailed(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		checker := defaultChecker()
		checker.Release, _ = release.Parse(rapid.SampledFrom([]string{"2.7.3", "2.10.2", "3.5.0"}).Draw(t, "release"))
		var dirs []Dir
		for _, kind := range []Kind{Local, Log} {
			for _, path := range rapid.SliceOfDistinct(rapid.StringMatching(`(/[a1\]]( x)?){1,2}`), rapid.ID).Draw(t, "paths") {
				state := rapid.SampledFrom([]State{Good, Full, Errored}).Draw(t, "state")
				dirs = append(dirs, Dir{kind, path, 1, state, AccessFault(NotWritable, path)})
			}
		}
		script := rapid.SampledFrom([]string{"", "ERROR x", "a; b\nERROR x; y", TimedOutReport, StartFailurePrefix + `"/s"`}).Draw(t, "script")
		report := ParseReport(Decide(checker, dirs, []ScriptVerdict{{Verdict: Of(script == ""), Report: script}}).Report)
		for _, dir := range dirs {
			if report.Lists(dir.Kind, dir.Path) != dir.State.Failed() {
				t.Fatalf("%+v is misread from %+v", dir, report)
			}
		}
		if (report.Script == "") != (script == "") || !strings.HasSuffix(script, report.Script) || script == "" && report.Other != "" {
			t.Fatalf("script %q is misread as %+v", script, report)
		}
	})
}

func TestClassifyReport(t *testing.T) {
	for text, want := range map[string]Class{
		"": "",
		"1/1 local-dirs " + fullHeading + " [ /a : x ] ; ": ClassDisksFull,
		"1/1 log-dirs have errors:  [ /a : x ] ":           ClassDiskErrors,
		"1/1 local-dirs are bad: /a; ":                     ClassDiskErrors,
		"1/9 log-dirs have errors:  [ /a : x ] ;ok\nERROR": ClassScript,
		"IO error: no space in the recovery store":         ClassOther,
	} {
		if got := ClassifyReport(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParseReport(f *testing.F) {
	f.Add("failure;1/3 local-dirs have errors:  [ /d : Not a directory: /d ] ;ERROR x\n")
	f.Add("ERROR\n;1/1 local-dirs are bad: /a,/b; 1/1 log-dirs are bad: /c")
	f.Fuzz(func(t *testing.T, text string) {
		report := ParseReport(text)
		if found := len(report.groups) > 0 || report.Script != "" || report.Other != ""; found != (strings.Trim(text, "; ") != "") {
			t.Fatalf("%q is read as %+v", text, report)
		}
		for _, group := range report.groups {
			if !strings.Contains(text, group.list) {
				t.Fatalf("the list %q is not in %q", group.list, text)
			}
		}
	})
}
