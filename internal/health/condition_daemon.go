package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/hadoop/nmlog"
)

// Daemon is the evidence of the NodeManager's process and web server.
type Daemon struct {
	// Running is set if its web server replies, if only with a refusal. DownErr is set if that is certainly down.
	Running bool
	DownErr error
	// PID is 0 unless we see its process.
	PID int
	// Starts has lists of its start times, each from another source. Any of them may have missed some.
	Starts [][]time.Time
	// Output is what its JVM has printed last, if that is no older than its log.
	Output []nmlog.Quote
	// ConfigErr is a setting on which it does not start.
	ConfigErr error
	// RecoveryFault says what is wrong with its recovery directory, if anything is.
	RecoveryFault string
	// Unhealthy and Report are its own verdict.
	Unhealthy  bool
	Report     string
	ClockAhead time.Duration
	// ShuffleDown has the name and port of each shuffle service that does not answer.
	ShuffleDown []string
}

const (
	// LoopWindow is the time in which loopStarts starts are a restart loop.
	LoopWindow = 15 * time.Minute
	loopStarts = 4
	// settledAfter is how long a NodeManager must stay up for a restart loop to count as over.
	settledAfter = 2 * time.Minute
)

func restartLoop(e Evidence) *Condition {
	var starts []time.Time
	for _, source := range e.Daemon.Starts {
		recent := slices.DeleteFunc(slices.Clone(source), func(start time.Time) bool { return e.Now.Sub(start) > LoopWindow })
		if len(recent) > len(starts) {
			starts = recent
		}
	}
	if len(starts) < loopStarts {
		return nil
	}
	condition := &Condition{
		Name: RestartLoop, Since: starts[0], Blocks: !e.Daemon.Running || e.Now.Sub(starts[len(starts)-1]) < settledAfter,
		Summary: fmt.Sprintf("the NodeManager has started %d times in the last %.0f minutes", len(starts), LoopWindow.Minutes()),
		Quotes:  e.Log.PreviousEnd, Cure: "find out why it ends, and fix that; " + e.LogAdvice,
	}
	if down := nodeManagerDown(e); down != nil && e.Daemon.PID == 0 && down.Quotes != nil {
		condition.Quotes = down.Quotes
	}
	return condition
}

func nodeManagerDown(e Evidence) *Condition {
	daemon, log := e.Daemon, e.Log
	if daemon.DownErr == nil {
		return nil
	}
	condition := &Condition{
		Name: NodeManagerDown, Blocks: true, Since: log.Stopped, Summary: "the NodeManager is down",
		Quotes: log.End, Cure: "fix the cause, then start it; " + e.LogAdvice,
	}
	if len(daemon.Output) > 0 && (log.End == nil || daemon.Output[0].Time.Sub(log.Stopped) > 5*time.Second && !log.Stopped.IsZero()) {
		condition.Quotes, condition.Since = daemon.Output, daemon.Output[0].Time
	}
	switch {
	case daemon.PID != 0:
		condition.Summary = fmt.Sprintf("the NodeManager's process %d exists but does not answer", daemon.PID)
		condition.Cure = "unless it is still starting, take a thread dump with jstack and restart it; " + e.LogAdvice
		if condition.Quotes == nil && e.Now.Sub(log.LastError.Last) < 2*time.Minute {
			condition.Quotes = log.LastError.Quotes
		}
	case daemon.ConfigErr != nil:
		condition.Summary += " and cannot start: " + daemon.ConfigErr.Error()
	case daemon.RecoveryFault != "": // its store may crash the JVM, with no word of the disk
		condition.Summary += ", and " + daemon.RecoveryFault
	case log.Stopped.Sub(log.TrackerFailures.Last).Abs() < nmlog.RetryPause && !log.Stopped.IsZero() && !isSignal(log.End):
		condition.Summary += ": it gave up on the ResourceManager at " + e.Link.addresses()
		condition.Cure = e.Link.cure() + "; then start it"
	case condition.Quotes == nil && log.Logged && log.Stopped.IsZero():
		condition.Summary += ", and its log ends without a shutdown message"
		condition.Cure = "it was probably killed: look for the kernel's OOM killer or a reboot in journalctl -k, then start it"
	}
	return condition
}

