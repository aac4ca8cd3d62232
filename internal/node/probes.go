package node

import (
	"cmp"
	"context"
	"net"
	"os"
	"reflect"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/follow"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/node/scriptguard"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/probe/shuffle"
)

// probeSet is the means to look at all that one configuration names. Its maps never change.
type probeSet struct {
	settings    *settings.Node
	nodeManager *api.NodeManager
	// dirs and content are by location, and scripts by name.
	dirs            map[string]*disk.Prober
	content         map[string]*disk.ContentWatch
	contentInterval time.Duration
	recoveryDir     *disk.Prober
	scripts         map[string]*script.Runner
	// judged is unset if the settings give no verdict.
	judged         bool
	shuffleTargets []follow.ShuffleTarget
	shuffle        map[shuffle.Service]*probe.Gate[judge.Reply[struct{}]]
}

// updateProbes starts and stops probes to match the settings in force. It keeps those that have not changed,
// so that a reload strands no second thread on a hung mount and a script keeps its schedule.
func (m *Monitor) updateProbes(ctx context.Context, config follow.Config, nodeManager *api.NodeManager) *probeSet {
	old, options, node := m.active.Load().probes, m.options, config.Settings
	judged := config.Valid && config.HasOwnSettings()
	if node == old.settings && judged == old.judged && reflect.DeepEqual(config.Shuffle, old.shuffleTargets) {
		return old
	}
	next := &probeSet{
		settings: node, nodeManager: nodeManager, judged: judged, shuffleTargets: config.Shuffle,
		dirs: map[string]*disk.Prober{}, content: map[string]*disk.ContentWatch{},
		scripts: map[string]*script.Runner{}, shuffle: map[shuffle.Service]*probe.Gate[judge.Reply[struct{}]]{},
	}
	if node != nil {
		next.addDaemon(old, config, options)
	}
	if judged {
		next.addDirs(ctx, old, options)
		m.addScripts(ctx, next, old, config)
	}
	for location, watch := range old.content {
		if next.content[location] != watch {
			watch.Stop()
		}
	}
	for name, runner := range old.scripts {
		if next.scripts[name] != runner {
			runner.Stop()
		}
	}
	return next
}

func (p *probeSet) addDaemon(old *probeSet, config follow.Config, options Options) {
	if location := p.settings.Recovery.Location; options.Enabled.NodeManager && location != "" && config.CannotJudge == nil {
		p.recoveryDir = old.recoveryDir
		if p.recoveryDir == nil || old.settings.Recovery.Location != location {
			p.recoveryDir = disk.NewProber(location, options.Threads)
		}
	}
	for _, target := range p.shuffleTargets {
		service := p.shuffleService(target.AuxService)
		p.shuffle[service] = cmp.Or(old.shuffle[service], &probe.Gate[judge.Reply[struct{}]]{})
	}
}

func (p *probeSet) shuffleService(aux settings.AuxService) shuffle.Service {
	service := shuffle.Service{Address: net.JoinHostPort(p.settings.Web.ListenHost, aux.Port), TLS: aux.TLS}
	if aux.Spark {
		service.Protocol = shuffle.Spark
	} else if aux.ClientCertificate {
		service.Protocol = shuffle.MutualTLS
	}
	return service
}

func (p *probeSet) addDirs(ctx context.Context, old *probeSet, options Options) {
	checker := p.settings.Checker
	p.contentInterval = checker.Interval
	for _, dir := range p.settings.Dirs {
		location := dir.Location
		if !options.Enabled.Dirs || location == "" || p.dirs[location] != nil {
			continue
		}
		p.dirs[location] = cmp.Or(old.dirs[location], disk.NewProber(location, options.Threads))
		switch {
		case !checker.ContentCheck:
		case old.content[location] != nil && old.contentInterval == checker.Interval:
			p.content[location] = old.content[location]
		default:
			p.content[location] = disk.WatchContent(ctx, location, checker.Interval, options.Threads)
		}
	}
}

func (m *Monitor) addScripts(ctx context.Context, p, old *probeSet, config follow.Config) {
	for _, configured := range p.settings.Scripts {
		if !m.options.runsScripts() || !m.options.Policy.Counts(configured) || configured.Location == "" {
			continue
		}
		command := script.Command{
			Path: configured.Location, Args: configured.Args, Dir: ".", Env: os.Environ(),
			Interval: configured.Interval, Timeout: configured.Timeout,
		}
		if config.Process != nil {
			command.Dir, command.Env = config.Process.WorkDir, config.Process.Env
		}
		guard := scriptguard.New(scriptguard.Options{
			Name: configured.Name, Config: func() follow.Config { return *m.config.Load() }, UserNamed: m.options.UserNamed,
			ServingSince: m.options.ServingSince, LastDuration: m.options.Earlier.ScriptDurations[configured.Name],
			MayNotWait: m.options.ReadinessOnly && m.options.Enabled.NodeManager, // or else there is no report to go by
		})
		switch previous := old.scripts[configured.Name]; {
		case previous == nil || previous.Command.Path != command.Path || !slices.Equal(previous.Command.Args, command.Args):
			p.scripts[configured.Name] = script.Start(ctx, command, guard, nil)
		case reflect.DeepEqual(previous.Command, command):
			p.scripts[configured.Name] = previous
		default:
			p.scripts[configured.Name] = script.Start(ctx, command, guard, previous)
		}
	}
}
