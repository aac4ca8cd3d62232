//go:build e2e

package fleet_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"yarn_health_exporter/e2e/lab"
)

// story is what a fault did, by the drill's own clock. Without a cure, cured and gone are zero.
type story struct {
	sign string
	// phrases are those of its notification.
	phrases []string
	// shown and gone are when the cluster's page first had the sign, and when it last lost it.
	staged, shown, cured, gone time.Time
}

// cause is that of the victim's incident. It is empty if no node may be blamed: for a warning, a fault of the whole cluster, or no fault at all.
func (s story) cause() string {
	return map[string]string{
		"w2 containers_fail_here": "containers", "w2 containers_cannot_start": "containers", "w2 nodemanager_down": "nodemanager", "w2 unreachable": "unreachable",
	}[s.sign]
}

// morning is the drill's last step. It restarts every exporter, and then has the manual's queries tell the night.
func (n *night) morning(s story) {
	n.Helper()
	n.begin("the morning after")
	failedTasks := sum(n.samples(fmt.Sprintf(`yarn_node_tasks_total{yarn_node=%q, result="failed"}`, n.victim.host)))
	// Every night has a failed application, and this one needs no room on the cluster.
	lab.Job{User: "fay", Queue: "nowhere", Command: "true"}.Submit(n, lab.ResourceManagerURL)
	n.awaitFailedApplications("fay")
	failedApplications := n.failedApplications()
	n.restartExporters()

	n.expectBlame(s)
	n.expectCost(s, "Failed containers", len(n.failureTimes(s)))
	n.expectCost(s, "Failed task attempts", failedTasks)
	if killed := n.askManual("Containers that YARN killed"); len(killed) > 0 {
		n.Errorf("no node was unhealthy, but YARN is said to have killed %v", killed)
	}
	told := map[string]int{}
	for _, sample := range n.askManual("Failed applications") {
		told[string(sample.Metric["user"])] = int(sample.Value)
	}
	// Real jobs go on meanwhile, but none of them fails after the cure.
	if !maps.Equal(told, failedApplications) {
		n.Errorf("the failed applications are told as %v, and the ResourceManager has %v", told, failedApplications)
	}
	trouble := n.askManual("The cluster's own trouble")
	isOfCluster := !s.cured.IsZero() && !strings.HasPrefix(s.sign, n.victim.host+" ")
	if isOfCluster && !slices.ContainsFunc(trouble, func(sample *model.Sample) bool { return string(sample.Metric["condition"]) == s.sign }) {
		n.Errorf("the cluster's trouble is told as %v, want %s", trouble, s.sign)
	}
}

// restartExporters waits for two scrapes, so that Prometheus also has whatever the new exporters make of the old logs.
func (n *night) restartExporters() {
	n.Helper()
	n.exporter.Stop(n)
	for _, w := range n.workers {
		w.exporter.Stop(n)
		n.launchExporter(w)
	}
	n.exporter = lab.StartExporter(n, "cluster", "--workers", "--hadoop.conf-dir="+n.confDir, "--web.listen-address="+strings.TrimPrefix(n.exporter.URL, "http://"))
	n.watch(time.Now().Add(time.Minute), nil)
	lab.Eventually(n, "Prometheus to scrape each new exporter", func() error {
		const slack = 10 // a process's start is not known to the second
		if old := n.samples(fmt.Sprintf(`up unless process_start_time_seconds > %d`, n.began.Unix()-slack)); len(old) > 0 {
			return fmt.Errorf("it has not scraped %v", old)
		}
		return nil
	})
}

// askManual runs the query that the manual has under a title.
func (n *night) askManual(title string) model.Vector {
	n.Helper()
	manual, err := os.ReadFile(lab.Repository + "/docs/history.md")
	lab.Must(n, err)
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(title) + " \\| `(.+)` \\|$").FindSubmatch(manual)
	if row == nil {
		n.Fatalf("the manual has no query for %q", title)
	}
	answer := n.samples(string(row[1]))
	n.step(fmt.Sprintf("%s: %v", title, answer))
	return answer
}

