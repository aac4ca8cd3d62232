package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/verdict"
)

// MendedText begins the sentence on a fault that is gone, while YARN still acts on it.
const MendedText = "the fault is mended, but YARN has not noticed yet"

// The last steps of the cures for a node that is unhealthy, and for one that has disks left.
const (
	ThenWait    = "YARN takes the node back after the NodeManager's next check"
	OrElseKills = "once too few directories are left, YARN kills every container here"
)

func nodeUnhealthy(f Facts) condition.Answer {
	switch {
	case f.Decision.Verdict == verdict.Unhealthy:
		return condition.Holds(unhealthyByOurVerdict(f))
	case f.NodeManager.saysUnhealthy(): // it may know more: it has seen a disk that has been emptied since
		return condition.Holds(unhealthyByItsReport(f))
	}
	return condition.ClearUnless(f.noVerdict())
}

func unhealthyByItsReport(f Facts) condition.Condition {
	report := f.NodeManager.Info.Report
	cond := condition.Condition{
		Blocks: true, Vague: true, Episode: causeOfReport(report), Cause: condition.WithoutFigures(report),
		Summary: "the NodeManager reports itself unhealthy: " + outsideText(report), Cure: "fix what the report names; " + ThenWait,
	}
	if f.isMended() {
		cond.Mended = MendedText + ": the NodeManager checks again " + f.NextCheck()
		cond.Cure = "wait for the NodeManager's next check, as the fault is mended; " +
			"if YARN does not take the node back then, the NodeManager sees a fault that the exporter does not: read its report"
	}
	return cond
}

func unhealthyByOurVerdict(f Facts) condition.Condition {
	decision := f.Decision
	cond := condition.Condition{
		Unhealthy: true, Blocks: decision.Enforced == verdict.Unhealthy || f.NodeManager.saysUnhealthy(),
		Cure: "fix what the report names; " + ThenWait,
	}
	dir, disk := f.firstFailedDir(), f.fullDisk()
	if dir != nil {
		cond.Cure = f.dirCure(dir, disk) + "; " + ThenWait
	} else if slices.Contains(decision.Reasons, verdict.ReasonScript) {
		cond.Cure = "fix what the script reports; " + ThenWait
	}
	var parts []string
	add := func(part, cause string) {
		parts = append(parts, part)
		cond.Cause += cause + ";"
	}
	for _, tally := range []verdict.Tally{decision.Local, decision.Log} {
		if tally.Verdict == verdict.Unhealthy {
			cond.Episode = CauseDisks
			add(failedDirs(tally), fmt.Sprint(tally.Kind, tally.Full > 0, tally.Errored > 0))
		}
	}
	if slices.Contains(decision.Reasons, verdict.ReasonScript) {
		cond.Episode = cmp.Or(cond.Episode, CauseScript)
		add("a health script says: "+outsideText(f.scriptLine()), condition.WithoutFigures(f.scriptLine()))
	}
	if slices.Contains(decision.Reasons, verdict.ReasonException) {
		add(f.addException(&cond), condition.WithoutFigures(f.NodeManager.Info.Report))
	}
	if disk != nil && cond.Episode == CauseDisks {
		cond.Culprit = disk.Culprit()
		add(disk.Clause(), "measured")
	} else if dir != nil && dir.State == verdict.Errored {
		add(outsideText(dir.Fault.Message), string(dir.Fault.Cause))
	}
	cond.Summary = strings.Join(parts, "; ")
	if !cond.Blocks {
		cond.Cure = "fix what the script reports; the NodeManager does not run that script, so YARN goes on sending work"
	}
	return cond
}

// isMended reports whether only the NodeManager's next check is missing for the node to be healthy.
func (f Facts) isMended() bool {
	n := &f.NodeManager
	if n.Mismatch != verdict.CheckNotDue || f.Decision.Verdict != verdict.Healthy {
		return false
	}
	// A fault that the NodeManager's run of the script finds first observations the same, until our own next run.
	ran, earlier := f.EnforcedScript().Last.Ended, f.before.Named(NodeUnhealthy)
	return n.Report.Script == "" || earlier != nil && ran.After(earlier.Since) || ran.After(f.Time.Add(-n.CheckAge))
}

// IsMended reports whether the NodeManager still reports a fault that is gone.
func (s *Snapshot) IsMended() bool {
	unhealthy := s.Conditions.Named(NodeUnhealthy)
	return unhealthy != nil && unhealthy.IsSeen() && unhealthy.Mended != ""
}

// NextCheck says by when the NodeManager repeats the check on which it differs from us.
// The NodeManager tells only of its last check of either kind, so the real time may be sooner.
func (s *Snapshot) NextCheck() string {
	n, interval := &s.NodeManager, s.Settings.Checker.Interval
	dirsFail := s.Decision.Local.Verdict == verdict.Unhealthy || s.Decision.Log.Verdict == verdict.Unhealthy
	if script := s.EnforcedScript(); n.Report.Script != "" || n.Info.Healthy && !dirsFail {
		interval = cmp.Or(script.Interval+script.Last.Duration, interval)
	}
	left := (interval - max(n.CheckAge, s.Time.Sub(n.MismatchSince))).Round(time.Second)
	if left <= 0 {
		return "any moment now"
	}
	return fmt.Sprintf("within about %s, by %s", left, s.Time.Add(left).UTC().Format("15:04:05 MST"))
}

