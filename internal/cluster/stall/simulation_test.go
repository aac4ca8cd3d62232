package stall

import (
	"fmt"
	"math"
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
)

type simulatedApp struct {
	how       string
	eventTime float64 // the second that the ResourceManager shows
}

// simulation drives a detector as the poller does, on a clock of its own. The store commits until stallsAt.
type simulation struct {
	apps     []simulatedApp // the index is the id
	stallsAt float64
	skew     float64

	noZooKeeper, noCounter, noAttemptState, noViewRights, noFinishedTime bool
	hidden                                                               int
	retriesFrom                                                          *float64 // default: stallsAt
	change                                                               func(second float64, r *Poll)

	detector Detector
	now      float64
	terms    int
}

func simulatedID(index int) string { return fmt.Sprintf("application_1_%04d", index) }

func (s *simulation) eventTime(second float64) time.Time { return at(second + s.skew) }

// run plays rounds up to a second, and gives each decision to see.
func (s *simulation) run(until float64, see func(second float64, writes *Writes)) (last *Writes) {
	const interval, requestsPerRound = 5, 42
	d := &s.detector
	d.Policy = Policy{interval * time.Second, 20 * time.Second, time.Second}
	for ; s.now <= until; s.now += interval {
		apps := s.list()
		d.Observe(s.poll(apps))
		if head, found := d.HeadToRecheck(); found {
			s.inspect(head, s.now+0.1)
		}
		if last = d.Decide(); see != nil {
			see(s.now, last)
		}
		if d.busy {
			continue
		}
		d.ObserveList(at(s.now), at(s.now), apps[:max(0, len(apps)-s.hidden)])
		for i := range requestsPerRound {
			second := s.now + 0.2 + 4.7*float64(i)/requestsPerRound
			if app, due := d.NextToInspect(at(second)); due {
				s.inspect(app, second)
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
	r := Poll{Started: at(s.now), Term: Term{fmt.Sprint("rm", s.terms), s.eventTime(-1000)}, InZooKeeper: true, ZooKeeperHealthy: new(true), Commits: progress}
	if s.noZooKeeper {
		r.Commits, r.AppEvents = nil, progress
	} else if !s.noCounter {
		from := s.stallsAt
		if s.retriesFrom != nil {
			from = *s.retriesFrom
		}
		r.Reconnects = new(int64(math.Ceil(max(0, s.now-from) / 1.6)))
	}
	r.Counts.Unfinished = len(apps)
	for _, app := range apps {
		if app.State == api.NewSaving {
			r.Counts.NewSaving++
		}
	}
	if s.change != nil {
		s.change(s.now, &r)
	}
	return r
}

func (s *simulation) list() (apps []api.App) {
	for i, app := range s.apps {
		entry := api.App{ID: simulatedID(i), State: api.Running, Started: s.eventTime(-500), Listed: s.eventTime(s.now)}
		if app.how == submitted {
			if app.eventTime > s.now {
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

func (s *simulation) inspect(listed api.App, second float64) {
	var index int
	_, _ = fmt.Sscanf(listed.ID, "application_1_%d", &index)
	seen := AppObservation{App: listed, Asked: at(second), Received: at(second), State: listed.State}
	if app := s.apps[index]; app.how != submitted {
		seen.Attempt = api.Attempt{Number: 1, State: "RUNNING", HasFinishedTime: !s.noFinishedTime}
		seen.ZnodeNearLimit = app.how == nearLimit
		if app.how != runs && app.how != nearLimit && app.eventTime <= second {
			seen.State, seen.Attempt.State = api.FinalSaving, map[string]string{ends: api.FinalSaving, saved: "KILLED"}[app.how]
			if !s.noFinishedTime {
				seen.Attempt.Finished = s.eventTime(app.eventTime)
			}
		}
		if s.noAttemptState {
			seen.Attempt.State = ""
		}
	}
	s.detector.ObserveApp(seen, true)
}

func at(seconds float64) time.Time {
	return time.Unix(1_700_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
}
