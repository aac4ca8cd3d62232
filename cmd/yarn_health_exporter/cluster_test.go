package main

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"yarn_health_exporter/internal/testenv"
)

func TestClusterOnce(t *testing.T) {
	stranger := httptest.NewServer(http.NotFoundHandler())
	url := "--resourcemanager.url=" + stranger.URL
	expectRun(t, exitUnknown, `"healthy": null`, "cluster", "--once", "--output=json", url)
	stranger.Close()
	expectRun(t, exitUnhealthy, "east             down", "cluster", "--once", "--resourcemanager.url=east="+stranger.URL)
	log := testenv.WriteFile(t, filepath.Join(t.TempDir(), "a=b.log"), "2026-03-01 12:00:00,000 FATAL x.ResourceManager: Error starting ResourceManager\n", 0o644)
	expectRun(t, exitUnhealthy, "Error starting ResourceManager", "cluster", "--once", url, "--resourcemanager.log-file="+log)
	expectRun(t, exitUnhealthy, "west, which is no ResourceManager's id", "cluster", "--once", url, "--resourcemanager.log-file=west="+log)
	expectRun(t, exitUnknown, "yarn-site.xml", "cluster", "--once", "--hadoop.conf-dir="+t.TempDir())
	expectRun(t, exitUnknown, "names no host", "cluster", "--once", url, "--workers.only=")

	for says, flag := range map[string]string{
		"must be from 1 to 10":   "--resourcemanager.requests-per-second=11",
		"must be at least":       "--resourcemanager.poll-interval=0s",
		"max-buffer must be":     "--zookeeper.max-buffer=0",
		"value 2 is not of the":  "--resourcemanager.url=localhost:8088",
		"need --once":            "--workers.proven",
		"repeats an id or an ad": url,
	} {
		expectRun(t, exitFailure, says, "cluster", url, flag)
	}
}

func TestAnAddressMayBeCopiedFromABrowser(t *testing.T) {
	for copied, want := range map[string]string{
		"http://m1:8088/cluster": "http://m1:8088", "https://m1:8090/cluster/apps/RUNNING?x=1": "https://m1:8090", "http://m1:8088/ui2/#/yarn-apps": "http://m1:8088",
		"http://m1:8088/proxy/application_1_2/jobs/": "http://m1:8088", "http://edge/yarn/cluster/": "http://edge/yarn", "http://cluster": "http://cluster", "http://edge/cluster-a": "http://edge/cluster-a",
	} {
		if got, err := parseResourceManagers([]string{copied}); err != nil || got[0].URL != want {
			t.Errorf("%s: got %v, %v", copied, got, err)
		}
	}
}

func TestExplainSaysWhatIsWrongWithItsInput(t *testing.T) {
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	expectRun(t, exitFailure, "is not the id of an application", "explain", "42", "--resourcemanager.url="+stranger.URL)
	expectRun(t, exitUnknown, "no ResourceManager says that it is active", "explain", "job_1_1", "--resourcemanager.url="+stranger.URL)
}
