package main

import (
	"context"
	"io"
	"log/slog"
	"net/url"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"
	"github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/logging"
	"yarn_health_exporter/internal/report"
	"yarn_health_exporter/internal/server"
)

// webFlags are the flags of a command that serves HTTP.
type webFlags struct {
	toolkit     *web.FlagConfig
	statusPage  *bool
	maxRequests *uint16
	stderr      *logging.Queue
}

func addWebFlags(cmd *kingpin.CmdClause, shared *sharedFlags, address string) webFlags {
	return webFlags{
		toolkit:     kingpinflag.AddFlags(cmd, address),
		statusPage:  cmd.Flag("web.status-page", "Serve the status page at / and /status.json.").Default("true").Bool(),
		maxRequests: cmd.Flag("web.max-requests", "Most scrapes to serve at once; others get 503. 0 for no limit.").Default("40").Uint16(),
		stderr:      shared.stderr,
	}
}

// view is a snapshot made ready for showing.
type view interface {
	WritePage(io.Writer) error
	WriteJSON(io.Writer) error
}

// serve adds what both commands' sites have, calls reload on SIGHUP, and returns when the context ends.
func serve[S any, V view](ctx context.Context, f webFlags, site server.Site[S], show func(S, url.Values) V, reload func(), logger *slog.Logger) (int, error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			reload()
		}
	}()
	site.Registry, site.SetScheme = collector.Exporter(f.stderr.Dropped)
	site.MaxRequests = int(*f.maxRequests)
	if *f.statusPage {
		writePage := func(w io.Writer, s S, query url.Values) error { return show(s, query).WritePage(w) }
		writeJSON := func(w io.Writer, s S, _ url.Values) error { return show(s, nil).WriteJSON(w) }
		site.Pages = append(site.Pages,
			server.Page[S]{Path: "/{$}", ContentType: "text/html; charset=utf-8", Render: writePage, Script: report.PageScript},
			server.Page[S]{Path: "/status.json", ContentType: "application/json", Render: writeJSON})
	}
	logger.Info("Starting "+program, "version", version.Version, "uid", os.Geteuid())
	if err := server.Run(ctx, site.Handler(), f.toolkit, logger); err != nil {
		return exitFailure, err
	}
	logger.Info("Stopped")
	return exitOK, nil
}
