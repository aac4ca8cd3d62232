// Package server serves a command's routes over HTTP and keeps every answer inside the scraper's timeout.
package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/exporter-toolkit/web"

	"yarn_health_exporter/docs"
)

const (
	defaultScrapeTimeout = 5 * time.Second
	maxScrapeTimeout     = 20 * time.Second
	// sendingTime is the part of a scrape's timeout that is kept for sending the reply.
	sendingTime = 500 * time.Millisecond
	// maxPagesInFlight bounds memory: a page is built whole, and that of a large cluster takes megabytes.
	maxPagesInFlight = 4
)

// Page is a route that shows a snapshot. An error from Render becomes a 503.
type Page[Snapshot any] struct {
	Path, ContentType string
	// Render gets the request's query, which may choose what to show of the snapshot but has no part in taking it.
	Render func(io.Writer, Snapshot, url.Values) error
	// Script is the text of the one inline script that a browser may run on the page, if it has one.
	Script string
	// Snapshot replaces the site's for this page, if it is set.
	Snapshot func(context.Context) Snapshot
}

// Site is what one command serves.
type Site[Snapshot any] struct {
	// Snapshot returns before the context ends.
	Snapshot func(context.Context) Snapshot
	Ready    func() bool
	Gather   func(Snapshot) ([]*dto.MetricFamily, error)
	Pages    []Page[Snapshot]
	// Registry has the metrics about the exporter itself.
	Registry *prometheus.Registry
	// SetScheme, if set, is told at each scrape whether that came by http or https. exporter-toolkit does not say which it serves.
	SetScheme func(string)
	// MaxRequests is the most scrapes in flight, or 0 for no limit.
	MaxRequests int
}

// Handler routes requests to the site.
func (s Site[Snapshot]) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.InstrumentMetricHandler(s.Registry, s.metricsHandler()))
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Healthy\n") })
	mux.HandleFunc("GET /-/ready", func(w http.ResponseWriter, _ *http.Request) {
		if !s.Ready() {
			http.Error(w, "Starting", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "Ready\n")
	})
	mux.HandleFunc("GET /runbooks", serveRunbooks)
	inFlight := make(chan struct{}, maxPagesInFlight)
	for _, page := range s.Pages {
		mux.Handle("GET "+page.Path, s.pageHandler(page, inFlight))
	}
	return cutOffSlowReaders(mux)
}

// serveRunbooks gives a browser HTML, as only there can a link land on a section. A terminal gets the Markdown.
func serveRunbooks(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Vary", "Accept")
	w.Header().Set("Content-Security-Policy", policy(""))
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		send(w, "text/html; charset=utf-8", []byte(docs.RunbooksPage))
		return
	}
	send(w, "text/plain; charset=utf-8", []byte(docs.Runbooks))
}

// snapshot takes a snapshot within the scrape timeout, less the time needed to send the reply.
func (s Site[Snapshot]) snapshot(r *http.Request) Snapshot {
	timeout := defaultScrapeTimeout
	if seconds, err := strconv.ParseFloat(r.Header.Get("X-Prometheus-Scrape-Timeout-Seconds"), 64); err == nil && seconds > 0 {
		timeout = time.Duration(min(seconds, maxScrapeTimeout.Seconds()) * float64(time.Second))
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout-min(sendingTime, timeout/4))
	defer cancel()
	return s.Snapshot(ctx)
}

// metricsHandler makes a promhttp handler for each request, because a Gatherer has no other way to learn the request's deadline.
// promhttp's MaxRequestsInFlight counts for each handler, so the limit is enforced here instead.
func (s Site[Snapshot]) metricsHandler() http.HandlerFunc {
	inFlight := make(chan struct{}, s.MaxRequests)
	return func(w http.ResponseWriter, r *http.Request) {
		if s.MaxRequests > 0 {
			select {
			case inFlight <- struct{}{}:
				defer func() { <-inFlight }()
			default:
				http.Error(w, fmt.Sprintf("Already serving %d scrapes, which is --web.max-requests.", s.MaxRequests), http.StatusServiceUnavailable)
				return
			}
		}
		if s.SetScheme != nil {
			s.SetScheme(schemeOf(r))
		}
		// The two sources share no metric, so they are simply joined. prometheus.Gatherers would check and sort every series again.
		gather := func() ([]*dto.MetricFamily, error) {
			families, err := s.Gather(s.snapshot(r))
			own, ownErr := s.Registry.Gather()
			return append(own, families...), errors.Join(err, ownErr)
		}
		options := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, Registry: s.Registry}
		promhttp.HandlerFor(prometheus.GathererFunc(gather), options).ServeHTTP(w, r)
	}
}

func schemeOf(r *http.Request) string {
	if r.TLS != nil {
		return "https"
	}
	return "http"
}

func (s Site[Snapshot]) pageHandler(page Page[Snapshot], inFlight chan struct{}) http.HandlerFunc {
	if page.Snapshot != nil {
		s.Snapshot = page.Snapshot
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store") // or Back would show an old status as the present one
		w.Header().Set("Content-Security-Policy", policy(page.Script))
		snapshot := s.snapshot(r)
		var body bytes.Buffer
		err := errors.New("too many pages are being sent; try again")
		select {
		case inFlight <- struct{}{}:
			defer func() { <-inFlight }()
			err = page.Render(&body, snapshot, r.URL.Query())
		case <-time.After(defaultScrapeTimeout):
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		send(w, page.ContentType, body.Bytes())
	}
}

// policy lets a page run only the given script, and talk only to the exporter. So outside text can do no harm even if it were taken for HTML.
func policy(script string) string {
	const tight = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'self'"
	if script == "" {
		return tight
	}
	hash := sha256.Sum256([]byte(script))
	return tight + "; connect-src 'self'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
}

func send(w http.ResponseWriter, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(body) // a client that has left needs no error
}

// Run serves until the context ends.
func Run(ctx context.Context, handler http.Handler, flags *web.FlagConfig, logger *slog.Logger) error {
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    10 * time.Second,
		WriteTimeout:   maxReplyTime,
		IdleTimeout:    5 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ConnState:      newConnectionLimit().track,
		ErrorLog:       slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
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
