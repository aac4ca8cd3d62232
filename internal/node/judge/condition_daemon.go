package judge

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/follow"
)

const (
	// loopStarts is how many starts within follow.LoopWindow make a restart loop.
	loopStarts = 4
	// settledAfter is how long a NodeManager must stay up for a restart loop to count as over.
	settledAfter = 2 * time.Minute
	// errorTime is how long an ordinary error may be taken for part of the present trouble.
	errorTime = 2 * time.Minute
)

// The causes of a NodeManager's end that may have been an operator's doing.
const wasStopped, wasDecommissioned, wasKilled = "stopped", "decommissioned", "killed"

// recentStarts goes by the source that shows the most, as any of them may have missed some.
func (f Facts) recentStarts() (starts []time.Time) {
	sources := [][]time.Time{f.seen.Config.StartTimes, f.NodeManager.Log.Starts}
	if f.seen.Log != nil {
		// While one runs, a later start is that of a second NodeManager, which cannot have its ports.
		isSecond := func(start time.Time) bool { return f.seen.alive() && start.Sub(f.NodeManager.Started) > 2*time.Second }
		sources = append(sources, slices.DeleteFunc(slices.Clone(f.seen.Log.Value.OutputStarts), isSecond))
	}
	// A start lies in the future after the clock was stepped back. How long ago it was is then unknown.
	isNotRecent := func(start time.Time) bool {
		age := f.Time.Sub(start)
		return age > follow.LoopWindow || age < -time.Minute
	}
	for _, source := range sources {
		if recent := slices.DeleteFunc(slices.Clone(source), isNotRecent); len(recent) > len(starts) {
			starts = recent
		}
	}
	return starts
}

func restartLoop(f Facts) condition.Answer {
	n, starts := &f.NodeManager, f.recentStarts()
	if len(starts) < loopStarts {
		return condition.ClearUnless(f.noStartTimes())
	}
	hasSettled := n.running() && f.Time.Sub(starts[len(starts)-1]) >= settledAfter
	cond := condition.Condition{
		Since: starts[0], Blocks: !hasSettled,
		Summary: fmt.Sprintf("the NodeManager has started %d times in the last %.0f minutes", len(starts), follow.LoopWindow.Minutes()),
		Quotes:  n.Log.PreviousEnd, Cure: "stop what restarts it until you have fixed why it ends; " + f.logAdvice(),
	}
	if down := nodeManagerDown(f).Condition; down != nil && n.PID == 0 && down.Quotes != nil {
		cond.Quotes = down.Quotes
	}
	return condition.Holds(cond)
}

// isDown is false with a client's configuration, whose ports are only guesses.
func (f Facts) isDown() bool {
	return f.NodeManager.Liveness == Down && !f.Settings.ClientOnly
}

// recoveryFault is "" unless something is wrong with the recovery directory.
func (f Facts) recoveryFault() string {
	if f.NodeManager.RecoveryDirFault == "" {
		return ""
	}
	return "its recovery directory " + f.Settings.Recovery.Location + " " + f.NodeManager.RecoveryDirFault
}

func nodeManagerDown(f Facts) condition.Answer {
	if !f.isDown() {
		return condition.ClearUnless(f.notAsked())
	}
	n, log := &f.NodeManager, &f.NodeManager.Log
	cond := condition.Condition{
		Blocks: true, Since: log.Stopped, Summary: "the NodeManager is down",
		Quotes: log.End, Cure: "fix what has ended it, then start it again; " + f.logAdvice(),
	}
	if len(n.Output) > 0 {
		afterShutdown := !log.Stopped.IsZero() && n.Output[0].Time.Sub(log.Stopped) > 5*time.Second
		if log.End == nil || afterShutdown {
			cond.Quotes, cond.Since = n.Output, n.Output[0].Time
		}
	}
	switch {
	case n.PID != 0 && log.End != nil:
		cond = f.stopping()
	case n.PID != 0:
		cond.Summary = fmt.Sprintf("the NodeManager's process %d exists but does not answer", n.PID)
		cond.PID = n.PID
		cond.Cause, cond.Cure = "hung", threadDump+" and restart it; "+f.logAdvice()
		if f.isStarting() {
			cond.Cause, cond.Cure = "starting", "wait two minutes, which its start may take"
		}
		if cond.Quotes == nil && f.Time.Sub(log.LastError.Last) < errorTime {
			cond.Quotes = log.LastError.Quotes
		}
	default:
		f.explainExit(&cond)
	}
	return condition.Holds(cond)
}

