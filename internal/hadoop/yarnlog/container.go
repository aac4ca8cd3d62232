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

// These exit codes are the container-executor's own, unless the job's launch script has run.
const (
	cannotExecuteScript = 7
	cannotWriteCgroup   = 27
	dockerFailed        = 29
)

const (
	// lostInRestart is the code of a recovered container whose process the NodeManager cannot find.
	lostInRestart = 154
	// recoveryTime is how long a restarted NodeManager takes to fail the containers that its last stop interrupted.
	recoveryTime = time.Minute
	// stopTime is how long after its reason a kill may begin. The ResourceManager's order takes a few heartbeats.
	stopTime      = 30 * time.Second
	maxComplaints = 8
)

var (
	// executorRoutine matches the lines that the executor prints for every failed launch, and its progress messages.
	executorRoutine = regexp.MustCompile(`^(Exception from container-launch|Exit code: |Stack trace: |at |main : |Nonzero exit code|Launch container failed|` +
		`Writing to tmp file|Wrote the exit code|Docker \w+ command|Reacquiring )|^$|(:|\.\.\.)$`)
	executorLabel = regexp.MustCompile(`^(Exception message|Shell (error )?output): *`)
	// localResource is how the NodeManager names a file to download. In its braces, the URL would be masked as a payload.
	localResource = regexp.MustCompile(`\{ (\S+), \d+, [A-Z]+, \S+ \}`)
	// launching matches the container-executor's last line before it runs the launch script.
	launching = regexp.MustCompile(`^Launching (\w+ )?container`)
	// jobsOwnMistake matches requests that fail on every node. Users copy each other's jobs, so two users can make the same mistake.
	// A match can only clear a node of blame, never blame it.
	jobsOwnMistake = regexp.MustCompile(`(?i)Invalid environment variable|Destination must be relative|argument list too long|setsid: not found|` +
		`(no such|unable to find|invalid) image|manifest unknown|pull access denied|is not trusted`)
	// sourceRefuses matches a download that failed because of the file or its source, and not because of this node.
	sourceRefuses = regexp.MustCompile(`(?i)does not exist|FileNotFound|changed on src|AccessControl|not publicly accessible|InvalidToken|unpack|ZipException`)
)

// containerRecord is what the log has said about one container.
type containerRecord struct {
	id, application, user                         string
	accepted, recovered, running, killing, failed time.Time
	localized, succeeded, disabledNode            bool
	// cause is the event that explains its failure. kill is the event that says that it exceeded a limit.
	cause, kill event
	// complaints are the executor's error lines. launched is set once the executor has started the launch script.
	complaints            []condition.Quote
	launched, noPrelaunch bool
	// state is the NodeManager's word for it, since entered. files are those that it downloads.
	state, files                  string
	entered                       time.Time
	isOpportunistic, isRelaunched bool
	// stopper is who was seen to have a reason to stop it, at stopExpected.
	stopper      ledger.Stopper
	stopExpected time.Time
}

func (s *containerRecord) add(e event) {
	if e.kind.isTransition() {
		s.state, s.entered = e.name, e.time
	}
	switch e.kind {
	case filesListed:
		s.files = e.name
	case containerQueued:
		s.isOpportunistic = true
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
	case containerFailed, containerRelaunching:
		s.failed = e.time
	case scriptNeverRan:
		s.noPrelaunch = true
	case overPhysicalMemory, overVirtualMemory, overLogSize:
		s.kill = e
	case exited, exitedWithOutput:
		s.cause = e
	case downloadFailed, setupFailed:
		// After a failed download the localizer is interrupted, and logs that it has failed too.
		if s.cause.kind == none && s.failed.IsZero() {
			s.cause = e
		}
	case executorLine:
		s.addExecutorLine(e.quotes[0])
	case nodeDisabled: // the NodeManager logs this for exit codes 22 to 37, without naming the container
		s.disabledNode = s.cause.number >= 22 && s.cause.number <= 37
	}
}

// expectStop keeps the first of two reasons, as an ApplicationMaster also asks to stop the containers that it has just lost.
func (s *containerRecord) expectStop(by ledger.Stopper, now time.Time) {
	if s.killing.IsZero() && now.Sub(s.stopExpected) > stopTime {
		s.stopper, s.stopExpected = by, now
	}
}

// stoppedBy is for a container that was killed, or else cut off by a restart.
func (s *containerRecord) stoppedBy() ledger.Stopper {
	switch {
	case s.killing.IsZero():
		return ledger.ByRestart
	case s.killing.Sub(s.stopExpected) > stopTime:
		return ledger.NotLogged
	}
	return s.stopper
}

