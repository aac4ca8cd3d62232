package fleet

import (
	"slices"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
)

// chooseLead takes the condition that says most out of Others, and makes Why from it.
func (w *Worker) chooseLead() {
	w.Why = w.Remark
	if w.Findings.Named(compare.FailHere) != nil {
		// This warning only asks whether the node is at fault, which the finding answers.
		w.Others = slices.DeleteFunc(w.Others, func(c digest.Condition) bool { return c.Name == "containers_failing" })
	}
	name := w.nameOfLead()
	i := slices.IndexFunc(w.Others, func(c digest.Condition) bool { return c.Name == name })
	if i < 0 {
		return
	}
	lead := w.Others[i]
	w.Lead, w.Others = &lead, slices.Delete(w.Others, i, i+1)
	w.Since, w.SinceAtLeast, w.Why = lead.Since, lead.SinceAtLeast, lead.Summary
	if w.Findings.Named(name) != nil && len(lead.Quotes) > 0 {
		w.Why += ": " + lead.Quotes[0].Text
	}
	if !lead.IsSeen() {
		w.Why = "last seen at " + lead.LastSeen.UTC().Format("15:04:05 MST") + ": " + w.Why
	}
	if !w.HasAnswered { // how its exporter fails to answer does not part the hosts that have this condition
		w.remarkCause = "silent"
	}
	if w.IsTakenOut() {
		w.dropAdviceToStart()
	}
}

// nameOfLead is empty if Remark says most.
func (w *Worker) nameOfLead() condition.Name {
	saysItself := len(w.Own) > 0 && w.Remark == ""
	takenOutFor := w.takenOutFor()
	switch {
	case takenOutFor != "":
		return takenOutFor
	case w.Findings.Block() && !w.Own.Block(): // a fault that the worker has found itself says more than the comparison does
		return w.Findings[0].Name
	case saysItself && len(w.Others) > 0:
		return w.Others[0].Name
	case len(w.Findings) > 0 && w.Remark == "":
		return w.Findings[0].Name
	}
	return ""
}

// IsTakenOut reports whether it had a finding until it was stopped, drained or switched off, and so must not come back unrepaired.
func (w *Worker) IsTakenOut() bool { return w.takenOutFor() != "" }

func (w *Worker) takenOutFor() condition.Name {
	for _, finding := range w.Findings {
		isSwitchedOff := finding.Name == compare.FailHere && !finding.IsSeen() && !w.HasAnswered
		if finding.Cause == compare.OutOfService || isSwitchedOff {
			return finding.Name
		}
	}
	return ""
}

// dropAdviceToStart is for a worker that IsTakenOut. The cure of what keeps work off it would put it back unrepaired.
func (w *Worker) dropAdviceToStart() {
	for i := range w.Others {
		if w.Others[i].Blocks {
			w.Others[i].Cure = ""
		}
	}
	for i := range w.Own {
		if w.Own[i].Blocks {
			w.Own[i].Cure = ""
		}
	}
}
