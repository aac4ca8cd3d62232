// Package yarnlog parses a NodeManager's log, and the errors in a ResourceManager's log (resourcemanager.go). It does no I/O.
//
// The Parser cuts text into log4j records (record.go), turns the relevant ones into events (event.go), and drops those that a job
// has forged (forged.go). The daemon's events add up to a Run (run.go), and a container's events to a ledger entry (containers.go).
// Only the NodeManager's fixed phrases are recognised. Causes are quoted (quote.go) and not classified, so unfamiliar ones are shown too.
package yarnlog

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/ledger"
)

const (
	// maxLine is how many bytes of a line are kept, half from each end. The class path in the start banner takes tens of kilobytes.
	maxLine = 4096
	// maxEvents is how many of the daemon's own events are kept.
	maxEvents = 500
	// copyTime is the longest that such a program takes between two lines of one record.
	copyTime = 200 * time.Millisecond
	// clockSlack is how far a record's time may be ahead of the file's, as on NFS.
	clockSlack = 5 * time.Second
)

// Parser is an io.Writer for the log's text, which may come in pieces of any size.
type Parser struct {
	// Zone is the one in which the NodeManager writes its times.
	Zone *time.Location
	// IsDaemonsFile is set if a known NodeManager writes the file. Its modification time is then the time of the last record, which reveals the zone.
	IsDaemonsFile bool
	// ComesByLine is set if another program copies the log a line at a time, so that the latest record may not be whole yet.
	ComesByLine bool

	line []byte
	// open is the latest record, to which more lines may belong. openIsTaken is set once its events have been added.
	open        *record
	openIsTaken bool
	// fresh are the events since the last Flush. held are those that it could not yet classify as real or forged.
	fresh, held []event
	suspects    suspects
	// shift is how far the log's times are ahead of ours.
	shift time.Duration
	// aligned is the record by which shift was last set.
	aligned *record

	daemon     []event
	containers tracker
	errors     errorRuns
	// lastError is the latest generic error or warning. It may be the cause of the next failure.
	lastError event
	sawInfo   bool
	// inGap is set from a Skip until the next record, and afterGap is that record's time.
	inGap    bool
	afterGap time.Time
	// printed is what the JVM itself has written since the latest record.
	printed []byte
}

// withoutMiddle shortens a line to the limit.
func withoutMiddle(line []byte, limit int) []byte {
	if len(line) <= limit {
		return line
	}
	return slices.Delete(line, limit/2, len(line)-limit/2)
}

func (p *Parser) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		p.line = withoutMiddle(append(p.line, piece...), maxLine)
		if piece[len(piece)-1] == '\n' {
			p.addLine(strings.TrimRight(string(p.line), "\r\n"))
			p.line = p.line[:0]
		}
	}
	return len(text), nil
}

func (p *Parser) addLine(line string) {
	next := parseHeader(line, p.Zone)
	if next == nil {
		if p.open != nil {
			p.open.addLine(line)
		}
		if p.open == nil || len(p.printed) > 0 || isJVMsOwn(line) {
			p.printed = withoutMiddle(append(p.printed, line+"\n"...), 4*maxLine)
		}
		return
	}
	p.printed = p.printed[:0]
	p.closeRecord(next.time)
	if p.inGap {
		p.fresh, p.inGap = append(p.fresh, event{kind: gap, time: next.time}), false
	}
	p.open, p.openIsTaken = next, false
	p.sawInfo = p.sawInfo || next.level == "INFO"
}

// closeRecord adds the open record's events. next is the time of the record that follows.
func (p *Parser) closeRecord(next time.Time) {
	if p.open != nil && !p.openIsTaken {
		p.fresh = append(p.fresh, p.open.events(next)...)
	}
	p.openIsTaken = true
}

// Skip tells the parser that some text is left out before the next Write.
func (p *Parser) Skip() {
	if p.open != nil {
		p.closeRecord(p.open.time)
	}
	p.open = nil
	p.line = append(p.line[:0], ' ') // what follows is the rest of a line, and must not pass for the start of one
	p.inGap = true
}