// explainExit completes the condition of a NodeManager that has no process.
func (f Facts) explainExit(cond *condition.Condition) {
	switch log := &f.NodeManager.Log; {
	case f.Config.Err != nil:
		cond.Summary += " and cannot start: " + f.Config.Err.Error()
		cond.Cause, cond.Cure = f.Config.Err.Error(), "correct that file, then start it"
	case f.recoveryFault() != "": // its store may crash the JVM, with no word of the disk
		cond.Summary += ", and " + f.recoveryFault()
		cond.Cause, cond.Cure = f.recoveryFault(), "repair that directory, then start it"
	case !log.Stopped.IsZero() && !log.Signalled && log.Stopped.Sub(log.TrackerFailures.Last).Abs() < yarnlog.RetryPause:
		cond.Summary += ": it gave up on the ResourceManager at " + f.trackers()
		cond.Cause, cond.Cure = "gave up", f.linkCure()+"; then start it"
	case log.Decommissioned:
		cond.Summary += ", as the ResourceManager has decommissioned the node"
		cond.Cause, cond.Cure = wasDecommissioned, "if the node is to come back, take it out of the exclude file, run yarn rmadmin -refreshNodes and start it"
	case f.hasNeverStarted():
		cond.Cause, cond.Cure = "not started", "start it, or wait for the host's set-up to do so; "+f.logAdvice()
	case log.Signalled:
		cond.Cause, cond.Cure = wasStopped, "start it again, unless somebody has stopped it on purpose; "+f.logAdvice()
	case cond.Quotes == nil && log.Logged && log.Stopped.IsZero():
		cond.Summary += ", and its log ends without a shutdown message"
		cond.Cause, cond.Cure = wasKilled, "start it again, and look for the kernel's OOM killer or a reboot in journalctl -k, as it was probably killed"
	}
}

// stopping is for a process that is still there after its log has given a reason to end.
func (f Facts) stopping() condition.Condition {
	end := f.NodeManager.Log.End
	cond := condition.Condition{Blocks: true, Quotes: end, Cause: "stopping", Summary: "the NodeManager is stopping", Cure: "wait for it to stop"}
	if f.Time.Sub(end[0].Time) >= passingTime {
		cond.Since, cond.Cause, cond.PID = end[0].Time, "hung", f.NodeManager.PID
		cond.Summary = "the NodeManager has begun to stop, and hangs"
		cond.Cure = threadDump + ", kill it with SIGKILL and start it again; " + f.logAdvice()
	}
	return cond
}

// tokenLifetime is how long the ResourceManager's token for a container is good, by default.
const tokenLifetime = 10 * time.Minute

func clockSkew(f Facts) condition.Answer {
	info := f.NodeManager.Info
	if info == nil || info.ClockAhead.Abs() < time.Minute {
		return condition.ClearUnless(f.noInfo())
	}
	direction := "ahead of"
	if info.ClockAhead < 0 {
		direction = "behind"
	}
	cond := condition.Condition{
		Blocks: info.ClockAhead > tokenLifetime, Cause: direction,
		Summary: fmt.Sprintf("the NodeManager's clock is %.0f minutes %s this host's", info.ClockAhead.Abs().Minutes(), direction),
		Cure:    "find what gives its JVM a clock of its own, such as LD_PRELOAD, and restart it without that",
	}
	if refusals := f.fresh(f.Containers.evidence).Of(ledger.Refused); len(refusals) > 0 {
		cond.Quotes = refusals.Latest().Quotes
	}
	if cond.Blocks {
		cond.Summary += ", so it treats every container's token as expired"
		cond.Cause = "tokens expire"
	}
	return condition.Holds(cond)
}

func shuffleDown(f Facts) condition.Answer {
	log := &f.NodeManager.Log
	var down []string
	for _, service := range f.Shuffle {
		// One that hangs up on us may only be at its limit of connections, unless the log says at the same time that its JVM is exhausted.
		hangsUp := errors.Is(service.Err, io.EOF) || errors.Is(service.Err, io.ErrUnexpectedEOF) || errors.Is(service.Err, syscall.ECONNRESET)
		if service.Liveness == Down || hangsUp && f.Time.Sub(log.Exhaustion.Last) < errorTime {
			down = append(down, service.Name+" on port "+service.Port)
		}
	}
	if len(down) == 0 || f.isDown() || f.Settings.ClientOnly {
		return condition.ClearUnless(f.shuffleNotProbed())
	}
	cond := condition.Condition{
		Blocks: true, Summary: "shuffle does not answer: " + strings.Join(down, ", "), Cause: strings.Join(down, ", "),
		Quotes: log.ShuffleError, Cure: "restart the NodeManager, in which shuffle runs; " + f.logAdvice(),
	}
	if log.ShuffleError != nil {
		cond.Cure = "fix what has kept shuffle from starting, then " + cond.Cure
	}
	isExhausted := f.Time.Sub(log.Exhaustion.Last) < condition.EvidenceTime
	if cond.Quotes == nil && !isExhausted && f.Time.Sub(log.FetchError.Last) < errorTime {
		cond.Quotes = log.FetchError.Quotes
	}
	return condition.Holds(cond)
}
