package webclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/probe"
)

const (
	authCookie = "hadoop.auth"

	// A connection attempt outlives the request that began it, so these two bound what a frozen daemon can tie up.
	connectTimeout = 10 * time.Second
	maxConnections = 16
)

// peer holds the connections to one endpoint and our session with it.
type peer struct {
	transport *http.Transport
	tickets   *auth.Tickets // nil without Kerberos
	cookie    atomic.Pointer[http.Cookie]
}

func newPeer(dialInstead string, tlsConfig *tls.Config, identity *auth.Identity) *peer {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := probe.WithTimeout(ctx, connectTimeout)
		defer cancel()
		return new(net.Dialer).DialContext(ctx, network, cmp.Or(dialInstead, address))
	}
	dialTLS := func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := probe.WithTimeout(ctx, connectTimeout)
		defer cancel()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		secured := tls.Client(conn, tlsConfig)
		if err := secured.HandshakeContext(ctx); err != nil {
			conn.Close()
			return nil, HandshakeError(err)
		}
		return secured, nil
	}
	p := &peer{transport: &http.Transport{
		DialContext:            dial,
		DialTLSContext:         dialTLS,
		MaxConnsPerHost:        maxConnections,
		MaxIdleConnsPerHost:    maxConnections,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 64 << 10,
		DisableCompression:     true,
	}}
	if identity != nil {
		p.tickets = identity.Tickets("HTTP/" + strings.ToLower(tlsConfig.ServerName))
	}
	return p
}

// do sends the request with the session's cookie, and again with a ticket if the daemon asks for one.
func (p *peer) do(request *http.Request) (*http.Response, error) {
	response, err := p.send(request, func(r *http.Request) {
		if cookie := p.cookie.Load(); cookie != nil {
			r.AddCookie(cookie)
		}
	})
	if err != nil || p.tickets == nil || !asksFor(response, "negotiate") {
		return response, err
	}
	response.Body.Close()
	p.cookie.Store(nil)

	token, err := p.token(request.Context())
	if err != nil {
		return nil, err
	}
	response, err = p.send(request, func(r *http.Request) { r.Header.Set("Authorization", "Negotiate "+token) })
	if CauseOf(err) == Timeout {
		// The daemon answered a moment ago; the KDC may have used up the time.
		return nil, &Error{Credentials, fmt.Errorf("the Kerberos login did not finish in time: %w", err)}
	}
	if err != nil {
		return nil, err
	}
	// Hadoop answers 403 both to a bad ticket and to a user whom it knows but does not allow. Only the second gets a cookie.
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden && sessionCookie(response) == nil {
		response.Body.Close()
		return nil, &Error{Unauthorized, p.tickets.Rejected(fmt.Sprintf("status %d", response.StatusCode))}
	}
	p.tickets.Accepted()
	return response, nil
}

func (p *peer) token(ctx context.Context) (token string, err error) {
	ticket, err := p.tickets.Get(ctx)
	if err == nil {
		token, err = ticket.SPNEGOToken()
	}
	if errors.Is(err, auth.ErrRejected) {
		return "", &Error{Unauthorized, err}
	} else if err != nil {
		return "", &Error{Credentials, err}
	}
	return token, nil
}

func (p *peer) send(request *http.Request, authenticate func(*http.Request)) (*http.Response, error) {
	var resolving atomic.Bool
	request = request.Clone(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		DNSStart: func(httptrace.DNSStartInfo) { resolving.Store(true) },
		DNSDone:  func(httptrace.DNSDoneInfo) { resolving.Store(false) },
	}))
	authenticate(request)
	response, err := p.transport.RoundTrip(request)
	if err != nil {
		return nil, explain(err, resolving.Load())
	}
	if cookie := sessionCookie(response); cookie != nil && p.tickets != nil {
		p.cookie.Store(cookie)
	}
	return response, nil
}

func explain(err error, resolving bool) error {
	switch {
	case resolving: // a slow name server says nothing about the daemon
		return &Error{DNS, fmt.Errorf("resolving the name: %w", err)}
	case auth.IsTLSAlert(err): // TLS 1.3 demands a client certificate after the handshake
		return &Error{TLS, err}
	case strings.Contains(err.Error(), authCookie): // net/http quotes a header that it cannot parse
		return errors.New("malformed header in the reply")
	}
	return err
}

func sessionCookie(response *http.Response) *http.Cookie {
	for _, cookie := range response.Cookies() {
		if cookie.Name == authCookie && cookie.Value != "" {
			return cookie
		}
	}
	return nil
}

func asksFor(response *http.Response, scheme string) bool {
	challenges := strings.Join(response.Header.Values("WWW-Authenticate"), ",")
	return response.StatusCode == http.StatusUnauthorized && strings.Contains(strings.ToLower(challenges), scheme)
}
