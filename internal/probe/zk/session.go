// Package zk watches the ResourceManager's state store in ZooKeeper.
//
// It speaks the few requests that it needs itself. Each has a deadline and a bounded reply, which go-zookeeper/zk does not offer.
// None writes. The store's data holds credentials, so the only data ever fetched is the election lock's.
package zk

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"yarn_health_exporter/internal/probe"
)

const (
	// The limits of one reply. A listing of over 123,000 applications exceeds maxReplyBytes, and is estimated.
	requestTimeout = 3 * time.Second
	sessionTimeout = 30 * time.Second
	maxReplyBytes  = 8 << 20
	maxHelloBytes  = 256
	passwordBytes  = 16

	opExists      = 3
	opGetData     = 4
	opGetChildren = 8
	opAuth        = 100
	opSASL        = 102
	opClose       = -11
	authXID       = -4

	codeNotReadOnly = -119
)

// A server that gives one of these errors is reachable.
var (
	ErrNoNode    = errors.New("no such znode")
	ErrForbidden = errors.New("ZooKeeper denies the exporter read access")
)

// errReadOnly counts as down: the ResourceManager cannot write there, and what we would read may be old.
var errReadOnly = errors.New("it is read-only, because it has lost its quorum")

// stat is ZooKeeper's Stat record, in wire order.
type stat struct {
	_                       [4]int64 // czxid, mzxid, ctime, mtime
	Version, ChildVersion   int32
	_                       int32 // aversion
	_                       int64 // ephemeralOwner
	DataLength, NumChildren int32
	_                       int64 // pzxid
}

// session is one ZooKeeper session on one connection. It is never resumed, so it adds nothing to the server's
// count of reconnections.
type session struct {
	conn net.Conn
	xid  int32
	// kerberos is set once we have logged in by SASL.
	kerberos bool
}

func (s *session) greet(ctx context.Context, credentials []Credential) error {
	hello := appendInt(make([]byte, 4+8), int32(sessionTimeout.Milliseconds())) // protocol 0, no zxid seen
	hello = append(hello, make([]byte, 8)...)                                   // no session to resume
	hello = appendString(hello, string(make([]byte, passwordBytes)))
	hello = append(hello, 1) // a read-only server may answer, and so say that it is one
	reply, err := s.exchange(ctx, hello, maxHelloBytes)
	if err != nil {
		return fmt.Errorf("opening a session: %w", err)
	}
	var granted struct {
		Protocol, Timeout int32
		Session           int64
	}
	if err := binary.Read(reply, binary.BigEndian, &granted); err != nil || granted.Protocol != 0 || granted.Session == 0 {
		return errors.New("the server granted no session")
	}
	// Without local sessions, a recent read-only server answers with a bare reply header, whose last field is the error.
	if reply.Len() == 0 && int32(granted.Session) == codeNotReadOnly {
		return errReadOnly
	}
	_, _ = reply.Seek(4+passwordBytes, io.SeekCurrent)
	if readOnly, _ := reply.ReadByte(); readOnly == 1 { // servers before 3.4 do not say
		s.close(ctx)
		return errReadOnly
	}
	for _, credential := range credentials {
		body := appendString(appendString(appendInt(nil, 0), credential.Scheme), credential.Secret)
		if _, err := s.call(ctx, opAuth, body); err != nil {
			return fmt.Errorf("authenticating: %w", err)
		}
	}
	return nil
}

// sasl sends one token of a login, and returns the server's.
func (s *session) sasl(ctx context.Context, token []byte) ([]byte, error) {
	reply, err := s.call(ctx, opSASL, appendString(nil, string(token)))
	if err != nil {
		return nil, err
	}
	_, _ = reply.Seek(4, io.SeekCurrent) // its length; it fills the rest of the reply
	return io.ReadAll(reply)
}

func (s *session) stat(ctx context.Context, path string) (stat, error) {
	var result stat
	reply, err := s.call(ctx, opExists, unwatched(path))
	if err != nil {
		return result, err
	}
	return result, binary.Read(reply, binary.BigEndian, &result)
}

func (s *session) data(ctx context.Context, path string) ([]byte, error) {
	reply, err := s.call(ctx, opGetData, unwatched(path))
	if err != nil {
		return nil, err
	}
	var length int32
	if err := binary.Read(reply, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(reply, int64(length))) // -1 for no data
}

// children returns the names below path and the size of the reply that lists them.
func (s *session) children(ctx context.Context, path string) (names []string, replyBytes int64, err error) {
	reply, err := s.call(ctx, opGetChildren, unwatched(path))
	if err != nil {
		return nil, 0, err
	}
	var count, length int32
	if err := binary.Read(reply, binary.BigEndian, &count); err != nil {
		return nil, 0, err
	}
	for range count {
		if err := binary.Read(reply, binary.BigEndian, &length); err != nil || length < 1 || int(length) > reply.Len() {
			return nil, 0, errors.New("malformed listing")
		}
		name := make([]byte, length)
		_, _ = reply.Read(name) // the length was checked above
		names = append(names, string(name))
	}
	return names, reply.Size(), nil
}

// close ends the session; the server would otherwise log its expiry.
func (s *session) close(ctx context.Context) {
	_, _ = s.call(ctx, opClose, nil)
	s.conn.Close()
}

func (s *session) call(ctx context.Context, op int32, body []byte) (*bytes.Reader, error) {
	s.xid = s.xid%(1<<30) + 1 // negative numbers are reserved
	xid := s.xid
	if op == opAuth {
		xid = authXID
	}
	reply, err := s.exchange(ctx, append(appendInt(appendInt(nil, xid), op), body...), maxReplyBytes)
	if err != nil {
		return nil, err
	}
	var header struct {
		XID  int32
		_    int64 // zxid
		Code int32
	}
	if err := binary.Read(reply, binary.BigEndian, &header); err != nil || header.XID != xid {
		return nil, errors.New("the reply does not belong to the request")
	}
	switch header.Code {
	case 0:
		return reply, nil
	case -101:
		return nil, ErrNoNode
	case -102, -115, -124: // NoAuth, AuthFailed, SASL required
		return nil, ErrForbidden
	default:
		return nil, fmt.Errorf("ZooKeeper error %d", header.Code)
	}
}

func (s *session) exchange(ctx context.Context, request []byte, limit uint32) (*bytes.Reader, error) {
	defer bound(ctx, s.conn)()
	if _, err := s.conn.Write(appendString(nil, string(request))); err != nil {
		return nil, err
	}
	var length uint32
	if err := binary.Read(s.conn, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length > limit {
		return nil, fmt.Errorf("a reply of %d bytes is over the limit of %d", length, limit)
	}
	reply := make([]byte, length)
	_, err := io.ReadFull(s.conn, reply)
	return bytes.NewReader(reply), err
}

// bound sets one timeout for a request and its whole reply, so that a server that trickles bytes cannot prolong it.
// The exchange also ends with ctx.
func bound(ctx context.Context, conn net.Conn) (release func()) {
	_ = conn.SetDeadline(time.Time{}) // fails only on a closed connection, as the exchange will
	ctx, cancel := probe.WithTimeout(ctx, requestTimeout)
	stop := context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })
	return func() {
		stop()
		cancel()
	}
}

func unwatched(path string) []byte { return append(appendString(nil, path), 0) }

func appendInt(b []byte, n int32) []byte { return binary.BigEndian.AppendUint32(b, uint32(n)) }

func appendString(b []byte, s string) []byte { return append(appendInt(b, int32(len(s))), s...) }
