package scriptguard

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

const (
	// startTime is enough for a NodeManager to be restarted, or to get from its JVM's start to its web server's.
	startTime = time.Minute
	// bootTime is how long after a worker's boot its NodeManager may be started.
	bootTime = 5 * time.Minute
	// readTimeout bounds a read of /proc or of a directory, which can hang.
	readTimeout = time.Second
)

// runAlone runs the script while no NodeManager is followed.
func (g *Guard) runAlone(ctx context.Context, config follow.Config, run func(context.Context)) *script.Hold {
	// A script that is killed midway may leave its lock behind. So do not start a run that would probably have to be killed.
	if g.expectsNodeManager(ctx, config) {
		return &script.Hold{Reason: "the NodeManager may be about to start, and will then run it", Retry: retrySoon}
	}
	if hold := g.holdIfStarting(ctx); hold != nil {
		return hold
	}
	if !g.isHidden {
		g.isHidden, _ = process.IsListenedOn(config.Settings.Web.Port) // if the sockets cannot be read, assume no NodeManager
	}
	// We would not see such a NodeManager restart either, so this lasts while it is down.
	if g.isHidden {
		return unpredictable("the NodeManager's web port is or was open, but the exporter sees no NodeManager process with this configuration")
	}
	return watch(ctx, run, func() *script.Hold { return g.holdIfStarting(ctx) })
}

// expectsNodeManager is true just after a NodeManager has exited, and on a worker just after its boot or the exporter's start.
func (g *Guard) expectsNodeManager(ctx context.Context, config follow.Config) bool {
	if config.Process != nil {
		if g.missedSince.IsZero() {
			g.missedSince = time.Now()
		}
		return time.Since(g.missedSince) < startTime
	}
	if process.Uptime() > bootTime && time.Since(g.options.ServingSince) > startTime {
		return false
	}
	if g.wasWorker == nil {
		localDirs := config.Settings.Locations(verdict.Local)
		found := new(probe.Gate[bool]).Start(readTimeout, func() bool { return slices.ContainsFunc(localDirs, wasUsedByNodeManager) }).Wait(ctx)
		g.wasWorker = new(found.Value != nil && *found.Value)
	}
	return *g.wasWorker
}

func wasUsedByNodeManager(localDir string) bool {
	_, err := os.Stat(filepath.Join(localDir, "nmPrivate"))
	return err == nil
}

// holdIfStarting searches /proc itself. The follower searches only every few seconds, in which a JVM can get as far as the script.
func (g *Guard) holdIfStarting(ctx context.Context) *script.Hold {
	search := g.search.Start(readTimeout, func() process.Found { return g.finder.Find(true) }).Wait(ctx)
	if !search.Current {
		return unpredictable("reading the process list from /proc has timed out")
	}
	ownIsStarting := func(own process.Process) bool { return own.Age() < startTime }
	otherIsStarting := func(other process.Foreign) bool {
		mayBeOurs := other.UID == os.Geteuid() || !g.options.UserNamed
		return mayBeOurs && time.Since(other.Started) < startTime
	}
	if slices.ContainsFunc(search.Value.Own, ownIsStarting) || slices.ContainsFunc(search.Value.Foreign, otherIsStarting) {
		return starting()
	}
	return nil
}
