// Package testenv holds the few helpers that tests in every package share.
package testenv

import (
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// Missing ends a test whose prerequisite is absent: a skip on a developer's machine, a failure in CI.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("missing prerequisite: %s", why)
	}
	t.Skipf("missing prerequisite: %s", why)
}

// Check runs a property test with a fixed seed, unless -rapid.seed gives another. Its test must not be parallel.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Golden compares text with a committed file, which UPDATE_GOLDEN=1 rewrites first.
func Golden(t testing.TB, path, got string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") == "1" {
		WriteFile(t, path, got, 0o644)
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s is stale; UPDATE_GOLDEN=1 rewrites it (-file +now):\n%s", path, diff)
	}
}

// WriteFile replaces a file in one step, creating its folder, and returns its path.
func WriteFile(t testing.TB, path, content string, mode os.FileMode) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path+".new", []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Eventually waits for a condition, long enough for a busy machine.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

// WriteSite writes a Hadoop configuration file from KEY=VALUE settings, one to a line from line 2.
func WriteSite(t testing.TB, path string, settings ...string) {
	t.Helper()
	var site strings.Builder
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(&site, "<property><name>%s</name><value>%s</value></property>\n", key, html.EscapeString(value))
	}
	WriteFile(t, path, "<configuration>\n"+site.String()+"</configuration>\n", 0o644)
}
