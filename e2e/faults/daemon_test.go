//go:build e2e

package faults

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"yarn_health_exporter/e2e/lab"
)

const replyStart = "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n" + `{"nodeInfo":{"nodeHealthy":true,"healthReport":"`

// repeat writes start, then piece after each pause, until the client leaves.
func repeat(start, piece string, pause time.Duration) func(net.Conn) {
	return func(conn net.Conn) {
		_, _ = conn.Read(make([]byte, 4096)) // the request
		for _, err := io.WriteString(conn, start); err == nil; _, err = io.WriteString(conn, piece) {
			time.Sleep(pause)
		}
	}
}

// TestBrokenNodeManagerPorts puts each misbehaviour on the web port and the shuffle port at once.
func TestBrokenNodeManagerPorts(t *testing.T) {
	for name, broken := range map[string]struct {
		serve func(net.Conn)
		cause string
		count int // of scrapes; a timeout costs seconds
	}{
		"says nothing":      {func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }, "timeout", 3},
		"trickles its head": {repeat("HTTP/1.1 200 OK\r\nX: ", "x", 100*time.Millisecond), "timeout", 3},
		"trickles its body": {repeat(replyStart, "x", 100*time.Millisecond), "timeout", 3},
		"never ends":        {repeat(replyStart, strings.Repeat("x", 1<<16), 0), "too_large", 20},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func() {
				var open atomic.Int32
				for _, address := range []string{"127.0.0.1:8042", "127.0.0.1:13562"} {
					listen(t, address, func(conn net.Conn) {
						open.Add(1)
						defer open.Add(-1)
						broken.serve(conn)
					})
				}
				exporter := lab.StartExporter(t, configure(t, lab.Site{"yarn.nodemanager.aux-services": "mapreduce_shuffle"})...)
				exporter.Await(t, 1, "yarn_nodemanager_request_error", "api", "info", "cause", broken.cause)
				for range broken.count {
					metrics := scrape(t, exporter)
					all(t, metrics.Is(1, "yarn_node_healthy"), metrics.Absent("yarn_nodemanager_reported_healthy"),
						metrics.Is(1, "yarn_shuffle_probe_error"), metrics.Is(1, "yarn_nodemanager_request_error", "api", "info"))
					if broken.cause == "timeout" {
						all(t, metrics.Is(0, "yarn_nodemanager_up"))
					}
				}
				lab.Eventually(t, "the exporter to hang up", func() error {
					if open.Load() > 0 {
						return errors.New("a connection is still open")
					}
					return nil
				})
				staysSmall(t, exporter)
			})
		})
	}
}

func listen(t *testing.T, address string, serve func(net.Conn)) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	lab.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
}
