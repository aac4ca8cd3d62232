// Package rules_test checks the shipped rules, and that their tests, runbooks and routing keep step with them.
package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"yarn_health_exporter/internal/testenv"
)

type pack struct {
	Groups []group `yaml:"groups"`
}

type group struct {
	Name     string `yaml:"name"`
	Interval string `yaml:"interval,omitempty"`
	Rules    []rule `yaml:"rules"`
}

type rule struct {
	Record        string            `yaml:"record,omitempty"`
	Alert         string            `yaml:"alert,omitempty"`
	Expr          string            `yaml:"expr"`
	For           string            `yaml:"for,omitempty"`
	KeepFiringFor string            `yaml:"keep_firing_for,omitempty"`
	Labels        map[string]string `yaml:"labels,omitempty"`
	Annotations   map[string]string `yaml:"annotations,omitempty"`
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return paths
}

// parsePack refuses a field that the types above lack, since the PrometheusRule would lose it.
func parsePack(t *testing.T, name, text string) (file pack) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return file
}

func shipped(t *testing.T) (all pack) {
	t.Helper()
	for _, path := range glob(t, "*.yml") {
		all.Groups = append(all.Groups, parsePack(t, path, read(t, path)).Groups...)
	}
	return all
}

func (p pack) without(groupName string) pack {
	return pack{slices.DeleteFunc(slices.Clone(p.Groups), func(g group) bool { return g.Name == groupName })}
}

func (p pack) rules() (rules []rule) {
	for _, group := range p.Groups {
		rules = append(rules, group.Rules...)
	}
	return rules
}

func (p pack) alerts() []rule {
	return slices.DeleteFunc(p.rules(), func(r rule) bool { return r.Alert == "" })
}

func TestPromtool(t *testing.T) {
	commands := [][]string{append([]string{"check", "config", "--lint-fatal"}, glob(t, "../examples/prometheus*.yml")...)}
	for _, path := range glob(t, "tests/*.yml") {
		commands = append(commands, []string{"test", "rules", path})
	}
	for _, args := range commands {
		t.Run(filepath.Base(args[len(args)-1]), func(t *testing.T) {
			t.Parallel()
			testenv.Promtool(t, args...)
		})
	}
}

func TestPrometheusRuleIsCurrent(t *testing.T) {
	var out strings.Builder
	out.WriteString(`# Generated from ../*.yml by "UPDATE_GOLDEN=1 go test ./rules -run PrometheusRule".
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: yarn-health-exporter
`)
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(struct{ Spec pack }{shipped(t)}); err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "kubernetes/prometheusrule.yml", out.String())
}
