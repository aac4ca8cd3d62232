package rules_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"yarn_health_exporter/docs"
)

// tested lists the alerts that a promtool test sees firing, and those that one sees quiet.
func tested(t *testing.T) (firing, quiet []string) {
	t.Helper()
	for _, path := range glob(t, "tests/*.yml") {
		var file struct {
			Tests []struct {
				Name   string
				Alerts []struct {
					Name     string      `yaml:"alertname"`
					Expected []yaml.Node `yaml:"exp_alerts"`
				} `yaml:"alert_rule_test"`
				Queries []struct{ Expr string } `yaml:"promql_expr_test"`
			}
		}
		if err := yaml.Unmarshal([]byte(read(t, path)), &file); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, scenario := range file.Tests {
			if len(scenario.Queries) == 0 || !strings.HasPrefix(scenario.Queries[0].Expr, "sum by (alertname)") {
				t.Errorf("%s: %q does not count its firings, so a stray alert would pass", path, scenario.Name)
			}
			for _, alert := range scenario.Alerts {
				if len(alert.Expected) > 0 {
					firing = append(firing, alert.Name)
				} else {
					quiet = append(quiet, alert.Name)
				}
			}
		}
	}
	return firing, quiet
}

func TestEveryAlertIsTestedAndDocumented(t *testing.T) {
	firing, quiet := tested(t)
	manual, page := read(t, "../docs/alerts.md"), docs.RunbooksPage
	runbooks := map[string]string{}
	for _, section := range strings.Split(read(t, "../docs/runbooks.md"), "\n## ")[1:] {
		name, text, _ := strings.Cut(section, "\n")
		if name != "Taking a node out and putting it back" {
			runbooks[name] = text
		}
	}
	var names []string
	for _, alert := range shipped(t).alerts() {
		names = append(names, alert.Alert)
		need := func(has bool, what string) {
			if !has {
				t.Errorf("%s lacks %s", alert.Alert, what)
			}
		}
		need(slices.Contains(firing, alert.Alert), "a firing test")
		need(slices.Contains(quiet, alert.Alert), "a quiet test")
		for _, key := range []string{"summary", "description", "status_url", "runbook_url"} {
			need(alert.Annotations[key] != "", "the annotation "+key)
		}
		for _, part := range []string{"**Meaning.**", "**Impact.**", "**Cure.**"} {
			need(strings.Contains(runbooks[alert.Alert], part), "a runbook section with "+part)
		}
		need(strings.HasPrefix(runbooks[alert.Alert], "\n```sh"), "a runbook section that begins with what to run")
		_, anchor, _ := strings.Cut(alert.Annotations["runbook_url"], "#")
		need(strings.Contains(page, `<h2 id="`+anchor+`">`+alert.Alert+"<"), "a runbook_url that lands on its section")
		if row := "| `" + alert.Alert + "` | "; alert.Labels["severity"] == "critical" {
			need(strings.Contains(read(t, "../docs/paging.md"), "\n"+row), "a row in docs/paging.md")
		} else {
			need(strings.Contains(manual, row+alert.Labels["severity"]+" |"), "a row with its severity in docs/alerts.md")
		}
	}
	for name := range runbooks {
		quiet = append(quiet, name)
	}
	for _, name := range quiet {
		if !slices.Contains(names, name) {
			t.Errorf("a test or runbook names %s, which is no alert", name)
		}
	}
}

func TestEveryRecordedSeriesThatIsReadExists(t *testing.T) {
	var recorded []string
	var text strings.Builder
	for _, r := range shipped(t).rules() {
		recorded = append(recorded, r.Record)
		text.WriteString(r.Expr + "\n" + strings.Join(slices.Collect(maps.Values(r.Annotations)), "\n") + "\n")
	}
	for _, name := range regexp.MustCompile(`[a-z_]+:\w+:\w+`).FindAllString(text.String(), -1) {
		if !slices.Contains(recorded, name) {
			t.Errorf("no rule records %s", name)
		}
	}
	for _, match := range regexp.MustCompile(`:threshold\{name="(\w+)"`).FindAllStringSubmatch(text.String(), -1) {
		if !slices.Contains(recorded, "yarn:threshold:"+match[1]) {
			t.Errorf("thresholds.yml lacks %s", match[1])
		}
	}
	for _, record := range recorded {
		name, isThreshold := strings.CutPrefix(record, "yarn:threshold:")
		if isThreshold && !strings.Contains(text.String(), `:threshold{name="`+name+`"}`) {
			t.Errorf("no rule reads %s", record)
		}
		if isThreshold && !strings.Contains(text.String(), `"name", "`+name+`"`) {
			t.Errorf("inventory.yml does not give %s to each cluster", record)
		}
	}
}

func TestInhibitionsNameRealAlertsAndStayInTheirCluster(t *testing.T) {
	var config struct {
		Inhibitions []struct {
			Source []string `yaml:"source_matchers"`
			Target []string `yaml:"target_matchers"`
			Equal  []string
		} `yaml:"inhibit_rules"`
	}
	if err := yaml.Unmarshal([]byte(read(t, "../examples/alertmanager.yml")), &config); err != nil || len(config.Inhibitions) == 0 {
		t.Fatalf("no inhibitions were read: %v", err)
	}
	alerts := shipped(t).alerts()
	for _, inhibition := range config.Inhibitions {
		if !slices.Contains(inhibition.Equal, "yarn_cluster") {
			t.Errorf("%v inhibits across clusters", inhibition.Source)
		}
		for _, matcher := range []string{inhibition.Source[0], inhibition.Target[0]} {
			_, names, _ := strings.Cut(matcher, "Yarn")
			for name := range strings.SplitSeq(strings.Trim(names, `()"`), "|") {
				pattern := regexp.MustCompile("^Yarn" + name + "$")
				if !slices.ContainsFunc(alerts, func(r rule) bool { return pattern.MatchString(r.Alert) }) {
					t.Errorf("%s: no alert matches %s", matcher, pattern)
				}
			}
		}
	}
}
