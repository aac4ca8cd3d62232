package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"yarn_health_exporter/internal/testenv"
)

func TestATextfileKeepsAConditionsStartAndSentence(t *testing.T) {
	dir, flags := sample(t)
	file, script := filepath.Join(t.TempDir(), "yarn.prom"), filepath.Join(dir, "health.sh")
	noticeAfter := func(output string) string {
		testenv.WriteFile(t, script, "#!/bin/sh\necho '"+output+"'\n", 0o755)
		expectRun(t, exitUnhealthy, "", append([]string{"check", "--output=prometheus", "--output.file=" + file}, flags...)...)
		text, err := os.ReadFile(file)
		must(t, err)
		return regexp.MustCompile(`(?m)^yarn_node_notice_start_timestamp_seconds.*`).FindString(string(text))
	}
	first := noticeAfter(`ERROR "eth" has lost 5 packets`)
	if second := noticeAfter(`ERROR "eth" has lost 70 packets`); second != first || !strings.Contains(first, "5 packets") {
		t.Errorf("%s became %s", first, second)
	}
	if other := noticeAfter("ERROR no link"); !strings.Contains(other, "no link") {
		t.Errorf("another cause gives %s", other)
	}
}

func TestReadinessIsUnknownUnlessTheNodeManagerIsAsked(t *testing.T) {
	_, flags := sample(t)
	expectRun(t, 3, "Whether it can take work is unknown", append([]string{"check", "--ready"}, flags...)...)
}
