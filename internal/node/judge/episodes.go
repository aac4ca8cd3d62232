package judge

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/verdict"
)

const (
	keptEpisodes = 20
	// relapseTime is how soon trouble of the same cause must come back to belong to the same episode.
	relapseTime = 2 * time.Minute
	// verdictTime covers the NodeManager's next disk check, at its default interval.
	verdictTime = 150 * time.Second
)

// The causes of a worker's episodes.
const (
	CauseDisks       condition.EpisodeCause = "disks"
	CauseScript      condition.EpisodeCause = "script"
	CauseNodeManager condition.EpisodeCause = "nodemanager"
	CauseLink        condition.EpisodeCause = "resourcemanager_link"
	CauseContainers  condition.EpisodeCause = "containers"
)

// EpisodeCauses lists every cause.
func EpisodeCauses() []condition.EpisodeCause {
	return []condition.EpisodeCause{CauseDisks, CauseScript, CauseNodeManager, CauseLink, CauseContainers}
}

// Episode is a time in which the node's status was unhealthy or not ready, with no break but short ones.
type Episode struct {
	Start           time.Time              `json:"start"`
	End             time.Time              `json:"end,omitzero"`
	DurationSeconds float64                `json:"duration_seconds"`
	Cause           condition.EpisodeCause `json:"cause"`
	Why             string                 `json:"why"`
	Unhealthy       bool                   `json:"unhealthy"` // at some time; else it was only not ready
	// Maintenance is set if all of it was in maintenance.
	Maintenance bool `json:"maintenance,omitempty"`
	// Relapses counts the short breaks.
	Relapses int `json:"relapses,omitempty"`
	// ContainersKilled is nil unless the NodeManager was seen unhealthy, which is when YARN kills them.
	ContainersKilled *int            `json:"containers_killed"`
	Consumers        []diskuse.Share `json:"consumers,omitempty"`
	Filler           *diskuse.Share  `json:"filler,omitempty"`
}

// Sentence is for one that is over.
func (e Episode) Sentence() string {
	return fmt.Sprintf("From %s to %s UTC: %s", e.Start.UTC().Format("15:04"), e.End.UTC().Format("15:04"), e.Why) + e.KillsClause()
}

// KillsClause goes on from a sentence. It is empty unless YARN has killed containers.
func (e Episode) KillsClause() string {
	if e.ContainersKilled == nil || *e.ContainersKilled == 0 {
		return ""
	}
	return fmt.Sprintf("; YARN has killed %d of its containers", *e.ContainersKilled)
}

// Episodes is the latest ones, and the totals outside maintenance. It is a value: next returns another.
type Episodes struct {
	Recent           []Episode // newest first
	Counts           map[condition.EpisodeCause]int
	Seconds          float64
	ContainersKilled int

	// looked and inMaintenance are about the last look.
	looked        time.Time
	inMaintenance bool
	// The rest is about the newest episode. beforeRelapse is that as it was until it came back at relapsed.
	words         episodeWords
	beforeRelapse *Episode
	relapsed      time.Time
	kills         killCount
}

// episodeWords is the sentence of the condition that explains an episode best.
type episodeWords struct {
	sentence           string
	vague, namesFiller bool
}

func (e Episodes) open() bool { return len(e.Recent) > 0 && e.Recent[0].End.IsZero() }

// Unfinished reports whether later looks can add to the newest episode.
func (e Episodes) Unfinished(now time.Time) bool {
	if len(e.Recent) == 0 {
		return false
	}
	return e.open() || now.Sub(e.Recent[0].End) < 2*killTime
}

// AwaitsYARN reports whether the NodeManager is about to find its disks full. Its verdict may then last only seconds.
func (e Episodes) AwaitsYARN(now time.Time) bool {
	return e.open() && e.Recent[0].Cause == CauseDisks && e.Recent[0].ContainersKilled == nil && now.Sub(e.Recent[0].Start) < verdictTime
}

func (e Episodes) next(s *Snapshot) Episodes {
	e.Recent = slices.Clone(e.Recent)
	e.addTimeOutsideMaintenance(s)
	if s.Status.InTrouble() {
		e.addTrouble(s)
	}
	if e.open() {
		e.update(s)
	}
	e.countKills(s)
	return e
}

// addTimeOutsideMaintenance is for the time since the last look.
func (e *Episodes) addTimeOutsideMaintenance(s *Snapshot) {
	if e.open() && !e.inMaintenance {
		lasted := s.Time.Sub(e.looked)
		if !s.Maintenance.IsZero() {
			lasted = min(lasted, s.Maintenance.Sub(e.looked))
		}
		e.Seconds += max(0, lasted.Seconds())
	}
	e.looked = s.Time
	if s.MaintenanceErr == nil {
		e.inMaintenance = !s.Maintenance.IsZero()
	}
}

