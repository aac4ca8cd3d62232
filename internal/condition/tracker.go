package condition

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"time"
)

// EvidenceTime is how long evidence counts, so that a node that gets no more work does not stay accused.
const EvidenceTime = 15 * time.Minute

// Tracker follows the conditions of one worker or cluster over time. It is a value: Table.Track returns the next one.
type Tracker struct {
	History
	last Result
}

// History is the part of a Tracker that a single check can save for the next one.
type History struct {
	// Started and Time are those of the first and the latest observation.
	Started time.Time `json:"started,omitzero"`
	Time    time.Time `json:"time"`
	// Unanswered are the checks that have answered only unknown so far, as one does while a health script first runs.
	Unanswered []Name        `json:"unanswered,omitempty"`
	Lives      map[Name]Life `json:"conditions,omitempty"`
	Notices    NoticeHistory `json:"notices,omitempty"`
}

// hasAnswer reports whether the check has ever answered holds or clear.
func (h History) hasAnswer(name Name) bool {
	return !h.Time.IsZero() && !slices.Contains(h.Unanswered, name)
}

// Last is the result of the latest observation.
func (t Tracker) Last() Result { return t.last }

// Observation is what the tracker needs to know beside the checks' answers.
type Observation struct {
	Time time.Time
	// Status is what is known without the table, such as YARN's verdict. The result is never better. Empty means healthy.
	Status Status
	// Doubt is a gap in the evidence that belongs to no single row. It makes readiness unknown.
	Doubt string
	// ReadinessNotAsked keeps an unknown readiness out of the status, for an operator who wants only the verdict.
	ReadinessNotAsked bool
	// Maintenance is when the node's maintenance began, or zero.
	Maintenance time.Time
	// AwayByPlan is set while a node joins the cluster, or after its decommission. That it takes no work then begins no episode.
	AwayByPlan bool
	// OtherCulprit is set if the present trouble turns out to be somebody else's doing than the latest episode was.
	OtherCulprit bool
}

// Result is what every headline, exit code, metric and notification shows.
type Result struct {
	Status Status
	// Conditions are those that hold, and then those that held until their check became unknown.
	Conditions List
	// Lines are the brief rows that hold.
	Lines List
	// Doubt says why readiness is unknown, and is empty if it is known. Gaps are other reasons for an unknown status.
	Doubt string
	Gaps  []string
	// Notices has one for each condition, unless its cause keeps changing.
	Notices  []Notice
	Holds    []RelapseHold
	Episodes Episodes
	// Panic is nil unless it is why the status is unknown.
	Panic *Panic
}

// Ready says whether YARN can run work. It is nil while that is unknown.
func (r Result) Ready() *bool {
	if r.Doubt != "" || r.Status == "" {
		return nil
	}
	return new(!r.Conditions.Block())
}

// Problems has a sentence for each condition and line that puts the status in trouble.
func (r Result) Problems() (sentences []string) {
	for _, c := range slices.Concat(r.Conditions, r.Lines) {
		if c.IsSeen() && (c.Blocks || c.Unhealthy || r.Lines.Named(c.Name) != nil) {
			sentences = append(sentences, c.Summary)
		}
	}
	return sentences
}

// Track runs every check. If one panics, the tracker stays as it is, and the result is unknown.
func (table Table[Facts]) Track(t Tracker, facts Facts, seen Observation) (next Tracker, result Result) {
	if bug := Guard(func() { next = table.track(t, facts, seen) }); bug != nil {
		return t, t.AfterPanic(bug)
	}
	return next, next.last
}

