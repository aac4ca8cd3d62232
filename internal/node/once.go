package node

import (
	"context"
	"time"

	"yarn_health_exporter/internal/hadoop/gc"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// Once is Snapshot for a single check, which has no earlier results to go by and so waits for the first ones.
// If only readiness is wanted, it waits briefly: for a slow script or disk, the NodeManager's own verdict will do.
func (m *Monitor) Once(ctx context.Context) *judge.Snapshot {
	const configWait, contentWait, slowDiskWait, briefWait = 15 * time.Second, time.Minute, 6 * time.Second, 5 * time.Second
	waiting := ctx
	if m.options.ReadinessOnly {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, briefWait)
		defer cancel()
	}
	waitFor(waiting, m.follower.Ready, time.Now().Add(configWait))
	config := m.active.Load()
	probes, until := config.probes, time.Now().Add(contentWait)

	measured := make(chan gc.Samples, 1)
	go func() { measured <- measureGC(ctx, probes.nodeManager, config.FirstReply) }()
	if reading := m.readLog(config); reading != nil {
		reading.Wait(waiting)
	}
	for _, watch := range probes.content {
		waitFor(waiting, watch.Walked, until)
	}
	for _, runner := range probes.scripts {
		select {
		case <-runner.Ran: // at the latest on the script's timeout
		case <-waiting.Done():
		}
	}
	seen := m.observe(ctx, askAll)
	garbage := <-measured
	seen.GC = garbage
	snapshot := m.submit(seen)
	m.startDueWrites(snapshot, slowDiskWait)
	if hazards := m.writes.Hazards(waiting); len(hazards) > 0 {
		seen.WriteHazards = hazards
		snapshot = m.submit(seen)
	}
	if m.options.ReadinessOnly || snapshot.Decision.Verdict != verdict.Unknown || !snapshot.HasUnresponsiveDir() {
		return snapshot
	}
	until = time.Now().Add(slowDiskWait)
	for _, prober := range probes.dirs {
		if !prober.WasSlow() { // its first probe may still be running
			waitFor(ctx, prober.Start(m.newRound(probes)).Done, until)
		}
	}
	seen = m.observe(ctx, askAll)
	seen.GC = garbage
	return m.submit(seen)
}
