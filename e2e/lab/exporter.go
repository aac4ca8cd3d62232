//go:build e2e

package lab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/testenv"
)

// Exporter is a serving yarn_health_exporter.
type Exporter struct {
	*Process
	URL string
}

// ExporterCommand prepares the built binary to run as User.
func ExporterCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := os.Stat(Binary); err != nil {
		testenv.Missing(t, "no yarn_health_exporter binary: run make build")
	}
	return Command(t, Binary, args...)
}

// StartExporter runs the binary as User and waits until it serves. See Serve.
func StartExporter(t testing.TB, args ...string) *Exporter {
	t.Helper()
	return Serve(t, ExporterCommand(t, args...))
}

// Serve starts an exporter and waits until it serves: on a free port, unless it has a --web.listen-address=HOST:PORT.
func Serve(t testing.TB, cmd *exec.Cmd) *Exporter {
	t.Helper()
	const listenFlag = "--web.listen-address="
	var address string
	for _, arg := range cmd.Args {
		if value, ok := strings.CutPrefix(arg, listenFlag); ok {
			address = value
		}
	}
	if address == "" {
		address = FreeAddress(t)
		cmd.Args = append(cmd.Args, listenFlag+address)
	}
	exporter := &Exporter{Start(t, "the exporter", cmd), "http://" + address}
	exporter.AwaitURL(t, exporter.URL+"/-/healthy")
	return exporter
}

// FreeAddress is a loopback host:port on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Scrape reads the exporter's metrics. A failure ends the test.
func (e *Exporter) Scrape(t testing.TB) Metrics {
	t.Helper()
	body, err := Get(e.URL + "/metrics")
	Must(t, err)
	return ParseMetrics(t, string(body))
}

// Await scrapes until a series has the value, and returns that scrape. Labels are as for Metrics.Select.
func (e *Exporter) Await(t testing.TB, value float64, name string, labels ...string) Metrics {
	t.Helper()
	return e.AwaitMetrics(t, name, func(m Metrics) error { return m.Is(value, name, labels...) })
}

// AwaitAbsent scrapes until there is no such series, and returns that scrape.
func (e *Exporter) AwaitAbsent(t testing.TB, name string, labels ...string) Metrics {
	t.Helper()
	return e.AwaitMetrics(t, name+" to go", func(m Metrics) error { return m.Absent(name, labels...) })
}

// AwaitMetrics scrapes until check passes, and returns that scrape.
func (e *Exporter) AwaitMetrics(t testing.TB, what string, check func(Metrics) error) Metrics {
	t.Helper()
	var metrics Metrics
	e.Until(t, what, func() error {
		metrics = e.Scrape(t)
		return check(metrics)
	})
	return metrics
}

// AwaitPage waits until a route has the text, and returns the reply.
func (e *Exporter) AwaitPage(t testing.TB, route, text string) string {
	t.Helper()
	var page []byte
	e.Until(t, route, func() (err error) {
		if page, err = Get(e.URL + route); err == nil && !strings.Contains(string(page), text) {
			err = fmt.Errorf("no %q in %s", text, page)
		}
		return err
	})
	return string(page)
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// RunExporter runs the binary to its end as User, for `check` and the like.
func RunExporter(t testing.TB, args ...string) Result {
	t.Helper()
	return Finish(t, ExporterCommand(t, args...))
}

// Finish runs cmd to its end, whatever its exit code.
func Finish(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = Patience
	Must(t, cmd.Start())
	watchdog := time.AfterFunc(Patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if !watchdog.Stop() {
		t.Fatalf("%v did not end within %v\n%s%s", cmd.Args, Patience, &stdout, &stderr)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		Must(t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}