func (table Table[Facts]) track(t Tracker, facts Facts, seen Observation) Tracker {
	next := Tracker{History: History{Started: cmp.Or(t.Started, t.Time, seen.Time), Time: seen.Time}, last: Result{Doubt: seen.Doubt}}
	result := &next.last
	for _, row := range table {
		answer := row.Check(facts)
		c := row.condition(answer, t, seen.Time)
		switch {
		case c != nil && row.Brief:
			result.Lines = append(result.Lines, *c)
		case c != nil:
			result.Conditions = append(result.Conditions, *c)
		}
		if answer.Gap != "" {
			result.addGap(answer.Gap, row.Need, c)
		}
		if answer.Gap != "" && !t.hasAnswer(row.Name) {
			next.Unanswered = append(next.Unanswered, row.Name)
		}
		if !row.Brief {
			next.addLife(row.Name, t.Lives[row.Name].next(c, seen.Time, row.AlertWait, row.Hold))
		}
	}
	slices.SortStableFunc(result.Conditions, func(a, b Condition) int { return a.rank() - b.rank() })
	if result.Conditions.Block() {
		result.Doubt = ""
	}
	inDoubt := result.Doubt != "" && !seen.ReadinessNotAsked
	result.Status = result.status(cmp.Or(seen.Status, Healthy), inDoubt)
	next.Notices, result.Notices = t.Notices.next(result.Conditions, seen.Time)
	result.Episodes = t.last.Episodes.next(result.Conditions, seen, t.History, inDoubt)
	return next
}

// condition completes the one that holds. An unknown answer clears nothing, so it returns the earlier one.
func (row Row[Facts]) condition(answer Answer, t Tracker, now time.Time) *Condition {
	life := t.Lives[row.Name]
	if answer.Condition != nil {
		c := *answer.Condition
		c.Name, c.Episode = row.Name, cmp.Or(c.Episode, row.Episode)
		if !life.Since.IsZero() {
			c.Since, c.SinceAtLeast = life.Since, life.SinceAtLeast
			return &c
		}
		if c.Since.IsZero() || c.Since.After(now) {
			c.Since = now
		}
		// Evidence from before the exporter's start, such as the end of a log, need not reach back to the trouble's start.
		c.SinceAtLeast = c.SinceAtLeast || !t.hasAnswer(row.Name) || !c.Since.After(t.Started)
		return &c
	}
	earlier := t.last.Conditions.Named(row.Name)
	if answer.Gap == "" || earlier == nil {
		return nil
	}
	kept := *earlier
	kept.LastSeen = cmp.Or(kept.LastSeen, t.Time)
	// Optional evidence may never come back, and its alert must not fire for ever.
	if row.Need == Optional && now.Sub(kept.LastSeen) > EvidenceTime {
		return nil
	}
	return &kept
}

// addGap takes the condition that held before the gap, or nil.
func (r *Result) addGap(gap string, need Need, kept *Condition) {
	switch {
	case need == ForReadiness, kept != nil && kept.Blocks:
		r.Doubt = cmp.Or(r.Doubt, gap)
	case slices.Contains(r.Gaps, gap):
	case need == ForStatus, kept != nil && kept.Unhealthy:
		r.Gaps = append(r.Gaps, gap)
	}
}

func (r Result) status(status Status, inDoubt bool) Status {
	if inDoubt || len(r.Gaps) > 0 {
		status = Worse(status, Unknown)
	}
	if r.Conditions.Block() {
		status = Worse(status, NotReady)
	}
	if slices.ContainsFunc(slices.Concat(r.Conditions, r.Lines), func(c Condition) bool { return c.Unhealthy && c.IsSeen() }) {
		status = Unhealthy
	}
	return status
}

// Panic is a bug in the exporter. It says nothing about the node or the cluster.
type Panic struct {
	Message, Stack string
}

// Guard returns nil unless the work panics. An unguarded panic would end the process with exit code 2, which means unhealthy.
func Guard(work func()) (bug *Panic) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Panic: // passed on from another goroutine
			bug = cause
		default:
			bug = &Panic{Message: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	work()
	return nil
}

func (p *Panic) Error() string { return "the exporter has met a bug of its own: " + p.Message }

// AfterPanic is the result while the checks cannot run. Every answer is unknown, so nothing is cleared.
func (t Tracker) AfterPanic(bug *Panic) Result {
	result := Result{Status: Unknown, Doubt: bug.Error(), Panic: bug, Notices: t.last.Notices, Holds: t.last.Holds, Episodes: t.last.Episodes}
	for _, c := range t.last.Conditions {
		c.LastSeen = cmp.Or(c.LastSeen, t.Time)
		result.Conditions = append(result.Conditions, c)
	}
	return result
}
