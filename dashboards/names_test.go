package dashboards

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"yarn_health_exporter/collector"
)

type rule struct {
	Record, Alert, Expr string
	Labels, Annotations map[string]string
}

func rules(t *testing.T) (all []rule) {
	t.Helper()
	paths, _ := filepath.Glob(ruleFiles)
	for _, path := range paths {
		var file struct{ Groups []struct{ Rules []rule } }
		text, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(text, &file)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range file.Groups {
			all = append(all, group.Rules...)
		}
	}
	if len(all) == 0 {
		t.Fatal("no rules in " + ruleFiles)
	}
	return all
}

// exported is what a Prometheus with the exporters and the rules holds.
func exported(t *testing.T) schema {
	t.Helper()
	target := labels{"job", "instance", "yarn_cluster"}
	// Service discovery adds yarn_node, which is all that names a worker whose exporter never answered.
	s := schema{"up": target.with("yarn_node"), "ALERTS": {"alertname", "alertstate"}, "node_textfile_mtime_seconds": target.with("file")}
	for _, metric := range slices.Concat(collector.Node().Metrics(), collector.NewCluster().Metrics()) {
		s[metric.Name] = target.with(metric.Labels...)
	}
	registry, setScheme := collector.Exporter(func() float64 { return 0 })
	setScheme("http")
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		s[family.GetName()] = target
		for _, label := range family.GetMetric()[0].GetLabel() {
			s[family.GetName()] = s[family.GetName()].with(label.GetName())
		}
	}
	// Rules read each other and themselves, so repeat until no label is added.
	all := rules(t)
	for grown := true; grown; {
		grown = false
		for _, r := range all {
			name := r.Record
			if name == "" {
				name = "ALERTS"
			}
			result, _ := s.check(r.Expr)
			if strings.HasPrefix(name, "yarn:threshold:") { // a site may add a record for one cluster
				result = result.with("yarn_cluster")
			}
			for label := range r.Labels {
				result = result.with(label)
			}
			before, known := s[name]
			s[name] = before.with(result...)
			grown = grown || !known || len(s[name]) > len(before)
		}
	}
	return s
}

var (
	templateQuery = regexp.MustCompile(`("(?:[^"\\]|\\.)*")[^"|}]*\| query\b`)
	quotedVerb    = regexp.MustCompile(`%(\[\d\])?q`)
	alertLabel    = regexp.MustCompile(`\$labels\.(\w+)`)
	resultLabel   = regexp.MustCompile(`(?:\.Labels\.|[lL]abel ")(\w+)`)
)

// checkTemplate checks an annotation's queries, and the labels that it takes from them and from its alert.
func (s schema) checkTemplate(template string, alert labels) (faults []string) {
	var results labels
	for _, match := range templateQuery.FindAllStringSubmatch(template, -1) {
		format, _ := strconv.Unquote(match[1])
		result, more := s.check(quotedVerb.ReplaceAllString(format, `"x"`))
		results, faults = results.with(result...), append(faults, more...)
	}
	for pattern, have := range map[*regexp.Regexp]labels{alertLabel: alert, resultLabel: results} {
		for _, match := range pattern.FindAllStringSubmatch(template, -1) {
			faults = append(faults, have.lack("the template's series", match[1])...)
		}
	}
	return faults
}

func TestRulesUseOnlyWhatIsExported(t *testing.T) {
	s := exported(t)
	for _, r := range rules(t) {
		result, faults := s.check(r.Expr)
		for _, template := range r.Annotations { // with /sd, every series of a worker has yarn_node
			faults = append(faults, s.checkTemplate(template, result.with("yarn_node"))...)
		}
		slices.Sort(faults)
		for _, fault := range slices.Compact(faults) {
			t.Errorf("%s%s: %s", r.Alert, r.Record, fault)
		}
	}
}

func TestBoardsUseOnlyWhatIsExported(t *testing.T) {
	s := exported(t)
	for _, q := range queries(t) {
		result, faults := s.check(q.With(Selection{"prod", "w1", time.Hour, time.Minute, time.Minute}))
		for _, fault := range append(faults, result.lack("the result", q.Labels...)...) {
			t.Errorf("%s: %s", q.Name, fault)
		}
	}
}

func TestWrongNamesAreFound(t *testing.T) {
	s := exported(t)
	for expr, want := range map[string]string{
		`yarn_node_helthy`:                                                "yarn_node_helthy",
		`rate(yarn_dir_healthy{dir="/a"}[5m])`:                            "dir",
		`sum by (path) (sum by (kind) (yarn_dir_healthy))`:                "path",
		`sum without (script) (yarn_dir_healthy)`:                         "script",
		`yarn_dir_healthy and on (path) yarn_dirs_spare`:                  "path",
		`yarn_dir_healthy * on (instance) group_left (cause) up`:          "cause",
		`label_join(yarn_dir_healthy, "subject", " ", "kind", "hazard")`:  "hazard",
		`yarn_node:yarn_status:code{instance="a"}`:                        "instance",
		`max_over_time((yarn_dirs{status="good"} > 0)[1h:]) or vector(0)`: "status",
	} {
		if _, faults := s.check(expr); len(faults) != 1 || !strings.HasSuffix(faults[0], " "+want) {
			t.Errorf("%s: got %q, want one fault about %s", expr, faults, want)
		}
	}
	template := `{{ $labels.path }}{{ range printf "yarn_dir_hazard{instance=%q, disk=%q}" $a $b | query }}{{ .Labels.cause }}{{ end }}`
	if faults := s.checkTemplate(template, labels{"instance"}); len(faults) != 3 {
		t.Errorf("got %q, want faults about path, disk and cause", faults)
	}
}
