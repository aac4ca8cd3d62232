package judge

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/gc"
)

// killTime is how long after an episode its kills may still show in /jmx.
const killTime = gc.JMXCacheTime + 5*time.Second

// killCount follows the NodeManager's count of killed containers.
type killCount struct {
	// total is nil before the first reply, which came at counted.
	total   *int
	counted time.Time
	// belongTo is the start of the episode to which new kills belong, or zero.
	belongTo time.Time
	// disksFailed is the last such record of the log that has been taken into account.
	disksFailed time.Time
}

// yarnHasNoticed reports whether the NodeManager has found itself unhealthy in the newest episode.
// Its verdict can come and go between two requests, but its log keeps it.
func (e *Episodes) yarnHasNoticed(s *Snapshot) bool {
	if len(e.Recent) == 0 {
		return false
	}
	logged := s.NodeManager.Log.DisksFailed
	isNews := !logged.Equal(e.kills.disksFailed)
	e.kills.disksFailed = logged
	newest := e.Recent[0]
	const slack = 5 * time.Second // we see a change a little after it
	isDuring := logged.After(newest.Start.Add(-slack)) && (e.IsOpen() || logged.Before(newest.End.Add(slack)))
	saysSoNow := e.IsOpen() && s.NodeManager.saysUnhealthy()
	return saysSoNow || isNews && isDuring
}

// countKills counts only from the NodeManager's own verdict on, because ApplicationMasters too end containers by killing them.
func (e *Episodes) countKills(s *Snapshot, inMaintenance bool) {
	kills := &e.kills
	if e.yarnHasNoticed(s) {
		kills.belongTo = e.Recent[0].Start
		if e.Recent[0].ContainersKilled == nil {
			e.Recent[0].ContainersKilled = new(0)
		}
	}
	metrics := s.NodeManager.Metrics
	if metrics == nil || metrics.Containers == nil {
		return
	}
	added := 0
	tooOld := kills.belongTo.After(kills.counted) && s.Time.Sub(kills.counted) > verdictTime // too much may have happened before the episode
	if kills.total != nil && !tooOld {
		added = max(0, metrics.Containers.Killed-*kills.total)
	}
	kills.total, kills.counted = new(metrics.Containers.Killed), s.Time

	i := slices.IndexFunc(e.Recent, func(episode Episode) bool { return episode.Start.Equal(kills.belongTo) })
	if i < 0 || e.Recent[i].ContainersKilled == nil {
		return
	}
	episode := &e.Recent[i]
	episode.ContainersKilled = new(*episode.ContainersKilled + added)
	if !episode.Maintenance && !inMaintenance {
		e.ContainersKilled += added
	}
	// YARN kills at the start of an episode, so after a long one no kill is still to show.
	allShown := s.Time.Sub(episode.End) >= killTime || episode.DurationSeconds >= 2*killTime.Seconds()
	if !episode.End.IsZero() && allShown {
		kills.belongTo = time.Time{}
	}
}
