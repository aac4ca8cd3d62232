// Package fleet asks every worker's exporter for its answers, has package compare hold them against each other, and puts them in one table.
package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/incident"
)

// Plan is why a worker is out of service on purpose, so that its trouble does not count. It is empty for one that is in service.
type Plan string

// The plans.
const (
	Draining    Plan = "draining" // DECOMMISSIONING
	Maintenance Plan = "maintenance"
	Stopped     Plan = "stopped" // SHUTDOWN or gone from an elastic cluster, and its exporter is gone too
)

// Statuses lists every value of a Worker's Status, in the table's order: the plans come just before healthy.
func Statuses() (statuses []string) {
	for _, status := range condition.Statuses() {
		if status == condition.Healthy {
			statuses = append(statuses, string(Draining), string(Maintenance), string(Stopped))
		}
		statuses = append(statuses, status.Words())
	}
	return statuses
}

// View is one round's result. It is immutable.
type View struct {
	// Time is when the round began, and Listed when the ResourceManager gave the workers' states.
	Time, Listed time.Time
	// Workers has the worst first.
	Workers []Worker
	// Decommissioned are those that were taken out with a finding. Only reports show them: no alert may fire for a host that is gone for good.
	Decommissioned []Worker
	// Everywhere says whether work fails on most workers.
	Everywhere condition.Answer
	Failing    []Application
	// FinishTasks has the applications whose work has succeeded somewhere in the last few minutes.
	FinishTasks map[string]bool
	// Traced is nil unless the round has named an application.
	Traced *compare.Trace
	// Panic is nil unless the comparison of a worker has panicked.
	Panic *condition.Panic
}

// Worker is one host, as the ResourceManager, its own exporter and its peers see it. A nil field is unknown.
type Worker struct {
	Host    string       `json:"host"`
	Rack    string       `json:"rack,omitempty"`
	URL     string       `json:"url,omitempty"` // of its own page
	State   roster.State `json:"state"`         // the worst, if it has several NodeManagers
	Status  string       `json:"status"`        // its Plan, or else Judged in words
	Healthy *bool        `json:"healthy"`
	Ready   *bool        `json:"ready"`
	Since   time.Time    `json:"since,omitzero"`
	// SinceAtLeast is set if the trouble may have begun before Since.
	SinceAtLeast bool   `json:"since_at_least,omitempty"`
	Why          string `json:"why"`
	// Conditions names those of Own, as its digest has them, and of Findings, which only the fleet can see.
	Conditions []condition.Name `json:"conditions,omitempty"`
	Own        condition.List   `json:"own_conditions,omitempty"`
	Findings   condition.List   `json:"findings,omitempty"`
	// Episodes are those that findings have caused. The worker's own page has the others.
	Episodes []condition.Episode `json:"episodes,omitempty"`
	// HeldBy has the applications that a draining node waits for.
	HeldBy []string `json:"held_by,omitempty"`

	// Judged is the worse of its own status and the comparison's, whether there is a Plan or not.
	Judged condition.Status `json:"-"`
	Plan   Plan             `json:"-"`
	// Tracker follows the findings.
	Tracker condition.Tracker `json:"-"`
	// Incidents are those that findings have caused.
	Incidents incident.List `json:"-"`
	// Proven and FailedApplications are for the gate; see digest.Details and compare.Outcome.
	Proven             *int `json:"-"`
	FailedApplications int  `json:"-"`
	// HasAnswered is set if its exporter has sent a digest.
	HasAnswered bool `json:"-"`
	// Filler is the id of the application that fills one of its disks, by its own word.
	Filler string `json:"-"`

	// Lead is the condition that Why tells of, or nil. Others are the rest.
	Lead   *digest.Condition  `json:"-"`
	Others []digest.Condition `json:"-"`
	// Remark is what no condition says, such as that it is in maintenance or that its exporter is silent.
	Remark string `json:"-"`

	maintenance time.Time
	// remarkCause is Remark without what is particular to this host.
	remarkCause string
	// lastFailure is the kind of the latest failure that may be the node's.
	lastFailure uint32
}

// Application is one whose tasks or containers fail.
type Application struct {
	ID   string `json:"application"`
	User string `json:"user"`
	How  string `json:"how"`
	// Unit is tasks or containers. It is what Failed and Total count.
	Unit   string `json:"unit"`
	Failed int    `json:"failed"`
	Total  int    `json:"containers"`
	// Reached counts the workers that have run it, and FailsOn those with a failure. Hosts names those with the most.
	Reached int      `json:"workers"`
	FailsOn int      `json:"failing_workers"`
	Hosts   []string `json:"hosts"`
}

