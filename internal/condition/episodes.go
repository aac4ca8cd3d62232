package condition

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	keptEpisodes = 20
	// episodeBreak is how soon trouble of the same cause must come back to belong to the same episode.
	episodeBreak = 2 * time.Minute
)

// EpisodeCause is the kind of trouble with which an episode began. It is used as a label value.
type EpisodeCause string

// Episode is a time of being unhealthy or not ready, with no breaks but short ones.
type Episode struct {
	Start time.Time `json:"start"`
	// StartAtLeast is set if it may have begun before Start, because the exporter did not see it begin.
	StartAtLeast    bool         `json:"start_at_least,omitempty"`
	End             time.Time    `json:"end,omitzero"`
	DurationSeconds float64      `json:"duration_seconds"`
	Cause           EpisodeCause `json:"cause"`
	Why             string       `json:"why"`
	// Unhealthy is false if the status was never worse than not ready.
	Unhealthy bool `json:"unhealthy"`
	// Maintenance is set if all of it was in maintenance.
	Maintenance bool `json:"maintenance,omitempty"`
	// Relapses counts the short breaks.
	Relapses int `json:"relapses,omitempty"`
	// Culprit is whoever Why blames, if anybody.
	Culprit string `json:"-"`
}

// Episodes is the latest ones, and the totals outside maintenance.
type Episodes struct {
	Recent  []Episode // newest first
	Counts  map[EpisodeCause]int
	Seconds float64

	// observed and inMaintenance are from the last observation.
	observed      time.Time
	inMaintenance bool
	// reason is the condition that explains the newest episode best.
	reason *Condition
	// beforeRelapse is the newest episode as it was until it came back, which it did at relapsed.
	beforeRelapse *Episode
	relapsed      time.Time
}

// IsOpen reports whether the newest episode goes on.
func (e Episodes) IsOpen() bool { return len(e.Recent) > 0 && e.Recent[0].End.IsZero() }

func (e Episodes) next(conditions List, seen Observation, before History, inDoubt bool) Episodes {
	e.Recent = slices.Clone(e.Recent)
	e.addTimeOutsideMaintenance(seen)
	blockingCounts := e.IsOpen() || !seen.AwayByPlan
	troubles := slices.DeleteFunc(slices.Clone(conditions), func(c Condition) bool {
		isTrouble := c.Unhealthy || c.Blocks && blockingCounts
		return c.Episode == "" || !isTrouble
	})
	if len(troubles) > 0 && troubles[0].IsSeen() {
		e.addTrouble(troubles, seen, before)
	}
	if !e.IsOpen() {
		return e
	}
	episode := &e.Recent[0]
	episode.DurationSeconds = seen.Time.Sub(episode.Start).Seconds()
	// Unknown readiness ends no episode. But a good verdict ends an unhealthy one, as the NodeManager may never let us in.
	if len(troubles) == 0 && (!inDoubt || episode.Unhealthy) {
		episode.End = seen.Time
	}
	episode.Why, episode.Culprit = strings.TrimRight(e.reason.Sentence(), "; "), e.reason.Culprit
	if episode.Relapses > 0 {
		episode.Why += fmt.Sprintf("; it flaps, and has begun %d times", episode.Relapses+1)
	}
	return e
}

// addTimeOutsideMaintenance adds the time since the last observation.
func (e *Episodes) addTimeOutsideMaintenance(seen Observation) {
	if e.IsOpen() && !e.inMaintenance {
		lasted := seen.Time.Sub(e.observed)
		if !seen.Maintenance.IsZero() {
			lasted = min(lasted, seen.Maintenance.Sub(e.observed))
		}
		e.Seconds += max(0, lasted.Seconds())
	}
	e.observed, e.inMaintenance = seen.Time, !seen.Maintenance.IsZero()
}

// addTrouble takes the worst first.
func (e *Episodes) addTrouble(troubles List, seen Observation, before History) {
	worst := troubles[0]
	switch {
	case e.IsOpen():
	case len(e.Recent) > 0 && e.Recent[0].Cause == worst.Episode && seen.Time.Sub(e.Recent[0].End) < episodeBreak:
		e.beforeRelapse, e.relapsed = new(e.Recent[0]), seen.Time
		e.Recent[0].End = time.Time{}
		e.Recent[0].Relapses++
	case len(e.Recent) == 0 && !before.hasAnswer(worst.Name):
		e.begin(worst.Since, worst.Episode)
		e.Recent[0].StartAtLeast = true
	default:
		e.begin(seen.Time, worst.Episode)
	}
	if e.beforeRelapse != nil && seen.OtherCulprit { // what seemed a relapse was a new episode
		e.Recent[0] = *e.beforeRelapse
		e.begin(e.relapsed, e.Recent[0].Cause)
	}
	episode := &e.Recent[0]
	episode.Unhealthy = episode.Unhealthy || slices.ContainsFunc(troubles, func(c Condition) bool { return c.Unhealthy && c.IsSeen() })
	if episode.Maintenance && !e.inMaintenance {
		episode.Maintenance = false
		e.count(episode.Cause)
	}
	// An episode keeps the sentence of the cause that began it, unless a later sentence on that cause says more.
	if e.reason == nil || worst.Episode == episode.Cause && (len(worst.Quotes) > 0 || worst.Culprit != "" || e.reason.Vague) {
		e.reason = &worst
	}
}

// begin marks the episode as in maintenance. addTrouble counts it as soon as that is not so.
func (e *Episodes) begin(start time.Time, cause EpisodeCause) {
	kept := e.Recent[:min(len(e.Recent), keptEpisodes-1)]
	e.Recent = slices.Insert(kept, 0, Episode{Start: start, Cause: cause, Maintenance: true})
	e.reason, e.beforeRelapse = nil, nil
}

func (e *Episodes) count(cause EpisodeCause) {
	counts := map[EpisodeCause]int{}
	maps.Copy(counts, e.Counts)
	counts[cause]++
	e.Counts = counts
}
