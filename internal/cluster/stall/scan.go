package stall

import (
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// smallGroup is the size up to which a group's applications are checked routinely while the store commits nothing.
	smallGroup = 100
	// listPausePerApp spaces a group's lists by their cost: 3,000 applications are 4 MB and a second of CPU.
	listPausePerApp = 100 * time.Millisecond
	// routinePause is the time between two routine checks. pauseWithoutJMX replaces it when /jmx cannot show the signs of a stall.
	routinePause, pauseWithoutJMX = time.Second, 250 * time.Millisecond
	// runningWeight is how much more often a running application is checked than a queued one, which only a kill can end.
	runningWeight = 10
	// jmxCacheTime is how old Hadoop's own beans may be.
	jmxCacheTime = 10 * time.Second
)

// scan limits the requests about applications. While the store commits nothing, the small groups get slow routine checks.
// When a cheap signal suggests a stall, a search checks every application as fast as the request budget allows.
type scan struct {
	lists          [api.AppGroups]listing
	searchSince    time.Time // every application must be asked about after this; zero without a search
	nextRoutine    time.Time
	finishRequests *int64 // the first reading since the last commit
}

type listing struct {
	asked time.Time
	size  int
	short int // lists in a row with fewer applications than were counted
}

func (s *scan) afterList(group api.AppGroup, asked time.Time, size, counted int) {
	l := listing{asked: asked, size: size}
	if size < counted {
		l.short = s.lists[group].short + 1
	}
	s.lists[group] = l
}

func (s *scan) shortLists() int { return max(s.lists[0].short, s.lists[1].short, s.lists[2].short) }

// planScan updates the plan from a poll's counts and signs of a stall.
func (d *Detector) planScan(p Poll) {
	for group := range api.AppGroups {
		known := d.queue.count(func(a *application) bool { return a.group() == group })
		if p.Counts[group] == 0 {
			d.queue.list(group, p.Started, p.Started, nil)
			d.scan.afterList(group, p.Started, 0, 0)
		} else if known == p.Counts[group] && d.scan.lists[group].asked.After(d.quietSince) {
			d.queue.listed[group] = p.Started // one cannot end and another take its place without a commit
			d.scan.lists[group].short = 0     // the last list was short only because an application was changing its state
		}
	}
	if d.busy {
		d.scan.searchSince, d.scan.finishRequests = time.Time{}, nil
	}
	if p.InZooKeeper {
		d.scan.searchSince = later(d.scan.searchSince, d.buffers.lastGrowth())
	}
	if d.scan.finishRequests == nil {
		d.scan.finishRequests = p.FinishRequests
	} else if p.FinishRequests != nil && *p.FinishRequests > *d.scan.finishRequests {
		d.scan.searchSince = later(d.scan.searchSince, p.Started)
	}
}

// NeedsFinishRequests reports whether the next poll should read them. ApplicationMasters that ask to unregister
// while nothing is committed suggest a stall. With few running applications, the routine checks find it just as soon.
func (d *Detector) NeedsFinishRequests() bool {
	routineRound := time.Duration(d.last.Counts[api.RunningApps]) * routinePause
	return routineRound > 2*jmxCacheTime && d.last.Started.Sub(d.quietSince) >= jmxCacheTime && !d.last.SavesNothing &&
		d.scan.searchSince.IsZero() && d.queue.countStuck(api.RunningApps) == 0
}

func (d *Detector) searching() bool {
	_, all := d.queue.checkedAfter(d.scan.searchSince)
	return !d.scan.searchSince.IsZero() && !all
}

// watches reports whether a group gets routine checks.
func (d *Detector) watches(group api.AppGroup) bool {
	return group == api.SavingApps || !d.last.SavesNothing && (d.last.Counts[group] <= smallGroup || d.last.Buffers == nil)
}

