// Package logging writes the log without ever making its caller wait.
package logging

import (
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/go-kit/log"
	sloggokit "github.com/tjhop/slog-gokit"

	"yarn_health_exporter/internal/escape"
)

// maxWaitingLines is how many lines are queued while standard error blocks. Later ones are dropped and counted.
const maxWaitingLines = 4096

// Queue buffers writes to standard error. If that is a full pipe, as under a stuck journald, a direct write would hang the scrapes.
type Queue struct {
	lines   chan string
	waiting atomic.Int64
	dropped atomic.Int64
}

// NewQueue writes to out in the background.
func NewQueue(out io.Writer) *Queue {
	q := &Queue{lines: make(chan string, maxWaitingLines)}
	go func() {
		for line := range q.lines {
			if _, err := io.WriteString(out, line); err != nil {
				q.dropped.Add(1)
			}
			q.waiting.Add(-1)
		}
	}()
	return q
}

// Write queues one line, or drops it if too many are waiting.
func (q *Queue) Write(line []byte) (int, error) {
	select {
	case q.lines <- escape.JSON(string(line)):
		q.waiting.Add(1)
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}

// Dropped counts the lines that were lost.
func (q *Queue) Dropped() float64 { return float64(q.dropped.Load()) }

// Flush gives the waiting lines a second to get out.
func (q *Queue) Flush() {
	for deadline := time.Now().Add(time.Second); q.waiting.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

// Logger puts go-kit/log behind slog, which the exporter toolkit wants, so that there is one format: logfmt or json.
func (q *Queue) Logger(format string, level slog.Level) *slog.Logger {
	logger := log.NewLogfmtLogger(q)
	if format == "json" {
		logger = log.NewJSONLogger(q)
	}
	return slog.New(sloggokit.NewGoKitHandler(logger, level))
}
