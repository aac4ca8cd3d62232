// Package fleet asks every worker's exporter for its answers, has package compare hold them against each other, and puts them in one table.
package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
)

// Status is a worker's place in the table: its status in words, unless it is out of service by plan.
type Status string

// The statuses.
const (
	Unhealthy   Status = "unhealthy"
	NotReady    Status = "not ready"
	Unknown     Status = "unknown"
	Draining    Status = "draining" // DECOMMISSIONING
	Maintenance Status = "maintenance"
	Stopped     Status = "stopped" // SHUTDOWN, and its exporter is gone too
	Healthy     Status = "healthy"
)

// Statuses lists them all, the worst first.
func Statuses() []Status {
	return []Status{Unhealthy, NotReady, Unknown, Draining, Maintenance, Stopped, Healthy}
}

func (s Status) rank() int { return slices.Index(Statuses(), s) }

// ByPlan reports whether a worker's trouble is expected, so that it does not count.
func (s Status) ByPlan() bool { return s == Draining || s == Maintenance || s == Stopped }

// View is one round's result. It is immutable.
type View struct {
	// Time is when the round began.
	Time time.Time
	// Workers has the worst first.
	Workers []Worker
	// Everywhere is nil unless work fails on most workers.
	Everywhere *condition.Condition
	Failing    []Application
}

// Worker is one host, as the ResourceManager, its own exporter and its peers see it. A nil field is unknown.
type Worker struct {
	Host    string       `json:"host"`
	Rack    string       `json:"rack,omitempty"`
	URL     string       `json:"url,omitempty"` // of its own page
	State   roster.State `json:"state"`         // the worst, if it has several NodeManagers
	Status  Status       `json:"status"`
	Healthy *bool        `json:"healthy"`
	Ready   *bool        `json:"ready"`
	Since   time.Time    `json:"since,omitzero"`
	Why     string       `json:"why"`
	// Conditions names its own and those that only the fleet can see. Findings has the latter in full.
	Conditions []condition.Name `json:"conditions,omitempty"`
	Findings   condition.List   `json:"findings,omitempty"`
	// HeldBy has the applications that a draining node waits for.
	HeldBy []string `json:"held_by,omitempty"`
	// VerdictOnly is set for an exporter from before readiness.
	VerdictOnly bool `json:"verdict_only,omitempty"`

	// Judged is its status, whether that is by plan or not.
	Judged condition.Status `json:"-"`
	// Proven and FailedApplications are for the gate; see digest.Details and compare.Outcome.
	Proven             *int `json:"-"`
	FailedApplications int  `json:"-"`
	// Filler is the id of the application that fills one of its disks, by its own word.
	Filler string `json:"-"`
	// Notices has a sentence for each finding, which stays the same for as long as its cause does.
	Notices []condition.Notice `json:"-"`

	maintenance time.Time
	// cause is set if Why is a finding's. Workers share a line by it.
	cause string
}

// Application is one whose containers fail.
type Application struct {
	ID         string `json:"application"`
	User       string `json:"user"`
	How        string `json:"how"`
	Failed     int    `json:"failed"`
	Containers int    `json:"containers"`
	// Reached counts the workers that have run it, and FailsOn those with a failure. Hosts names those with the most.
	Reached int      `json:"workers"`
	FailsOn int      `json:"failing_workers"`
	Hosts   []string `json:"hosts"`
}

// newView takes the workers in the order in which they were compared.
func newView(now time.Time, workers []Worker, result compare.Result) *View {
	const maxHosts = 5
	view := &View{Time: now, Workers: workers}
	if result.Everywhere != nil {
		view.Everywhere = new(*result.Everywhere)
		view.Everywhere.Summary = shortText(view.Everywhere.Summary)
	}
	for _, app := range result.Failing {
		shown := Application{
			ID: shortText(app.ID), User: shortText(app.User), How: shortText(app.How),
			Failed: app.Failed, Containers: app.Containers, Reached: app.Reached, FailsOn: len(app.FailsOn),
		}
		for _, i := range app.FailsOn[:min(len(app.FailsOn), maxHosts)] {
			shown.Hosts = append(shown.Hosts, workers[i].Host)
		}
		view.Failing = append(view.Failing, shown)
	}
	for i := range workers {
		workers[i].addFindings(result.Workers[i])
		workers[i].setStatus()
	}
	slices.SortStableFunc(workers, func(a, b Worker) int {
		return cmp.Or(a.Status.rank()-b.Status.rank(), severity(b.State)-severity(a.State), min(1, len(b.Conditions))-min(1, len(a.Conditions)))
	})
	return view
}

// addFindings expects the last round's Notices.
func (w *Worker) addFindings(outcome compare.Outcome) {
	before := w.Notices
	w.Findings, w.FailedApplications, w.Notices = outcome.Conditions, outcome.FailedApplications, nil
	for i := range w.Findings {
		finding := &w.Findings[i]
		finding.Summary = shortText(finding.Summary)
		notice := finding.Notice()
		if i := slices.IndexFunc(before, func(old condition.Notice) bool { return old.Trouble == notice.Trouble }); i >= 0 {
			notice = before[i]
		}
		w.Conditions, w.Notices = append(w.Conditions, finding.Name), append(w.Notices, notice)
	}
	// A fault that the worker has found itself says more than the comparison does.
	if explains := w.Findings.Block() && !w.Judged.InTrouble() || len(w.Findings) > 0 && w.Why == ""; explains {
		worst := w.Findings[0]
		w.Since, w.Why, w.cause = worst.Since, worst.Summary, worst.Trouble()
		if len(worst.Quotes) > 0 {
			w.Why += ": " + worst.Quotes[0].Text
		}
	}
	if w.Findings.Block() {
		w.Ready, w.Judged = new(false), condition.Worse(w.Judged, condition.NotReady)
	}
}

func (w *Worker) setStatus() {
	switch {
	case w.Status == Stopped:
	case !w.maintenance.IsZero():
		w.Status, w.Since, w.Why = Maintenance, w.maintenance, strings.TrimSuffix("in maintenance: "+w.Why, ": ")
	case w.State == roster.Decommissioning:
		w.Status, w.Ready, w.Why = Draining, new(false), strings.TrimSuffix("draining"+heldBy(w.HeldBy)+"; "+w.Why, "; ")
	default:
		w.Status = Status(w.Judged.Words())
	}
}

func heldBy(applications []string) string {
	const named = 3
	switch more := len(applications) - named; {
	case len(applications) == 0:
		return ""
	case more > 0:
		return fmt.Sprintf(", held by %s and %d more", strings.Join(applications[:named], ", "), more)
	}
	return ", held by " + strings.Join(applications, ", ")
}

func severity(state roster.State) int {
	switch {
	case state.Troubled():
		return 3
	case state == roster.Running:
		return 2
	case state.Present():
		return 1
	}
	return 0
}

// Count is the number of workers with that status.
func Count(workers []Worker, status Status) (count int) {
	for _, worker := range workers {
		if worker.Status == status {
			count++
		}
	}
	return count
}

// OtherFindings are those that Why does not tell of.
func (w Worker) OtherFindings() condition.List {
	if w.cause != "" {
		return w.Findings[1:]
	}
	return w.Findings
}
