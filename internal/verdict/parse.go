package verdict

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Class is the main complaint of a health report.
type Class string

// The classes. An empty report has none.
const (
	ClassDisksFull  Class = "disks_full"
	ClassDiskErrors Class = "disk_errors"
	ClassScript     Class = "script"
	ClassOther      Class = "other"
)

// Report is a NodeManager's health report, taken apart.
type Report struct {
	groups []dirGroup
	// Script is the failing script's part, and Other what is neither that nor about disks: an internal exception.
	Script, Other string
}

// dirGroup is one list of failed directories.
type dirGroup struct {
	kind     Kind
	count    int
	full     bool
	detailed bool
	list     string
}

var (
	groupStart  = regexp.MustCompile(`(\d{1,9})/\d{1,9} (local|log)-dirs (have errors:  \[ |` + fullHeading + ` \[ |are bad: )`)
	groupEnd    = regexp.MustCompile(` \]( ?;| ?$| \d+/\d+ l)`)
	scriptStart = regexp.MustCompile(`(^|[\n;])(ERROR|` + TimedOutReport + `|` + regexp.QuoteMeta(StartFailurePrefix) + `)`)
)

// ParseReport reads the report of any release.
func ParseReport(text string) Report {
	var report Report
	var rest []string
	for {
		start := groupStart.FindStringSubmatchIndex(text)
		if start == nil {
			break
		}
		heading := text[start[6]:start[7]]
		count, _ := strconv.Atoi(text[start[2]:start[3]]) // the pattern allows only digits
		group := dirGroup{
			kind: Kind(text[start[4]:start[5]]), count: count,
			full: strings.HasPrefix(heading, fullHeading), detailed: heading != "are bad: ",
		}
		rest = append(rest, text[:start[0]])
		group.list, text = cutList(text[start[1]:], group.detailed)
		report.groups = append(report.groups, group)
	}
	other := strings.Join(append(rest, text), ";")
	if script := scriptStart.FindStringIndex(other); script != nil {
		// A script's output can come before its ERROR line, and only a semicolon sets it off from an exception.
		cut := strings.LastIndex(other[:script[0]+1], ";") + 1
		other, report.Script = other[:cut], strings.TrimRight(other[cut:], "; ")
	}
	report.Other = strings.Trim(other, "; ")
	return report
}

func cutList(text string, detailed bool) (list, rest string) {
	if !detailed {
		list, rest, _ = strings.Cut(text, ";")
		return list, rest
	}
	if end := groupEnd.FindStringIndex(text); end != nil {
		return text[:end[0]], text[end[0]+len(" ]"):]
	}
	return text, ""
}

// Lists reports whether the NodeManager counts this directory as failed.
func (r Report) Lists(kind Kind, path string) bool {
	return slices.ContainsFunc(r.groups, func(group dirGroup) bool {
		if group.kind != kind {
			return false
		}
		if group.detailed {
			return strings.Contains(" , "+group.list, " , "+path+" : ")
		}
		return slices.Contains(strings.Split(group.list, ","), path)
	})
}

// ScriptThatCannotStart is the path of the script that the NodeManager tries to run and cannot, or "".
func (r Report) ScriptThatCannotStart() string {
	rest, failed := strings.CutPrefix(r.Script, StartFailurePrefix+`"`)
	if !failed {
		return ""
	}
	path, _, _ := strings.Cut(rest, `"`)
	return path
}

// ClassifyReport names a report's main complaint. Releases before 2.9 do not say that a bad disk is full.
func ClassifyReport(text string) Class {
	report := ParseReport(text)
	var full, errored int
	for _, group := range report.groups {
		if group.full {
			full += group.count
		} else {
			errored += group.count
		}
	}
	switch {
	case report.Script != "":
		return ClassScript
	case report.Other != "":
		return ClassOther
	case errored > full:
		return ClassDiskErrors
	case full > 0:
		return ClassDisksFull
	}
	return ""
}
