package scriptguard

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
)

// runBeside runs the script in a gap between two runs of a live NodeManager.
func (g *Guard) runBeside(ctx context.Context, config follow.Config, shared settings.Script, expected time.Duration, run func(context.Context)) *script.Hold {
	if hold := g.findTimer(); hold != nil {
		return hold
	}
	if g.timer == nil { // this NodeManager runs no script, but after a restart it may
		return watch(ctx, run, func() *script.Hold { return g.holdIfReplaced(ctx) })
	}
	if why := g.whyUnpredictable(config); why != "" {
		return unpredictable(why)
	}
	plan := schedule{earliest: g.timer.Started, latest: g.timer.Scheduled, interval: shared.Interval}
	expected = cmp.Or(expected, g.options.LastDuration)
	if hold := g.holdUnlessRoom(plan, expected); hold != nil {
		return hold
	}
	// A NodeManager that is late makes its runs back to back, with a moment between two.
	time.Sleep(watchInterval)
	if hold := g.holdUnlessRoom(plan, expected); hold != nil {
		return hold
	}
	lock, err := lockAgainstOtherExporters(shared.Location)
	if err != nil {
		return &script.Hold{Reason: "another exporter or check may be running it: " + errors.Unwrap(err).Error(), NodeManagerRan: plan.lastResult(time.Now(), false), Retry: retrySoon}
	}
	defer lock.Close()
	gap := plan.gapAt(time.Now())
	return watch(ctx, run, func() *script.Hold { return g.holdIfInTheWay(ctx, gap) })
}

// findTimer looks for the NodeManager's script timer thread. It returns a hold while the NodeManager is still starting and may yet create one.
func (g *Guard) findTimer() *script.Hold {
	if g.timerKnown {
		return nil
	}
	timer, err := g.nodeManager.ScriptTimer()
	switch {
	case errors.Is(err, process.ErrNoListener) && g.nodeManager.Age() < startTime:
		return starting()
	case err != nil:
		return unpredictable(err.Error())
	}
	g.timer, g.timerKnown = timer, true
	return nil
}

// whyUnpredictable is empty if the NodeManager can be expected to keep the schedule that its settings give.
func (g *Guard) whyUnpredictable(config follow.Config) string {
	switch {
	case g.ranOffSchedule:
		return "the NodeManager has run the script at a time that does not match the configured interval"
	case config.ScriptDrift.Interval:
		return "it may have started with another interval than the exporter has read; this ends with its next restart"
	case g.clockWasStepped(config):
		return "the host's clock has been set since it started, which moves its runs; this ends with its next restart"
	}
	return ""
}

// clockWasStepped reports whether the host's clock was set after the NodeManager started. It compares the start time
// that the NodeManager took from the wall clock with the one that the kernel counts from boot.
func (g *Guard) clockWasStepped(config follow.Config) bool {
	reply := config.FirstReply
	if reply.Started.IsZero() {
		return false
	}
	noted := reply.Started.Add(-reply.ClockAhead)
	wallClockNow := time.Now().Round(0)
	processStart := wallClockNow.Add(-g.nodeManager.Age())
	timerStart := wallClockNow.Add(-time.Since(g.timer.Started))
	return noted.Before(processStart.Add(-time.Second)) || noted.After(timerStart.Add(time.Second))
}

func (g *Guard) holdUnlessRoom(plan schedule, expected time.Duration) *script.Hold {
	isRunning, err := g.timer.RunsScript()
	if err != nil {
		return unpredictable(err.Error())
	}
	now := time.Now()
	hold := &script.Hold{NodeManagerRan: plan.lastResult(now, isRunning), Retry: retrySoon}
	switch {
	case isRunning || !g.timer.Sleeps():
		hold.Reason = "the NodeManager is running it"
	case !plan.hasRoom(now, expected):
		hold.Reason = fmt.Sprintf("a run now could overlap the NodeManager's run, which starts every %s", plan.interval)
	default:
		return nil
	}
	return hold
}

// holdIfInTheWay is polled during our run, and returns a hold if the run must stop.
func (g *Guard) holdIfInTheWay(ctx context.Context, gap gap) *script.Hold {
	isRunning, err := g.timer.RunsScript()
	switch {
	case g.nodeManager.Exited():
		return g.holdIfStarting(ctx)
	case time.Now().After(gap.until):
		return &script.Hold{Reason: "the exporter stopped its own run because the NodeManager's run is due", NodeManagerRan: gap.began, Retry: retrySoon}
	case err != nil:
		return unpredictable(err.Error())
	case isRunning:
		g.ranOffSchedule = true
		return &script.Hold{Reason: "the NodeManager is running it", NodeManagerRan: gap.began, Retry: retrySoon}
	}
	return nil
}

func (g *Guard) holdIfReplaced(ctx context.Context) *script.Hold {
	if g.nodeManager.Exited() {
		return g.holdIfStarting(ctx)
	}
	return nil
}

// lockAgainstOtherExporters keeps the service and a check out of each other's way, as they aim at the same gap.
// The lock is an abstract socket: it needs no file, and ends with its process. A flock on the script could be the script's own lock.
func lockAgainstOtherExporters(path string) (net.PacketConn, error) {
	return net.ListenPacket("unixgram", fmt.Sprintf("@yarn_health_exporter/%d/%x", os.Geteuid(), sha256.Sum256([]byte(path))))
}
