package docs

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/testenv"
)

// The padding lets the browser scroll even the last section to the top.
// Two columns do not fit on a phone without breaking words, so there the cells of a row are stacked.
const pageStart = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>YARN runbooks</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 0 auto; padding: 1rem 1rem 100vh; overflow-wrap: break-word; }
pre { white-space: pre-wrap; padding: .5rem; background: #8882; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #8884; }
tr:target { background: #fc04; scroll-margin-top: 30vh; }
@media (max-width: 40rem) {
  table, tbody, tr, td { display: block; }
  thead { display: none; }
  tr { padding: .4rem 0; border-bottom: 1px solid #8884; }
  td { padding: 0; border: 0; }
  td:first-child { font-weight: 600; }
}
</style>
`

func TestRunbooksPageMatchesTheMarkdown(t *testing.T) {
	page := bytes.NewBufferString(pageStart)
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	if err := markdown.Convert([]byte(Runbooks), page); err != nil {
		t.Fatal(err)
	}
	html := page.String()
	for _, name := range conditionNames() {
		html = withAnchor(t, html, name)
	}
	testenv.Golden(t, "runbooks.html", html)
}

// conditionNames are those of which a status page shows a card.
func conditionNames() []condition.Name {
	names := slices.Concat(namesIn(judge.Conditions()), namesIn(compare.Conditions()), namesIn(cluster.Conditions()))
	slices.Sort(names)
	return slices.Compact(names)
}

func namesIn[Facts any](table condition.Table[Facts]) (names []condition.Name) {
	for _, row := range table {
		if !row.Brief {
			names = append(names, row.Name)
		}
	}
	return names
}

// withAnchor marks the condition's entry: the first row that begins with its name, or else the first section that names it.
func withAnchor(t *testing.T, html string, name condition.Name) string {
	t.Helper()
	code := "<code>" + string(name) + "</code>"
	if row := "\n<td>" + code; strings.Contains(html, "<tr>"+row) {
		return strings.Replace(html, "<tr>"+row, `<tr id="`+string(name)+`">`+row, 1)
	}
	before, _, isNamed := strings.Cut(html, code)
	if !isNamed {
		t.Fatalf("no runbook names `%s`", name)
	}
	heading := strings.LastIndex(before, "<h2 ")
	return html[:heading] + `<div id="` + string(name) + `"></div>` + "\n" + html[heading:]
}

func TestTheIndexLeadsToEveryEntry(t *testing.T) {
	index, _, _ := strings.Cut(RunbooksPage, "<h2 ")
	for _, entry := range regexp.MustCompile(`<h2 id="([^"]*)"`).FindAllStringSubmatch(RunbooksPage, -1) {
		if !strings.Contains(index, `href="#`+entry[1]+`"`) {
			t.Errorf("the index lacks %s", entry[1])
		}
	}
}

// The binary serves no other page of the manual, so a link to one would fail a reader who was paged.
func TestRunbooksLinkOnlyToTheirOwnSections(t *testing.T) {
	for _, link := range regexp.MustCompile(`href="([^"]*)"`).FindAllStringSubmatch(RunbooksPage, -1) {
		anchor, isLocal := strings.CutPrefix(link[1], "#")
		if !isLocal || !strings.Contains(RunbooksPage, `id="`+anchor+`"`) {
			t.Errorf("%s is no section of the runbooks", link[1])
		}
	}
}
