package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/judge"
)

// maxGroups and maxOwners bound the report, however many containers have failed.
const maxGroups, maxOwners = 10, 10

// Containers is how a worker's containers have ended lately.
type Containers struct {
	Since time.Time            `json:"since"`
	Ends  map[ledger.Cause]int `json:"ends"`
	// Tasks is absent if the containers' logs have shown none.
	Tasks   *Tasks `json:"tasks,omitempty"`
	Summary string `json:"summary"`
	// Failures has the largest groups first.
	Failures []Failures `json:"failures"`
}

// Tasks counts attempts.
type Tasks struct {
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
}

// Failures is some containers or tasks that have failed alike.
type Failures struct {
	Cause        ledger.Cause `json:"cause"`
	ExitCode     int          `json:"exit_code,omitempty"`
	Count        int          `json:"count"`
	Applications []string     `json:"applications"`
	Users        []string     `json:"users"`
	Last         time.Time    `json:"last"`
	// RunSeconds is the mean.
	RunSeconds float64 `json:"run_seconds"`
	Summary    string  `json:"summary"`
	// Reason is their own error, or else the NodeManager's words on the latest.
	Reason string `json:"reason,omitempty"`
}

// LatestFirst keeps a large group from an earlier trouble below what fails now.
func (c Containers) LatestFirst() []Failures {
	return slices.SortedStableFunc(slices.Values(c.Failures), func(a, b Failures) int { return b.Last.Compare(a.Last) })
}

// containersOf is nil if none has ended.
func containersOf(s *judge.Snapshot, to reader) *Containers {
	recent := s.Containers.Recent
	if len(recent) == 0 {
		return nil
	}
	view := &Containers{Since: recent[0].First, Ends: map[ledger.Cause]int{}, Failures: []Failures{}}
	containers, tasks := recent.Containers(), recent.Tasks()
	for _, entry := range containers {
		view.Ends[entry.Cause] += entry.Count
	}
	var ends []string
	add := func(count int, how string) {
		if count > 0 {
			ends = append(ends, fmt.Sprint(count, " ", how))
		}
	}
	add(view.Ends[ledger.Succeeded], "succeeded")
	for _, by := range []ledger.Stopper{ledger.ByYARN, ledger.ByRestart, ledger.ByAM, ledger.NotLogged} {
		add(containers.Of(ledger.Stopped).Where(func(entry *ledger.Entry) bool { return entry.Stopper == by }).Count(), by.What())
	}
	add(containers.Failures().Count(), "failed")
	view.Summary = "In the last " + secondsText(max(1, s.Time.Sub(view.Since).Seconds()))
	if len(containers) > 0 {
		view.Summary += fmt.Sprintf(", %d ended: %s.", containers.Count(), english.OxfordWordSeries(ends, "and"))
	} else {
		view.Summary += ", none ended."
	}
	if len(tasks) > 0 {
		view.Tasks = &Tasks{Succeeded: tasks.Of(ledger.Succeeded).Count(), Failed: tasks.Failures().Count()}
		view.Summary += fmt.Sprintf(" Of their tasks, %d succeeded and %d failed.", view.Tasks.Succeeded, view.Tasks.Failed)
	}
	groups := recent.Failures().AlikeInPublic()
	if to == localUser {
		groups = recent.Failures().Alike()
	}
	for _, group := range groups[:min(len(groups), maxGroups)] {
		view.Failures = append(view.Failures, failuresOf(group, to))
	}
	if len(groups) > maxGroups {
		view.Summary += fmt.Sprintf(" These are the %d most common of %d kinds of failure.", maxGroups, len(groups))
	}
	return view
}

func failuresOf(group ledger.Entries, to reader) Failures {
	latest, applications, users := group.Latest(), group.Applications(), group.Users()
	view := Failures{
		Cause: latest.Cause, ExitCode: latest.ExitCode, Count: group.Count(), Last: latest.Last,
		Applications: listed(applications[:min(len(applications), maxOwners)]), Users: listed(users[:min(len(users), maxOwners)]),
		Summary: fmt.Sprintf("%d %s, %s.", group.Count(), latest.What(), group.Whose()),
	}
	if latest.IsTask() {
		view.Summary = fmt.Sprintf("%s %s, %s.", english.Plural(group.Count(), "task", ""), latest.What(), group.Whose())
	}
	for _, entry := range group {
		view.RunSeconds += entry.RunTime.Seconds() / float64(view.Count)
	}
	if latest.Cause == ledger.VirtualMemory {
		view.Summary += " If they are small: " + judge.VirtualMemoryAdvice + "."
	}
	printed := group.Where(func(entry *ledger.Entry) bool { return entry.Output != "" })
	switch {
	case len(printed) > 0 && to == localUser:
		view.Reason = latest.Output
	case len(printed) > 0: // the line itself leaves only as a condition's evidence
		view.Reason = errorClasses(printed)
	case latest.Cause == ledger.ExitCode, latest.Cause == ledger.Signal: // of these, the NodeManager's log has only the code
	case len(latest.Quotes) > 0:
		view.Reason = to.quote(latest.Quotes[0]).Text
	}
	return view
}

// errorClasses lists those of the most common errors.
func errorClasses(printed ledger.Entries) string {
	const most = 3
	var classes []string
	groups := printed.Alike()
	for _, group := range groups[:min(len(groups), most)] {
		if class := escape.ErrorClass(group[0].Output); class != "" && !slices.Contains(classes, class) {
			classes = append(classes, class)
		}
	}
	return strings.Join(classes, "; ")
}
