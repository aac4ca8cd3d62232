package node

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/webclient"
)

// followInterval is how often the NodeManager's process and the configuration files are looked at.
const followInterval = 2 * time.Second

// plan is what a snapshot has to look at. A published one is immutable.
type plan struct {
	config   settings.Status
	settings *settings.Node
	// valid is set if a NodeManager would start on these settings.
	valid   bool
	release release.Version
	drift   []string

	host   string
	daemon Daemon
	// run counts the NodeManager's starts, and met identifies the one whose web server has been read.
	run int
	met identity

	api         *api.NodeManager
	dirs        []watchedDir
	runners     map[string]*script.Runner
	recoveryDir *disk.Prober
}

// identity tells one run of the NodeManager from the next.
type identity struct {
	id, version string
	started     int64
}

func identityOf(info api.NodeInfo) identity {
	return identity{info.ID, info.Version, info.Started.UnixMilli()}
}

// follower keeps the plan in step with the NodeManager and its files. It works in a goroutine of its own,
// so that a configuration on a hung mount holds up no scrape.
type follower struct {
	options   Options
	journal   *journal.Journal
	published atomic.Pointer[plan]
	ready     context.Context
	setReady  func()
	reloads   chan struct{}
	sightings chan api.NodeInfo

	// The rest belongs to the goroutine.
	plan
	process     processTracker
	usable      usability
	machineName string
	// onDisk is the latest reading, which differs from the settings in force until a reload or a restart.
	onDisk *settings.Node
	stamps []fileStamp
	// running is the site values that the NodeManager started with, if that is known.
	running  map[string]string
	reported api.NodeInfo
}

func newFollower(options Options, journal *journal.Journal) *follower {
	f := &follower{options: options, journal: journal, usable: usability{}, reloads: make(chan struct{}, 1), sightings: make(chan api.NodeInfo, 1)}
	f.ready, f.setReady = context.WithCancel(context.Background())
	f.process.confDir = options.Source.Dir
	f.machineName, _ = os.Hostname() // only a label depends on it
	unread := &conf.Error{
		Source: conf.Source{File: options.Source.Dir}, Cause: conf.Unreadable,
		Err: errors.New("the configuration has not been read yet; its disk may be hung"),
	}
	f.published.Store(&plan{host: f.machineName, release: f.source().Release, daemon: f.process.summary(), config: settings.Status{Err: unread}})
	return f
}

func (f *follower) follow(ctx context.Context) {
	f.machineName = qualified(ctx, f.machineName)
	if f.process.update(ctx) {
		f.restarted(ctx)
	} else {
		f.adopt(f.read(ctx))
	}
	if f.options.Enabled.NodeManager && f.api != nil { // its release decides which scripts run, so ask before they start
		asking, cancel := context.WithTimeout(ctx, daemonPatience/2)
		info, err := f.api.Info(asking)
		cancel()
		if err == nil {
			f.meet(ctx, info)
		}
	}
	for due := time.Tick(followInterval); ; {
		f.watch(ctx)
		f.publish()
		f.setReady()
		select {
		case <-ctx.Done():
			return
		case <-f.reloads:
			f.reload(ctx)
		case info := <-f.sightings:
			f.meet(ctx, info)
		case <-due:
			f.poll(ctx)
		}
	}
}

func (f *follower) poll(ctx context.Context) {
	switch {
	case f.process.update(ctx):
		f.restarted(ctx)
	case !f.valid:
		f.adopt(f.read(ctx))
	case f.process.gone():
		// Cloudera removes a stopped process's folder, and the next start is read anyway.
	case f.config.Err != nil || !slices.Equal(f.stamps, stampFiles(f.onDisk.Files)):
		_, status := f.read(ctx)
		f.config.Err = status.Err
	}
}

// restarted starts afresh, as the NodeManager has.
func (f *follower) restarted(ctx context.Context) {
	f.run++
	f.usable, f.met, f.reported, f.running = usability{}, identity{}, api.NodeInfo{}, nil
	if f.adopt(f.read(ctx)); f.settings != nil {
		f.running = f.settings.SiteValues()
	}
}

func (f *follower) reload(ctx context.Context) {
	if !f.process.alive {
		f.usable = usability{}
	}
	settings, status := f.read(ctx)
	if status.Err != nil {
		f.config.Err = status.Err
		f.options.Logger.Error("Reload failed; keeping the old configuration", "err", status.Err)
		return
	}
	f.adopt(settings, status)
	f.options.Logger.Info("Reloaded the configuration", "dir", status.Dir)
}

