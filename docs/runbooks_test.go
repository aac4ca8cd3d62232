package docs

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"

	"yarn_health_exporter/internal/testenv"
)

// The padding lets the browser scroll even the last section to the top.
const pageStart = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>YARN runbooks</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 0 auto; padding: 1rem 1rem 100vh; overflow-wrap: anywhere; }
pre { white-space: pre-wrap; padding: .5rem; background: #8882; }
table { border-collapse: collapse; }
th, td { text-align: left; vertical-align: top; padding: .3rem .8rem .3rem 0; border-bottom: 1px solid #8884; }
</style>
`

func TestRunbooksPageMatchesTheMarkdown(t *testing.T) {
	page := bytes.NewBufferString(pageStart)
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	if err := markdown.Convert([]byte(Runbooks), page); err != nil {
		t.Fatal(err)
	}
	testenv.Golden(t, "runbooks.html", page.String())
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
