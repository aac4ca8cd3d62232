package judge

import (
	"fmt"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/incident"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/verdict"
)

// verdictTime covers the NodeManager's next disk check, at its default interval.
const verdictTime = 150 * time.Second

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

// Episode adds to the tracker's episode what only a worker knows: what it cost, and who filled the disk.
type Episode struct {
	condition.Episode
	// ContainersKilled is nil unless the NodeManager was seen unhealthy, which is when YARN kills them.
	ContainersKilled *int            `json:"containers_killed"`
	Consumers        []diskuse.Share `json:"consumers,omitempty"`
	Filler           *diskuse.Share  `json:"filler,omitempty"`
}

// Sentence says when it was, why, and what it cost.
func (e Episode) Sentence() string {
	start, end := e.Start.UTC().Format("15:04"), "until now"
	if !e.End.IsZero() {
		end = e.End.UTC().Format("to 15:04 MST")
	} else {
		start += " UTC"
	}
	if e.StartAtLeast {
		start += " or earlier"
	}
	return fmt.Sprintf("From %s %s: %s", start, end, e.Why) + e.killsClause()
}

// killsClause continues a sentence. It is empty unless YARN has killed containers.
func (e Episode) killsClause() string {
	if e.ContainersKilled == nil || *e.ContainersKilled == 0 {
		return ""
	}
	return fmt.Sprintf("; YARN has killed %d of its containers", *e.ContainersKilled)
}

// Episodes is the latest ones, and the totals outside maintenance. It is a value: next returns another.
type Episodes struct {
	condition.Episodes
	// Recent has the same episodes as the tracker, newest first.
	Recent           []Episode
	ContainersKilled int
	Incidents        incident.List

	kills killCount
}

// Unfinished reports whether later observations can add to the newest episode.
func (e Episodes) Unfinished(now time.Time) bool {
	return e.IsOpen() || len(e.Recent) > 0 && now.Sub(e.Recent[0].End) < 2*killTime
}

// AwaitsYARN reports whether the NodeManager is about to find its disks full. Its verdict may then last only seconds.
func (e Episodes) AwaitsYARN(now time.Time) bool {
	return e.IsOpen() && e.Recent[0].Cause == CauseDisks && e.Recent[0].ContainersKilled == nil && now.Sub(e.Recent[0].Start) < verdictTime
}

// hasOtherCulprit is true if somebody else fills the disk than did in the newest episode. Only a walk shows that.
func (e Episodes) hasOtherCulprit(full *diskuse.Usage) bool {
	return len(e.Recent) > 0 && e.Recent[0].Filler != nil && full != nil && full.Judged && full.Culprit() != e.Recent[0].Filler.Name
}

// next takes a snapshot that has the tracker's result.
func (e Episodes) next(s *Snapshot, inMaintenance bool) Episodes {
	wasOpen, before := e.IsOpen(), e.Recent
	e.Episodes = s.Result.Episodes
	e.Recent = make([]Episode, len(e.Episodes.Recent))
	for i, tracked := range e.Episodes.Recent {
		episode := &e.Recent[i]
		if same := slices.IndexFunc(before, func(old Episode) bool { return old.Start.Equal(tracked.Start) }); same >= 0 {
			*episode = before[same]
		}
		episode.Episode = tracked
		if i == 0 && (wasOpen || e.IsOpen()) && episode.Cause == CauseDisks {
			episode.addConsumers(s)
		}
		if episode.Filler != nil && episode.Filler.Name != episode.Culprit {
			episode.Why += "; " + episode.Filler.String()
		}
	}
	e.countKills(s, inMaintenance)
	return e
}

func (e *Episode) addConsumers(s *Snapshot) {
	if full := s.fullDisk(); full != nil && full.Judged {
		e.Filler, e.Consumers = full.Filler, diskuse.Consumers(s.Usage)
		return
	}
	// YARN may have killed the containers and cleaned up before the first observation, or before the walk ended.
	// But if such a disk is full again, its measurement is of an earlier filling.
	isFullAgain := func(usage diskuse.Usage) bool {
		return slices.ContainsFunc(s.Dirs, func(dir Dir) bool { return dir.MountPoint == usage.MountPoint && dir.State == verdict.Full })
	}
	for _, usage := range s.Usage {
		if e.Filler == nil && usage.Filler != nil && e.Start.Sub(usage.Time).Abs() < verdictTime && !isFullAgain(usage) {
			e.Filler, e.Consumers = usage.Filler, diskuse.Consumers(s.Usage)
		}
	}
}

// NoticeText adds to the notice of an unhealthy node how many containers that has cost so far.
func (s *Snapshot) NoticeText(notice condition.Notice) string {
	if notice.Condition != NodeUnhealthy || s.Episodes == nil || len(s.Episodes.Recent) == 0 {
		return notice.Text
	}
	return notice.Text + s.Episodes.Recent[0].killsClause()
}
