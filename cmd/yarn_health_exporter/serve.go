package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/server"
)

// webFlags are the flags of a command that serves HTTP.
type webFlags struct {
	toolkit    *web.FlagConfig
	statusPage *bool
}

func addWebFlags(cmd *kingpin.CmdClause, address string) webFlags {
	return webFlags{
		toolkit:    kingpinflag.AddFlags(cmd, address),
		statusPage: cmd.Flag("web.status-page", "Serve the status page at / and /status.json.").Default("true").Bool(),
	}
}

// serve adds what every site has, calls reload on SIGHUP, and returns when the context ends.
func (f webFlags) serve(ctx context.Context, site server.Site, reload func(), logger *slog.Logger) (int, error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			reload()
		}
	}()
	if !*f.statusPage {
		site.Page, site.Status = nil, nil
	}
	own, process := site.Metrics, collector.Process()
	site.Metrics = func(ctx context.Context) []*dto.MetricFamily { return append(own(ctx), process()...) }

	logger.Info("Starting "+program, "version", version.Version, "uid", os.Geteuid())
	if err := server.Run(ctx, site, f.toolkit, logger); err != nil {
		return exitFailure, err
	}
	logger.Info("Stopped")
	return exitOK, nil
}
