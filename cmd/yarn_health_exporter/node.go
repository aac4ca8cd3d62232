package main

import (
	"context"
	"errors"
	"io"
	"net/url"
	"runtime"
	"time"

	"github.com/alecthomas/kingpin/v2"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/account"
	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/logfile"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/report"
	"yarn_health_exporter/internal/server"
)

// nodeOptions are the monitor's options, and the Kerberos identity of its client. That is nil without one.
type nodeOptions struct {
	node.Options
	Identity *auth.Identity
}

// addNodeFlags adds what node and check share, and returns the function that turns it into options.
func addNodeFlags(cmd *kingpin.CmdClause, shared *sharedFlags) func() (nodeOptions, error) {
	var options nodeOptions
	policy := cmd.Flag("scripts.policy", "documented runs every script; nodemanager only the one that the NodeManager runs; "+
		"relay runs none and takes the result from the NodeManager's report.").
		Default(string(judge.Documented)).Enum(string(judge.Documented), string(judge.LikeNodeManager), string(judge.Relay))
	cmd.Flag("collector.dirs", "Check the local and log directories.").Default("true").BoolVar(&options.Enabled.Dirs)
	cmd.Flag("collector.scripts", "Run the health scripts.").Default("true").BoolVar(&options.Enabled.Scripts)
	cmd.Flag("collector.nodemanager", "Ask the NodeManager's web server.").Default("true").BoolVar(&options.Enabled.NodeManager)
	cmd.Flag("collector.shuffle", "Probe the shuffle services.").Default("true").BoolVar(&options.Enabled.Shuffle)
	cmd.Flag("collector.log", "Read the end of the NodeManager's log, for causes.").Default("true").BoolVar(&options.Enabled.Log)
	cmd.Flag("collector.stderr", "Read containers' own logs, for their tasks and their errors. A line of them is served, masked, only if jobs of two users have printed it alike.").
		Default("true").BoolVar(&options.Enabled.Tasks)
	cmd.Flag("nodemanager.log-file", "The NodeManager's log, or a pattern whose newest match is. It may be a container runtime's or syslog's file. "+
		"Default: the one that its process names, else the newest where packages put it, else Docker's, else the journal.").
		PlaceHolder("FILE").StringVar(&options.LogFile)
	cmd.Flag("dirs.write-probe", "Write and sync 16 bytes in each directory on every check, instead of once a minute for each filesystem.").
		BoolVar(&options.WriteProbe)
	cmd.Flag("maintenance.file", "While this file exists, the node is in maintenance.").
		Default("/etc/yarn_health_exporter/maintenance").StringVar(&options.MaintenanceFile)

	return func() (nodeOptions, error) {
		options.Policy = judge.Policy(*policy)
		if options.Policy == judge.Relay && !options.Enabled.NodeManager {
			return options, errors.New("--scripts.policy=relay needs the NodeManager's report; drop --no-collector.nodemanager")
		}
		started, err := shared.start("yarn", shared.becomeLikeNodeManager)
		if err != nil {
			return options, err
		}
		options.Source, options.Client, options.Logger = started.source, started.client, started.logger
		options.Identity = started.identity
		options.UserNamed = shared.user != ""
		// As in node_exporter: the work is small, and spreading it over a worker's many cores costs CPU and threads.
		runtime.GOMAXPROCS(1)
		options.Threads, err = probe.NewThreads()
		return options, err
	}
}

// journalGroup may read the journal. Health scripts inherit it, so it is taken only if the NodeManager's log is there.
const journalGroup = "systemd-journal"

// becomeLikeNodeManager takes the user from the flags alone, and the groups from a NodeManager of that user.
func (f *sharedFlags) becomeLikeNodeManager(user account.User) error {
	for _, running := range process.NewFinder().Find(true).Foreign {
		if running.UID == user.UID && !running.OtherRoot {
			user.GID, user.Groups = running.GID, running.Groups
			if running.PrintsToSocket {
				user = user.WithGroup(journalGroup)
			}
			return user.Become(user.GID)
		}
	}
	if logfile.JournalHasUsualUnit() {
		user = user.WithGroup(journalGroup)
	}
	// None runs yet, as after a boot. Cloudera Manager will start it with the group hadoop, in a folder that no flag can name.
	if hadoop, member := user.GroupNamed("hadoop"); member && f.confDir == "" {
		return user.Become(hadoop)
	}
	return user.Become(user.GID)
}

func addNode(app *kingpin.Application, shared *sharedFlags) command {
	cmd := app.Command("node", "Serve this worker's health. This is the default command.").Default()
	readOptions, web := addNodeFlags(cmd, shared), addWebFlags(cmd, shared, ":10842")

	return func(ctx context.Context) (int, error) {
		options, err := readOptions()
		if err != nil {
			return exitFailure, err
		}
		options.ServingSince = time.Now()
		monitor := node.Start(ctx, options.Options)
		go monitor.Watch(ctx)
		site := server.Site[*judge.Snapshot]{Snapshot: monitor.Snapshot, Ready: monitor.Ready, Gather: collector.Node().Gather}
		site.Pages = append(site.Pages, server.Page[*judge.Snapshot]{
			Path: digest.Path, ContentType: "application/json", Snapshot: monitor.SnapshotForFleet,
			Render: func(w io.Writer, s *judge.Snapshot, _ url.Values) error { return report.WriteDigest(w, s) },
		})
		show := func(s *judge.Snapshot, _ url.Values) report.Node { return report.OfNode(s) }
		return serve(ctx, web, site, show, monitor.Reload, options.Logger)
	}
}