// Flush returns what the log says so far, and the containers that have ended since the last call.
// modified is when the file was last written, or zero if it could not be read.
func (p *Parser) Flush(modified, now time.Time) (Log, []ledger.Entry) {
	if modified.After(now) || modified.IsZero() {
		modified = now
	}
	// log4j writes a record at once, unless it is longer than its buffer. Then the text ends in the middle of a line.
	isBeingWritten := len(p.line) > 0 && now.Sub(modified) < time.Second
	mayGoOn := p.ComesByLine && now.Sub(modified) < copyTime
	if p.open != nil && !isBeingWritten && !mayGoOn {
		p.closeRecord(p.open.time)
	}
	p.alignTo(modified)
	events := append(p.held, p.fresh...) //nolint:gocritic // both are replaced here
	p.fresh, p.held = nil, nil
	if isBeingWritten && len(events) < maxEvents {
		events, p.held = nil, events
	}
	if p.suspects == nil {
		p.suspects = suspects{}
	}
	own, undecided := p.suspects.withoutForged(events, p.containers.knows, now)
	p.held = append(p.held, undecided...)
	for _, one := range own {
		p.take(one)
	}
	log := Log{events: slices.Clone(p.daemon), detailed: p.sawInfo, afterGap: p.afterGap, work: p.containers.work(now), Running: p.containers.running(now)}
	log.errors, log.Printed = p.errors.asOf(now), string(p.printed)
	if p.inGap {
		log.afterGap = now
	}
	if p.open != nil {
		log.LastRecord = p.open.time.Add(-p.shift)
	}
	ended := p.containers.ended
	p.containers.ended = nil
	return log, ended
}

// shiftFor returns how far the log's times are ahead of ours, by comparing the latest record's time with the file's.
// If the record is ahead, the JVM has another clock or zone than we think. If it is behind, the record may just be old.
// But a difference of whole quarter hours is a zone: Java has many ways to be given one, and names that Go does not know.
func (p *Parser) shiftFor(modified time.Time) time.Duration {
	const zoneStep, widestZones = 15 * time.Minute, 26 * time.Hour
	ahead := p.open.time.Sub(modified)
	zones := ahead.Round(zoneStep)
	switch {
	case ahead >= clockSlack:
		return ahead
	case p.IsDaemonsFile && (ahead-zones).Abs() < clockSlack && zones >= -widestZones:
		return zones
	}
	return min(p.shift, 0) // other output has followed the record, which changes no zone
}

// alignTo puts the log's times on our clock.
func (p *Parser) alignTo(modified time.Time) {
	if p.open == nil {
		return
	}
	if p.open != p.aligned || p.open.time.Add(-p.shift).Sub(modified) >= clockSlack {
		p.shift, p.aligned = p.shiftFor(modified), p.open
	}
	for i := range p.fresh {
		e := &p.fresh[i]
		e.time = e.time.Add(-p.shift)
		for j := range e.quotes {
			e.quotes[j].Time = e.quotes[j].Time.Add(-p.shift)
		}
	}
	// When the clock is stepped back, older records lie in the future, and would pass for recent until it has caught up.
	next := modified
	for _, events := range [][]event{p.fresh, p.held, p.daemon} {
		for i := len(events) - 1; i >= 0; i-- {
			if events[i].time.Sub(modified) >= clockSlack {
				events[i].time = next
			}
			next = events[i].time
		}
	}
}

func (p *Parser) take(e event) {
	explained := e.kind == startFailed || e.kind == setupFailed || e.kind == aggregationFailed
	if explained && e.time.Sub(p.lastError.time).Abs() < 2*time.Second && p.lastError.quotes[0].Text != e.quotes[0].Text {
		e.quotes = append(e.quotes, p.lastError.quotes[0])
	}
	if e.kind == otherError || e.kind == exhaustion || e.kind == warning {
		p.lastError = e
	}
	if e.kind == gap && e.time.After(p.afterGap) {
		p.afterGap = e.time
	}
	p.containers.add(e)
	p.errors.add(e)
	if !e.kind.isDaemons() {
		return
	}
	// When one message floods the log, keep only the first, for its time, and the latest. The rest would push out all other events.
	if n := len(p.daemon); n >= 2 && e.kind.repeats() && p.daemon[n-1].kind == e.kind && p.daemon[n-2].kind == e.kind {
		p.daemon = p.daemon[:n-1]
	}
	if len(p.daemon) == maxEvents {
		p.daemon = slices.Delete(p.daemon, 0, maxEvents/4)
	}
	p.daemon = append(p.daemon, e)
}

// Log is what the parser has kept. It is immutable.
type Log struct {
	events []event
	work   Work
	errors []ErrorRun
	// Running lists the containers whose command runs. Their Cause is empty.
	Running ledger.Entries
	// LastRecord is zero if the text has no log4j record.
	LastRecord time.Time
	// Printed is what the JVM has written after that record, if the log is its console. QuoteOutput reads it.
	Printed  string
	detailed bool
	afterGap time.Time
}
