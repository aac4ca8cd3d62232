package compare

import (
	"iter"
	"time"

	"yarn_health_exporter/internal/fleet/digest"
)

// maxWeight is how many of one worker's containers count as witnesses.
const maxWeight = 20

// tally is some containers.
type tally struct{ good, failed int }

func (t *tally) add(b batch) {
	t.good += int(b.Good)
	t.failed += int(b.Failed)
}

func (t tally) total() int { return t.good + t.failed }

func (t tally) share() float64 { return float64(t.failed) / float64(max(1, t.total())) }

func (t tally) mostlyFailed() bool { return t.failed > 0 && t.failed >= t.good }

// shares is one share of failures from each of some workers.
type shares struct {
	count int
	sum   float64
}

func (s shares) with(t tally) shares { return shares{s.count + 1, s.sum + t.share()} }

func (s shares) without(t tally) shares { return shares{s.count - 1, max(0, s.sum-t.share())} }

// mean divides by one worker fewer, so that a worker that falsely reports no failures cannot lower it.
func (s shares) mean() float64 { return min(1, s.sum/float64(max(1, s.count-1))) }

// batch is a worker's, dated by our clock.
type batch struct {
	*digest.Batch
	time time.Time
}

func (b batch) minute() int64 { return b.time.Unix() / 60 }

// batches yields a worker's, the oldest first. Workers are asked one after another, so it leaves out what has happened since the first was:
// in an outage that began meanwhile, the last ones would seem to be the only ones that fail.
func (f *fleet) batches(w *Worker) iter.Seq[batch] {
	const rounding = 2 * time.Second
	return func(yield func(batch) bool) {
		if w.Details == nil {
			return
		}
		sent, delay := w.Details.Batches, w.Answered.Sub(f.now)
		for i := range sent {
			age := time.Duration(sent[i].Age) * time.Second
			if delay-age <= rounding && !yield(batch{&sent[i], w.Answered.Add(-age)}) {
				return
			}
		}
	}
}

// tasks leaves out ApplicationMasters. One fails whenever its job does, while the job's other containers are only stopped.
func (f *fleet) tasks(w *Worker) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for b := range f.batches(w) {
			if !b.AM && !yield(b) {
				return
			}
		}
	}
}

// application is what all workers say of one.
type application struct {
	id, user string
	// latest is the time of its latest batch, and lastGood that of its latest good task.
	latest, lastGood time.Time
	// all is its containers, and workers its tasks.
	all     tally
	workers shares
	// weight is the sum of the workers' weights, and heaviest the largest of them.
	weight, heaviest int
	// goodOn counts the workers on which most of its tasks were good.
	goodOn int
	// failedOn counts those on which any has failed.
	failedOn int
}

type applicationMinute struct {
	id     string
	minute int64
}

// work is how the fleet's containers have fared.
type work struct {
	applications map[string]*application
	// byMinute has only applications that have failed somewhere.
	byMinute map[applicationMinute]shares
	// fleetByMinute is over all applications that work somewhere. It rises when something that they all need is down.
	fleetByMinute map[int64]shares
	// flakiness is the failures that an application is expected to have for its first good container.
	flakiness float64
}

func (f *fleet) sumWork() work {
	sums := work{map[string]*application{}, map[applicationMinute]shares{}, map[int64]shares{}, 0}
	for i := range f.workers {
		for b := range f.batches(&f.workers[i]) {
			sums.addBatch(b)
		}
		for id, tasks := range f.tasksByApplication(&f.workers[i]) {
			sums.applications[id].addWorker(tasks)
		}
	}
	for i := range f.workers {
		for b := range f.tasks(&f.workers[i]) {
			if key := (applicationMinute{b.Application, b.minute()}); sums.applications[key.id].all.failed > 0 {
				sums.byMinute[key] = sums.byMinute[key].with(tally{int(b.Good), int(b.Failed)})
			}
		}
		for minute, tasks := range sums.workingByMinute(f.tasks(&f.workers[i])) {
			sums.fleetByMinute[minute] = sums.fleetByMinute[minute].with(tasks)
		}
	}
	sums.flakiness = flakinessOf(sums.applications)
	return sums
}

// flakinessOf goes by the share of applications that lose some of their tasks on several workers. With few applications it assumes one in five.
func flakinessOf(applications map[string]*application) float64 {
	const failuresOfAFlakyOne, least = 0.25, 0.01
	flaky := vote{1, 5}
	for _, app := range applications {
		if app.workers.count >= 3 && app.goodOn > 0 {
			flaky = flaky.with(app.failedOn >= 2)
		}
	}
	return max(least, failuresOfAFlakyOne*float64(flaky.yes)/float64(flaky.of))
}

func (w work) addBatch(b batch) {
	app := w.applications[b.Application]
	if app == nil {
		app = &application{id: b.Application}
		w.applications[app.id] = app
	}
	if app.user == "" {
		app.user = b.User
	}
	app.all.add(b)
	if b.time.After(app.latest) {
		app.latest = b.time
	}
	if b.Good > 0 && !b.AM && b.time.After(app.lastGood) {
		app.lastGood = b.time
	}
}

func (a *application) addWorker(tasks tally) {
	weight := min(tasks.total(), maxWeight)
	a.workers = a.workers.with(tasks)
	a.weight += weight
	a.heaviest = max(a.heaviest, weight)
	a.failedOn += min(1, tasks.failed)
	if !tasks.mostlyFailed() {
		a.goodOn++
	}
}

func (f *fleet) tasksByApplication(w *Worker) map[string]tally {
	return sumByApplication(f.tasks(w))
}

func sumByApplication(batches iter.Seq[batch]) map[string]tally {
	return sumBy(batches, func(b batch) (string, bool) { return b.Application, true })
}

func (w work) workingByMinute(tasks iter.Seq[batch]) map[int64]tally {
	return sumBy(tasks, func(b batch) (int64, bool) { return b.minute(), !w.applications[b.Application].lastGood.IsZero() })
}

func sumBy[Key comparable](batches iter.Seq[batch], keyOf func(batch) (key Key, counts bool)) map[Key]tally {
	sums := map[Key]tally{}
	for b := range batches {
		if key, counts := keyOf(b); counts {
			sum := sums[key]
			sum.add(b)
			sums[key] = sum
		}
	}
	return sums
}