// EnforcedScript is zero if the NodeManager runs none.
func (s *Snapshot) EnforcedScript() Script {
	if i := slices.IndexFunc(s.Scripts, isEnforced); i >= 0 {
		return s.Scripts[i]
	}
	return Script{}
}

// firstFailedDir is one of a kind that makes the node unhealthy, or nil.
func (s *Snapshot) firstFailedDir() *Dir {
	for i, dir := range s.Dirs {
		if dir.State.Failed() && s.Decision.TallyOf(dir.Kind).Verdict == verdict.Unhealthy {
			return &s.Dirs[i]
		}
	}
	return nil
}

func (f Facts) dirCure(dir *Dir, fullDisk *diskuse.Usage) string {
	if fullDisk != nil {
		return f.spaceCure(*fullDisk)
	}
	if dir.State == verdict.Full {
		return "free space on the disk of " + dir.Path
	}
	return "repair " + dir.Path + ", or its mount"
}

func (f Facts) spaceCure(disk diskuse.Usage) string {
	if disk.Filler == nil {
		return "free space on " + disk.MountPoint
	}
	return f.FillerCure(*disk.Filler)
}

// FillerCure says how to stop the application that fills a disk.
func (s *Snapshot) FillerCure(filler diskuse.Share) string {
	cure := "have its owner stop it, or run yarn application -kill " + filler.Name
	if key := s.Settings.Work.KeepsFiles; key != "" {
		cure += "; once it has ended, delete its files yourself, as " + key + " keeps them"
	}
	return cure
}

func outsideText(text string) string { return escape.Gist(escape.Secrets(text), 500) }

func causeOfReport(report string) condition.EpisodeCause {
	switch verdict.ClassifyReport(report) {
	case verdict.ClassDisksFull, verdict.ClassDiskErrors:
		return CauseDisks
	case verdict.ClassScript:
		return CauseScript
	}
	return CauseNodeManager
}

// scriptLine is the ERROR line of the script that fails, or of the one that YARN acts on if several do.
func (s *Snapshot) scriptLine() (line string) {
	for _, script := range s.Scripts {
		fails := script.Counted && script.Verdict == verdict.Unhealthy
		if fails && (script.Enforced || line == "") {
			line = cmp.Or(script.Last.Summary, script.Report)
		}
	}
	return line
}

// addException quotes the failure that has made the NodeManager declare itself unhealthy, as its report leaves out the root cause.
// It returns what to say of that.
func (f Facts) addException(cond *condition.Condition) string {
	log, report := &f.NodeManager.Log, "the NodeManager reports: "+outsideText(f.NodeManager.Info.Report)
	cond.Cure = "fix what is quoted, then restart the NodeManager, which stays unhealthy until then; " + f.logAdvice()
	container := log.DisabledBy
	if container == nil {
		cond.Quotes = log.LastError.Quotes
		if failed := f.Containers.evidence.Of(ledger.Launch); len(failed) > 0 {
			cond.Quotes = failed.Latest().Quotes
		}
		return report
	}
	cond.Quotes, cond.Since = container.Quotes, container.Last
	if !container.Ran {
		return report
	}
	cond.Cure = "the executor is sound: restart the NodeManager, and have the job's owner exit with another code, or it will disable each node that it reaches"
	job := container.Application
	if container.User != "" {
		job += " of " + container.User
	}
	cond.Culprit = container.Application
	return fmt.Sprintf("%s has exited with code %d, which YARN takes for a broken executor; %s", job, container.ExitCode, report)
}

func failedDirs(t verdict.Tally) string {
	how := "are full or have errors"
	switch {
	case t.Errored == 0 && t.Full == 0:
		return fmt.Sprintf("min-healthy-disks asks for more than all the %s directories", t.Kind)
	case t.Errored == 0:
		how = "are full"
	case t.Full == 0:
		how = "have errors"
	}
	return fmt.Sprintf("%d of %d %s directories %s", t.Full+t.Errored, t.Total(), t.Kind, how)
}

func diskFilling(f Facts) condition.Answer {
	disks := f.crowdedDisks()
	if len(disks) == 0 {
		return condition.ClearUnless(f.noDirs())
	}
	disk := disks[0]
	state := "is past YARN's limit"
	cure := f.spaceCure(disk.Usage) + "; " + OrElseKills
	// A notification keeps the first summary of a trouble, so the time that is left would soon be wrong there.
	if disk.timeToLimit > 0 {
		state = "will soon reach YARN's limit"
		cure += fmt.Sprintf("; about %s are left", disk.timeToLimit.Round(time.Second))
	}
	subject := "the disk " + disk.MountPoint + " " + state
	return condition.Holds(condition.Condition{Summary: subject + ": " + disk.Clause(), Cause: subject, Culprit: disk.Culprit(), Cure: cure})
}
