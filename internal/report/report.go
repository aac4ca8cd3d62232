// Package report shows a snapshot to a person or a script: as text, as JSON and as the status page.
package report

import (
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
)

//go:embed *.html
var pages embed.FS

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
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(view)
}

// writePage fills layout.html with the page's "title" and "body". Parsing on each request keeps it out of idle memory.
func writePage[View any](w io.Writer, page string, view View) error {
	parsed, err := template.New("layout.html").Funcs(template.FuncMap{
		"bytes": bytesText, "clock": clock, "version": func() string { return version.Version },
	}).ParseFS(pages, "layout.html", page)
	if err != nil {
		return err
	}
	var html strings.Builder
	if err := parsed.Execute(&html, view); err != nil {
		return err
	}
	// The template escapes markup, but passes control characters and invalid UTF-8, and people read pages with curl too.
	var safe text
	for line := range strings.Lines(html.String()) {
		safe.linef("%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	return safe.writeTo(w)
}

// text collects a report for a terminal. Outside text goes through printable, so it cannot move the cursor or forge a line.
type text struct {
	strings.Builder
}

func (t *text) linef(format string, args ...any) {
	t.WriteString(printable(fmt.Sprintf(format, args...)) + "\n")
}

func (t *text) heading(title string) { t.WriteString("\n" + title + "\n") }

// table writes aligned rows after an empty line, or nothing if there is only the header.
func (t *text) table(rows [][]string) {
	if len(rows) < 2 {
		return
	}
	t.WriteString("\n")
	aligned := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
		}
		_, _ = io.WriteString(aligned, strings.TrimRight(strings.Join(row, "\t"), "\t")+"\n") // a Builder cannot fail
	}
	_ = aligned.Flush()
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

func parenthesised(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

// printable escapes control characters and invalid UTF-8.
func printable(outside string) string {
	var safe strings.Builder
	for outside != "" {
		r, size := utf8.DecodeRuneInString(outside)
		if unicode.IsGraphic(r) && r != utf8.RuneError {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.Quote(outside[:size]), `"`))
		}
		outside = outside[size:]
	}
	return safe.String()
}

func bytesText(bytes int64) string {
	if bytes < 0 {
		return "-" + bytesText(-bytes)
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

func clock(moment time.Time) string { return moment.Format("2006-01-02 15:04:05 MST") }

// known is a verdict for JSON: true, false or null.
func known(verdict health.Verdict) *bool {
	if verdict != health.Healthy && verdict != health.Unhealthy {
		return nil
	}
	return new(verdict == health.Healthy)
}
