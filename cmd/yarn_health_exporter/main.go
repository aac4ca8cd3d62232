// Command yarn_health_exporter tells Prometheus, and whoever is on call, whether YARN's nodes are healthy and why not.
// This package holds flags and wiring only.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe/script"
)

const program = "yarn_health_exporter"

// Exit codes.
const (
	exitOK        = 0
	exitFailure   = 1
	exitUnhealthy = 2
	exitUnknown   = 3
)

// command runs until it is done or the context ends. Its error is printed, whatever the exit code.
type command func(context.Context) (exitCode int, err error)

func main() {
	script.SuperviseIfAsked()
	os.Exit(run(os.Args[1:]))
}

func newApp() (*kingpin.Application, map[string]command) {
	app := kingpin.New(program, "Prometheus exporter for the health of Hadoop YARN nodes and ResourceManagers.")
	app.Version(version.Print(program)).UsageWriter(os.Stdout).HelpFlag.Short('h')
	shared := addSharedFlags(app)
	return app, map[string]command{
		"cluster": addCluster(app, shared),
		"node":    addNode(app, shared),
		"check":   addCheck(app, shared),
	}
}

func run(args []string) int {
	app, commands := newApp()
	name, err := app.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v; try --help\n", program, err)
		return exitFailure
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	code, err := commands[name](ctx)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", program, err)
	}
	return code
}

func exitCodeOf(verdict health.Verdict) int {
	switch verdict {
	case health.Healthy:
		return exitOK
	case health.Unhealthy:
		return exitUnhealthy
	}
	return exitUnknown
}
