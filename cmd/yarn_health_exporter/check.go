package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/alecthomas/kingpin/v2"

	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/report"
)

func addCheck(app *kingpin.Application, shared *sharedFlags) command {
	cmd := app.Command("check", "Give this worker's verdict and readiness once, explained. Exits 0 if healthy, 2 if unhealthy, 3 if it cannot tell.")
	readOptions := addNodeFlags(cmd, shared)
	format := cmd.Flag("output", "text, json, or prometheus for node_exporter's textfile collector.").Default("text").Enum("text", "json", "prometheus")
	file := cmd.Flag("output.file", "Replace this file in one step instead of writing to standard output.").PlaceHolder("FILE").String()
	ready := cmd.Flag("ready", "Exit by readiness instead: 0 if YARN can run work here, 2 if it cannot, 3 if that cannot be told. Takes up to 10 s.").Bool()
	usage := cmd.Flag("usage", "Also say what fills each disk. Takes up to 30 s.").Bool()

	return func(ctx context.Context) (int, error) {
		if *usage && *format == "prometheus" {
			return exitFailure, errors.New("--usage needs --output=text or --output=json")
		}
		options, err := readOptions()
		if err != nil {
			return exitUnknown, err
		}
		options.Logger = slog.New(slog.DiscardHandler) // the report says it all
		memory := readMemory(*file)
		options.Earlier, options.ReadinessOnly = memory.Memory, *ready
		options.Identity.Resume(memory.Login)
		monitor := node.Start(ctx, options.Options)
		snapshot := monitor.Once(ctx)
		if ctx.Err() != nil {
			return exitUnknown, errInterrupted
		}

		snapshot.Changes, snapshot.Episodes = nil, nil // a single check has no history
		if *usage {
			snapshot.Usage = monitor.MeasureUsage(ctx, snapshot)
		}
		view := report.OfCheck(snapshot)
		write := view.WriteText
		switch *format {
		case "json":
			write = view.WriteJSON
		case "prometheus":
			memory = textfileMemory{Memory: memory.After(snapshot), Login: options.Identity.FailedLogin()}
			write = func(w io.Writer) error { return writeTextfile(w, snapshot, memory) }
		}
		if err := writeOutput(*file, write); err != nil {
			return exitFailure, err
		}
		if bug := snapshot.Panic; bug != nil {
			return exitUnknown, panicError(bug)
		}
		if *ready {
			return exitCodeOf(snapshot.Ready()), nil
		}
		if snapshot.Config.Err != nil && *format != "text" {
			return exitUnknown, snapshot.Config.Err
		}
		return exitCodeOf(snapshot.Decision.Verdict.IsHealthy()), nil
	}
}

// writeOutput never lets a reader see half a file.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(os.Stdout)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+program+"-")
	if err == nil {
		defer os.Remove(draft.Name())
		err = errors.Join(write(draft), draft.Chmod(0o644), draft.Close())
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("--output.file %s: %w", path, err)
	}
	return nil
}
