package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/expfmt"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/report"
)

func addCheck(app *kingpin.Application, shared *sharedFlags) command {
	cmd := app.Command("check", "Give this worker's verdict and readiness once, explained. Exits 0 if healthy, 2 if unhealthy, 3 if it cannot tell.")
	nodeOptions := addNodeFlags(cmd, shared)
	format := cmd.Flag("output", "text, json, or prometheus for node_exporter's textfile collector.").Default("text").Enum("text", "json", "prometheus")
	file := cmd.Flag("output.file", "Replace this file in one step instead of writing to standard output.").PlaceHolder("FILE").String()
	ready := cmd.Flag("ready", "Exit by readiness instead: 0 if YARN can run work here, 2 if it cannot, 3 if that cannot be told. Takes up to 10 s.").Bool()
	usage := cmd.Flag("usage", "Also say what fills each disk. Takes up to 30 s.").Bool()

	return func(ctx context.Context) (int, error) {
		if *usage && *format == "prometheus" {
			return exitFailure, errors.New("--usage needs --output=text or --output=json")
		}
		options, err := nodeOptions()
		if err != nil {
			return exitUnknown, err
		}
		options.Logger = slog.New(slog.DiscardHandler) // the report says it all
		monitor := node.Start(ctx, options)
		snapshot := monitor.Once(ctx, *ready)
		if ctx.Err() != nil {
			return exitUnknown, errInterrupted
		}

		snapshot.Changes, snapshot.Episodes = nil, nil // a single check has no history
		if *usage {
			snapshot.Usage = monitor.MeasureUsage(ctx, snapshot)
		}
		view := report.OfNode(snapshot)
		write := view.WriteText
		switch *format {
		case "json":
			write = view.WriteJSON
		case "prometheus":
			keepNotices(snapshot, *file)
			write = func(w io.Writer) error { return writeTextfile(w, snapshot) }
		}
		if err := writeOutput(*file, write); err != nil {
			return exitFailure, err
		}
		if bug := snapshot.Panic; bug != nil {
			return exitUnknown, fmt.Errorf("panic: %s\n%s", bug.Message, bug.Stack)
		}
		if *ready {
			return exitCodeOf(snapshot.Readiness.Status().Verdict()), nil
		}
		if snapshot.Config.Err != nil && *format != "text" {
			return exitUnknown, snapshot.Config.Err
		}
		return exitCodeOf(snapshot.Decision.Verdict), nil
	}
}

// noticeComment is the textfile's line from which the next run learns this run's notice. The runs share nothing else.
func noticeComment(notice health.Notice) string {
	return fmt.Sprintf("# Sentence for trouble %x: ", sha256.Sum256([]byte(notice.Trouble)))
}

// keepNotices takes each text of the last run's textfile while it is about the same trouble, because each new text is a new series.
func keepNotices(snapshot *judge.Snapshot, textfile string) {
	info, err := os.Stat(textfile)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	last, _ := os.ReadFile(textfile) // without it, the new text stands
	for line := range strings.Lines(string(last)) {
		for i, notice := range snapshot.Notices {
			if text, same := strings.CutPrefix(line, noticeComment(notice)); same {
				snapshot.Notices[i].Text = strings.TrimSuffix(text, "\n")
			}
		}
	}
}

// writeTextfile, like a scrape, leaves out a series that the registry refuses and keeps the rest.
func writeTextfile(w io.Writer, snapshot *judge.Snapshot) error {
	families, _ := collector.Node().Gather(snapshot)
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	for _, notice := range snapshot.Notices {
		if _, err := fmt.Fprintln(w, noticeComment(notice)+notice.Text); err != nil { // the text has no line break
			return err
		}
	}
	return nil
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