func isSignal(end []nmlog.Quote) bool {
	return len(end) > 0 && strings.HasPrefix(end[0].Text, "RECEIVED SIGNAL")
}

// OnlyTheirReport begins the summary of a node that the NodeManager finds unhealthy, while the exporter has found nothing.
const OnlyTheirReport = "the NodeManager reports itself unhealthy:"

func nodeUnhealthy(e Evidence) *Condition {
	decision := e.Decision
	if decision.Verdict != Unhealthy && !e.Daemon.Unhealthy {
		return nil
	}
	condition := &Condition{
		Name: NodeUnhealthy, Blocks: decision.Enforced == Unhealthy || e.Daemon.Unhealthy,
		Cure: "fix what the report names; YARN takes the node back after the NodeManager's next check",
	}
	var parts []string
	theirReport := escape.Short(escape.Secrets(e.Daemon.Report), 500)
	for _, reason := range decision.Reasons {
		switch reason {
		case ReasonLocalDirs:
			parts = append(parts, decision.Local.failures())
		case ReasonLogDirs:
			parts = append(parts, decision.Log.failures())
		case ReasonScript:
			parts = append(parts, "a health script says: "+escape.Short(escape.Secrets(e.ScriptLine), 500))
		case ReasonException:
			condition.Cure = "fix the cause, then restart the NodeManager, which stays unhealthy until then; " + e.LogAdvice
			parts = append(parts, "the NodeManager reports: "+theirReport)
			condition.Quotes, condition.Since = exceptionCause(e.Log)
		}
	}
	condition.Summary = cmp.Or(strings.Join(parts, "; "), OnlyTheirReport+" "+theirReport)
	if disk := e.CrowdedDisk; disk != nil && disk.TimeToLimit == 0 && (decision.Local.Verdict == Unhealthy || decision.Log.Verdict == Unhealthy) {
		condition.Summary, condition.NamesConsumers = condition.Summary+"; "+disk.Consumers, true
	}
	if !condition.Blocks {
		condition.Cure = "fix what the script reports; the NodeManager does not run that script, so YARN goes on sending work"
	}
	return condition
}

// exceptionCause is the failure that has made the NodeManager declare itself unhealthy. Its report leaves out the root cause.
func exceptionCause(log nmlog.Run) ([]nmlog.Quote, time.Time) {
	if i := slices.IndexFunc(log.Containers, func(c nmlog.Container) bool { return c.DisabledNode }); i >= 0 {
		return log.Containers[i].Quotes, log.Containers[i].Time
	}
	if failed := lastFailure(log.Containers, nmlog.NodeFailed); failed != nil {
		return failed.Quotes, time.Time{}
	}
	return log.LastError.Quotes, time.Time{}
}

func (t Tally) failures() string {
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

// tokenLifetime is how long the ResourceManager's token for a container is good, by default.
const tokenLifetime = 10 * time.Minute

func clockSkew(e Evidence) *Condition {
	ahead, direction := e.Daemon.ClockAhead, "ahead of"
	if ahead.Abs() < time.Minute {
		return nil
	} else if ahead < 0 {
		direction = "behind"
	}
	condition := &Condition{
		Name: ClockSkew, Blocks: ahead > tokenLifetime, Quotes: e.Log.Refusals.Quotes,
		Summary: fmt.Sprintf("the NodeManager's clock is %.0f minutes %s this host's", ahead.Abs().Minutes(), direction),
		Cure:    "find what gives its JVM a clock of its own, such as LD_PRELOAD, and restart it without that",
	}
	if condition.Blocks {
		condition.Summary += ", so it takes every container's token for expired"
	}
	return condition
}

func shuffleDown(e Evidence) *Condition {
	if len(e.Daemon.ShuffleDown) == 0 || e.Daemon.DownErr != nil {
		return nil
	}
	return &Condition{
		Name: ShuffleDown, Blocks: true, Summary: "shuffle does not answer: " + strings.Join(e.Daemon.ShuffleDown, ", "),
		Quotes: e.Log.ShuffleError, Cure: "fix the cause and restart the NodeManager, in which shuffle runs; " + e.LogAdvice,
	}
}
