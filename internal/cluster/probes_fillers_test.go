package cluster

import (
	"context"
	"maps"
	"net/http"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/escape/secrettest"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/testenv"
)

func TestAFillerIsAskedAboutOnce(t *testing.T) {
	rm := serve(t, map[string]http.HandlerFunc{
		"application_1_0001": reply(`{"app":{"name":"load\npassword=hunter2","user":"bob","queue":"root.etl"}}`),
		"application_1_0002": http.NotFound,
	})
	options := optionsFor(t, rm)
	p := newPoller(t.Context(), options).probes.forSettings(t.Context(), settings.Cluster{ResourceManagers: options.Source.ResourceManagers}, func(context.Context, requestOutcome) {})
	active := target{term: stall.Term{ID: "a", Started: time.Unix(1, 0)}}
	workers := []fleet.Worker{{Filler: "application_1_0001"}, {}, {Filler: "../../conf"}, {Filler: "application_1_0001"}, {Filler: "application_1_0002"}}

	first := p.fillers(active, workers, nil)
	want := map[string]string{"application_1_0001": `application_1_0001 is "load ***" of user bob in queue root.etl`, "application_1_0002": ""}
	if !maps.Equal(first, want) || rm.requests.Load() != 2 {
		t.Errorf("%d requests gave %q", rm.requests.Load(), first)
	}
	if later := p.fillers(active, workers[:1], first); len(later) != 1 || rm.requests.Load() != 2 {
		t.Errorf("%d requests gave %q", rm.requests.Load(), later)
	}
}

func TestNoSecretLeavesInAName(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		if leak := secrettest.Leaks().Draw(t, "leak"); leak.ShownIn(appName(leak.Line)) {
			t.Fatalf("%s became %s", leak.Line, appName(leak.Line))
		}
	})
}
