package zk

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/probe"
)

// Access is what a secured ZooKeeper asks of a client. The zero value is anonymous, in plain text.
type Access struct {
	Credentials []Credential
	// ServiceName is the first part of the servers' Kerberos principals. Principal is the whole, if they all share one.
	ServiceName, Principal string
	// AnyHostName takes a trusted certificate whatever host it names.
	TLS, AnyHostName     bool
	TrustStore, KeyStore auth.KeyStore
}

// ErrTLS means that our TLS handshake with the server failed. The server may still be serving other clients.
var ErrTLS = errors.New("TLS")

// tlsReuse is how long the keystores are cached, and the back-off after a failed handshake, which logs a stack trace on the server.
const tlsReuse = time.Minute

type tlsState struct {
	config *tls.Config
	err    error
	until  time.Time
}

func (s *server) failTLS(err error) error {
	if auth.IsTLSAlert(err) {
		err = fmt.Errorf("%w; see hadoop.zk.ssl.keystore.location", err)
	}
	err = fmt.Errorf("%w: %s", ErrTLS, err.Error())
	s.tls.Store(&tlsState{err: err, until: time.Now().Add(tlsReuse)})
	return err
}

func (s *server) tlsConfig(ctx context.Context) (*tls.Config, error) {
	if state := s.tls.Load(); state != nil && time.Now().Before(state.until) {
		return state.config, state.err
	}
	config, err := auth.ClientTLS(s.access.TrustStore, s.access.KeyStore)
	if err != nil {
		return nil, s.failTLS(err)
	}
	var names []string
	if !s.access.AnyHostName {
		names = s.hostNames(ctx)
	}
	config.InsecureSkipVerify = true // because verifyServer does it
	config.VerifyConnection = func(state tls.ConnectionState) error {
		return verifyServer(state.PeerCertificates, config.RootCAs, names)
	}
	s.tls.Store(&tlsState{config: config, until: time.Now().Add(tlsReuse)})
	return config, nil
}

// verifyServer accepts what ZooKeeper's own client does, and Go by itself would not: the name that the address
// resolves back to, and a common name in a certificate that has no other. Without names it accepts any.
func verifyServer(chain []*x509.Certificate, roots *x509.CertPool, names []string) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	own := *chain[0]
	if _, err := own.Verify(options); err != nil {
		return fmt.Errorf("%w; see hadoop.zk.ssl.truststore.location", err)
	}
	if len(own.DNSNames) == 0 {
		own.DNSNames = []string{own.Subject.CommonName}
	}
	if names == nil || slices.ContainsFunc(names, func(name string) bool { return own.VerifyHostname(name) == nil }) {
		return nil
	}
	return own.VerifyHostname(names[0])
}

// hostNames returns the server's reverse DNS name, which is the one that ZooKeeper's own client
// expects in its principal, and then the configured one.
func (s *server) hostNames(ctx context.Context) []string {
	ctx, cancel := probe.WithTimeout(ctx, requestTimeout)
	defer cancel()
	host, _, _ := net.SplitHostPort(s.address)
	var names []string
	if addresses, err := net.DefaultResolver.LookupHost(ctx, host); err == nil {
		names, _ = net.DefaultResolver.LookupAddr(ctx, addresses[0]) // many addresses have no name
	}
	return slices.Compact([]string{strings.ToLower(strings.TrimSuffix(append(names, host)[0], ".")), strings.ToLower(host)})
}

func (s *server) dial(ctx context.Context) (_ net.Conn, err error) {
	var config *tls.Config
	if s.access.TLS {
		config, err = s.tlsConfig(ctx)
		if err != nil {
			return nil, err
		}
	}
	ctx, cancel := probe.WithTimeout(ctx, requestTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.address)
	if err != nil || config == nil {
		return conn, err
	}
	secured := tls.Client(conn, config)
	err = secured.HandshakeContext(ctx)
	if err == nil {
		s.speaksTLS.Store(true)
		return secured, nil
	}
	conn.Close()
	// A plain port hangs up on a handshake, but so does a server that is going down.
	if hungUp := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET); ctx.Err() != nil || hungUp && s.speaksTLS.Load() {
		return nil, err
	}
	return nil, s.failTLS(err)
}

func (s *server) connect(ctx context.Context) (*session, error) {
	conn, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	opened := &session{conn: conn}
	err = opened.greet(ctx, s.access.Credentials)
	if err == nil {
		return opened, nil
	}
	conn.Close()
	if auth.IsTLSAlert(err) { // TLS 1.3 judges our certificate after the handshake
		err = s.failTLS(err)
	}
	return nil, err
}

// open makes a session, with a Kerberos login if this server has asked for one. If the login fails, it goes on without:
// the server is still up, and some znodes may be open to anyone.
func (s *server) open(ctx context.Context) (*session, error) {
	var ticket *auth.Ticket
	if s.tickets != nil {
		ticket = s.ticket(ctx)
	}
	opened, err := s.connect(ctx)
	if err != nil || ticket == nil {
		return opened, err
	}
	if err := ticket.SASL(func(token []byte) ([]byte, error) { return opened.sasl(ctx, token) }); err != nil {
		opened.close(ctx)
		s.loginErr = s.tickets.Rejected(strings.Replace(err.Error(), ErrForbidden.Error(), "see ZooKeeper's log for the reason", 1))
		return s.connect(ctx)
	}
	s.tickets.Accepted()
	opened.kerberos = true
	return opened, nil
}

// ticket returns a Kerberos ticket for the server, or nil with the reason in loginErr.
func (s *server) ticket(ctx context.Context) (ticket *auth.Ticket) {
	if s.tickets == nil {
		principals := s.hostNames(ctx)
		for i, host := range principals {
			principals[i] = cmp.Or(s.access.ServiceName, "zookeeper") + "/" + host
		}
		if s.access.Principal != "" {
			principals = []string{s.access.Principal}
		}
		s.tickets = s.identity.Tickets(principals...)
	}
	ctx, cancel := probe.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ticket, s.loginErr = s.tickets.Get(ctx)
	return ticket
}

// whyForbidden returns the advice to append to ErrForbidden.
func (s *server) whyForbidden() string {
	switch {
	case s.identity == nil:
		return "give --kerberos.keytab for a sasl ACL, or --zookeeper.auth-file for a digest one"
	case s.loginErr != nil:
		return s.loginErr.Error()
	}
	return "the ACL does not give READ to the exporter's --kerberos.principal"
}
