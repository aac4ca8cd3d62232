package yarnlog

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
)

type kind uint8

const (
	none kind = iota

	// The daemon's events.
	gap // some text was not read
	started
	registering
	registered
	resyncing     // the ResourceManager has told it to register again
	trackerFailed // a call to the ResourceManager has failed
	signalled
	fatal // the reason why the NodeManager exits
	startFailed
	shuffleError
	disksFailed // its check has found too few usable directories
	exhaustion  // its JVM is out of memory, threads or descriptors
	otherError
	stopped
	gcPause
	logsUploaded
	aggregationFailed

	// A container's transitions.
	containerAccepted
	containerScheduled
	containerRunning
	containerKilling
	containerSucceeded
	containerFailed
	containerRelaunching
	containerMoved // to any other state
	containerDone

	// Events that explain a transition.
	warning
	downloadFailed
	setupFailed // the localizer or the launcher has thrown
	exited
	exitedWithOutput
	outputEnded
	executorLine
	nodeDisabled // the executor's exit code has made the NodeManager declare itself unhealthy
	scriptNeverRan
	overPhysicalMemory
	overVirtualMemory
	overLogSize

	cleanUpError
	containerRecovered
	containerRequested
	containerQueued // it is opportunistic, and may wait for room
	filesListed
	ownerNamed
	amConnected
	requestServed
	stopRequested
	startRefused
	statusBegan
	statusEnded
	nameBroken // a file's name has a line break
)

func (k kind) isDaemons() bool    { return k >= gap && k <= aggregationFailed }
func (k kind) isTransition() bool { return k >= containerAccepted && k <= containerDone }

// onlyExplains is true for the kinds that prove nothing unless a transition confirms a container's failure.
func (k kind) onlyExplains() bool { return k >= downloadFailed && k <= overLogSize }

func (k kind) mayNameUser() bool {
	return k == ownerNamed || k == requestServed || k == stopRequested || k == containerRequested
}

// repeats reports whether, of several such events in a row, only the first and the latest matter.
func (k kind) repeats() bool {
	return k == otherError || k == shuffleError || k == exhaustion || k == gap || k == logsUploaded || k == resyncing
}

// event is a log record that the parser recognises.
type event struct {
	kind kind
	// time is on our clock.
	time time.Time
	// written is the record's own time, in milliseconds.
	written int64
	// container is the one that the record names. It may be empty.
	container string
	// name is a user, a container's new state or its files, or the application whose ApplicationMaster has connected.
	name string
	// number is an exit code, or the milliseconds of a pause or of a token's lateness.
	number int
	// bySetuid is set for a record of the LinuxContainerExecutor.
	bySetuid bool
	quotes   []condition.Quote
	// failure is set for an error that may belong to a run of them.
	failure *failure
}

var (
	containerID = regexp.MustCompile(`container_(?:e\d{1,9}_)?(\d{1,19}_\d{1,9})_\d{1,9}_\d{1,19}`)
	attemptID   = regexp.MustCompile(`appattempt_(\d{1,19}_\d{1,9})_`)
	// owner is in the audit record of a container's end, in a start request before Hadoop 3.3, or in the path of the container's directory.
	owner      = regexp.MustCompile(`^USER=([^\t]+)\t| by user (\S+)|/usercache/([^/\s]+)/appcache/`)
	lastNumber = regexp.MustCompile(`-?\d+$`)
	gcMillis   = regexp.MustCompile(`time=(\d+)ms`)
	tokenTimes = regexp.MustCompile(`token is expired. current time is (\d+) found (\d+)`)
)

// events returns the record's events. next is the time of the following record, which is the best estimate of when a container status in it ended.
func (r *record) events(next time.Time) (events []event) {
	if r.breaksAName() {
		events = append(events, event{kind: nameBroken, time: r.time, container: strings.Clone(containerID.FindString(r.message))})
	}
	found := r.event()
	// These two kinds are about something else, but the NodeManager's own lack of memory can be why.
	if thrown := strings.TrimSpace(cmp.Or(r.trace.root, r.trace.outer)); (found.kind == fatal || found.kind == setupFailed) && strings.HasPrefix(thrown, outOfMemory) {
		events = append(events, event{kind: exhaustion, time: r.time, written: found.written, quotes: []condition.Quote{newQuote(r.time, withoutPackages(thrown))}})
	}
	if found.kind != none {
		events = append(events, found)
	}
	if r.endsStatus {
		events = append(events, event{kind: statusEnded, time: next})
	}
	return events
}

