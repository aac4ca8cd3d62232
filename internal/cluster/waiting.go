package cluster

import (
	"context"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// pollsBetweenWaiting spaces the readings of pending work, as each search writes a line or more to the ResourceManager's audit log.
	pollsBetweenWaiting = 6
	// acceptedPage and maxAcceptedRequests bound one search for the oldest application.
	acceptedPage, maxAcceptedRequests = 20, 16
)

// Waiting is the work that the scheduler has not placed.
type Waiting struct {
	Applications int64 `json:"applications"`
	api.Pending
	Oldest      *Accepted              `json:"oldest_accepted"`
	ByPartition map[string]api.Pending `json:"-"`
}

// Accepted is an application that waits for its ApplicationMaster.
type Accepted struct {
	Application string `json:"application"`
	User        string `json:"user"`
	// Seconds is the time since its submission. It is nil without view rights, and then this may not be the oldest.
	Seconds *float64 `json:"seconds"`
	Reason  string   `json:"reason"` // in YARN's own words

	submitted time.Time
}

// waiting takes the last result, whose oldest application is where the search begins.
func (p *probes) waiting(active target, last *Waiting) (*Waiting, error) {
	metrics, err := ask(p, question{to: active, kind: apiMetrics}, api.ResourceManager.Metrics)
	if err != nil {
		return nil, err
	}
	waiting := &Waiting{Applications: metrics.AppsPending, Pending: metrics.Pending}
	// /metrics counts only the default partition, and must stand in where /jmx is closed.
	waiting.ByPartition, _ = ask(p, question{active, apiJMX, "PartitionQueueMetrics"}, api.ResourceManager.PendingByPartition)
	if len(waiting.ByPartition) == 0 {
		waiting.ByPartition = map[string]api.Pending{api.DefaultPartition: metrics.Pending}
	} else {
		waiting.Pending = sumOf(waiting.ByPartition)
	}
	if waiting.Applications == 0 {
		return waiting, nil
	}
	var submittedBy time.Time
	if last != nil && last.Oldest != nil {
		submittedBy = last.Oldest.submitted
	}
	oldest, err := findOldest(submittedBy, func(by time.Time) ([]api.App, error) {
		return ask(p, question{active, apiApps, api.Accepted}, func(rm api.ResourceManager, ctx context.Context) ([]api.App, error) {
			return rm.AcceptedApps(ctx, by, acceptedPage)
		})
	})
	if oldest != nil {
		waiting.Oldest = &Accepted{Application: oldest.ID, User: oldest.User, Reason: oldest.Diagnostics, submitted: oldest.Started}
		if !oldest.Listed.IsZero() {
			waiting.Oldest.Seconds = new(oldest.Listed.Sub(oldest.Started).Seconds())
		}
	}
	return waiting, err
}

func sumOf(byPartition map[string]api.Pending) api.Pending {
	sum := api.Pending{MemoryBytes: new(int64(0))}
	for _, pending := range byPartition {
		if sum.Containers += pending.Containers; pending.MemoryBytes != nil {
			*sum.MemoryBytes += *pending.MemoryBytes
		}
	}
	return sum
}

// findOldest spares the ResourceManager a list of thousands. /apps cannot sort, so it narrows the time of submission until a page is not full.
// While the same application is the oldest, that takes one request. If the requests run out, it returns the oldest that it has seen.
func findOldest(submittedBy time.Time, page func(submittedBy time.Time) ([]api.App, error)) (oldest *api.App, _ error) {
	var noneBy time.Time
	for range maxAcceptedRequests {
		apps, err := page(submittedBy)
		switch {
		case err != nil, len(apps) == 0 && submittedBy.IsZero():
			return nil, err
		case len(apps) == 0:
			noneBy = submittedBy
		default:
			first := slices.MinFunc(apps, func(a, b api.App) int { return a.Started.Compare(b.Started) })
			if oldest = &first; len(apps) < acceptedPage || first.Listed.IsZero() {
				return oldest, nil
			}
		}
		switch {
		case oldest == nil:
			submittedBy = time.Time{}
		case noneBy.IsZero():
			submittedBy = oldest.Started.Add(-3*oldest.Listed.Sub(oldest.Started) - time.Second)
		case oldest.Started.Sub(noneBy) <= time.Millisecond:
			return oldest, nil
		default:
			submittedBy = noneBy.Add(oldest.Started.Sub(noneBy) / 2)
		}
	}
	return oldest, nil
}

func (s *state) waitingIsDue(now time.Time) bool { return !now.Before(s.nextWaiting) }

func (s *state) afterWaiting(active target, r result[*Waiting]) {
	if active != s.active {
		return
	}
	s.setCollector(collectorWaiting, r.received.Sub(r.asked), r.err)
	if s.Waiting = r.value; r.value != nil {
		s.nextWaiting = r.asked.Add(pollsBetweenWaiting*s.options.Interval - s.options.Interval/2)
	}
}
