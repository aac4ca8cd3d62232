package yarnlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/probe/stderr"
)

var (
	// routineStderr matches lines that healthy programs print too, and the generic lines of a JVM that cannot start.
	routineStderr = regexp.MustCompile(`^(\s|$|#$|(INFO|WARNING|NOTE|SLF4J|log4j): ?|Picked up |\+ |\w+\.? \d+, \d{4} |.* VM warning: |Traceback \(|` +
		`Error: (Could not create the Java|A fatal exception has|A JNI error))`)
	errorLine = regexp.MustCompile(`(?i)error|exception|fatal|fail|\b(cannot|not|no such|denied|unrecognized|invalid)\b`)
	// scriptError has the text of the launch script's line in the middle, which is mostly a variable's value.
	scriptError = regexp.MustCompile(`^.*launch_container\.sh: (line \d+: ).*(: [^:]+)$`)
)

// WithOutput adds a failed container's own error line to its ledger entry.
func WithOutput(entry ledger.Entry, output stderr.Output) ledger.Entry {
	line := cmp.Or(mainErrorLine(output.Command), mainErrorLine(output.Script))
	line = scriptError.ReplaceAllString(line, "launch_container.sh: ${1}…$2")
	entry.Output = newQuote(entry.Last, line).Text
	if strings.HasPrefix(output.Steps, "Setting up ") && !strings.Contains(output.Steps, "Launching container") {
		entry.Cause, entry.Ran, entry.RunTime = ledger.Launch, false, 0
	}
	return entry
}

// mainErrorLine returns the last line that looks like an error, or else the last line. In a stack trace that is the root cause.
func mainErrorLine(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line[:min(len(line), maxLine)], "\r\n")
		level := ""
		if match := header.FindStringSubmatch(line); match != nil {
			level, line = match[4], line[len(match[0]):]
		}
		isChatter := level != "" && level != "ERROR" && level != "FATAL"
		// The launcher's own line says more than the cause that it adds.
		addsNothing := strings.HasPrefix(line, "Caused by: ") && len(lines) > 0 && strings.HasPrefix(lines[len(lines)-1], "Error: Could not find or load")
		if !isChatter && !addsNothing && !routineStderr.MatchString(line) {
			lines = append(lines, strings.TrimPrefix(line, "Caused by: "))
		}
	}
	for _, line := range slices.Backward(lines) {
		if errorLine.MatchString(line) {
			return withoutPackages(line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-1):], "")
}
