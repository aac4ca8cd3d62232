package cluster

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// sighting is what the ResourceManager and ZooKeeper said of one application.
type sighting struct {
	app             api.App
	asked, received time.Time
	attempt         api.Attempt
	state           string // the internal state; empty if the attempt is still running
	attemptUnsaved  bool   // its znode is as it was created
	brimming        bool   // the application's znode all but fills jute.maxbuffer
}

// write returns what the application waits for, or nil.
func (s sighting) write() *write {
	switch {
	case s.app.State == api.NewSaving:
		// An application that is killed while its first write waits shows FINAL_SAVING.
		if s.state == api.NewSaving || s.state == api.FinalSaving {
			return &write{stamp: s.app.Started}
		}
	case s.attempt.Finished.IsZero():
		if s.state == api.FinalSaving {
			return &write{attempt: s.attempt}
		}
	case slices.Contains([]string{api.Accepted, api.Running, api.FinalSaving, api.Killing}, s.state):
		// If the attempt is saved, the application's own write waits, and that was queued later than the stamp.
		// An attempt that never ran may get its znode only with its final write.
		exact := s.attempt.State == api.FinalSaving || s.attemptUnsaved && s.app.State == api.Running
		return &write{s.attempt, s.attempt.Finished, exact}
	}
	return nil
}

// sight takes in one application. Without an answer it only goes to the back of the line.
func (d *detector) sight(s sighting, answered bool) {
	a := d.queue.applications[s.app.ID]
	if a == nil {
		return
	}
	a.tried = s.asked
	if answered && a.State == s.app.State && s.asked.After(a.checked) {
		d.noFinish = d.noFinish || s.attempt.Number > 0 && !s.attempt.TellsFinish
		a.brimming = a.brimming || s.brimming
		a.note(s.asked, s.received, s.write())
	}
}

// list takes in the unfinished applications. In a stall their number can only grow, so a list shorter than the count hides some.
func (d *detector) list(asked, received time.Time, apps []api.App) {
	d.queue.list(asked, received, apps)
	if d.shortLists++; len(apps) >= d.last.counts.Unfinished {
		d.shortLists = 0
	}
	if len(apps) > 0 {
		d.noViewRights = slices.ContainsFunc(apps, func(app api.App) bool { return app.Started.IsZero() })
	}
	for _, a := range d.queue.applications {
		if d.savesNothing && a.State != api.NewSaving {
			a.note(asked, received, nil)
		}
	}
}
