package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/verdict"
)

// A job can break any step of its own start, and can print anything. So neither the step that fails nor the error
// proves that the node is at fault.

const (
	// notableShare is the share of a node's containers that one cause must fail. Bad luck with jobs stays below it.
	notableShare = 0.1
	// VirtualMemoryAdvice names the settings behind such a kill.
	VirtualMemoryAdvice = "a JVM reserves far more address space than it uses, " +
		"so set yarn.nodemanager.vmem-check-enabled to false, or raise yarn.nodemanager.vmem-pmem-ratio"
)

func containersCannotStart(f Facts) condition.Answer {
	if !f.hasContainers() {
		return condition.ClearUnless(f.noInfo())
	}
	if cond := noWritableDir(f); cond != nil {
		return condition.Holds(*cond)
	}
	var unproven *condition.Condition
	for _, selfTest := range f.Containers.selfTests {
		if !selfTest.Fails {
			continue
		}
		cond := failedSelfTest(f, selfTest)
		if cond.Blocks {
			return condition.Holds(*cond)
		}
		// Jobs may bring their own Java, and no container is given a failed directory.
		mayBeNeedless := selfTest.Kind == SelfTestJava || selfTest.isInFailedDir(f.Dirs)
		hasOwnWarning := selfTest.Kind == selfTestExec
		if unproven == nil && !hasOwnWarning && (!mayBeNeedless || cond.Quotes != nil) {
			unproven = cond
		}
	}
	if cond := cmp.Or(failedStarts(f), unproven); cond != nil {
		return condition.Holds(*cond)
	}
	return condition.ClearUnless(f.hungLog())
}

// noWritableDir needs no failed container as proof: each one needs a local and a log directory.
func noWritableDir(f Facts) *condition.Condition {
	for _, kind := range []verdict.Kind{verdict.Local, verdict.Log} {
		inUse := slices.DeleteFunc(slices.Clone(f.Dirs), func(dir Dir) bool { return dir.Kind != kind || dir.State.Failed() })
		if len(inUse) == 0 || slices.ContainsFunc(inUse, func(dir Dir) bool { return !dir.refusesWrites() }) {
			continue
		}
		return &condition.Condition{
			Blocks: true, Cause: inUse[0].Path,
			Summary: fmt.Sprintf("containers cannot start: no %s directory can be written, although YARN counts %s as good", kind, inUse[0].Path),
			Cure:    "read the kernel's log, then repair the filesystem of " + inUse[0].Path + " or replace its disk",
		}
	}
	return nil
}

// failedSelfTest blocks only once the fault has been seen to matter: a cluster of Docker jobs needs no Java on the host, for one.
func failedSelfTest(f Facts, selfTest SelfTest) *condition.Condition {
	c := f.Containers
	fault, cure := selfTest.fault()
	cond := &condition.Condition{Summary: "containers cannot start: " + fault, Cause: fault, Cure: cure}
	if earlier := f.before.Named(CannotStart); earlier != nil && earlier.Cause == fault && earlier.Blocks {
		cond.Blocks, cond.Quotes = selfTest.Kind == SelfTestJava || c.lastStart.Before(earlier.Since), earlier.Quotes
	}
	explained := c.evidence.Where(selfTest.explains)
	switch {
	case len(explained) == 0:
		isEverywhere := selfTest.Kind == selfTestExec && len(noExecDirs(f.Snapshot, f.seen)) == f.Decision.Local.Total()
		cond.Blocks = cond.Blocks || isEverywhere && c.lastStart.IsZero() || c.unexplained >= inARow && selfTest.User == ""
		return cond
	case selfTest.Kind == SelfTestJava: // without their stderr, a job's typo has the same exit code
		cond.Blocks = explained.Latest().Output != "" || explained.Count() >= inARow
	default: // the fault may be on one disk of many, or in one user's directory
		cond.Blocks = explained[0].Accepted.After(c.lastStart)
	}
	cond.Since, cond.Quotes = explained[0].First, explained.Latest().Quotes
	if !cond.Blocks {
		cond.Summary = "some " + cond.Summary
	}
	return cond
}

// failedStarts blames the node if several users' containers fail alike, or if they fail in a step that no job can affect.
// A download needs HDFS, so its failure proves nothing of this host. Nor does a failure whose cause is unknown.
func failedStarts(f Facts) *condition.Condition {
	suspect := func(entry *ledger.Entry) bool {
		return entry.Cause == ledger.Launch && entry.Origin.MayBeTheNode() && (len(entry.Quotes) > 0 || entry.Output != "")
	}
	for _, group := range f.Containers.noStartSince(f.fresh(f.Containers.evidence).Where(suspect)).Alike() {
		ofNode := group[0].Origin == ledger.OfNode && group.Count() >= inARow
		if ofNode || ofSeveralOwners(group) {
			cure := "stop its NodeManager, unless you can fix what is quoted at once"
			if f.asOfStop {
				cure = "fix what is quoted"
			}
			if quotes := group.Latest().Quotes; len(quotes) > 0 && shortage.MatchString(quotes[0].Text) {
				cure = f.shortageCure(quotes[0].Text)
			}
			return &condition.Condition{
				Blocks: true, Since: group[0].First, Quotes: quotesOf(group), Cause: group[0].What(),
				Summary: fmt.Sprintf("%d containers in a row could not start, %s", group.Count(), group.Whose()),
				Cure:    cure + "; this clears when a container starts, at a restart, or after 15 minutes without such a failure; " + f.logAdvice(),
			}
		}
	}
	return nil
}

