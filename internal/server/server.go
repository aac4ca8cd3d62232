// Package server serves a command's routes over HTTP and keeps every answer inside the scraper's timeout.
package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/exporter-toolkit/web"

	"yarn_health_exporter/docs"
)

// Render writes one reply. It returns before the context ends.
type Render func(context.Context, io.Writer) error

// Site is what one command serves.
type Site struct {
	Metrics func(context.Context) []*dto.MetricFamily
	Ready   func() bool
	// Page and Status are the status page and its JSON, or nil when they are turned off.
	Page, Status Render
	// Routes are the command's own, by ServeMux pattern.
	Routes map[string]http.Handler
}

// Handler routes requests to the site.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", newMetricsHandler(s.Metrics))
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Healthy\n") })
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		if !s.Ready() {
			http.Error(w, "Starting", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "Ready\n")
	})
	mux.Handle("GET /runbooks", Rendered("text/plain; charset=utf-8", func(_ context.Context, w io.Writer) error {
		_, err := io.WriteString(w, docs.Runbooks)
		return err
	}))
	if s.Page != nil {
		mux.Handle("GET /{$}", Rendered("text/html; charset=utf-8", s.Page))
		mux.Handle("GET /status.json", Rendered("application/json", s.Status))
	}
	for pattern, handler := range s.Routes {
		mux.Handle(pattern, handler)
	}
	return mux
}

// Rendered serves what render writes, or 503 with its error.
func Rendered(contentType string, render Render) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := answerBy(r)
		defer cancel()
		var body bytes.Buffer
		if err := render(ctx, &body); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		_, _ = body.WriteTo(w) // a client that has left needs no error
	})
}

// Run serves until the context ends.
func Run(ctx context.Context, site Site, flags *web.FlagConfig, logger *slog.Logger) error {
	server := &http.Server{
		Handler:        site.Handler(),
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   longestAnswer + 10*time.Second,
		IdleTimeout:    5 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	ended := make(chan error, 1)
	go func() { ended <- web.ListenAndServe(server, flags, logger) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	// The listeners must close before the process exits: a thread stuck on a hung mount would keep the port bound.
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
