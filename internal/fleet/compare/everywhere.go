package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

const (
	// The recent applications are those of the last recentTime, or on a quiet cluster the last leastRecent.
	recentTime, leastRecent = 2 * time.Minute, 8
	// leastFailing is more applications than two people's tries of their broken jobs would be.
	leastFailing = 5
	// restartTime is how long ago a NodeManager may have started for us to know that nothing has succeeded on it since.
	restartTime = time.Hour
)

// vote counts for how many of some things something holds.
type vote struct{ yes, of int }

func (p vote) with(yes bool) vote {
	if yes {
		p.yes++
	}
	p.of++
	return p
}

func (p vote) most() bool { return 2*p.yes > p.of }

// recentWork has the recent applications, by id.
type recentWork map[string]*application

func (f *fleet) recentApplications() recentWork {
	newestFirst := slices.SortedFunc(maps.Values(f.applications), func(a, b *application) int {
		return cmp.Or(b.latest.Compare(a.latest), cmp.Compare(b.id, a.id))
	})
	recent := recentWork{}
	for i, app := range newestFirst {
		if age := f.now.Sub(app.latest); age > condition.EvidenceTime || age > recentTime && i >= leastRecent {
			break
		}
		recent[app.id] = app
	}
	return recent
}

// lately is how the last containers of the recent applications have fared on a worker.
// An ApplicationMaster that runs says nothing of the tasks, and that of MapReduce exits 0 even if its job has failed.
func (f *fleet) lately(w *Worker, recent recentWork) map[string]tally {
	return sumBy(f.batches(w), func(b batch) (string, bool) {
		app := recent[b.Application]
		if app == nil {
			return b.Application, false
		}
		isIdleAM := b.AM && b.Failed == 0 && app.workers.count > 0
		return app.id, app.latest.Sub(b.time) <= recentTime && !isIdleAM
	})
}

// outage is who is hit by the applications that fail on most workers that they reach.
type outage struct {
	applications, workers, users vote
	// restarted counts the workers, of those that are hit, on which nothing has succeeded since a recent start.
	restarted vote
	// user is one whose applications fail.
	user   string
	quotes [][]condition.Quote
}

func (f *fleet) outage() (o outage) {
	recent, reach := f.recentApplications(), map[string]vote{}
	for i := range f.workers {
		for id, here := range f.lately(&f.workers[i], recent) {
			reach[id] = reach[id].with(here.mostlyFailed())
		}
	}
	workersOfUser := map[string]int{}
	for i := range f.workers {
		for user := range o.addWorker(f, &f.workers[i], recent, reach) {
			workersOfUser[user]++
		}
	}
	applicationsOfUser := map[string]vote{}
	for id, workers := range reach {
		o.applications = o.applications.with(workers.most())
		if user := f.applications[id].user; user != "" {
			applicationsOfUser[user] = applicationsOfUser[user].with(workers.most())
		}
	}
	for user, applications := range applicationsOfUser {
		isHit := applications.most() && workersOfUser[user] >= 2 // one worker could make a user up
		o.users = o.users.with(isHit)
		if isHit {
			o.user = user
		}
	}
	return o
}

// addWorker returns the users whose applications fail both there and on most workers.
func (o *outage) addWorker(f *fleet, w *Worker, recent recentWork, reach map[string]vote) map[string]bool {
	var applications vote
	users := map[string]bool{}
	for id, here := range f.lately(w, recent) {
		fails := here.mostlyFailed() && reach[id].most()
		applications = applications.with(fails)
		if fails {
			users[f.applications[id].user] = true
		}
	}
	if applications.of > 0 {
		o.workers = o.workers.with(applications.most())
	}
	if applications.most() {
		isNew := time.Duration(w.Details.UpSeconds)*time.Second < restartTime
		o.restarted = o.restarted.with(isNew && w.Details.Proven != nil && *w.Details.Proven == 0)
		o.quotes = append(o.quotes, w.quoteOfFailures())
	}
	return users
}

func (f *fleet) failsEverywhere() condition.Answer {
	o := f.outage()
	if o.applications.yes < leastFailing || !o.applications.most() || o.workers.yes < 2 || !o.workers.most() {
		return condition.ClearUnless(condition.GapIf(f.withDetails < 2, "too few workers' exporters answer to tell whether work fails everywhere"))
	}
	cond := condition.Condition{
		Blocks: true, Cause: "several users", Quotes: commonQuote(o.quotes),
		Cure: "look for what all workers share: the last rollout, HDFS, Kerberos; yarn logs -applicationId shows a failed application's output",
	}
	whose := fmt.Sprintf("of %d users", o.users.yes)
	switch {
	case o.users.yes >= 2 && o.users.most():
	case o.users.yes < 2 && !f.worksForOthersThan(o.user):
		cond.Blocks, whose = false, "all of "+cmp.Or(o.user, "unknown users")
		cond.Cause = whose
		cond.Cure = "run another user's job, as it may be these jobs' own fault; if that fails too, " + cond.Cure
	default:
		return condition.Clear()
	}
	began := ""
	if o.restarted.most() {
		began = " since the NodeManagers' restart"
	}
	cond.Cause += began
	cond.Summary = digest.Sentence(fmt.Sprintf("work fails everywhere%s: %d of %d applications, %s, on %d workers",
		began, o.applications.yes, o.applications.of, whose, o.workers.yes))
	return condition.Holds(cond)
}

func (f *fleet) worksForOthersThan(user string) bool {
	for _, app := range f.applications {
		if app.user != user && app.all.good > 0 {
			return true
		}
	}
	return false
}

// commonQuote is the one that most workers have, if at least two do.
func commonQuote(ofWorkers [][]condition.Quote) (common []condition.Quote) {
	counts, highest := map[string]int{}, 1
	for _, quotes := range ofWorkers {
		if quotes == nil {
			continue
		}
		key := quotes[0].Key()
		counts[key]++
		if counts[key] > highest {
			common, highest = quotes, counts[key]
		}
	}
	return common
}