func (s *containerRecord) addExecutorLine(line condition.Quote) {
	line.Text = executorLabel.ReplaceAllString(line.Text, "")
	switch {
	case launching.MatchString(line.Text):
		s.launched = true
	case !executorRoutine.MatchString(line.Text) && len(s.complaints) < maxComplaints && !slices.ContainsFunc(s.complaints, func(q condition.Quote) bool { return q.Text == line.Text }):
		s.complaints = append(s.complaints, line)
	}
}

// runs is false once the log shows why it has failed.
func (s *containerRecord) runs() bool {
	return !s.running.IsZero() && s.cause.kind == none && s.failed.IsZero()
}

// asOf returns what its ledger entry has whether it has ended or not.
func (s *containerRecord) asOf(now time.Time) ledger.Entry {
	entry := ledger.Entry{Container: s.id, Application: s.application, User: s.user, IsAM: ledger.IsFirstContainer(s.id), Count: 1, Last: now}
	if s.recovered.IsZero() { // a recovered container was launched by an earlier NodeManager
		entry.Accepted = s.accepted
	}
	if !s.running.IsZero() {
		entry.RunTime = max(0, now.Sub(s.running))
	}
	return entry
}

// entry returns the container's ledger entry. known is false if it had ended before a restart, or if its records were skipped.
func (s *containerRecord) entry(done time.Time) (entry ledger.Entry, known bool) {
	entry = s.asOf(done)
	if s.isRelaunched && !s.failed.IsZero() {
		entry.Retries = 1
	}
	cutOff := !s.recovered.IsZero() && (done.Sub(s.recovered) < recoveryTime || s.cause.number == lostInRestart)
	switch {
	case s.succeeded:
		entry.Cause, entry.Ran = ledger.Succeeded, true
	case s.kill.kind == overPhysicalMemory:
		entry.Cause, entry.Origin, entry.Ran, entry.Quotes = ledger.PhysicalMemory, ledger.OwnLimit, true, s.kill.quotes
	case s.kill.kind == overLogSize:
		entry.Cause, entry.Origin, entry.Ran, entry.Quotes = ledger.LogSize, ledger.OwnLimit, true, s.kill.quotes
	case s.kill.kind == overVirtualMemory: // the limit is the job's, but a setting that all jobs share usually breaks it
		entry.Cause, entry.Origin, entry.Ran, entry.Quotes = ledger.VirtualMemory, ledger.OfJob, true, s.kill.quotes
	case !s.killing.IsZero(), cutOff && !s.failed.IsZero():
		// If a signal ended the container, its command was running.
		entry.Cause, entry.Ran = ledger.Stopped, entry.RunTime >= provenAfter || ledger.CauseOfExit(s.cause.number) == ledger.Signal
		entry.Stopper = s.stoppedBy()
	case s.failed.IsZero(), s.cause.kind == none && s.accepted.IsZero():
		return entry, false
	default:
		s.explainFailure(&entry)
	}
	return entry, true
}

func (s *containerRecord) explainFailure(entry *ledger.Entry) {
	entry.Cause, entry.Quotes = ledger.Launch, s.cause.quotes
	switch {
	case s.cause.kind == downloadFailed, s.cause.kind == none && !s.localized:
		entry.Cause = ledger.Download
	case s.cause.kind != exited && s.cause.kind != exitedWithOutput:
	case s.executorHasFailed():
		// The container-executor prints the reason on one stream, and only the failed step on the other. Put the reason first.
		slices.SortStableFunc(s.complaints, func(a, b condition.Quote) int { return rank(a) - rank(b) })
		entry.ExitCode, entry.Quotes = s.cause.number, slices.Concat(s.complaints[:min(2, len(s.complaints))], s.cause.quotes)
	default:
		entry.ExitCode, entry.Cause, entry.Ran = s.cause.number, ledger.CauseOfExit(s.cause.number), true
		return
	}
	entry.RunTime, entry.Origin = 0, originOf(entry)
	// The NodeManager's messages include the job's own text, such as URLs, variables and image names, so mask them.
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

// executorHasFailed reports whether the exit code is the executor's own, and not the job's code passed through.
// The launch script makes prelaunch.err first of all. But a job can delete that, and Docker's entry points have none.
func (s *containerRecord) executorHasFailed() bool {
	code, complained := s.cause.number, len(s.complaints) > 0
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
