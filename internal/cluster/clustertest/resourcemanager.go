package clustertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
)

// ServeNodes answers as an idle ResourceManager with these entries in its node list. It returns the URL.
func ServeNodes(t testing.TB, entries ...string) string {
	replies := map[string]string{
		"info":          `{"clusterInfo":{"haState":"ACTIVE","startedOn":1}}`,
		"jmx":           `{"beans":[]}`,
		"metrics":       `{"clusterMetrics":{"appsSubmitted":0}}`,
		"appstatistics": `{"appStatInfo":{"statItem":[{"state":"RUNNING","count":0}]}}`,
		"apps":          `{"apps":{}}`,
		"nodes":         `{"nodes":{"node":[` + strings.Join(entries, ",") + `]}}`,
	}
	rm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, replies[path.Base(r.URL.Path)])
	}))
	t.Cleanup(rm.Close)
	return rm.URL
}
