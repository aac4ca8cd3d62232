package stall

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// AppObservation is what the ResourceManager and ZooKeeper said of one application.
type AppObservation struct {
	App             api.App
	Asked, Received time.Time
	Attempt         api.Attempt
	State           string // the internal state; empty if the attempt is still running
	AttemptUnsaved  bool   // the attempt's znode has not been updated since it was created
	ZnodeNearLimit  bool   // the application's znode is nearly as large as jute.maxbuffer
}

// Gaps says what the ResourceManager does not tell us about applications.
type Gaps struct {
	NoFinishedTime bool // attempts have none, as in Hadoop 2.7
	NoViewRights   bool // some applications come without their times and hosts
	HiddenApps     bool // some are counted but not listed
}

// Gaps is for the current term.
func (d *Detector) Gaps() Gaps { return d.gaps }

// pendingWrite returns what the application waits for, or nil.
func (o AppObservation) pendingWrite() *write {
	switch {
	case o.App.State == api.NewSaving:
		// An application that is killed while its first write waits shows FINAL_SAVING.
		if o.State == api.NewSaving || o.State == api.FinalSaving {
			return &write{eventTime: o.App.Started}
		}
	case o.Attempt.Finished.IsZero():
		if o.State == api.FinalSaving {
			return &write{attempt: o.Attempt}
		}
	case slices.Contains([]string{api.Accepted, api.Running, api.FinalSaving, api.Killing}, o.State):
		// If the attempt is saved, what waits is the application's own write, which was queued some time after the attempt ended.
		// An attempt that never ran may get its znode only with its final write, so that znode proves nothing.
		exact := o.Attempt.State == api.FinalSaving || o.AttemptUnsaved && o.App.State == api.Running
		return &write{o.Attempt, o.Attempt.Finished, exact}
	}
	return nil
}

// ObserveApp takes in one application. If the ResourceManager did not answer, the others are asked about before this one again.
func (d *Detector) ObserveApp(o AppObservation, answered bool) {
	a := d.queue.applications[o.App.ID]
	if a == nil {
		return
	}
	a.tried = o.Asked
	if answered && a.State == o.App.State && o.Asked.After(a.checked) {
		d.gaps.NoFinishedTime = d.gaps.NoFinishedTime || o.Attempt.Number > 0 && !o.Attempt.HasFinishedTime
		a.znodeNearLimit = a.znodeNearLimit || o.ZnodeNearLimit
		a.recordWrite(o.Asked, o.Received, o.pendingWrite())
	}
}

// ObserveList takes in the unfinished applications.
func (d *Detector) ObserveList(asked, received time.Time, apps []api.App) {
	d.queue.list(asked, received, apps)
	// A list shorter than the count means that some applications are hidden from us, or that one has just ended.
	// So believe it only when it happens twice in a row.
	if d.incompleteLists++; len(apps) >= d.last.Counts.Unfinished {
		d.incompleteLists = 0
	}
	d.gaps.HiddenApps = d.incompleteLists > 1
	if len(apps) > 0 {
		d.gaps.NoViewRights = slices.ContainsFunc(apps, func(app api.App) bool { return app.Started.IsZero() })
	}
	for _, a := range d.queue.applications {
		if d.last.SavesNothing && a.State != api.NewSaving {
			a.recordWrite(asked, received, nil)
		}
	}
}

// EndScan says whether the applications could be read.
func (d *Detector) EndScan(readable bool) { d.appsUnreadable = !readable }

// AppsScanned reports whether every application has been asked about in this term.
func (d *Detector) AppsScanned() bool {
	_, all := d.queue.checkedAfter(time.Time{})
	return all
}

// NextToInspect picks the application to ask about next, if any is due.
func (d *Detector) NextToInspect(now time.Time) (api.App, bool) {
	return d.queue.due(d.quietSince, now.Add(-2*d.Interval))
}

// HeadToRecheck returns the application with the oldest write, unless it has been asked about since the latest poll.
func (d *Detector) HeadToRecheck() (api.App, bool) {
	if head, _, found := d.queue.head(d.lastCommit); found && head.checked.Before(d.last.Started) {
		return head.App, true
	}
	return api.App{}, false
}
