package stall

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// AppObservation is what the ResourceManager and ZooKeeper said of one application.
type AppObservation struct {
	App               api.App
	Asked, Received   time.Time
	Attempt           api.Attempt
	State             string // the internal state; empty if the attempt is still running
	AttemptUnreadable bool
	Saved             *bool // whether ZooKeeper has the submission, or else the attempt's final state; nil if it was not asked
	LaterSaved        bool  // an application that was submitted after HeadToRecheck's time has been saved
	ZnodeNearLimit    bool  // the application's znode is nearly as large as jute.maxbuffer
}

// Gaps says what the ResourceManager does not tell us about applications.
type Gaps struct {
	NoFinishedTime bool // attempts have none, as in Hadoop 2.7
	NoViewRights   bool // some applications come without their times and hosts
	HiddenApps     bool // some are counted but not listed
	NoAttempts     bool // the attempts of some could not be read
	NoBufferPool   bool // a large write cannot be seen
}

// Gaps returns what has been missing during the current term.
func (d *Detector) Gaps() Gaps {
	gaps := d.gaps
	// A list shorter than the count means that some applications are hidden from us, or that one has just ended.
	// So believe it only when it happens twice in a row.
	gaps.HiddenApps = d.scan.shortLists() > 1
	gaps.NoAttempts = len(d.queue.unreadable()) > 0
	gaps.NoBufferPool = d.last.InZooKeeper && d.last.Buffers == nil
	return gaps
}

// pendingWrite returns what the application waits for, or nil.
func (o AppObservation) pendingWrite() *write {
	saved, unsaved := o.Saved != nil && *o.Saved, o.Saved != nil && !*o.Saved
	switch {
	case o.App.State == api.NewSaving:
		// An application that is killed while its first write waits shows FINAL_SAVING.
		if o.State == api.NewSaving || o.State == api.FinalSaving {
			return &write{eventTime: o.App.Started, saved: saved && o.State == api.NewSaving}
		}
	case o.Attempt.Finished.IsZero():
		if o.State == api.FinalSaving {
			return &write{attempt: o.Attempt}
		}
	case slices.Contains([]string{api.Accepted, api.Running, api.FinalSaving, api.Killing}, o.State):
		// If the attempt is saved, what waits is the application's own write, which was queued some time after the attempt ended.
		// An attempt that never ran may get its znode only with its final write, so that znode proves nothing.
		exact := o.Attempt.State == api.FinalSaving || unsaved && o.App.State == api.Running
		return &write{o.Attempt, o.Attempt.Finished, exact, saved && o.Attempt.State == api.FinalSaving}
	}
	return nil
}

// ObserveApp records one application. If the ResourceManager did not answer for it, a search continues without it.
func (d *Detector) ObserveApp(o AppObservation, answered bool) {
	a := d.queue.applications[o.App.ID]
	if a == nil || a.State != o.App.State || !o.Asked.After(a.checked) {
		return
	}
	a.tried, a.unreadable = o.Asked, o.AttemptUnreadable || !answered
	if !answered {
		return
	}
	d.gaps.NoFinishedTime = d.gaps.NoFinishedTime || o.Attempt.Number > 0 && !o.Attempt.HasFinishedTime
	a.znodeNearLimit = a.znodeNearLimit || o.ZnodeNearLimit
	a.recordWrite(o.Asked, o.Received, o.pendingWrite())
	d.noteOvertaken(a, o.LaterSaved)
}

// ObserveList records the list of one group of applications.
func (d *Detector) ObserveList(group api.AppGroup, asked, received time.Time, apps []api.App) {
	d.queue.list(group, asked, received, apps)
	d.scan.afterList(group, asked, len(apps), d.last.Counts[group])
	if len(apps) > 0 {
		d.gaps.NoViewRights = slices.ContainsFunc(apps, func(app api.App) bool { return app.Started.IsZero() })
	}
}

// EndScan records whether the applications could be read.
func (d *Detector) EndScan(readable bool) { d.appsUnreadable = !readable }

func (d *Detector) unreadable() bool {
	neverAnswered := d.queue.count(func(a *application) bool { return a.unreadable && a.checked.IsZero() })
	return d.appsUnreadable || neverAnswered > 0 && neverAnswered == len(d.queue.applications)
}

// HeadToRecheck returns the application with the oldest write, unless it has been asked about since the latest poll.
// If laterThan is not zero, also ask whether a submission after that time, on the ResourceManager's clock, was saved.
func (d *Detector) HeadToRecheck() (app api.App, laterThan time.Time, found bool) {
	head, _, found := d.head()
	if !found || !head.tried.Before(d.last.Started) {
		return api.App{}, time.Time{}, false
	}
	return head.App, d.surelyBehind(head), true
}
