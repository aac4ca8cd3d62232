package zk

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"yarn_health_exporter/internal/auth"
)

const maxMonitorBytes = 1 << 20

// ErrNoCounter says that a server answers mntr without a count of reconnections, as those before 3.6 do.
var ErrNoCounter = errors.New("this ZooKeeper does not count reconnections")

// server keeps a session with one member of the ensemble.
type server struct {
	address   string
	access    Access
	identity  *auth.Identity        // nil without Kerberos
	up        atomic.Bool           // it answered the latest request
	noCounter atomic.Pointer[error] // why mntr gave no count during this session
	tls       atomic.Pointer[tlsState]
	speaksTLS atomic.Bool

	mu      sync.Mutex
	session *session
	// tickets is nil until the server has refused us something, because one without SASL logs an error for each login.
	tickets  *auth.Tickets
	loginErr error
}

// Answered reports whether a request that ended with err reached a serving ZooKeeper.
func Answered(err error) bool {
	return err == nil || errors.Is(err, ErrNoNode) || errors.Is(err, ErrForbidden)
}

func (s *server) do(ctx context.Context, request func(*session) error) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { s.up.Store(Answered(err)) }()
	err = s.inSession(ctx, request)
	anonymous := s.session == nil || !s.session.kerberos
	if errors.Is(err, ErrForbidden) && s.identity != nil && anonymous && s.ticket(ctx) != nil {
		s.endSession(ctx)
		err = s.inSession(ctx, request)
	}
	if errors.Is(err, ErrForbidden) {
		return fmt.Errorf("%w: %s", err, s.whyForbidden())
	}
	return err
}

func (s *server) inSession(ctx context.Context, request func(*session) error) (err error) {
	if s.session != nil {
		// A session that expired while idle says nothing about the server, so it gets a second try.
		if err := s.try(request); Answered(err) || errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
	s.session, err = s.open(ctx)
	if err != nil {
		return err
	}
	s.noCounter.Store(nil)
	return s.try(request)
}

func (s *server) try(request func(*session) error) error {
	err := request(s.session)
	if !Answered(err) {
		s.session.conn.Close()
		s.session = nil
	}
	return err
}

func (s *server) stat(ctx context.Context, path string) (result stat, err error) {
	err = s.do(ctx, func(session *session) (err error) {
		result, err = session.stat(ctx, path)
		return err
	})
	return result, err
}

func (s *server) hangUp(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endSession(ctx)
}

func (s *server) endSession(ctx context.Context) {
	if s.session != nil {
		s.session.close(ctx)
		s.session = nil
	}
}

var reconnectsLine = regexp.MustCompile(`(?m)^zk_connection_revalidate_count\t(\d+)\n`)

// reconnects asks mntr how often clients have resumed a session. Each refused write makes the ResourceManager do so.
func (s *server) reconnects(ctx context.Context) (int64, error) {
	if known := s.noCounter.Load(); known != nil {
		return 0, *known
	}
	count, err := s.monitor(ctx)
	if errors.Is(err, ErrForbidden) || errors.Is(err, ErrNoCounter) {
		s.noCounter.Store(&err)
	}
	return count, err
}

func (s *server) monitor(ctx context.Context) (int64, error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	defer bound(ctx, conn)()
	if _, err := io.WriteString(conn, "mntr"); err != nil {
		return 0, err
	}
	reply, err := io.ReadAll(io.LimitReader(conn, maxMonitorBytes))
	switch match := reconnectsLine.FindSubmatch(reply); {
	case match != nil:
		return strconv.ParseInt(string(match[1]), 10, 64)
	case bytes.Contains(reply, []byte("whitelist")):
		return 0, ErrForbidden
	case bytes.HasPrefix(reply, []byte("zk_version")):
		return 0, ErrNoCounter
	default:
		return 0, cmp.Or(err, errors.New("not a reply to mntr"))
	}
}