const (
	// localizing comes before the list of a container's files.
	localizing  = " is localizing: ["
	outOfMemory = "java.lang.OutOfMemoryError"
)

// breaksAName reports whether the first line ends inside the name of a job's file. The name then has a line break, and forged records may follow.
func (r *record) breaksAName() bool {
	return strings.LastIndex(r.message, "{ ") > strings.LastIndex(r.message, " }") && strings.Contains(r.class, "Resource") ||
		strings.Contains(r.message, localizing) && !strings.HasSuffix(r.message, "]") && r.says("ContainerImpl", "Container ") ||
		r.says("LocalizedResource", "Resource ") && !strings.Contains(r.message, " transitioned from ")
}

// publicDownload has a public file's address and its error. Between them the NodeManager lists every container that waits for the file.
var publicDownload = regexp.MustCompile(`^Failed to download resource \{ \{ (\S+), \d+, [A-Z]+, \S+ \},\w*,\[.*?\],\d+,\w+\} (.+)`)

func (r *record) event() event {
	e := event{kind: r.kind(), time: r.time, written: r.time.UnixMilli(), bySetuid: r.class == "LinuxContainerExecutor"}
	if e.kind == none {
		return e
	}
	// Each is a copy, or it would keep the whole line in memory.
	switch {
	case e.kind == scriptNeverRan:
		e.container = strings.Clone(containerID.FindString(r.trace.outer))
	case e.kind.isDaemons(), e.kind == warning, e.kind == cleanUpError, e.kind == executorLine, e.kind == statusBegan:
	default:
		e.container = strings.Clone(containerID.FindString(r.message))
	}
	if e.kind.isTransition() {
		_, to := statesOf(r.message)
		e.name = strings.Clone(to)
	}
	switch e.kind {
	case filesListed:
		_, files, _ := strings.Cut(strings.TrimSuffix(r.message, "]"), localizing)
		e.name = strings.Clone(files[:min(len(files), maxQuote)])
	case gcPause:
		for _, match := range gcMillis.FindAllStringSubmatch(r.trace.outer, -1) {
			e.number += number(match[1])
		}
	case ownerNamed, requestServed, stopRequested, containerRequested:
		e.name = ownerIn(r.message)
	case amConnected:
		e.name = "application_" + attemptID.FindStringSubmatch(r.message)[1]
	case exited, exitedWithOutput:
		e.number = number(lastNumber.FindString(r.message))
		e.quotes = []condition.Quote{newQuote(r.time, r.message)} // its exception has the job's output
	case startRefused:
		if times := tokenTimes.FindStringSubmatch(r.message + r.trace.outer); times != nil {
			e.number = max(1, number(times[1])-number(times[2]))
		}
		e.quotes = r.quotes()
	case overPhysicalMemory, overVirtualMemory, overLogSize, executorLine: // quote only the first line: the rest of a kill lists the job's command lines
		e.quotes = []condition.Quote{newQuote(r.time, r.message)}
	case downloadFailed:
		r.message = publicDownload.ReplaceAllString(r.message, "$2, while downloading $1")
		e.quotes = r.quotes()
	case trackerFailed, signalled, fatal, startFailed, disksFailed, aggregationFailed, setupFailed, nodeDisabled:
		e.quotes = r.quotes()
	case shuffleError, exhaustion, otherError, warning, cleanUpError:
		e.quotes = r.quotes()
		e.failure = r.failure()
	}
	return e
}

// ownerIn is empty unless the text names a container's user.
func ownerIn(text string) string {
	const maxUserName = 99
	match := owner.FindStringSubmatch(text)
	if match == nil || attemptID.MatchString(match[0]) {
		return ""
	}
	user := match[1] + match[2] + match[3]
	return strings.Clone(user[:min(len(user), maxUserName)])
}

// number parses an integer, and returns 0 if that fails.
func number(text string) int {
	value, _ := strconv.Atoi(text)
	return value
}
