package work

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape/secrettest"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/testenv"
)

func quoteOf(diagnostics string, users ...string) condition.Quote {
	var apps []api.App
	for _, user := range users {
		apps = append(apps, api.App{User: user, Diagnostics: diagnostics})
	}
	return quoteRejections(apps, yarnlog.ResourceManagerLog{})[0]
}

func TestOneUsersDiagnosticsAreQuotedByTheirClass(t *testing.T) {
	for diagnostics, want := range map[string]string{
		"Application application_1_0001 submitted by user ann to unknown queue: merger": "unknown queue",
		"java.io.IOException: the merger is off":                                        "IOException",
	} {
		if got := quoteOf(diagnostics, "ann", "ann"); got.Text != want || !strings.Contains(got.Whole(), "merger") {
			t.Errorf("one user: got %+v, want %q", got, want)
		}
		if got := quoteOf(diagnostics, "ann", "bob"); !strings.Contains(got.Text, "merger") {
			t.Errorf("two users: got %+v", got)
		}
	}
}

func TestAFailedLaunchIsQuotedWithItsHost(t *testing.T) {
	const cause = "ConnectException: Call From rm/10.0.0.1 to w1:8041 failed on connection exception: Connection refused"
	diagnostics := "Application application_1_0001 failed 1 times (global limit =2; local limit is =1) due to Error launching appattempt_1_0001_000001. Got exception: " + cause
	if got := quoteOf(diagnostics, "ann", "bob"); !strings.HasSuffix(got.Text, cause) {
		t.Errorf("got %+v", got)
	}
}

func TestNoSecretLeavesInDiagnostics(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		leak := secrettest.Leaks().Draw(t, "leak")
		if shown := quoteOf(leak.Line, "ann", "bob").Text + quoteOf(leak.Line, "ann").Text; leak.ShownIn(shown) {
			t.Fatalf("%s became %s", leak.Line, shown)
		}
	})
}
