package cluster

import (
	"strings"
	"testing"

	"yarn_health_exporter/internal/hadoop/settings"
)

func TestTheClustersName(t *testing.T) {
	for want, given := range map[string]struct{ flag, id, urls string }{
		"east":               {"east", "prod", "http://m1:8088"},
		"prod":               {"", "prod", "http://m1:8088"},
		"m1.example.com, m2": {"", "", "http://m1.example.com:8088 https://m2:8090/yarn"},
		"here":               {"", "", "http://localhost:8088 http://0.0.0.0:8089 http://[::1]:8090"},
	} {
		config := &settings.Cluster{ID: given.id}
		for url := range strings.FieldsSeq(given.urls) {
			config.ResourceManagers = append(config.ResourceManagers, settings.ResourceManager{ID: url, URL: url})
		}
		s := newState(Options{Name: given.flag, Hostname: "here"})
		s.afterConfig(loaded{settings: config})
		if s.Name != want || s.ID != given.id {
			t.Errorf("%+v: the name is %q, and the id %q", given, s.Name, s.ID)
		}
	}
}
