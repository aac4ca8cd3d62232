package yarnlog

import (
	"regexp"
	"strings"
	"time"
)

const (
	timePattern  = `^(\d{4}-\d\d-\d\d[ T,]|\d\d/\d\d/\d\d )(\d\d:\d\d:\d\d)([,.]\d{3})?\S* +`
	levelPattern = `(TRACE|DEBUG|INFO|WARN|ERROR|FATAL) +`
)

var (
	// header matches the layouts that Hadoop and most vendors ship: time, level and logger, with or without a thread or a source line.
	header = regexp.MustCompile(timePattern + `(?:- |\[[^\]]*\] +)?` + levelPattern +
		`(?:\[[^\]]*\] +|\[[^\]]*:)?([\w.$]+)(?::\d+ -|(?: \(.*?\)|@\d+\])?(?::| -)) ?`)
	// Huawei's layout has a thread but no logger. The source file follows the message, on whichever line that ends.
	pipedHeader = regexp.MustCompile(timePattern + `\| ` + levelPattern + `\| [^|]*\| ()`)
	pipedSource = regexp.MustCompile(` \| (\w+)\.java:[\d?]+$`)
)

// record is one call of the logger: a first line, and the lines of its message and stack trace.
type record struct {
	time  time.Time
	level string
	// class is the last part of the logger's name, which is all that the layouts have in common.
	class, message string
	trace          trace
	// endsStatus is set if the record has "ExitStatus: ", which follows the diagnostics in a container status.
	endsStatus bool
}

// parseHeader returns nil unless the line begins a record.
func parseHeader(line string, zone *time.Location) *record {
	match := header.FindStringSubmatch(line)
	if match == nil {
		match = pipedHeader.FindStringSubmatch(line)
	}
	if match == nil {
		return nil
	}
	layout, day := "2006-01-02 15:04:05", match[1][:len(match[1])-1]
	if strings.Contains(day, "/") {
		layout = "06/01/02 15:04:05"
	}
	written, err := time.ParseInLocation(layout, day+" "+match[2]+match[3], zone)
	if err != nil {
		return nil
	}
	r := &record{time: written, level: match[4], class: match[5][strings.LastIndex(match[5], ".")+1:]}
	r.message = r.inspect(line[len(match[0]):])
	return r
}

func (r *record) addLine(line string) { r.trace.add(r.inspect(line)) }

// inspect handles what can be on any line of a record: the end of a status, and the source file in Huawei's layout, which it removes.
func (r *record) inspect(line string) string {
	r.endsStatus = r.endsStatus || strings.Contains(line, "ExitStatus: ")
	if r.class != "" {
		return line
	}
	source := pipedSource.FindStringSubmatch(line)
	if source == nil {
		return line
	}
	r.class = source[1]
	switch r.class {
	case "LogAdapter", "StringUtils", "SignalLogger": // they write the banners and signals to the NodeManager's logger
		r.class = "NodeManager"
	}
	return strings.TrimSuffix(line, source[0])
}

// says reports whether the class logged a message with this start. The class matters because the executor logs a job's output under its own name.
func (r *record) says(class, start string) bool {
	return strings.HasSuffix(r.class, class) && strings.HasPrefix(r.message, start)
}

func (r *record) isError() bool { return r.level == "ERROR" || r.level == "FATAL" }

// trace is the lines of a record after its first, without the stack frames.
type trace struct {
	// outer is the rest of the message and the exception that was logged. root is the last "Caused by", and parent the one before.
	outer, parent, root string
	thrown              bool
	inFrames            bool
}

func (t *trace) add(line string) {
	trimmed := strings.TrimSpace(line)
	cause, isCause := strings.CutPrefix(line, "Caused by: ")
	switch {
	case isCause:
		t.parent, t.root, t.inFrames = t.root, cause, false
	case trimmed != line && strings.HasPrefix(trimmed, "at "):
		t.thrown, t.inFrames = true, true
	case t.inFrames: // a suppressed exception, or what the JVM has printed into the same file
	case strings.HasPrefix(line, "main : "): // the container-executor names its arguments before it says what is wrong
	case t.root != "" && len(t.root) < maxLine:
		t.root += " " + trimmed
	case t.root == "" && len(t.outer) < maxLine:
		t.outer += " " + trimmed
	}
}
