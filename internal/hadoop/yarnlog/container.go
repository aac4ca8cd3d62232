package yarnlog

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/ledger"
)

// The exit codes of the container-executor that are no job's, unless the job's launch script has run.
const (
	cannotExecuteScript = 7
	cannotWriteCgroup   = 27
	dockerFailed        = 29
)

const (
	// lostInRestart is the code of a recovered container whose process the NodeManager cannot find.
	lostInRestart = 154
	// recoveryTime is how long a NodeManager takes to fail the containers that its last stop has cut off.
	recoveryTime = time.Minute
	maxSaid      = 8
)

var (
	// executorRoutine is what the executor says of any failed launch, and the steps that its setuid binary announces.
	executorRoutine = regexp.MustCompile(`^(Exception from container-launch|Exit code: |Stack trace: |at |main : |Nonzero exit code|Launch container failed|` +
		`Writing to tmp file|Wrote the exit code|Docker \w+ command|Reacquiring )|^$|(:|\.\.\.)$`)
	executorLabel = regexp.MustCompile(`^(Exception message|Shell (error )?output): *`)
	// localResource is how the NodeManager names a file to download. In its braces, the URL would be masked as a payload.
	localResource = regexp.MustCompile(`\{ (\S+), \d+, [A-Z]+, \S+ \}`)
	// launching is the setuid binary's last word before it runs the container's launch script.
	launching = regexp.MustCompile(`^Launching (\w+ )?container`)
	// jobsOwnMistake matches requests that fail on every node. Users share their recipes, so two of them can make the same one.
	// This list can only spare a node, never accuse it.
	jobsOwnMistake = regexp.MustCompile(`(?i)Invalid environment variable|Destination must be relative|argument list too long|setsid: not found|` +
		`(no such|unable to find|invalid) image|manifest unknown|pull access denied|is not trusted`)
	// sourceRefuses matches a download that has reached its source, or whose file is at fault.
	sourceRefuses = regexp.MustCompile(`(?i)does not exist|FileNotFound|changed on src|AccessControl|not publicly accessible|InvalidToken|unpack|ZipException`)
)

// story is what the log has said of one container.
type story struct {
	id, application, user                         string
	accepted, recovered, running, killing, failed time.Time
	localized, succeeded, disabledNode            bool
	// cause is the record that explains its failure, and kill the one that says that it is over its memory.
	cause, kill event
	// said is what the executor has complained of. launched is set once that has handed over to the launch script.
	said                  []condition.Quote
	launched, noPrelaunch bool
}

func (s *story) add(e event) {
	switch e.kind {
	case containerAccepted:
		s.accepted = e.time
	case containerRecovered:
		s.recovered = e.time
	case containerScheduled:
		s.localized = true
	case containerRunning:
		s.running, s.localized = e.time, true
	case containerKilling:
		s.killing = e.time
	case containerSucceeded:
		s.succeeded = true
	case containerFailed:
		s.failed = e.time
	case scriptNeverRan:
		s.noPrelaunch = true
	case overPhysicalMemory, overVirtualMemory:
		s.kill = e
	case exited, exitedWithOutput:
		s.cause = e
	case downloadFailed, setupFailed:
		// After a failed download the localizer is interrupted, and logs that it has failed too.
		if s.cause.kind == none && s.failed.IsZero() {
			s.cause = e
		}
	case executorSaid:
		s.addExecutorLine(e.quotes[0])
	case nodeDisabled: // it comes for the codes 22 to 37, and names no container
		s.disabledNode = s.cause.number >= 22 && s.cause.number <= 37
	}
}

func (s *story) addExecutorLine(line condition.Quote) {
	line.Text = executorLabel.ReplaceAllString(line.Text, "")
	switch {
	case launching.MatchString(line.Text):
		s.launched = true
	case !executorRoutine.MatchString(line.Text) && len(s.said) < maxSaid && !slices.ContainsFunc(s.said, func(q condition.Quote) bool { return q.Text == line.Text }):
		s.said = append(s.said, line)
	}
}

// isProvenAt reports whether it has run for long enough to show that containers can start.
func (s *story) isProvenAt(now time.Time) bool {
	return !s.running.IsZero() && s.cause.kind == none && s.failed.IsZero() && now.Sub(s.running) >= provenAfter
}

