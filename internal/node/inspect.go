package node

import (
	"context"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/gc"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/verdict"
)

func (m *Monitor) inspect(config *activeConfig) judge.Process {
	var seen judge.Process
	if descriptors, err := config.Process.Descriptors(); err == nil {
		seen.Descriptors = descriptors
	}
	var previous process.Sockets
	if last := m.inspection.Last().Value; last != nil && last.Sockets != nil {
		previous = *last.Sockets
	}
	if sockets, err := config.Process.Sockets(judge.Ports(config.Settings.Work.Trackers), previous); err == nil {
		seen.Sockets = &sockets
	}
	found := m.surveyProcesses(config)
	seen.Threads, seen.Orphans, seen.JavaVersion = found.threads, found.orphans, found.javaVersion
	return seen
}

// surveyInterval spaces the surveys of all of the host's processes.
const surveyInterval = 20 * time.Second

// survey is what was found among them. It belongs to the inspection's gate.
type survey struct {
	time        time.Time
	nodeManager process.Process
	javaVersion string
	threads     process.Threads
	orphans     []process.Orphan
	// noOrphans is set once none can appear any more: the NodeManager has renamed its old directories before it answers.
	noOrphans bool
}

func (m *Monitor) surveyProcesses(config *activeConfig) survey {
	if !m.survey.nodeManager.Is(*config.Process) {
		m.survey = survey{nodeManager: *config.Process, javaVersion: config.Process.JavaVersion()}
	}
	hasAnswered := config.FirstReply.ID != ""
	if time.Since(m.survey.time) < surveyInterval {
		return m.survey
	}
	m.survey.threads = config.Process.Threads()
	if node := config.Settings; !m.survey.noOrphans && config.HasOwnSettings() {
		m.survey.orphans = config.Process.Orphans(resolved(node.Locations(verdict.Local)), node.Locations(verdict.Log), node.Recovery.Enabled)
		m.survey.noOrphans = len(m.survey.orphans) == 0 && hasAnswered
	}
	if hasAnswered || time.Since(config.Process.Started) > time.Minute {
		m.survey.time = time.Now()
	}
	return m.survey
}

// resolved follows links, as the kernel names a process's directory by its real path.
func resolved(paths []string) (targets []string) {
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

// physicalMB is 0 if the kernel does not say.
func physicalMB() int64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info)
	return int64(info.Totalram) * int64(info.Unit) >> 20
}

// measureGC is for a single check, which has no earlier scrape to compare with. It watches longer only if there is reason to.
// It returns nil if the NodeManager does not answer twice.
func measureGC(ctx context.Context, nodeManager *api.NodeManager, info api.NodeInfo) gc.Samples {
	if nodeManager == nil {
		return nil
	}
	const shortPause, longPause, limit, suspiciousShare = 300 * time.Millisecond, 3 * time.Second, 5 * time.Second, 0.1
	ctx, cancel := probe.WithTimeout(ctx, limit)
	defer cancel()
	var samples gc.Samples
	for _, pause := range []time.Duration{0, shortPause, longPause} {
		waitFor(ctx, nil, time.Now().Add(pause))
		total, err := nodeManager.GCTime(ctx)
		if err != nil {
			break
		}
		latest := gc.Sample{Time: time.Now(), Seconds: total.Seconds()}
		samples = append(samples, latest)
		wholeLife := gc.Samples{{Time: info.Started.Add(-info.ClockAhead)}, latest}
		if len(samples) > 1 && max(samples.Share(), wholeLife.Share()) < suspiciousShare {
			break
		}
	}
	if len(samples) < 2 {
		return nil
	}
	return samples
}
