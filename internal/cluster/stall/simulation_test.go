package stall

import (
	"fmt"
	"math"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// How a simulated application comes to wait for the store.
const (
	runs      = "runs"      // it never does
	nearLimit = "nearLimit" // it shows no write, but its znode is all but full
	submitted = "submitted" // its first write waits
	ends      = "ends"      // its attempt's final write waits
	saved     = "saved"     // its attempt is saved, and its own final write waits
	written   = "written"   // ZooKeeper has its submission, but it stays in NEW_SAVING
	queued    = "queued"    // it stays ACCEPTED
)

type simulatedApp struct {
	how       string
	eventTime float64 // the second that the ResourceManager shows
}

// simulation drives a detector as the poller does, on a clock of its own. The store commits until stallsAt.
type simulation struct {
	apps      []simulatedApp // the index is the id
	stallsAt  float64
	skew      float64
	listTakes float64 // seconds from the making of a list to its arrival

	noZooKeeper, noCounter, noAttemptState, noViewRights, noFinishedTime bool
	noBuffers, noFinishRequests, withoutHA                               bool
	smallWrites                                                          bool    // the store stalls although no write is too large
	unreadable                                                           string  // the application whose attempts cannot be read
	laterSaved                                                           float64 // from this second on, a later submission is seen saved
	hidden                                                               int
	retriesFrom                                                          *float64 // default: stallsAt
	change                                                               func(second float64, r *Poll)

	detector          Detector
	now               float64
	terms             int
	listed, inspected int // entries of lists, and applications asked about
}

func simulatedID(index int) string { return fmt.Sprintf("application_1_%04d", index) }

func (s *simulation) eventTime(second float64) time.Time { return at(second + s.skew) }

// run plays rounds up to a second, and gives each decision to see.
func (s *simulation) run(until float64, see func(second float64, writes *Writes)) (last *Writes) {
	const interval, requestsPerRound = 5, 42
	d := &s.detector
	d.Policy = Policy{interval * time.Second, 20 * time.Second, time.Second, 1 << 20, s.withoutHA}
	for ; s.now <= until; s.now += interval {
		d.Observe(s.poll(s.listAt(s.now)))
		if head, laterThan, found := d.HeadToRecheck(); found {
			s.inspect(head, s.now+0.1, !laterThan.IsZero())
		}
		if last = d.Decide(); see != nil {
			see(s.now, last)
		}
		for i := range requestsPerRound {
			second := s.now + 0.2 + 4.7*float64(i)/requestsPerRound
			if group, due := d.NextToList(at(second)); due {
				visible := slices.DeleteFunc(s.listAt(second), func(app api.App) bool {
					return api.GroupOf(app.State) != group || s.hidden > 0 && app.ID == simulatedID(len(s.apps)-1)
				})
				s.listed += len(visible)
				d.ObserveList(group, at(second), at(second+s.listTakes), visible)
			} else if app, due := d.NextToInspect(at(second)); due {
				s.inspect(app, second, false)
			} else {
				break
			}
		}
	}
	return last
}

// failOver starts a term in which the applications are as given.
func (s *simulation) failOver(apps ...simulatedApp) {
	s.terms++
	s.apps = apps
}

func (s *simulation) poll(apps []api.App) Poll {
	progress := new(int64(min(s.now, s.stallsAt)))
	r := Poll{
		Started: at(s.now), Ended: at(s.now + 0.05), Term: Term{fmt.Sprint("rm", s.terms), s.eventTime(-1000)}, InZooKeeper: true, ZooKeeperHealthy: new(true), Commits: progress,
	}
	if s.noZooKeeper {
		r.Commits, r.AppEvents = nil, progress
	} else if !s.noCounter {
		r.Reconnects = new(int64(math.Ceil(max(0, s.now-s.sentAt()) / 1.6)))
	}
	for _, app := range apps {
		r.Counts[api.GroupOf(app.State)]++
	}
	if r.Buffers = (&api.BufferPool{Count: 10, TotalCapacity: 100_000}); s.noBuffers {
		r.Buffers = nil
	} else if s.now >= s.sentAt() && !s.smallWrites {
		r.Buffers.TotalCapacity += 2_200_000
	}
	if s.detector.NeedsFinishRequests() && !s.noFinishRequests {
		r.FinishRequests = new(int64(0))
		for _, app := range s.apps {
			if app.how == ends {
				*r.FinishRequests += int64(max(0, s.now-app.eventTime) * 10)
			}
		}
	}
	if s.change != nil {
		s.change(s.now, &r)
	}
	return r
}

// sentAt is when the oversized write is first sent.
func (s *simulation) sentAt() float64 {
	if s.retriesFrom != nil {
		return *s.retriesFrom
	}
	return s.stallsAt
}

func (s *simulation) listAt(second float64) (apps []api.App) {
	for i, app := range s.apps {
		entry := api.App{ID: simulatedID(i), State: api.Running, Started: s.eventTime(-500), Listed: s.eventTime(second)}
		if app.how == queued {
			entry.State = api.Accepted
		}
		if app.how == submitted || app.how == written {
			if app.eventTime > second {
				continue
			}
			entry.State, entry.Started = api.NewSaving, s.eventTime(app.eventTime)
		}
		if s.noViewRights {
			entry.Started, entry.Listed = time.Time{}, time.Time{}
		}
		apps = append(apps, entry)
	}
	return apps
}

func (s *simulation) inspect(listed api.App, second float64, askLaterSaved bool) {
	s.inspected++
	var index int
	_, _ = fmt.Sscanf(listed.ID, "application_1_%d", &index)
	seen := AppObservation{App: listed, Asked: at(second), Received: at(second), State: listed.State}
	seen.LaterSaved = askLaterSaved && s.laterSaved > 0 && second >= s.laterSaved
	if app := s.apps[index]; listed.State != api.NewSaving {
		seen.Attempt = api.Attempt{Number: 1, State: "RUNNING", HasFinishedTime: !s.noFinishedTime}
		seen.ZnodeNearLimit = app.how == nearLimit
		if (app.how == ends || app.how == saved) && app.eventTime <= second {
			seen.State, seen.Attempt.State = api.FinalSaving, map[string]string{ends: api.FinalSaving, saved: "KILLED"}[app.how]
			if !s.noFinishedTime {
				seen.Attempt.Finished = s.eventTime(app.eventTime)
			}
		}
		if s.noAttemptState {
			seen.Attempt.State = ""
		}
		if listed.ID == s.unreadable {
			seen.Attempt, seen.AttemptUnreadable = api.Attempt{}, true
		}
	} else if !s.noZooKeeper {
		seen.Saved = new(app.how == written)
	}
	s.detector.ObserveApp(seen, true)
}

func at(seconds float64) time.Time {
	return time.Unix(1_700_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
}
