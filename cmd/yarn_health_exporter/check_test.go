package main

import (
	"io"
	"path/filepath"
	"testing"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/node/nodetest"
)

func TestATextfileKeepsItsNoticeWhileTheTroubleIsTheSame(t *testing.T) {
	const old = `an "old" text \x1b…`
	file, first := filepath.Join(t.TempDir(), "yarn.prom"), nodetest.Unconfigured()
	first.Readiness.Conditions = condition.List{{Name: judge.NodeManagerDown}}
	first.Notices = []condition.Notice{{Condition: judge.NodeManagerDown, Trouble: "frozen", Text: old}}
	must(t, writeOutput(file, func(w io.Writer) error { return writeTextfile(w, first, textfileMemory{}) }))
	for trouble, want := range map[string]string{"frozen": old, "killed": "new"} {
		next := &judge.Snapshot{Notices: []condition.Notice{{Condition: judge.NodeManagerDown, Trouble: trouble, Text: "new"}}}
		keepNotices(next, readTextfile(file))
		if next.Notices[0].Text != want {
			t.Errorf("%s: got %q", trouble, next.Notices[0].Text)
		}
	}
}

func TestReadinessIsUnknownUnlessTheNodeManagerIsAsked(t *testing.T) {
	_, flags := sample(t)
	expectRun(t, 3, "Whether it can take work is unknown", append([]string{"check", "--ready"}, flags...)...)
}
