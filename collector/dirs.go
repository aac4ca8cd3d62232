package collector

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// dirs is the local and log directories and their limits.
type dirs struct {
	healthy, size, utilization, headroom, failure, hazard       Metric
	count, spare, timeToLimit, fillingHeadroom, timeToUnhealthy Metric
	enabled, interval, minHealthy, maxUtilization, minFree      Metric
}

func newDirs(c *catalog) dirs {
	return dirs{
		healthy:         c.gauge("yarn_dir_healthy", "Whether YARN would use the directory. Kinds: local, log.", "kind", "path"),
		size:            c.gauge("yarn_dir_size_bytes", "Size of the directory's filesystem.", "kind", "path"),
		utilization:     c.gauge("yarn_dir_utilization_ratio", "Used share as YARN computes it, with root's reserve counted as used.", "kind", "path"),
		headroom:        c.gauge("yarn_dir_headroom_bytes", "Bytes left before a good directory turns full; negative past that.", "kind", "path"),
		timeToLimit:     c.gauge("yarn_dir_time_to_limit_seconds", "When a good directory will turn full, at its present trend. Absent unless it is heading there.", "kind", "path"),
		fillingHeadroom: c.gauge("yarn_dir_filling_headroom_ratio", "The headroom of a directory that is heading for YARN's limit, as a share of its disk.", "kind", "path"),
		timeToUnhealthy: c.gauge("yarn_node_time_to_unhealthy_seconds", "When too few directories will be left, at their present trends. Absent unless the node is heading there."),
		failure: c.gauge("yarn_dir_failure", "1 while the directory fails. Causes: utilization, free_space, cannot_create, not_directory, "+
			"not_readable, not_writable, not_executable, read_write_check, content.", "kind", "path", "cause"),
		hazard: c.gauge("yarn_dir_hazard", "1 while the directory has a fault that YARN misses: unresponsive, no_inodes, filesystem_error, "+
			"unmounted, write_failed.", "kind", "path", "hazard"),
		count: c.gauge("yarn_dirs", "Directories by state: good, full, error, unknown.", "kind", "state"),
		spare: c.gauge("yarn_dirs_spare", "How many more directories can fail with the node still healthy; negative once too many have. "+
			"Absent if no failure can make it unhealthy.", "kind"),
		enabled:    c.gauge("yarn_disk_checker_enabled", "Whether directories count towards the verdict."),
		interval:   c.gauge("yarn_disk_checker_interval_seconds", "How often the NodeManager checks its directories."),
		minHealthy: c.gauge("yarn_disk_checker_min_healthy_ratio", "Share of each kind's directories that has to be good."),
		maxUtilization: c.gauge("yarn_disk_checker_max_utilization_ratio",
			"Utilisation limit for a good directory (fail) and a failed one (recover). Absent when switched off.", "watermark"),
		minFree: c.gauge("yarn_disk_checker_min_free_bytes",
			"Free-space limit for a good directory (fail) and a failed one (recover). Absent when switched off.", "watermark"),
	}
}

func (m dirs) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if !s.Enabled.Dirs || s.Decision.Local.Kind == "" {
		return
	}
	for _, dir := range s.Dirs {
		m.updateDir(dir, ch)
	}
	for _, tally := range []verdict.Tally{s.Decision.Local, s.Decision.Log} {
		kind := string(tally.Kind)
		m.count.send(ch, float64(tally.Good), kind, string(verdict.Good))
		m.count.send(ch, float64(tally.Full), kind, string(verdict.Full))
		m.count.send(ch, float64(tally.Errored), kind, string(verdict.Errored))
		m.count.send(ch, float64(tally.Unjudged), kind, string(verdict.Unjudged))
		if tally.Spare != nil {
			m.spare.send(ch, float64(*tally.Spare), kind)
		}
	}
	if s.TimeToUnhealthy > 0 {
		m.timeToUnhealthy.send(ch, s.TimeToUnhealthy.Seconds())
	}
	checker := s.Settings.Checker
	m.enabled.sendBool(ch, checker.Enabled)
	m.interval.send(ch, checker.Interval.Seconds())
	m.minHealthy.send(ch, asWritten(checker.MinHealthy, 0))
	watermark := func(name string, mark verdict.Mark) {
		if checker.Limits.CheckUtilization {
			m.maxUtilization.send(ch, asWritten(mark.MaxUsedPercent, -2), name)
		}
		if checker.Limits.CheckFreeSpace {
			m.minFree.send(ch, float64(mark.MinFreeMB)*(1<<20), name)
		}
	}
	watermark("fail", checker.Limits.Fail)
	watermark("recover", checker.Limits.Recover)
}

func (m dirs) updateDir(dir judge.Dir, ch chan<- prometheus.Metric) {
	kind := string(dir.Kind)
	if dir.State != verdict.Unjudged {
		m.healthy.sendBool(ch, dir.State == verdict.Good, kind, dir.Path)
	}
	if dir.Space.Total > 0 {
		m.size.send(ch, float64(dir.Space.Total), kind, dir.Path)
		m.utilization.send(ch, float64(dir.Space.UsedPercent())/100, kind, dir.Path)
		m.headroom.send(ch, float64(dir.Headroom), kind, dir.Path)
	}
	if dir.TimeToLimit > 0 {
		m.timeToLimit.send(ch, dir.TimeToLimit.Seconds(), kind, dir.Path)
		m.fillingHeadroom.send(ch, float64(dir.Headroom)/float64(dir.Space.Total), kind, dir.Path)
	}
	if dir.Fault.Cause != "" {
		m.failure.send(ch, 1, kind, dir.Path, string(dir.Fault.Cause))
	}
	for _, hazard := range dir.Hazards {
		m.hazard.send(ch, 1, kind, dir.Path, string(hazard.Kind))
	}
}

// asWritten shifts a setting by a power of ten in decimal, so that 90.1 percent is 0.901 and not 0.9009999847.
func asWritten(value float32, power int) float64 {
	shifted, err := strconv.ParseFloat(strconv.FormatFloat(float64(value), 'f', -1, 32)+"e"+strconv.Itoa(power), 64)
	if err != nil {
		return float64(value) // NaN or infinite
	}
	return shifted
}
