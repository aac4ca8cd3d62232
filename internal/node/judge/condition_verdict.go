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

func nodeUnhealthy(f Facts) *condition.Condition {
	decision, n := f.Decision, &f.NodeManager
	if decision.Verdict != verdict.Unhealthy && !n.saysUnhealthy() {
		return nil
	}
	const thenWait = "; YARN takes the node back after the NodeManager's next check"
	cond := &condition.Condition{Blocks: decision.Enforced == verdict.Unhealthy || n.saysUnhealthy(), Cure: "fix what the report names" + thenWait}
	if decision.Verdict != verdict.Unhealthy { // it may know more: it has seen a disk that has been emptied since
		cond.Summary = "the NodeManager reports itself unhealthy: " + outsideText(n.Info.Report)
		cond.Vague, cond.Episode = true, causeOfReport(n.Info.Report)
		if f.isMended(f.before) {
			cond.Cure = "wait for the NodeManager's next check, as the fault is mended; " +
				"if YARN does not take the node back then, the NodeManager sees a fault that the exporter does not: read its report"
		}
		return cond
	}
	dir, disk := f.firstFailedDir(), f.fullDisk()
	if dir != nil {
		cond.Cure = dirCure(dir, disk) + thenWait
	} else if slices.Contains(decision.Reasons, verdict.ReasonScript) {
		cond.Cure = "fix what the script reports" + thenWait
	}
	var parts []string
	for _, reason := range decision.Reasons {
		switch reason {
		case verdict.ReasonLocalDirs:
			parts, cond.Episode = append(parts, failedDirs(decision.Local)), CauseDisks
		case verdict.ReasonLogDirs:
			parts, cond.Episode = append(parts, failedDirs(decision.Log)), CauseDisks
		case verdict.ReasonScript:
			parts = append(parts, "a health script says: "+outsideText(f.scriptLine()))
			cond.Episode = cmp.Or(cond.Episode, CauseScript)
		case verdict.ReasonException:
			parts = append(parts, f.addException(cond))
		}
	}
	cond.Summary = strings.Join(parts, "; ")
	if disk != nil && cond.Episode == CauseDisks {
		cond.Cause = condition.WithoutFigures(cond.Summary) + disk.Culprit()
		cond.Summary += "; " + disk.Clause()
	} else if dir != nil && dir.State == verdict.Errored {
		cond.Summary += "; " + outsideText(dir.Fault.Message)
	}
	if !cond.Blocks {
		cond.Cure = "fix what the script reports; the NodeManager does not run that script, so YARN goes on sending work"
	}
	return cond
}

// IsMended reports whether only the NodeManager's next check is missing for the node to be healthy.
func (s *Snapshot) IsMended() bool { return s.isMended(s.Readiness.Conditions) }

func (s *Snapshot) isMended(conditions condition.List) bool {
	n := &s.NodeManager
	if !n.saysUnhealthy() || n.Mismatch != verdict.CheckNotDue || s.Decision.Verdict != verdict.Healthy {
		return false
	}
	// A fault that the NodeManager's run of the script finds first looks the same, until our own next run.
	ran, unhealthy := s.EnforcedScript().Last.Ended, conditions.Named(NodeUnhealthy)
	return n.Report.Script == "" || unhealthy != nil && ran.After(unhealthy.Since) || ran.After(s.Time.Add(-n.CheckAge))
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

func dirCure(dir *Dir, fullDisk *diskuse.Usage) string {
	if fullDisk != nil {
		return spaceCure(*fullDisk)
	}
	if dir.State == verdict.Full {
		return "free space on the disk of " + dir.Path
	}
	return "repair " + dir.Path + ", or its mount"
}

func spaceCure(disk diskuse.Usage) string {
	if disk.Filler != nil {
		return "have its owner stop it, or run yarn application -kill " + disk.Filler.Name
	}
	return "free space on " + disk.MountPoint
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
	job := strings.TrimPrefix(ledger.Entries{container}.Whose(), "all of ")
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

func diskFilling(f Facts) *condition.Condition {
	disks := f.crowdedDisks()
	if len(disks) == 0 {
		return nil
	}
	disk := disks[0]
	state := "is past YARN's limit"
	cure := spaceCure(disk.Usage) + "; once too few directories are left, YARN kills every container here"
	// A notification keeps the first summary of a trouble, so the time that is left would soon be wrong there.
	if disk.timeToLimit > 0 {
		state = "will soon reach YARN's limit"
		cure += fmt.Sprintf("; about %s are left", disk.timeToLimit.Round(time.Second))
	}
	subject := "the disk " + disk.MountPoint + " " + state
	return &condition.Condition{Summary: subject + ": " + disk.Clause(), Cause: subject + disk.Culprit(), Cure: cure}
}
