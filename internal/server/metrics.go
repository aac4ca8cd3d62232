package server

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

const (
	defaultAnswer = 5 * time.Second
	longestAnswer = 20 * time.Second
	sendingMargin = 500 * time.Millisecond
)

// answerBy returns the context in which a reply must be gathered. A client that leaves does not cancel it,
// because a probe that was cut short would be noted as a fault.
func answerBy(r *http.Request) (context.Context, context.CancelFunc) {
	timeout := defaultAnswer
	if seconds, err := strconv.ParseFloat(r.Header.Get("X-Prometheus-Scrape-Timeout-Seconds"), 64); err == nil && seconds > 0 {
		timeout = time.Duration(min(seconds, longestAnswer.Seconds()) * float64(time.Second))
	}
	return context.WithTimeout(context.WithoutCancel(r.Context()), timeout-min(sendingMargin, timeout/4))
}

// metricsHandler stands in for promhttp's, which offers neither a deadline for each request nor a cheaper gzip level.
// With promhttp's, a scrape costs about a sixth more CPU, and RSS passes node_exporter's.
type metricsHandler struct {
	gather      func(context.Context) []*dto.MetricFamily
	compressors sync.Pool
}

func newMetricsHandler(gather func(context.Context) []*dto.MetricFamily) *metricsHandler {
	return &metricsHandler{gather: gather, compressors: sync.Pool{New: func() any {
		compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // fails only on an unknown level
		return compressor
	}}}
}

func (h *metricsHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := answerBy(r)
	defer cancel()
	families := h.gather(ctx)

	w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
	var body io.Writer = w
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := h.compressors.Get().(*gzip.Writer)
		defer h.compressors.Put(compressor)
		compressor.Reset(w)
		defer compressor.Close()
		body = compressor
	}
	_ = WriteMetrics(body, families) // a client that has left needs no error
}

// WriteMetrics writes families in Prometheus's text format.
func WriteMetrics(w io.Writer, families []*dto.MetricFamily) error {
	buffered := bufio.NewWriter(w)
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(buffered, family); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
