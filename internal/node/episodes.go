package node

import (
	"maps"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe/disk"
)

const (
	keptEpisodes = 20
	// killTime is how long after an episode its kills may still show in /jmx.
	killTime = jmxCacheTime + 5*time.Second
	// verdictTime covers the NodeManager's next disk check, at its default interval.
	verdictTime = 150 * time.Second
)

// EpisodeCause is the kind of trouble with which an episode began. It is fit for a label.
type EpisodeCause string

// The causes.
const (
	Disks       EpisodeCause = "disks"
	Scripts     EpisodeCause = "script"
	NodeManager EpisodeCause = "nodemanager"
	Link        EpisodeCause = "resourcemanager_link"
	Containers  EpisodeCause = "containers"
)

// EpisodeCauses lists every cause.
func EpisodeCauses() []EpisodeCause {
	return []EpisodeCause{Disks, Scripts, NodeManager, Link, Containers}
}

// Episode is an unbroken time in which the node was unhealthy or not ready.
type Episode struct {
	Start           time.Time    `json:"start"`
	End             time.Time    `json:"end,omitzero"`
	DurationSeconds float64      `json:"duration_seconds"`
	Cause           EpisodeCause `json:"cause"`
	Why             string       `json:"why"`
	Unhealthy       bool         `json:"unhealthy"` // at some time; else it was only not ready
	Maintenance     bool         `json:"maintenance,omitempty"`
	// ContainersKilled is nil unless the NodeManager was seen unhealthy, which is when YARN kills them.
	ContainersKilled *int         `json:"containers_killed"`
	Consumers        []disk.Share `json:"consumers,omitempty"`
	Filler           *disk.Share  `json:"filler,omitempty"`
}

// Episodes is the latest ones, and the totals of all that were not in maintenance. It is a value: next returns another.
type Episodes struct {
	Recent           []Episode // newest first
	Counts           map[EpisodeCause]int
	Seconds          float64
	ContainersKilled int

	looked time.Time
	// killed is the NodeManager's count as of counted, and killing is the start of the episode to which new kills belong.
	killed           *int
	counted, killing time.Time
}

func (e Episodes) open() bool { return len(e.Recent) > 0 && e.Recent[0].End.IsZero() }

func (e Episodes) unfinished(now time.Time) bool {
	return e.open() || len(e.Recent) > 0 && now.Sub(e.Recent[0].End) < killTime+episodeInterval
}

// awaitsYARN reports whether the NodeManager is about to find its disks full. Its verdict may then last only seconds.
func (e Episodes) awaitsYARN(now time.Time) bool {
	return e.open() && e.Recent[0].Cause == Disks && e.Recent[0].ContainersKilled == nil && now.Sub(e.Recent[0].Start) < verdictTime
}

func (e Episodes) next(s *Snapshot) Episodes {
	e.Recent = slices.Clone(e.Recent)
	// An unknown answer neither begins an episode nor ends one. But the NodeManager may be one that we never see.
	inTrouble := s.Decision.Verdict == health.Unhealthy || s.Readiness.Ready == health.Unhealthy
	over := !inTrouble && (s.Readiness.Ready == health.Healthy || e.open() && e.Recent[0].Unhealthy && s.Decision.Verdict == health.Healthy)
	if e.open() && !e.Recent[0].Maintenance {
		e.Seconds += s.Time.Sub(e.looked).Seconds()
	}
	if inTrouble && !e.open() {
		e = e.begin(s)
	}
	if e.open() {
		e.Recent[0].update(s, over)
	}
	e.looked = s.Time
	return e.countKills(s)
}

func (e Episodes) begin(s *Snapshot) Episodes {
	episode := Episode{Start: s.Time, Cause: episodeCause(s), Maintenance: !s.Maintenance.IsZero()}
	e.Recent = slices.Insert(e.Recent[:min(len(e.Recent), keptEpisodes-1)], 0, episode)
	if !episode.Maintenance {
		counts := map[EpisodeCause]int{episode.Cause: 0}
		maps.Copy(counts, e.Counts)
		counts[episode.Cause]++
		e.Counts = counts
	}
	return e
}