// newView takes the workers in the order in which they were compared.
func newView(now time.Time, workers []Worker, result compare.Result) *View {
	const maxHosts = 5
	view := &View{Time: now, Workers: workers, Everywhere: result.Everywhere, FinishTasks: result.FinishTasks}
	for _, app := range result.Failing {
		shown := Application{
			ID: digest.Name(app.ID), User: digest.Name(app.User), How: digest.Name(app.How),
			Unit: app.Unit.String(), Failed: app.Failed, Total: app.Total, Reached: app.Reached, FailsOn: len(app.FailsOn),
		}
		for _, i := range app.FailsOn[:min(len(app.FailsOn), maxHosts)] {
			shown.Hosts = append(shown.Hosts, workers[i].Host)
		}
		view.Failing = append(view.Failing, shown)
	}
	for i := range workers {
		workers[i].addFindings(result.Workers[i])
		workers[i].addPlan()
		view.Panic = cmp.Or(view.Panic, result.Workers[i].Panic)
	}
	order := Statuses()
	slices.SortStableFunc(workers, func(a, b Worker) int {
		return cmp.Or(
			slices.Index(order, a.Status)-slices.Index(order, b.Status),
			severity(b.State)-severity(a.State),
			min(1, len(b.Conditions))-min(1, len(a.Conditions)),
		)
	})
	return view
}

// addOwnAnswers also gives the comparison its part of the reply.
func (w *Worker) addOwnAnswers(reply *digest.Digest, seen *compare.Worker) {
	w.Others = digest.Bounded(reply.Conditions)
	for _, c := range w.Others {
		w.Own, w.Conditions = append(w.Own, c.Condition), append(w.Conditions, c.Name)
	}
	seen.Status, seen.Own = condition.ParseStatus(reply.Headline), w.Own
	seen.Details, seen.Maintenance = &reply.Details, reply.Maintenance
	w.Healthy, w.Ready, w.maintenance = reply.Healthy, reply.Ready, reply.Maintenance
	w.Proven, w.Filler = reply.Details.Proven, reply.Details.Filler
	for _, batch := range reply.Details.Batches {
		if batch.Failed > 0 && batch.Origin.MayBeTheNode() {
			w.lastFailure = batch.Kind
		}
	}
	if seen.Status == condition.Unknown || seen.Status != condition.Healthy && w.Own == nil {
		w.Remark, w.remarkCause = digest.Sentence(reply.HeadlineReason), digest.Name(reply.Cause)
	}
}

func (w *Worker) addFindings(outcome compare.Outcome) {
	w.Tracker, w.Judged, w.FailedApplications = outcome.Tracker, outcome.Status, outcome.FailedApplications
	w.Findings, w.Episodes = outcome.Conditions, outcome.Episodes.Recent
	for _, finding := range w.Findings {
		w.Conditions = append(w.Conditions, finding.Name)
		w.Others = append(w.Others, digest.Condition{Condition: finding, Group: w.groupOf(finding)})
	}
	w.chooseLead()
	// It is ready only if both it and the comparison say so, and not ready if either does.
	if ready := outcome.Ready(); ready != nil && !*ready || ready == nil && !w.Own.Block() {
		w.Ready = ready
	}
}

// groupOf tells black holes apart by their failures if they have no line to quote.
func (w *Worker) groupOf(finding condition.Condition) string {
	if finding.Name == compare.FailHere && finding.Quotes == nil {
		finding.Culprit = strconv.Itoa(int(w.lastFailure))
	}
	return digest.GroupOf(finding, w.Host)
}

func (w *Worker) addPlan() {
	switch {
	case w.Plan == Stopped:
	case !w.maintenance.IsZero():
		w.Plan, w.Since, w.SinceAtLeast = Maintenance, w.maintenance, false
		w.Explain("in maintenance")
	case w.State == roster.Decommissioning:
		w.Plan, w.Ready = Draining, new(false)
		if len(w.HeldBy) == 0 {
			w.Explain("draining")
		} else {
			w.Explain("draining, held by " + condition.Listed(w.HeldBy))
		}
	}
	w.Status = cmp.Or(string(w.Plan), w.Judged.Words())
}

// Explain puts a sentence before Why and Remark. Only workers with the same sentence then share a line.
func (w *Worker) Explain(sentence string) {
	before := func(text string) string { return strings.TrimSuffix(sentence+"; "+text, "; ") }
	w.Why, w.Remark, w.remarkCause = before(w.Why), before(w.Remark), before(w.remarkCause)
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

// NotReady has why, for each host that is not.
func (v *View) NotReady() map[string]string {
	reasons := map[string]string{}
	for _, w := range v.Workers {
		// A worker that only fails its containers is still given them, so no work waits for it.
		takesWork := w.isBlackHole() || slices.Contains(w.Conditions, "containers_cannot_start")
		if w.Ready != nil && !*w.Ready && !takesWork {
			reasons[w.Host] = cmp.Or(w.Why, w.Status)
		}
	}
	return reasons
}

// isBlackHole is false once the worker is stopped, although it keeps the finding.
func (w Worker) isBlackHole() bool {
	finding := w.Findings.Named(compare.FailHere)
	return finding != nil && finding.Blocks
}

// HostsWith lists those that have the condition. It may be called on nil.
func (v *View) HostsWith(name condition.Name) (hosts []string) {
	for _, w := range cmp.Or(v, &View{}).Workers {
		if slices.Contains(w.Conditions, name) {
			hosts = append(hosts, w.Host)
		}
	}
	return hosts
}

// Count is the number of workers with that Status.
func Count(workers []Worker, status string) (count int) {
	for i := range workers {
		if workers[i].Status == status {
			count++
		}
	}
	return count
}
