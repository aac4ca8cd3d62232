//go:build e2e

package fleet_test

import (
	"cmp"
	"runtime"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

const (
	resolvedWithin = 3 * time.Minute
	// overtime is how long the drill waits past a bound, so that a failure says by how much it was missed.
	overtime = 5 * time.Minute
	// longestWatch outlasts every alert's wait that a fault of the drill can start.
	longestWatch = 30 * time.Minute
)

// fault is one part of the drill.
type fault struct {
	name string
	// within bounds the time to its one notification. With none, it must never notify.
	within time.Duration
	// sign is how the cluster's page shows it, which proves that it was staged.
	sign string
	// lasts is how long it is left alone at least, and after that for as long as another alert is on its way.
	lasts time.Duration
	// urgent is cured as soon as it has notified.
	urgent bool
	// stage returns what the notification must say, and the cure.
	stage func(*night) (phrases []string, cure func())
}

// BenchmarkDrill stages each fault on a cluster of its own, and times its way to a person and back. It ends with the morning after.
// The exporters, YARN's timers, the rules and the routes are as shipped.
func BenchmarkDrill(b *testing.B) {
	const clustersPerCore = 3
	subs := elasticNight()
	for _, f := range faults() {
		subs = append(subs, lab.SubBenchmark{Name: f.name, Body: func(b *testing.B, h lab.Hadoop) { f.drill(b, startNight(b, h)) }})
	}
	lab.SideBySide(b, lab.Needs{Hadoop: lab.Release()}, clustersPerCore*runtime.NumCPU(), subs)
}

// BenchmarkDrillWithRealJobs has the faults that need real jobs as their steady work. Those take all the CPU, so they run one at a time.
func BenchmarkDrillWithRealJobs(b *testing.B) {
	for _, jobs := range []framework{spark(), mapReduce()} {
		b.Run(jobs.name, func(b *testing.B) {
			lab.Benchmark(b, lab.Needs{Hadoop: lab.Release(), Jars: jobs.jars}, func(h lab.Hadoop) {
				missing := fault{within: 240 * time.Second, sign: "w2 containers_fail_here", urgent: true, stage: missingTool}
				missing.drill(b, startNightOfJobs(b, h, jobs))
			})
		})
	}
}

func (f fault) drill(b *testing.B, n *night) {
	staged := n.begin("the fault")
	phrases, cure := f.stage(n)
	leaveAlone := func() {
		n.watch(staged.Add(cmp.Or(f.lasts, 5*time.Minute)), nil)
		if !n.watch(staged.Add(longestWatch), n.noAlertIsOnItsWay) {
			b.Error("an alert is still on its way")
		}
	}
	report := func(unit string, from, to time.Time, bound time.Duration) {
		took := to.Sub(from).Round(time.Second)
		switch {
		case to.IsZero():
			b.Errorf("%s: it never came to that", unit)
		case took < 0:
			b.Errorf("%s: it came to that %v too early", unit, -took)
		case bound > 0 && took > bound:
			b.Errorf("%s: %.0f, want at most %.0f", unit, took.Seconds(), bound.Seconds())
		default:
			b.Logf("%s: %.0f", unit, took.Seconds())
			b.ReportMetric(took.Seconds(), unit)
		}
	}
	b.ReportMetric(0, "ns/op")

	if f.within == 0 {
		leaveAlone()
		report("shown-s", staged, n.shown[f.sign], 0)
		b.ReportMetric(time.Since(staged).Round(time.Second).Seconds(), "silent-s")
		n.expectSent()
		n.morning(story{sign: f.sign, staged: staged})
		return
	}

	n.watch(staged.Add(f.within+overtime), func() bool { return !n.first("firing").arrived.IsZero() })
	firing := n.first("firing")
	report("notified-s", staged, firing.arrived, f.within)
	if err := lacks(firing.text(), append(phrases, "First step: ")); err != nil || len(firing.Alerts) != 1 {
		b.Errorf("want one alert that names the cause and the cure, got %d: %v", len(firing.Alerts), err)
	}
	if !f.urgent {
		leaveAlone()
	}
	report("shown-s", staged, n.shown[f.sign], 0)
	n.expectSent(firing.title())

	cured := n.begin("the cure")
	cure()
	n.watch(cured.Add(resolvedWithin+overtime), func() bool { return !n.first("resolved").arrived.IsZero() && !n.gone[f.sign].IsZero() })
	report("cleared-s", cured, n.gone[f.sign], 0)
	report("resolved-s", cured, n.first("resolved").arrived, resolvedWithin)

	// An alert that the first has held back may come out now, and one that is still pending may yet fire.
	n.watch(time.Now().Add(time.Minute), nil)
	if !n.watch(cured.Add(longestWatch), n.noAlertIsLeft) {
		b.Error("an alert outlasts the cure")
	}
	n.expectSent(firing.title(), firing.CommonLabels["alertname"]+" resolved")
	n.morning(story{sign: f.sign, phrases: phrases, staged: staged, shown: n.shown[f.sign], cured: cured, gone: n.gone[f.sign]})
}