// quotesOf has the containers' own line first.
func quotesOf(group ledger.Entries) []condition.Quote {
	return slices.Concat(group.QuoteOutput(), group.Latest().Quotes)
}

// containersFailing is for failures that do not prove the node broken. It never blocks.
func containersFailing(f Facts) condition.Answer {
	c := f.Containers
	if !f.hasContainers() || containersCannotStart(f).Condition != nil {
		return condition.ClearUnless(f.noInfo())
	}
	const compare = "look at the cluster's status page, as only it can tell whether this node or the jobs are at fault; "
	if c.unexplained >= inARow {
		return condition.Holds(condition.Condition{
			Summary: fmt.Sprintf("%d containers in a row have failed, which may be the jobs' fault or the node's", c.unexplained),
			Cure:    compare + f.logAdvice(),
		})
	}
	accepted := c.evidence.Containers().Where(func(entry *ledger.Entry) bool { return entry.Cause != ledger.Refused })
	// A log that shows only the tasks that fail says nothing of their share.
	tasks := c.evidence.Tasks().Where(func(entry *ledger.Entry) bool { return !entry.Inconclusive })
	for _, group := range slices.Concat(accepted.Failures().Alike(), tasks.Failures().Alike()) {
		latest, peers := group.Latest(), accepted
		if latest.IsTask() {
			peers = tasks
		}
		if len(f.fresh(group)) == 0 || !isSuspicious(group, peers) || isOver(group, peers) {
			continue
		}
		cond := condition.Condition{
			Since: group[0].First, Quotes: quotesOf(group), Cause: latest.What(),
			Summary: fmt.Sprintf("%d of %d %s, %s, %s", group.Distinct(), peers.Distinct(), latest.Unit(), group.Whose(), latest.What()),
			Cure:    compare + "yarn logs -containerId " + latest.Container + " shows the latest one's output",
		}
		switch {
		case latest.ExitCode == ledger.SIGKILL:
			cond.Summary += ", as from the kernel's OOM killer"
			cond.Cure = "look for the OOM killer in journalctl -k; if it is there, lower yarn.nodemanager.resource.memory-mb, or find what else uses the host's memory; " +
				"if not, somebody else has sent the signal, maybe the jobs themselves"
		case latest.Cause == ledger.VirtualMemory:
			cond.Summary += " under yarn.nodemanager.vmem-check-enabled"
			cond.Cure = VirtualMemoryAdvice
		}
		return condition.Holds(cond)
	}
	return condition.ClearUnless(f.lostLog())
}

// isSuspicious reports whether a group of failures that are alike follows no single job. One job's bug must not raise a warning on every node.
func isSuspicious(group, peers ledger.Entries) bool {
	example, share := group[0], float64(group.Distinct())/float64(peers.Distinct())
	if group.Distinct() < inARow || !example.Origin.MayBeShared() {
		return false
	}
	// What the host has done to a container needs no second user to be worth a look.
	isKill := example.Cause == ledger.VirtualMemory || example.Cause == ledger.Signal && example.ExitCode == ledger.SIGKILL
	isByHost := isKill || example.Cause.BeforeCommand() && example.Origin != ledger.OfJob && example.Output == ""
	// An exit code alone makes little alike, unless it is the shell's for a command that it cannot run.
	isVague := example.Ran && !isKill && example.Output == "" && example.ExitCode != 126 && example.ExitCode != 127
	if isVague {
		return ofSeveralOwners(group) && share >= 0.5
	}
	// On a cluster with one user nobody else can fail. There the sign is that nothing works any more.
	inSequence := group
	if works := peers.Where(func(entry *ledger.Entry) bool { return !entry.Cause.IsFailure() && !entry.IsAM }); works != nil {
		inSequence = group.After(works.Latest().Last)
	}
	return (isByHost || ofSeveralOwners(group)) && share >= notableShare || len(inSequence.Applications()) >= inARow || isByHost && inSequence.Count() >= inARow
}

// isOver reports whether so many of their peers have ended well since the last of these failures that, at their former rate, several more would have failed.
func isOver(group, all ledger.Entries) bool {
	const expectedFailures = 7 // the chance of none is then under one in a thousand
	last := group.Latest().Last
	since := all.Where(func(entry *ledger.Entry) bool { return entry.Cause == ledger.Succeeded && entry.First.After(last) }).Count()
	during := all.After(group[0].First.Add(-time.Nanosecond)).Count() - since
	return since*group.Count() >= expectedFailures*during
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