// NextToList picks the group to list next, if any is due.
func (d *Detector) NextToList(now time.Time) (api.AppGroup, bool) {
	for group := range api.AppGroups {
		l, listed := d.scan.lists[group], d.queue.listed[group]
		if !listed.Before(d.last.Started) {
			continue
		}
		rested := now.Sub(l.asked) >= time.Duration(l.size)*listPausePerApp
		// If many applications are queued, check the running ones before fetching that long list.
		if !listed.After(d.scan.searchSince) && !d.scan.searchSince.IsZero() && (group != api.QueuedApps || d.watches(group) || d.runningSearched()) {
			return group, true
		}
		hasWaitingWrite := d.queue.count(func(a *application) bool { return a.group() == group && a.write != nil }) > 0
		switch {
		case d.busy && group == api.SavingApps: // most leave NEW_SAVING in milliseconds, but one may be stuck there
			if now.Sub(later(l.asked, listed)) >= d.Threshold && rested {
				return group, true
			}
		case !d.busy && d.watches(group) && (rested || l.short == 1), hasWaitingWrite && rested:
			return group, true
		}
	}
	return 0, false
}

func (d *Detector) runningSearched() bool {
	running, _ := d.queue.checkedAfter(d.scan.searchSince)
	return running
}

// NextToInspect picks the application to ask about next, if any is due.
func (d *Detector) NextToInspect(now time.Time) (api.App, bool) {
	if a := d.longestUnasked(now, func(a *application) bool { return d.isUrgent(a, now) }, true); a != nil {
		return a.App, true
	}
	if d.busy || now.Before(d.scan.nextRoutine) {
		return api.App{}, false
	}
	a := d.longestUnasked(now, func(a *application) bool {
		return a.State != api.NewSaving && d.watches(a.group()) && now.Sub(a.tried) >= 2*d.Interval
	}, false)
	if a == nil {
		return api.App{}, false
	}
	pause := routinePause
	if d.last.Buffers == nil && d.last.FinishRequests == nil && d.last.InZooKeeper {
		pause = pauseWithoutJMX
	}
	// A scan runs only after each poll, so it may make all the checks that fell due during the past interval.
	d.scan.nextRoutine = later(d.scan.nextRoutine, now.Add(-d.Interval)).Add(pause)
	return a.App, true
}

// isUrgent reports whether an application must be checked now, ahead of the routine checks.
func (d *Detector) isUrgent(a *application, now time.Time) bool {
	switch {
	case a.stuck:
		return now.Sub(a.tried) >= longestBacklog
	case !a.overtaken.IsZero():
		return now.Sub(a.tried) >= d.Interval/2
	case a.State == api.NewSaving, d.last.SavesNothing:
		return false
	case !d.scan.searchSince.IsZero() && !a.tried.After(d.scan.searchSince):
		return true
	case a.write != nil:
		return a.tried.Before(d.quietSince) // a commit may have ended its wait
	}
	return !d.busy && a.tried.IsZero() && d.last.Counts[a.group()] <= smallGroup
}

func (d *Detector) longestUnasked(now time.Time, due func(*application) bool, runningFirst bool) (pick *application) {
	wait := func(a *application) float64 {
		seconds := now.Sub(a.tried).Seconds()
		if a.State == api.Running {
			return seconds * runningWeight
		}
		return seconds
	}
	for _, a := range d.queue.applications {
		switch {
		case !due(a):
		case pick != nil && runningFirst && a.group() != pick.group():
			if a.State == api.Running {
				pick = a
			}
		case pick == nil || wait(a) > wait(pick):
			pick = a
		}
	}
	return pick
}

// AppsScanned reports whether the small groups have been checked in this term, and no search is running.
func (d *Detector) AppsScanned() bool {
	for group := range api.AppGroups {
		if d.watches(group) && d.queue.listed[group].IsZero() {
			return false
		}
	}
	unasked := d.queue.count(func(a *application) bool {
		return a.tried.IsZero() && d.watches(a.group()) && d.last.Counts[a.group()] <= smallGroup
	})
	return unasked == 0 && !d.searching()
}

func (d *Detector) unchecked() int {
	if d.busy || d.last.SavesNothing {
		return 0
	}
	counts := d.last.Counts
	checked := d.queue.count(func(a *application) bool { return a.State != api.NewSaving && a.checked.After(d.quietSince) })
	return max(0, counts[api.RunningApps]+counts[api.QueuedApps]-checked)
}
