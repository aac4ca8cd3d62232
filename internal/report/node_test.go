package report

import (
	"encoding/json"
	"html"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/nodetest"
	"yarn_health_exporter/internal/testenv"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNodeReports(t *testing.T) {
	troubled := OfNode(nodetest.Troubled(t, "../../fixtures/troubled"))
	for name, view := range map[string]Node{"troubled": troubled, "unconfigured": OfNode(nodetest.Unconfigured())} {
		text, json, page := written(t, view.WriteText), written(t, view.WriteJSON), written(t, view.WritePage)
		testenv.Golden(t, "testdata/"+name+".txt", text)
		testenv.Golden(t, "testdata/"+name+".json", json)
		if strings.Contains(text+json+page, "hunter2") || strings.Contains(text+page, "\x1b") || !utf8.ValidString(text+page) || strings.Count(page, "<script") != 1 || strings.Contains(page, "ZgotmplZ") {
			t.Errorf("%s: a secret or unescaped text got out:\n%s", name, page)
		}
		if !strings.Contains(page, ">"+PageScript+"</script>") {
			t.Errorf("%s: the script has been changed on its way, so its hash is wrong and no browser runs it", name)
		}
		if !strings.Contains(page, html.EscapeString(view.HeadlineReason)) {
			t.Errorf("%s: the page lacks %q", name, view.HeadlineReason)
		}
	}
}

func TestAReportSurvivesARoundTripThroughJSON(t *testing.T) {
	troubled := nodetest.Troubled(t, "../../fixtures/troubled")
	troubled.Dirs[3].Path = "/data3/\u009b2J\x7f\U000e0001" // JSON has no way to say invalid UTF-8
	withUsage := OfNode(nodetest.Unconfigured())
	withUsage.Usage = []diskuse.Usage{}
	for _, view := range []Node{OfNode(troubled), OfNode(nodetest.Unconfigured()), withUsage} {
		encoded := written(t, view.WriteJSON)
		var read Node
		if err := json.Unmarshal([]byte(encoded), &read); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(view, read); diff != "" {
			t.Errorf("(-written +read)\n%s", diff)
		}
		if strings.ContainsAny(encoded, "\u009b\x7f") {
			t.Errorf("a control character is raw in:\n%s", encoded)
		}
	}
}
