package main

import (
	"context"
	"errors"
	"io"

	"github.com/alecthomas/kingpin/v2"
	dto "github.com/prometheus/client_model/go"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/report"
	"yarn_health_exporter/internal/server"
)

// addNodeFlags adds what node and check share, and returns the function that turns it into options.
func addNodeFlags(cmd *kingpin.CmdClause, shared *sharedFlags) func() (node.Options, error) {
	var options node.Options
	policy := cmd.Flag("scripts.policy", "documented runs every script; nodemanager only the one that the NodeManager runs; "+
		"relay runs none and takes the result from the NodeManager's report.").
		Default(string(node.Documented)).Enum(string(node.Documented), string(node.LikeNodeManager), string(node.Relay))
	cmd.Flag("collector.dirs", "Check the local and log directories.").Default("true").BoolVar(&options.Enabled.Dirs)
	cmd.Flag("collector.scripts", "Run the health scripts.").Default("true").BoolVar(&options.Enabled.Scripts)
	cmd.Flag("collector.nodemanager", "Ask the NodeManager's web server.").Default("true").BoolVar(&options.Enabled.NodeManager)
	cmd.Flag("collector.shuffle", "Probe the shuffle services.").Default("true").BoolVar(&options.Enabled.Shuffle)
	cmd.Flag("dirs.write-probe", "Write and sync 16 bytes in each directory on every check, to find a dead device.").BoolVar(&options.WriteProbe)
	cmd.Flag("maintenance.file", "While this file exists, the node is in maintenance.").
		Default("/etc/yarn_health_exporter/maintenance").StringVar(&options.MaintenanceFile)

	return func() (node.Options, error) {
		if options.Policy = node.Policy(*policy); options.Policy == node.Relay && !options.Enabled.NodeManager {
			return options, errors.New("--scripts.policy=relay needs the NodeManager's report; drop --no-collector.nodemanager")
		}
		started, err := shared.start("yarn")
		options.Source, options.Client, options.Logger = started.source, started.client, started.logger
		return options, err
	}
}

func addNode(app *kingpin.Application, shared *sharedFlags) command {
	cmd := app.Command("node", "Serve this worker's health. This is the default command.").Default()
	nodeOptions, web := addNodeFlags(cmd, shared), addWebFlags(cmd, ":10842")

	return func(ctx context.Context) (int, error) {
		options, err := nodeOptions()
		if err != nil {
			return exitFailure, err
		}
		monitor, collectors := node.Start(ctx, options), collector.Node()
		return web.serve(ctx, server.Site{
			Metrics: func(ctx context.Context) []*dto.MetricFamily { return collectors.Gather(monitor.Snapshot(ctx)) },
			Ready:   monitor.Ready,
			Page:    func(ctx context.Context, w io.Writer) error { return report.OfNode(monitor.Snapshot(ctx)).WritePage(w) },
			Status:  func(ctx context.Context, w io.Writer) error { return report.OfNode(monitor.Snapshot(ctx)).WriteJSON(w) },
		}, monitor.Reload, options.Logger)
	}
}