// ofVictim fails for a row of any other node. The victim may have other causes too, such as its stop.
func (n *night) ofVictim(s story, title string) (found *model.Sample) {
	n.Helper()
	for _, sample := range n.askManual(title) {
		switch {
		case s.cause() == "" || string(sample.Metric["yarn_node"]) != n.victim.host:
			n.Errorf("%s: a sound node is listed: %v", title, sample)
		case string(sample.Metric["cause"]) != s.cause():
		case found != nil:
			n.Errorf("%s: the victim is listed twice: %v and %v", title, found, sample)
		default:
			found = sample
		}
	}
	return found
}

func (n *night) expectBlame(s story) {
	n.Helper()
	why, from, until := n.ofVictim(s, "Which nodes, and why"), n.ofVictim(s, "From, in Unix time"), n.ofVictim(s, "Until")
	if s.cause() == "" {
		return
	}
	if why == nil || from == nil || until == nil {
		n.Errorf("%s is not listed with the cause %s and both times", n.victim.host, s.cause())
		return
	}
	if err := lacks(n.victim.host+" "+string(why.Metric["summary"]), s.phrases); err != nil {
		n.Errorf("the reason: %v", err)
	}
	// A round is dated by its start, and the page is read only once a second.
	const round = 20 * time.Second
	n.expectBetween("it began", from, s.staged.Add(-round), s.shown)
	n.expectBetween("it ended", until, s.cured, s.gone.Add(round))
	if first := n.failureTimes(s); s.cause() == "containers" && len(first) > 0 {
		n.expectBetween("it began, by the first failure in the log,", from, s.staged.Add(-round), first[0].Add(2*time.Second))
	}
}

func (n *night) expectBetween(what string, told *model.Sample, earliest, latest time.Time) {
	n.Helper()
	if at := time.UnixMilli(int64(1000 * told.Value)); at.Before(earliest) || at.After(latest) {
		n.Errorf("%s at %s, want from %s to %s", what, at.Format(time.TimeOnly), earliest.Format(time.TimeOnly), latest.Format(time.TimeOnly))
	}
}

// expectCost takes all that has failed on the victim. Only a black hole is charged with that.
func (n *night) expectCost(s story, title string, failed int) {
	n.Helper()
	told := 0
	if sample := n.ofVictim(s, title); sample != nil {
		told = int(sample.Value)
	}
	if s.cause() != "containers" {
		failed = 0
	}
	n.step(fmt.Sprintf("%s: %d are told, and %d were counted", title, told, failed))
	if told != failed {
		ends := n.samples(fmt.Sprintf(`yarn_nodemanager_container_ends_total{yarn_node=%q} > 0`, n.victim.host))
		n.Errorf("%s: got %d, want %d; the victim's exporter has read these ends:\n%v", title, told, failed, ends)
	}
}

// failureTimes are from the victim's own log, with none of the exporter's code.
func (n *night) failureTimes(s story) (times []time.Time) {
	n.Helper()
	failure := regexp.MustCompile(`(?m)^(\S+ \S+) INFO \S+ Container (container_\w+) transitioned from (?:EXITED_WITH_FAILURE|LOCALIZATION_FAILED) to DONE$`)
	log := n.log(n.victim)
	for _, match := range failure.FindAllStringSubmatch(log, -1) {
		at, err := time.ParseInLocation("2006-01-02 15:04:05,000", match[1], time.Local)
		lab.Must(n, err)
		switch {
		case at.Before(s.staged), at.After(s.gone):
		case strings.Contains(log, match[2]+" transitioned from KILLING"): // the NodeManager passes some that were stopped through the same state
			n.Logf("%s was stopped, and has not failed", match[2])
		default:
			times = append(times, at)
		}
	}
	return times
}

// failedApplications counts each user's by the ResourceManager's own list.
func (n *night) failedApplications() map[string]int {
	n.Helper()
	reply, err := lab.GetJSON[struct {
		Apps struct{ App []struct{ User string } }
	}](lab.ResourceManagerURL + "/ws/v1/cluster/apps?finalStatus=FAILED")
	lab.Must(n, err)
	counts := map[string]int{}
	for _, app := range reply.Apps.App {
		counts[app.User]++
	}
	return counts
}

func (n *night) awaitFailedApplications(user string) {
	n.Helper()
	lab.Eventually(n, "an application to fail", func() error {
		if n.failedApplications()[user] == 0 {
			return fmt.Errorf("none of %s has", user)
		}
		return nil
	})
}

func sum(samples model.Vector) (total int) {
	for _, sample := range samples {
		total += int(sample.Value)
	}
	return total
}
