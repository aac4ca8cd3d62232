//go:build e2e

package status

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

const (
	portTaken = "BindException: Address already in use"
	sigterm   = "RECEIVED SIGNAL 15: SIGTERM"
	fixFirst  = "fix what has ended it, then start it again"
	startIt   = "start it again, unless somebody has stopped it on purpose"
)

// troubled gives the third worker containers that fail only there. In the second rack, 30 NodeManagers have died of one error and 6 were stopped.
// In the third and fourth, each worker has a warning of its own.
func troubled(i int) *digest.Digest {
	reply := lab.SoundDigest()
	for number := range 6 {
		batch := digest.Batch{Application: digest.Name(fmt.Sprint("application_1767225600000_041", number)), User: digest.Name(markupName), Unit: digest.Containers, Starts: 1, StartAge: 30, EndAge: 30, Good: 4}
		if i == 2 {
			batch.Good, batch.Failed, batch.How = 0, 4, digest.Name("died with exit code 1")
		}
		reply.Details.Batches = append(reply.Details.Batches, batch)
	}
	add := func(c condition.Condition, quote string) {
		c.Since, c.Quotes = time.Now().Add(-time.Hour), []condition.Quote{{Time: time.Now(), Text: quote}}
		reply.Conditions = digest.Conditions(condition.List{c}, lab.CrowdHost(i))
		if c.Blocks {
			reply.Ready, reply.Headline = new(false), "not ready"
		}
	}
	down := condition.Condition{Name: "nodemanager_down", Blocks: true, Summary: "the NodeManager is down"}
	switch rack, place := i/lab.CrowdRack, i%lab.CrowdRack; {
	case i == 2:
		add(condition.Condition{Name: "containers_failing", Summary: "24 of 24 containers have failed"}, markup)
	case rack == 1 && place < 30:
		down.Cure = fixFirst
		add(down, fmt.Sprintf("Problem binding to [%s:%d] %s", lab.CrowdHost(i), 8000+i, portTaken))
	case rack == 1 && place < 36:
		down.Cure = startIt
		add(down, sigterm)
	case rack == 2, rack == 3:
		add(condition.Condition{Name: "repeated_errors", Summary: "the NodeManager has logged one error 9 times", Cure: "read its log"}, ownError(i))
	}
	return reply
}

// ownError differs from every other worker's in more than figures.
func ownError(i int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'k' }, fmt.Sprint(i)) + "Exception"
}

func visitCrowd(t *testing.T, workers int, texts ...string) browser {
	t.Helper()
	url := lab.ServeCrowd(t, workers, troubled)
	cluster, b := lab.StartExporter(t, "cluster", "--workers", "--resourcemanager.url="+url, "--sd.cluster-name=east"), openBrowser(t)
	cluster.Await(t, 1, "yarn_cluster_node_condition", "yarn_node", lab.CrowdHost(2))
	texts = append(texts, "24 of 24 containers of 6 applications failed here", markup, markupName, "Cure: stop its NodeManager", "at least since")
	if seen := b.visit(t, fmt.Sprint("workers-", workers), cluster.URL, texts...); seen.Title != "Cluster east: unhealthy" {
		t.Errorf("the title is %q", seen.Title)
	}
	b.wantOnFirstScreen(t, ".card:first-of-type")
	links := run(t, b, chromedp.Evaluate[[]string](`[...document.links].map(e => e.href)`))
	wanted := []string{url + "/cluster/app/application_1767225600000_0410", cluster.URL + "/runbooks#containers_fail_here"}
	for i := range workers {
		wanted = append(wanted, "http://"+lab.CrowdHost(i)+":10842/")
	}
	for _, want := range wanted {
		if !slices.Contains(links, want) {
			t.Errorf("no link to %s", want)
		}
	}
	return b
}

// lookUp fills in the page's form, and requires the texts of the page that it leads to.
func (b browser) lookUp(t *testing.T, name, typed string, texts ...string) page {
	t.Helper()
	run(t, b, chromedp.Evaluate[bool](`document.querySelector('input[name=host]').value = '', window.isBeforeLookUp = true`))
	lab.Must(t, chromedp.Do(b.ctx, chromedp.SendKeys(chromedp.CSS("input[name=host]"), typed+"\r")))
	var url string
	lab.Eventually(t, "the form to be sent", func() (err error) {
		if url, err = chromedp.Run(b.ctx, chromedp.Evaluate[string](`window.isBeforeLookUp ? '' : location.href`)); url == "" {
			return fmt.Errorf("the page is still the same (%w)", err)
		}
		return nil
	})
	seen := b.visit(t, name, url, texts...)
	if kept := run(t, b, chromedp.Evaluate[string](`document.querySelector('input[name=host]').value`)); kept != typed {
		t.Errorf("the form has %q, want %q", kept, typed)
	}
	return seen
}

// copiedLists is what selecting each list of hosts gives.
func (b browser) copiedLists(t *testing.T) (lists [][]string) {
	t.Helper()
	for _, text := range run(t, b, chromedp.Evaluate[[]string](`[...document.querySelectorAll('.hosts')].map(e => (getSelection().selectAllChildren(e), String(getSelection())))`)) {
		lists = append(lists, strings.Split(strings.TrimSpace(text), "\n"))
	}
	return lists
}

func TestThreeWorkers(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		b := visitCrowd(t, 3, "1 of 3 workers are not ready", "as of ")
		if seen := b.lookUp(t, "look-up", lab.CrowdHost(0), lab.CrowdHost(0)+" healthy", "No condition is seen"); strings.Contains(seen.Text, "failed here") {
			t.Errorf("another host is shown:\n%s", seen.Text)
		}
		b.lookUp(t, "look-up-markup", markup, "No host that the exporter knows of has "+markup)
	})
}

func TestTwoThousandWorkers(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{}, func(lab.Hadoop) {
		b := visitCrowd(t, 2000, "37 of 2000 workers", "30 workers: nodemanager_down", portTaken, fixFirst, "6 workers: nodemanager_down", sigterm, startIt,
			"All are in rack /rack1", "203 more, with 203 other causes")
		lists := b.copiedLists(t)
		if len(lists) != 3 || len(lists[2]) != 203 {
			t.Fatalf("the lists are %q", lists)
		}
		for i, places := range [][2]int{{0, 30}, {30, 36}} {
			var want []string
			for place := places[0]; place < places[1]; place++ {
				want = append(want, lab.CrowdHost(lab.CrowdRack+place))
			}
			if slices.Sort(want); !slices.Equal(lists[i], want) {
				t.Errorf("a list gives %q, want %q", lists[i], want)
			}
		}
		const withoutCard = 3*lab.CrowdRack + 98
		if !slices.Contains(lists[2], lab.CrowdHost(withoutCard)) {
			t.Errorf("%s is not among %q", lab.CrowdHost(withoutCard), lists[2])
		}
		b.lookUp(t, "look-up-2000", lab.CrowdHost(withoutCard), ownError(withoutCard), "Cure: read its log")
	})
}
