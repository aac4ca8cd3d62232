package stack

import (
	"strings"
	"testing"
)

func TestShortenTouchesOnlyDurations(t *testing.T) {
	got := shorten("for: 1h30m\nexpr: x[10m] offset 20s / 600 > 0.5 # rm1s, 3.x, half an hour", 20)
	if want := "for: 270000ms\nexpr: x[30000ms] offset 1000ms / 600 > 0.5 # rm1s, 3.x, half an hour"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryExampleAddressIsReplaced(t *testing.T) {
	for _, opts := range []Options{{Node: "127.0.0.1:1"}, {Clusters: []string{"127.0.0.1:1"}}} {
		opts.Repository, opts.Dir, opts.Speedup = "../..", t.TempDir(), 10
		if _, err := writeConfig(opts, "127.0.0.1:2", "127.0.0.1:3"); err != nil {
			t.Error(err)
		}
	}
	stray := Options{Repository: "../..", Dir: t.TempDir(), Speedup: 10, Node: "other.example.com:1"}
	if _, err := writeConfig(stray, "127.0.0.1:2", "127.0.0.1:3"); err == nil || !strings.Contains(err.Error(), "example address") {
		t.Errorf("an example address was left in: %v", err)
	}
}
