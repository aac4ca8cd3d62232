package stack

import (
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/internal/testenv"
)

func TestFindPrograms(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if _, err := FindPrograms(); err == nil || !strings.Contains(err.Error(), `"prometheus"`) || !strings.Contains(err.Error(), `"alertmanager"`) {
		t.Errorf("want an error that names both programs, got %v", err)
	}
	install := func(name string) string { return testenv.WriteFile(t, filepath.Join(dir, name), "", 0o755) }
	prometheus := install("prometheus")
	// The upstream name wins, so that a pinned build is not hidden by Debian's.
	for _, name := range []string{"prometheus-alertmanager", "alertmanager"} {
		want := Programs{prometheus, install(name)}
		if got, err := FindPrograms(); got != want || err != nil {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
}
