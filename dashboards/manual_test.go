package dashboards

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// The other tests run the boards' queries, so this one extends them to the manual's.
func TestTheManualsQueriesAreTheBoards(t *testing.T) {
	manual, err := os.ReadFile("../docs/history.md")
	if err != nil {
		t.Fatal(err)
	}
	plain := strings.NewReplacer(`{yarn_cluster=~""}`, "", `yarn_cluster=~"", `, "", "43200s", "12h")
	shown := regexp.MustCompile("(?m)^\\| .+ \\| `(.+\\[12h.+)` \\|$").FindAllStringSubmatch(string(manual), -1)
	if len(shown) < 5 {
		t.Fatalf("the manual has %d queries", len(shown))
	}
	for _, row := range shown {
		expr := row[1]
		if !slices.ContainsFunc(queries(t), func(q Query) bool {
			onBoard := plain.Replace(q.With(Selection{Range: 12 * time.Hour}))
			return onBoard == expr || strings.HasSuffix(onBoard, ") ("+expr+")") // a table wraps each column in max by
		}) {
			t.Errorf("no board has the query %s", expr)
		}
	}
}
