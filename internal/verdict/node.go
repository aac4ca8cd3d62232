// Package verdict is YARN's own rule for whether a node is healthy.
// It is pure functions over plain values: no I/O, clock or Prometheus.
package verdict

import (
	"slices"
)

// Verdict is healthy, unhealthy, or neither.
type Verdict string

// The verdicts.
const (
	Healthy   Verdict = "healthy"
	Unhealthy Verdict = "unhealthy"
	Unknown   Verdict = "unknown"
)

// Of turns a definite answer into a verdict.
func Of(healthy bool) Verdict {
	if healthy {
		return Healthy
	}
	return Unhealthy
}

// IsHealthy is nil while that is unknown.
func (v Verdict) IsHealthy() *bool {
	if v != Healthy && v != Unhealthy {
		return nil
	}
	return new(v == Healthy)
}

// IfKnown is the inverse of IsHealthy.
func IfKnown(healthy *bool) Verdict {
	if healthy == nil {
		return Unknown
	}
	return Of(*healthy)
}

// and is unhealthy if either side is, whatever the other turns out to be.
func (v Verdict) and(other Verdict) Verdict {
	if v == Healthy || other == Unhealthy {
		return other
	}
	return v
}

// Reason is the part of the decision that makes a node unhealthy or its verdict unknown.
type Reason string

// The reasons.
const (
	ReasonLocalDirs Reason = "local_dirs"
	ReasonLogDirs   Reason = "log_dirs"
	ReasonScript    Reason = "script"
	// ReasonException is the NodeManager's own decision after an internal error, which nothing outside it shows.
	ReasonException    Reason = "exception"
	ReasonDirs         Reason = "dirs"
	ReasonScripts      Reason = "scripts"
	ReasonConfig       Reason = "config"
	ReasonClientConfig Reason = "client_config"
	// These three say how the exporter differs from the NodeManager, so that its checks would not see what the NodeManager sees.
	ReasonOtherUser   Reason = "other_user"
	ReasonOtherGroup  Reason = "other_group"
	ReasonOtherMounts Reason = "other_mounts"
	// ReasonExporter is added when an input is unknown because the exporter is out of descriptors, memory or threads.
	ReasonExporter Reason = "exporter"
)

// Dir is one judged directory.
type Dir struct {
	Kind Kind
	Path string
	// Copies is how often the directory is listed. If that is twice, YARN counts it twice until it first fails.
	Copies int
	State  State
	Fault  Fault
}

// ScriptVerdict is one script's part in the verdict.
type ScriptVerdict struct {
	Verdict Verdict
	Report  string
	// Enforced is set when the NodeManager acts on the script.
	Enforced bool
}

// Node is the decision about one worker.
type Node struct {
	// Verdict counts every script that the policy counts. Enforced leaves out the scripts that the NodeManager ignores.
	Verdict, Enforced Verdict
	Reasons           []Reason
	Report            string
	Local, Log        Tally
}

// TallyOf returns the tally of the local or of the log directories.
func (n Node) TallyOf(kind Kind) Tally {
	if kind == Log {
		return n.Log
	}
	return n.Local
}

// Undecided is the decision when there are no usable settings.
func Undecided(reason Reason) Node {
	return Node{Verdict: Unknown, Enforced: Unknown, Reasons: []Reason{reason}}
}

// Decide gives a verdict only when it would be the same whatever the unknown inputs turn out to be.
func Decide(checker DiskChecker, dirs []Dir, scripts []ScriptVerdict) Node {
	node := Node{Local: checker.tally(Local, dirs), Log: checker.tally(Log, dirs)}
	disks := node.Local.Verdict.and(node.Log.Verdict)
	allScripts, enforcedScripts := Healthy, Healthy
	for _, script := range scripts {
		allScripts = allScripts.and(script.Verdict)
		if script.Enforced {
			enforcedScripts = enforcedScripts.and(script.Verdict)
		}
	}
	node.Verdict, node.Enforced = disks.and(allScripts), disks.and(enforcedScripts)
	node.Report = checker.report(node, dirs, scripts)

	addReason := func(part, verdict Verdict, reason Reason) {
		if part == verdict && node.Verdict == verdict {
			node.Reasons = append(node.Reasons, reason)
		}
	}
	addReason(node.Local.Verdict, Unhealthy, ReasonLocalDirs)
	addReason(node.Log.Verdict, Unhealthy, ReasonLogDirs)
	addReason(allScripts, Unhealthy, ReasonScript)
	addReason(disks, Unknown, ReasonDirs)
	addReason(allScripts, Unknown, ReasonScripts)
	return node
}

// WithException is the decision for a node whose NodeManager has declared itself unhealthy with this report.
func (n Node) WithException(report string) Node {
	if n.Verdict != Unhealthy {
		n.Reasons = nil // they say why it was unknown
	}
	n.Verdict, n.Enforced, n.Report, n.Reasons = Unhealthy, Unhealthy, report, append(slices.Clip(n.Reasons), ReasonException)
	return n
}

// Tally is the count of one kind's directories, and what follows from it.
type Tally struct {
	Kind                          Kind
	Good, Full, Errored, Unjudged int
	Verdict                       Verdict
	// Spare is how many more directories can fail, negative once too many have.
	// It is nil when some are unknown or no number of failures would make the node unhealthy.
	Spare *int
}

// Total is the number of directories as the NodeManager counts them.
func (t Tally) Total() int { return t.Good + t.Full + t.Errored + t.Unjudged }

func (c DiskChecker) tally(kind Kind, dirs []Dir) Tally {
	tally := Tally{Kind: kind}
	var goodCopies []int
	unjudgedCopies := 0
	for _, dir := range dirs {
		switch {
		case dir.Kind != kind:
		case dir.State == Good:
			tally.Good += dir.Copies
			goodCopies = append(goodCopies, dir.Copies)
		case dir.State == Full:
			tally.Full++
		case dir.State == Errored:
			tally.Errored++
		default:
			tally.Unjudged++
			unjudgedCopies += dir.Copies
		}
	}
	failed := tally.Full + tally.Errored
	atBest, atWorst := c.enough(tally.Good+unjudgedCopies, failed), c.enough(tally.Good, failed+tally.Unjudged)
	tally.Verdict = Of(atBest)
	if atBest != atWorst {
		tally.Verdict = Unknown
	}
	if tally.Unjudged == 0 && !c.enough(0, tally.Total()) {
		tally.Spare = new(c.spare(goodCopies, tally.Good, failed))
	}
	return tally
}

// enough applies min-healthy-disks. With no directories at all the share is NaN, which passes.
func (c DiskChecker) enough(good, failed int) bool {
	tooFew := float32(good)/float32(good+failed) < c.MinHealthy
	return !c.Enabled || !tooFew
}

func (c DiskChecker) spare(goodCopies []int, good, failed int) int {
	if !c.enough(good, failed) {
		toRecover := 1
		for toRecover < failed && !c.enough(good+toRecover, failed-toRecover) {
			toRecover++
		}
		return -toRecover
	}
	slices.Sort(goodCopies)
	spare := 0
	for _, copies := range slices.Backward(goodCopies) { // the worst order to lose them in
		good, failed = good-copies, failed+1
		if !c.enough(good, failed) {
			break
		}
		spare++
	}
	return spare
}
