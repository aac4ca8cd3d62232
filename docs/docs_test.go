package docs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/testenv"
)

func TestMetricsPageMatchesTheCollectors(t *testing.T) {
	var page strings.Builder
	page.WriteString(`# Metrics

An absent series means unknown, never 0. A series described as "1 while" exists only while it holds.
A healthy directory has four series. Free text, such as reports and script output, is on the status page; only the labels summary and first_step have some, for notifications.
In a label value, unprintable characters and invalid UTF-8 are escaped as in a Go string. ` + "`make generate`" + ` writes this page from the collectors.
`)
	node, cluster := collector.Node().Metrics(), collector.NewCluster().Metrics()
	in := func(metrics []collector.Metric, name string) bool {
		return slices.ContainsFunc(metrics, func(m collector.Metric) bool { return m.Name == name })
	}
	section := func(title string, metrics []collector.Metric, belongs func(name string) bool) {
		fmt.Fprintf(&page, "\n## %s\n\n| Metric | Labels | Type | Meaning |\n|---|---|---|---|\n", title)
		for _, m := range metrics {
			if belongs(m.Name) {
				fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", m.Name, strings.Join(m.Labels, ", "), strings.ToLower(m.Type.ToDTO().String()), m.Help)
			}
		}
	}
	section("`node` and `check`", node, func(name string) bool { return !in(cluster, name) })
	section("`cluster`", cluster, func(name string) bool { return !in(node, name) })
	section("Both", node, func(name string) bool { return in(cluster, name) })
	page.WriteString(`
## The exporter itself

A scrape also has client_golang's standard Go, process and promhttp metrics, as node_exporter's does, and those below.
A textfile has none of these, because they would collide with node_exporter's.

| Metric | Type | Meaning |
|---|---|---|
`)
	registry, setScheme := collector.Exporter(func() float64 { return 0 })
	setScheme("http")
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		if strings.HasPrefix(family.GetName(), "yarn_") {
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", family.GetName(), strings.ToLower(family.GetType().String()), family.GetHelp())
		}
	}
	testenv.Golden(t, "metrics.md", page.String())
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, _ := filepath.Glob("*.md")
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.+)$`), regexp.MustCompile(`[^\w\- ]`)
	for _, page := range append(pages, "../README.md", "../CHANGELOG.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := filepath.Join(filepath.Dir(page), match[1])
			if match[1] == "" {
				target = page
			}
			_, err := os.Stat(target)
			linked, _ := os.ReadFile(target) // a folder has no headings
			if err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(linked), -1), func(title []string) bool {
				return strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(title[1], "")), " ", "-") == match[2]
			}) {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob("*.md")
	for _, page := range pages {
		if !strings.Contains(string(readme), "](docs/"+page+")") {
			t.Errorf("README.md has no link to %s", page)
		}
	}
}