// worstCondition is that of a node in trouble. A script that YARN ignores makes it unhealthy, but does not block.
func worstCondition(s *Snapshot) health.Condition {
	if s.Readiness.Ready != health.Unhealthy {
		return *s.Readiness.Condition(health.NodeUnhealthy)
	}
	return s.Readiness.Conditions[0]
}

func episodeCause(s *Snapshot) EpisodeCause {
	switch worstCondition(s).Name {
	case health.NotHeartbeating, health.LoopbackAddress, health.ClockSkew:
		return Link
	case health.ContainersCannotStart, health.StartsRefused, health.ContainersFailing:
		return Containers
	case health.NodeUnhealthy:
		reasons := s.Decision.Reasons
		var theirs health.Class // it may know more: it has seen a disk that has been emptied since
		if info := s.NodeManager.Info; info != nil && s.Decision.Verdict != health.Unhealthy {
			theirs = health.ClassifyReport(info.Report)
		}
		if slices.Contains(reasons, health.ReasonLocalDirs) || slices.Contains(reasons, health.ReasonLogDirs) || theirs == health.ClassDisksFull || theirs == health.ClassDiskErrors {
			return Disks
		} else if slices.Contains(reasons, health.ReasonScript) || theirs == health.ClassScript {
			return Scripts
		}
	}
	return NodeManager
}

// update keeps the words of the cause that began it, but takes later ones for that cause while they say more.
func (e *Episode) update(s *Snapshot, over bool) {
	e.DurationSeconds = s.Time.Sub(e.Start).Seconds()
	if over {
		e.End = s.Time
	} else if s.Decision.Verdict == health.Unhealthy || s.Readiness.Ready == health.Unhealthy {
		worst := worstCondition(s)
		e.Unhealthy = e.Unhealthy || s.Readiness.Condition(health.NodeUnhealthy) != nil
		if e.Why == "" || episodeCause(s) == e.Cause && (len(worst.Quotes) > 0 || worst.NamesConsumers || strings.HasPrefix(e.Why, health.OnlyTheirReport)) {
			e.Why = noticeText(worst)
		}
	}
	if e.Cause == Disks && e.Filler == nil {
		e.Consumers = Consumers(s.Usage)
		for _, dir := range s.Dirs {
			// After YARN's clean-up no directory is full any more.
			if usage := s.usageOf(dir.MountPoint); usage != nil && usage.Filler != nil && (dir.State == health.Full || e.Start.Sub(usage.Time).Abs() < verdictTime) {
				e.Filler = usage.Filler
			}
		}
	}
	if e.Filler != nil && !strings.Contains(e.Why, e.Filler.Name) {
		e.Why = strings.TrimRight(e.Why, "; ") + "; " + e.Filler.String()
	}
}

// countKills counts only from the NodeManager's own verdict on, because ApplicationMasters too end containers by killing them.
func (e Episodes) countKills(s *Snapshot) Episodes {
	if info := s.NodeManager.Info; e.open() && info != nil && !info.Healthy && e.Recent[0].ContainersKilled == nil {
		e.killing, e.Recent[0].ContainersKilled = e.Recent[0].Start, new(0)
	}
	metrics := s.NodeManager.Metrics
	if metrics == nil || metrics.Containers == nil {
		return e
	}
	before, now := e.killed, metrics.Containers.Killed
	if e.killing.After(e.counted) && s.Time.Sub(e.counted) > verdictTime { // too much may have happened before the episode
		before = nil
	}
	e.killed, e.counted = &now, s.Time
	i := slices.IndexFunc(e.Recent, func(episode Episode) bool { return episode.Start.Equal(e.killing) })
	if i < 0 {
		return e
	}
	episode := &e.Recent[i]
	if before != nil && now > *before {
		episode.ContainersKilled = new(*episode.ContainersKilled + now - *before)
		if !episode.Maintenance {
			e.ContainersKilled += now - *before
		}
	}
	if !episode.End.IsZero() && (s.Time.Sub(episode.End) >= killTime || episode.DurationSeconds >= 2*killTime.Seconds()) {
		e.killing = time.Time{}
	}
	return e
}