// reason is the condition behind a status that is in trouble. A script that YARN ignores makes it unhealthy, but does not block.
func (s *Snapshot) reason() condition.Condition {
	conditions := s.Readiness.Conditions
	if !conditions.Block() {
		return *conditions.Named(NodeUnhealthy)
	}
	return conditions[0]
}

func (e *Episodes) addTrouble(s *Snapshot) {
	reason := s.reason()
	switch {
	case e.open():
	case len(e.Recent) > 0 && e.Recent[0].Cause == reason.Episode && s.Time.Sub(e.Recent[0].End) < relapseTime:
		e.beforeRelapse, e.relapsed = new(e.Recent[0]), s.Time
		e.Recent[0].End = time.Time{}
		e.Recent[0].Relapses++
	default:
		e.begin(s.Time, reason.Episode)
	}
	full := s.fullDisk()
	if e.hasOtherCulprit(full) {
		e.Recent[0] = *e.beforeRelapse
		e.begin(e.relapsed, CauseDisks)
	}
	episode := &e.Recent[0]
	episode.Unhealthy = episode.Unhealthy || s.Status == condition.Unhealthy
	if episode.Maintenance && !e.inMaintenance {
		episode.Maintenance = false
		e.count(episode.Cause)
	}

	// Keep the words of the cause that began it, but take later ones for that cause if they say more.
	measured := full != nil && reason.Episode == CauseDisks && !reason.Vague
	saysMore := len(reason.Quotes) > 0 || measured || e.words.vague
	if e.words.sentence == "" || saysMore && reason.Episode == episode.Cause {
		e.words = episodeWords{sentence: reason.Sentence(), vague: reason.Vague, namesFiller: measured && full.Filler != nil}
	}
}

// hasOtherCulprit is true if what looked like a relapse has turned out to be somebody else's doing. Only a walk shows that.
func (e *Episodes) hasOtherCulprit(full *diskuse.Usage) bool {
	before := e.beforeRelapse
	return before != nil && before.Filler != nil && full != nil && full.Judged && full.Culprit() != before.Filler.Name
}

// begin leaves it to addTrouble to count the episode, once that is outside maintenance.
func (e *Episodes) begin(start time.Time, cause condition.EpisodeCause) {
	kept := e.Recent[:min(len(e.Recent), keptEpisodes-1)]
	e.Recent = slices.Insert(kept, 0, Episode{Start: start, Cause: cause, Maintenance: true})
	e.words, e.beforeRelapse = episodeWords{}, nil
}

func (e *Episodes) count(cause condition.EpisodeCause) {
	counts := map[condition.EpisodeCause]int{}
	maps.Copy(counts, e.Counts)
	counts[cause]++
	e.Counts = counts
}

// update is for the open episode.
func (e *Episodes) update(s *Snapshot) {
	episode := &e.Recent[0]
	episode.DurationSeconds = s.Time.Sub(episode.Start).Seconds()
	// Unknown ends no episode, unless the verdict that made it is good again: the NodeManager may be one that never lets us in.
	verdictIsBack := !s.Status.InTrouble() && episode.Unhealthy && s.Decision.Verdict == verdict.Healthy
	if s.Status == condition.Healthy || verdictIsBack {
		episode.End = s.Time
	}
	if episode.Cause == CauseDisks {
		episode.addConsumers(s)
	}
	episode.Why = strings.TrimRight(e.words.sentence, "; ")
	if episode.Filler != nil && !e.words.namesFiller {
		episode.Why += "; " + episode.Filler.String()
	}
	if episode.Relapses > 0 {
		episode.Why += fmt.Sprintf("; it flaps, and has begun %d times", episode.Relapses+1)
	}
}

func (e *Episode) addConsumers(s *Snapshot) {
	if full := s.fullDisk(); full != nil && full.Judged {
		e.Filler, e.Consumers = full.Filler, diskuse.Consumers(s.Usage)
		return
	}
	// YARN may have killed the containers and cleaned up before the first look, or before the walk ended.
	// But if such a disk is full again, its picture is of an earlier filling.
	isFullAgain := func(usage diskuse.Usage) bool {
		return slices.ContainsFunc(s.Dirs, func(dir Dir) bool { return dir.MountPoint == usage.MountPoint && dir.State == verdict.Full })
	}
	for _, usage := range s.Usage {
		if e.Filler == nil && usage.Filler != nil && e.Start.Sub(usage.Time).Abs() < verdictTime && !isFullAgain(usage) {
			e.Filler, e.Consumers = usage.Filler, diskuse.Consumers(s.Usage)
		}
	}
}