// meet learns from a NodeManager's web server what its process does not show.
func (f *follower) meet(ctx context.Context, info api.NodeInfo) {
	if identityOf(info) == f.met || f.api == nil {
		return
	}
	if !f.process.alive {
		f.restarted(ctx)
	}
	f.reported = info
	// A script that it tries to start was usable when it started, whatever has become of the file.
	path, tried := strings.CutPrefix(health.ParseReport(info.Report).Script, health.StartFailurePrefix+`"`)
	if path, _, _ = strings.Cut(path, `"`); tried {
		f.usable[path] = true
	}
	if tried || f.source().Release != f.release {
		f.adopt(f.read(ctx))
	}
	if f.api == nil {
		return
	}
	asking, cancel := context.WithTimeout(ctx, daemonPatience)
	defer cancel()
	running, err := f.api.SiteValues(asking, settings.Watched)
	if err == nil {
		f.running = running
	}
	if !webclient.CauseOf(err).Down() { // otherwise the next scrape has us try again
		f.met = identityOf(info)
	}
}

// source fills in from the NodeManager what the flags leave open.
func (f *follower) source() settings.NodeSource {
	source := settings.NodeSource{Source: f.options.Source}
	versions := []string{f.reported.Version}
	if process := f.process.last; process != nil {
		source.Dir, source.WorkDir, source.Env = cmp.Or(source.Dir, process.ConfDir), process.WorkDir, settings.EnvMap(process.Env)
		source.Properties = map[string]string{}
		maps.Copy(source.Properties, process.Properties)
		maps.Copy(source.Properties, f.options.Source.Properties)
		source.Arguments, source.ArgumentFiles = process.Overrides, process.ConfFiles
		versions = append(versions, process.Version)
	}
	for _, text := range versions {
		version, _ := release.Parse(text) // zero unless it parses
		source.Release = cmp.Or(source.Release, version)
	}
	source.Release = cmp.Or(source.Release, release.Newest())
	return source
}

func (f *follower) read(ctx context.Context) (*settings.Node, settings.Status) {
	source := f.source()
	source.Usable = func(path string) bool { return f.usable.check(ctx, path) }
	settings, status := settings.LoadNode(source)
	if settings != nil {
		f.onDisk, f.stamps = settings, stampFiles(settings.Files)
	}
	return settings, status
}

// adopt puts a reading in force, even a failed one.
func (f *follower) adopt(settings *settings.Node, status settings.Status) {
	previous := f.settings
	f.settings, f.config, f.valid, f.release, f.api = settings, status, status.Err == nil, f.source().Release, nil
	if settings == nil {
		f.recoveryDir = nil
		return
	}
	if location := settings.Recovery.Location; location == "" {
		f.recoveryDir = nil
	} else if previous == nil || previous.Recovery.Location != location {
		f.recoveryDir = disk.NewProber(location)
	}
	if web := settings.Web; web.Port != "" {
		scheme := "http://"
		if web.TLS {
			scheme = "https://"
		}
		f.api = &api.NodeManager{Client: f.options.Client, Endpoint: webclient.Endpoint{
			URL:  scheme + net.JoinHostPort(cmp.Or(web.Host, f.machineName), web.Port),
			Dial: net.JoinHostPort(web.ListenHost, web.Port),
		}}
	}
}

// watch starts and stops the background work to match the settings in force.
func (f *follower) watch(ctx context.Context) {
	if f.published.Load().settings == f.settings {
		return
	}
	watched := f.settings
	if !f.valid || watched.ClientOnly {
		watched = &settings.Node{}
	}
	f.dirs = watchDirs(ctx, f.dirs, watched, f.options.Enabled.Dirs)
	f.runners = runScripts(ctx, f.runners, watched.Scripts, f.process.last, f.options)
}

func (f *follower) publish() {
	next := f.plan
	next.host, next.daemon = f.machineName, f.process.summary()
	next.config.Findings = slices.Concat(f.config.Findings, f.process.findings())
	if f.settings != nil {
		next.host = cmp.Or(f.reported.HostName, f.settings.Web.NodeName, f.machineName)
	}
	if f.running != nil {
		next.drift = f.onDisk.Drift(f.running)
	}
	f.published.Store(&next)
	if err := f.config.Err; err != nil {
		f.journal.Trouble("configuration", "invalid: "+err.Error(), "")
	} else {
		f.journal.Fine("configuration", "valid")
	}
}

// qualified gives a short host name its domain, as the NodeManager does for its name and principal.
func qualified(ctx context.Context, host string) string {
	if strings.Contains(host, ".") {
		return host
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	canonical, _ := net.DefaultResolver.LookupCNAME(ctx, host)
	if strings.HasPrefix(canonical, host+".") {
		return strings.TrimSuffix(canonical, ".")
	}
	return host
}
