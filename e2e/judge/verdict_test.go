//go:build e2e

package judge

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"yarn_health_exporter/internal/hadoop/release"
)

type verdict struct {
	healthy bool
	report  string
}

func (v verdict) String() string {
	return fmt.Sprintf("healthy=%t %.1000q", v.healthy, v.canonical().report)
}

// canonical removes what differs between two NodeManagers too:
// a hash map's order, a test directory's random name and the frames of a stack trace.
func (v verdict) canonical() verdict {
	report := regexp.MustCompile(`(\n(\t|Caused by: ).*)+\n`).ReplaceAllString(v.report, "")
	report = regexp.MustCompile(`(Cannot create directory: \S+/)[[:alnum:]]{5} `).ReplaceAllString(report, "${1}XXXXX ")
	report = sortLists(report, `( \[ )(.*?)( \] )`, " , ")
	return verdict{v.healthy, sortLists(report, `( are bad: )([^;]*)()`, ",")}
}

// sortLists sorts the items in the second of the pattern's three groups, wherever it matches.
func sortLists(report, pattern, separator string) string {
	lists := regexp.MustCompile(pattern)
	return lists.ReplaceAllStringFunc(report, func(match string) string {
		parts := lists.FindStringSubmatch(match)
		return parts[1] + strings.Join(slices.Sorted(strings.SplitSeq(parts[2], separator)), separator) + parts[3]
	})
}

// expectation is what a scenario's staging should make the NodeManager say.
type expectation struct {
	healthy  bool
	failures []failure // every failed directory
	script   string    // a part of the script's report; none if the script passes
}

type failure struct{ dir, message string }

func healthy(failures ...failure) expectation   { return expectation{healthy: true, failures: failures} }
func unhealthy(failures ...failure) expectation { return expectation{failures: failures} }
func scriptFails(report string) expectation     { return expectation{script: report} }

func overLimit(dir, percent string) failure {
	return failure{dir, "used space above threshold of " + percent + "%"}
}

func underLimit(dir, megabytes string) failure {
	return failure{dir, "free space below limit of " + megabytes + "MB"}
}

func directoryIsNot(what, dir string) failure {
	return failure{dir, "Directory is not " + what + ": " + dir}
}

func (e expectation) metBy(got verdict, c *cluster) error {
	failed := 0
	for _, group := range regexp.MustCompile(`(\d+)/\d+ (local|log)-dirs`).FindAllStringSubmatch(got.report, -1) {
		count, _ := strconv.Atoi(group[1]) // digits
		failed += count
	}
	met := got.healthy == e.healthy && failed == len(e.failures) && strings.Contains(got.report, e.script)
	if failed == 0 && e.script == "" {
		met = met && got.report == ""
	}
	for _, f := range e.failures {
		met = met && strings.Contains(got.report, pick(c, release.DetailedReport, f.dir+" : "+f.message, f.dir))
	}
	if !met {
		return fmt.Errorf("the NodeManager says %v, want %+v", got, e)
	}
	return nil
}
