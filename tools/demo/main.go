// Command demo fails a copy of the sample node under a real Prometheus and Alertmanager, and prints what they send.
// `make demo` runs it from the repository's root.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"yarn_health_exporter/tools/stack"
)

const speedup = 30

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	interrupted := ctx.Err() != nil
	stop()
	if !interrupted {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
	fmt.Println("\nStopped.")
}

// run returns only with an error or when the context ends.
func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "yarn-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	sample := filepath.Join(dir, "node")
	exporter, pathErr := filepath.Abs("yarn_health_exporter")
	address, addressErr := stack.FreeAddress()
	if err := errors.Join(pathErr, addressErr, os.CopyFS(sample, os.DirFS("fixtures/sample"))); err != nil {
		return err
	}
	fault := filepath.Join(sample, "unhealthy")
	if err := os.WriteFile(fault, nil, 0o644); err != nil {
		return err
	}

	fmt.Printf("Starting, with the shipped rules and every wait %d times shorter.\n", speedup)
	s, err := stack.Start(ctx, stack.Options{Repository: ".", Dir: dir, Speedup: speedup, Node: address})
	if err != nil {
		return err
	}
	defer s.Stop()
	page, err := s.Run(ctx, dir, exporter, address, "--hadoop.conf-dir="+sample, "--jvm.property=sample.dir="+sample,
		fmt.Sprint("--yarn.user=", os.Geteuid()), "--no-collector.nodemanager", "--no-collector.shuffle")
	if err != nil {
		return err
	}
	fmt.Printf(`
  Status page   %s
  Prometheus    %s/api/v1/alerts
  Alertmanager  %s

The node's health script prints ERROR while this file exists:
  %s
Remove it to cure the node; the alert resolves some 15 seconds later. Ctrl-C ends the demo.

Waiting for the notification, about 15 seconds...
`, page, s.PrometheusURL, s.AlertmanagerURL, fault)
	return printMessages(ctx, s)
}

func printMessages(ctx context.Context, s *stack.Stack) error {
	for shown := 0; ; {
		for _, message := range s.Messages()[shown:] {
			fmt.Printf("\n%s  %s\n", time.Now().Format(time.TimeOnly), message.Title)
			for line := range strings.Lines(strings.TrimSpace(message.Text) + "\n") {
				fmt.Print("    ", line)
			}
			shown++
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}
