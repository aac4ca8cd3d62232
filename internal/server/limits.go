package server

import (
	"crypto/tls"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// maxConnections is lowered to a quarter of the limit on descriptors, if that is less.
	maxConnections = 256
	maxReplyTime   = maxScrapeTimeout + 10*time.Second
	// A reader is cut off when it takes longer than maxChunkTime over one chunk of a reply.
	maxChunkTime = 5 * time.Second
	chunkBytes   = 64 << 10
)

// connectionLimit keeps clients from taking the descriptors that the probes need.
// At the limit it closes an old connection and not the new one, so that idle clients cannot lock Prometheus out.
type connectionLimit struct {
	most int
	mu   sync.Mutex
	// open is ordered by each connection's last change of state.
	open []connection
}

type connection struct {
	net.Conn
	busy bool
}

func newConnectionLimit() *connectionLimit {
	descriptors := unix.Rlimit{Cur: 4 * maxConnections}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) // the usual limit stands if this fails
	return &connectionLimit{most: int(min(maxConnections, descriptors.Cur/4))}
}

func (l *connectionLimit) track(conn net.Conn, state http.ConnState) {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn() // closing TLS writes to the peer, and can block
	}
	if surplus := l.update(conn, state); surplus != nil {
		_ = surplus.Close()
	}
}

func (l *connectionLimit) update(conn net.Conn, state http.ConnState) (surplus net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.open, func(c connection) bool { return c.Conn == conn })
	if i < 0 && len(l.open) >= l.most && state == http.StateNew {
		oldest := max(0, slices.IndexFunc(l.open, func(c connection) bool { return !c.busy }))
		surplus, i = l.open[oldest].Conn, oldest
	}
	if i >= 0 {
		l.open = slices.Delete(l.open, i, i+1)
	}
	if state == http.StateNew || i >= 0 && state != http.StateClosed {
		l.open = append(l.open, connection{conn, state == http.StateActive})
	}
	return surplus
}

// cutOffSlowReaders frees a reply's memory, and its place among the requests in flight, when its reader stalls.
func cutOffSlowReaders(handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(pacedWriter{w, time.Now()}, r)
	}
}

type pacedWriter struct {
	http.ResponseWriter
	started time.Time
}

func (w pacedWriter) Write(body []byte) (written int, err error) {
	for chunk := range slices.Chunk(body, chunkBytes) {
		deadline := time.Now().Add(min(maxChunkTime, maxReplyTime-time.Since(w.started)))
		_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline) // fails on a closed connection, as the write will
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
