// Package report shows a snapshot to a person or a script: as text, as JSON and as the status page.
package report

import (
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/diskuse"
)

//go:embed *.html
var pages embed.FS

// PageScript is the only script on the status pages. It refreshes them.
//
//go:embed refresh.js
var PageScript string

// Finding is a finding as every format shows it.
type Finding struct {
	Kind    string `json:"kind"`
	Key     string `json:"key"`
	Message string `json:"message"`
	Source  string `json:"source"`
}

func findings(status settings.Status) []Finding {
	list := make([]Finding, len(status.Findings))
	for i, finding := range status.Findings {
		list[i] = Finding{string(finding.Kind), finding.Key, finding.Message, finding.Source.String()}
	}
	return list
}

func writeJSON[View any](w io.Writer, view View) error {
	encoded, err := json.MarshalIndent(view, "", "  ")
	if err == nil {
		_, err = fmt.Fprintln(w, escape.JSON(string(encoded)))
	}
	return err
}

// writePage fills layout.html with the page's "title" and "body". Parsing on each request keeps it out of idle memory.
func writePage[View any](w io.Writer, page string, now time.Time, view View) error {
	parsed, err := template.New("layout.html").Funcs(template.FuncMap{
		"age": age, "bytes": bytesText, "clock": clock, "seconds": secondsText, "usageTotals": usageTotals, "usageGaps": usageGaps, "usedKinds": usedKinds,
		"consumers": func(usage diskuse.Usage) []diskuse.Share { return diskuse.Consumers([]diskuse.Usage{usage}) },
		"now":       func() time.Time { return now },
		"script":    func() template.JS { return template.JS(PageScript) },
		"version":   func() string { return version.Version },
	}).ParseFS(pages, "layout.html", page)
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := parsed.Execute(&html, view); err != nil {
		return err
	}
	// The template escapes markup, but passes control characters and invalid UTF-8, and people read pages with curl too.
	_, err = io.WriteString(w, escape.Lines(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(html.String())))
	return err
}

// text collects a report for a terminal. Every line is escaped, as it may hold outside text.
type text struct {
	strings.Builder
}

func (t *text) linef(format string, args ...any) {
	t.WriteString(escape.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (t *text) heading(title string) { t.WriteString("\n" + escape.Line(title) + "\n") }

// section writes nothing without lines.
func (t *text) section(title string, lines []string) {
	if len(lines) > 0 {
		t.heading(title)
	}
	for _, line := range lines {
		t.linef("  %s", line)
	}
}

// table writes aligned rows after an empty line, or nothing if there is only the header.
func (t *text) table(rows [][]string) {
	if len(rows) < 2 {
		return
	}
	t.WriteString("\n")
	aligned := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = escape.Line(row[i])
		}
		_, _ = io.WriteString(aligned, strings.TrimRight(strings.Join(row, "\t"), "\t")+"\n") // a Builder cannot fail
	}
	_ = aligned.Flush()
}

func (t *text) conditions(list []condition.Condition, now time.Time) {
	for _, cond := range list {
		t.heading(fmt.Sprintf("%s (%s%s)", cond.Name, cond.Effect(), age(now, cond)))
		t.linef("  cause:   %s", cond.Summary)
		for _, quote := range cond.Quotes {
			t.linef("  log:     %s  %s", clock(quote.Time), quote.Text)
		}
		t.linef("  cure:    %s", cond.Cure)
	}
}

// age is empty for a condition that has only now been seen.
func age(now time.Time, cond condition.Condition) string {
	if !cond.IsSeen() {
		return ", last seen " + clock(cond.LastSeen)
	}
	lasted := now.Sub(cond.Since).Round(time.Second)
	if lasted <= 0 {
		return ""
	}
	length := lasted.String()
	if cond.SinceAtLeast {
		length += " or more"
	}
	return fmt.Sprintf(", for %s, %s %s", length, sinceWords(cond.SinceAtLeast), clock(cond.Since))
}

// sinceWords comes before the time at which a trouble began, or was first seen.
func sinceWords(atLeast bool) string {
	if atLeast {
		return "at least since"
	}
	return "since"
}

func (t *text) findings(list []Finding) {
	if len(list) > 0 {
		t.heading("Findings")
	}
	for _, finding := range list {
		t.linef("  %s", strings.TrimSpace(finding.Key+" "+parenthesised(finding.Source)))
		t.linef("    %s", finding.Message)
	}
}

func (t *text) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

// split keeps the order of both parts.
func split[Item any](items []Item, isFirst func(Item) bool) (first, rest []Item) {
	for _, item := range items {
		if isFirst(item) {
			first = append(first, item)
		} else {
			rest = append(rest, item)
		}
	}
	return first, rest
}

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

func bytesText(bytes int64) string {
	if bytes < 0 {
		return "-" + bytesText(-bytes)
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

func secondsText(seconds float64) string {
	length := time.Duration(seconds * float64(time.Second))
	if length < 10*time.Minute {
		return length.Round(time.Second).String()
	}
	return strings.TrimSuffix(length.Round(time.Minute).String(), "0s")
}

// clock is always in UTC, as the sentences and the notifications are, whatever zones the hosts and their logs have.
func clock(moment time.Time) string { return moment.UTC().Format("2006-01-02 15:04:05 MST") }
