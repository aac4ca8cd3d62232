package replay_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// incident is what the exporters must make of one recording.
type incident struct {
	workers map[string]worker
	// cluster is nil if no ResourceManager is recorded.
	cluster *cluster
}

type worker struct {
	outcome
	flags []string
	// readyExit is the exit code of check --ready.
	readyExit int
}

type cluster struct {
	outcome
	flags []string
	// gates has the exit code of --once with more flags.
	gates map[string]int
}

// outcome must show alike in a serving exporter and in a single check or --once.
type outcome struct {
	status string
	exit   int
	// blocks and warns are all the conditions that hold.
	blocks, warns []string
	// compared is the status of each worker as `cluster` sees it. All but those in notReady must be ready there.
	compared map[string]string
	notReady []string
	// findings are all that the comparison has found, each as "w3 slow".
	findings []string
	// metrics are whole lines of /metrics.
	metrics []string
	// quotes are words of Hadoop or of a job that the JSON must have. The exporter's own sentences are not tested here.
	quotes []string
}

type condition struct {
	Name   string
	Blocks bool
}

// inReport reads /status.json, or the JSON of check or --once.
func (want outcome) inReport(text string) error {
	var report struct {
		Status     string
		Conditions []condition
		Workers    []struct {
			Host, Status string
			Ready        *bool
			Findings     []condition
		}
	}
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		return err
	}
	errs := []error{want.hasConditions(report.Conditions)}
	if report.Status != want.status {
		errs = append(errs, fmt.Errorf("the status is %s, want %s", report.Status, want.status))
	}
	compared := map[string]string{}
	var findings, notReady []string
	for _, worker := range report.Workers {
		compared[worker.Host] = strings.ReplaceAll(worker.Status, " ", "_") // as the metrics spell it
		if worker.Ready == nil || !*worker.Ready {
			notReady = append(notReady, worker.Host)
		}
		for _, finding := range worker.Findings {
			findings = append(findings, worker.Host+" "+finding.Name)
		}
	}
	if !maps.Equal(compared, want.compared) {
		errs = append(errs, fmt.Errorf("the workers are %v, want %v", compared, want.compared))
	}
	for _, quote := range want.quotes {
		if !strings.Contains(text, quote) {
			errs = append(errs, fmt.Errorf("the report does not quote %q", quote))
		}
	}
	errs = append(errs, sameNames("findings", findings, want.findings), sameNames("workers that are not ready", notReady, want.notReady))
	return errors.Join(errs...)
}

var (
	conditionSeries = regexp.MustCompile(`(?m)^(\w+)_condition_blocking\{condition="(\w+)"\} ([01])$`)
	findingSeries   = regexp.MustCompile(`(?m)^yarn_cluster_node_condition\{condition="(\w+)",yarn_node="(\w+)"\} 1$`)
)

// inMetrics takes yarn_node or yarn_cluster as the prefix.
func (want outcome) inMetrics(text, prefix string) error {
	var conditions []condition
	for _, match := range conditionSeries.FindAllStringSubmatch(text, -1) {
		if match[1] == prefix {
			conditions = append(conditions, condition{Name: match[2], Blocks: match[3] == "1"})
		}
	}
	var findings []string
	for _, match := range findingSeries.FindAllStringSubmatch(text, -1) {
		findings = append(findings, match[2]+" "+match[1])
	}
	errs := []error{want.hasConditions(conditions), sameNames("findings", findings, want.findings)}
	lines := strings.Split(text, "\n")
	for _, line := range want.metrics {
		if !slices.Contains(lines, line) {
			name := line[:strings.IndexAny(line, "{ ")]
			others := slices.DeleteFunc(slices.Clone(lines), func(other string) bool { return !strings.HasPrefix(other, name) })
			errs = append(errs, fmt.Errorf("no %s, but %v", line, others))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("in the metrics: %w", err)
	}
	return nil
}

func (want outcome) hasConditions(conditions []condition) error {
	var blocks, warns []string
	for _, one := range conditions {
		switch {
		case one.Name == "disk_filling": // that tells of this machine's disk, not of the recording
		case one.Blocks:
			blocks = append(blocks, one.Name)
		default:
			warns = append(warns, one.Name)
		}
	}
	return errors.Join(sameNames("blocking conditions", blocks, want.blocks), sameNames("warnings", warns, want.warns))
}

func sameNames(what string, got, want []string) error {
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		return fmt.Errorf("the %s are %v, want %v", what, got, want)
	}
	return nil
}
