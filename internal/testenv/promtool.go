package testenv

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// RuleTestFile is what `promtool test rules` reads.
type RuleTestFile struct {
	RuleFiles  []string `yaml:"rule_files"`
	Interval   string   `yaml:"evaluation_interval,omitempty"`
	GroupOrder []string `yaml:"group_eval_order,omitempty"`
	Tests      []RuleTest
}

// RuleTest is one scenario in such a file.
type RuleTest struct {
	Interval string
	Input    []InputSeries `yaml:"input_series"`
	Checks   []ExprCheck   `yaml:"promql_expr_test"`
}

// InputSeries has its values in promtool's notation.
type InputSeries struct{ Series, Values string }

// ExprCheck says what a query must give at a time.
type ExprCheck struct {
	Expr    string
	At      string   `yaml:"eval_time"`
	Samples []Sample `yaml:"exp_samples"`
}

// Sample is one series of a query's result.
type Sample struct {
	Labels string
	Value  float64
}

// Run fails the test unless promtool passes the file.
func (f RuleTestFile) Run(t *testing.T) {
	t.Helper()
	text, err := yaml.Marshal(f)
	if err != nil {
		t.Fatal(err)
	}
	Promtool(t, "test", "rules", WriteFile(t, filepath.Join(t.TempDir(), "test.yml"), string(text), 0o644))
}

// Promtool fails the test unless promtool succeeds with these arguments.
func Promtool(t *testing.T, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil {
		Missing(t, "promtool is not on PATH")
	}
	if out, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", strings.Join(args, " "), err, out)
	}
}