// entry is not known for a container that had ended before a restart, or whose records were skipped.
func (s *story) entry(done time.Time) (entry ledger.Entry, known bool) {
	entry = ledger.Entry{Container: s.id, Application: s.application, User: s.user, Last: done}
	if s.recovered.IsZero() { // or else its launch was an earlier NodeManager's work
		entry.Accepted = s.accepted
	}
	if !s.running.IsZero() {
		entry.RunTime = max(0, done.Sub(s.running))
	}
	cutOff := !s.recovered.IsZero() && (done.Sub(s.recovered) < recoveryTime || s.cause.number == lostInRestart)
	switch {
	case s.succeeded:
		entry.Cause, entry.Ran = ledger.Succeeded, true
	case s.kill.kind == overPhysicalMemory:
		entry.Cause, entry.Ran, entry.Quotes = ledger.PhysicalMemory, true, s.kill.quotes
	case s.kill.kind == overVirtualMemory:
		entry.Cause, entry.Ran, entry.Quotes = ledger.VirtualMemory, true, s.kill.quotes
	case !s.killing.IsZero(), cutOff && !s.failed.IsZero():
		// The kill has found a process if that has died of it.
		entry.Cause, entry.Ran = ledger.Stopped, entry.RunTime >= provenAfter || ledger.CauseOfExit(s.cause.number) == ledger.Signal
	case s.failed.IsZero(), s.cause.kind == none && s.accepted.IsZero():
		return entry, false
	default:
		s.explainFailure(&entry)
	}
	return entry, true
}

func (s *story) explainFailure(entry *ledger.Entry) {
	entry.Cause, entry.Quotes = ledger.Launch, s.cause.quotes
	switch {
	case s.cause.kind == downloadFailed, s.cause.kind == none && !s.localized: // containers that wait for one file share one record
		entry.Cause = ledger.Download
	case s.cause.kind != exited && s.cause.kind != exitedWithOutput:
	case s.executorHasFailed():
		// The setuid binary says why on one of its streams, and only which step has failed on the other.
		slices.SortStableFunc(s.said, func(a, b condition.Quote) int { return rank(a) - rank(b) })
		entry.ExitCode, entry.Quotes = s.cause.number, slices.Concat(s.said[:min(2, len(s.said))], s.cause.quotes)
	default:
		entry.ExitCode, entry.Cause, entry.Ran = s.cause.number, ledger.CauseOfExit(s.cause.number), true
		return
	}
	entry.RunTime, entry.Origin = 0, originOf(entry)
	// The NodeManager's words have the job's own in them: its files' URLs, its variables, its image.
	entry.Quotes = slices.Clone(entry.Quotes)
	for i, quote := range entry.Quotes {
		quote.Text = localResource.ReplaceAllString(quote.Text, "$1")
		entry.Quotes[i] = quote.Masked()
	}
}

func rank(line condition.Quote) int {
	switch hasDetail := strings.Contains(line.Text, " - ") || strings.Contains(line.Text, ": "); {
	case hasDetail && escape.GivesReason(line.Text):
		return 0
	case !strings.HasPrefix(line.Text, "Could not create "):
		return 1
	}
	return 2
}

// executorHasFailed tells the executor's own exit code from the job's, which it passes through.
// The launch script makes prelaunch.err first of all. But a job can delete that, and Docker's entry points have none.
func (s *story) executorHasFailed() bool {
	code, complained := s.cause.number, len(s.said) > 0
	switch {
	case code < 0: // the binary was not run
		return true
	case s.launched: // it closes its streams before it executes the script, so it cannot say why that fails
		return s.noPrelaunch && (code == cannotExecuteScript || code == dockerFailed)
	}
	return complained && (s.noPrelaunch || s.cause.bySetuid)
}

func originOf(entry *ledger.Entry) ledger.Origin {
	var text string
	for _, quote := range entry.Quotes {
		text += quote.Text + "\n"
	}
	// The handlers also hand out GPUs, of which a job can ask for too many.
	handlerFailed := strings.Contains(text, "ResourceHandlerChain.preStart() failed") && strings.Contains(strings.ToLower(text), "cgroup")
	switch {
	case jobsOwnMistake.MatchString(text), entry.Cause == ledger.Download && len(entry.Quotes) > 0 && sourceRefuses.MatchString(entry.Quotes[0].Text):
		return ledger.OfJob
	case entry.Cause == ledger.Launch && (handlerFailed || entry.ExitCode == cannotWriteCgroup):
		return ledger.OfNode
	}
	return ledger.Unknown
}
