package docs

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/node/judge"
)

// section is the text under a second-level heading.
func section(t *testing.T, page, heading string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(text), "\n## "+heading+"\n")
	body, _, _ := strings.Cut(rest, "\n## ")
	return body
}

// runbooksOf names the alerts that a condition can raise.
func runbooksOf(name string, mayBlock bool) []string {
	ownAlerts := map[string][]string{
		"restart_loop": {"YarnNodeManagerRestarting"}, "nodemanager_down": {"YarnNodeManagerDown"}, "unhealthy": {"YarnNodeUnhealthy"},
		"containers_cannot_start": {"YarnNodeBlackHole", "YarnNodeDegraded"}, "starts_refused": {"YarnNodeBlackHole", "YarnNodeDegraded"}, "disk_filling": {"YarnDirFilling"},
	}
	switch {
	case ownAlerts[name] != nil:
		return ownAlerts[name]
	case mayBlock:
		return []string{"YarnNodeNotReady"}
	}
	return []string{"YarnNodeDegraded"}
}

func TestEveryConditionIsInTheManualAndARunbook(t *testing.T) {
	var listed []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\| \\S").FindAllStringSubmatch(section(t, "conditions.md", "A worker"), -1)[1:] {
		listed = append(listed, row[1])
	}
	var names []string
	for _, condition := range judge.Conditions() {
		name := string(condition.Name)
		names = append(names, name)
		if condition.Help == "" {
			t.Errorf("%s has no help text", name)
		}
		for _, alert := range runbooksOf(name, condition.Episode != "") {
			if !strings.Contains(section(t, "runbooks.md", alert), "`"+name+"`") {
				t.Errorf("runbooks.md: %s does not name `%s`", alert, name)
			}
		}
	}
	if !slices.Equal(listed, names) {
		t.Errorf("conditions.md lists the conditions\n%v, but the exporter has\n%v", listed, names)
	}
}

func TestTheClustersConditionsAreInTheManualAndARunbook(t *testing.T) {
	var names []string
	for _, condition := range compare.Conditions() {
		names = append(names, string(condition.Name))
	}
	for _, name := range names {
		if !strings.Contains(section(t, "conditions.md", "The workers, compared"), "`"+name+"`") || !strings.Contains(Runbooks, "`"+name+"`") {
			t.Errorf("the manual or the runbooks lack `%s`", name)
		}
	}
	for _, condition := range cluster.Conditions() {
		if condition.Brief { // it is a line under the headline, and has no name that users see
			continue
		}
		name := "`" + string(condition.Name) + "`"
		row := regexp.MustCompile(`(?m)^\| ` + name + ` .*`).FindString(section(t, "conditions.md", "The cluster"))
		if row == "" {
			t.Errorf("conditions.md does not list %s", name)
		}
		for _, alert := range []string{"YarnClusterNotReady", "YarnClusterDegraded"} {
			raises := strings.Contains(row, alert) || strings.Contains(row, "| either")
			if raises && !strings.Contains(section(t, "runbooks.md", alert), name) {
				t.Errorf("runbooks.md: %s does not name %s", alert, name)
			}
		}
	}
}
