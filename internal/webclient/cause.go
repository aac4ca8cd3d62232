package webclient

import (
	"context"
	"errors"
	"net"
	"syscall"

	"yarn_health_exporter/internal/probe"
)

// Cause is the kind of a failed call. It is used as a label value.
type Cause string

// The causes.
const (
	Refused       Cause = "refused"        // nothing listens
	Unreachable   Cause = "unreachable"    // no route to the host
	Timeout       Cause = "timeout"        // no whole reply in time
	DNS           Cause = "dns"            // the name did not resolve
	TLS           Cause = "tls"            // the handshake or the certificate failed
	Unauthorized  Cause = "unauthorized"   // 401, or the daemon rejected our ticket
	Forbidden     Cause = "forbidden"      // 403
	Credentials   Cause = "credentials"    // we could not get a Kerberos ticket
	Redirect      Cause = "redirect"       // sent elsewhere, as by a standby ResourceManager
	HTTPStatus    Cause = "http_status"    // any other status but 200
	TooLarge      Cause = "too_large"      // the reply is past its limit
	BadReply      Cause = "bad_reply"      // cut short, or not what this daemon sends
	ExporterError Cause = "exporter_error" // the exporter is out of descriptors or memory
	UnknownPort   Cause = "unknown_port"   // we do not know where it listens
	ScrapeTimeout Cause = "scrape_timeout" // the scrape could not wait for the call to end
)

// Down reports whether the cause shows that the daemon does not answer. Any other leaves its state unknown,
// so that an expired certificate or keytab never pages as an outage.
func (c Cause) Down() bool { return c == Refused || c == Unreachable || c == Timeout }

// Error is a failure whose cause is known.
type Error struct {
	Cause Cause
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// CauseOf classifies an error from this package or from a network connection. It is empty for nil.
func CauseOf(err error) Cause {
	if err == nil {
		return ""
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known.Cause
	}
	if probe.OutOfResources(err) {
		return ExporterError
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return DNS
	}
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return Refused
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTDOWN):
		return Unreachable
	case isNetErr && netErr.Timeout(), errors.Is(err, context.Canceled):
		return Timeout
	}
	return BadReply
}

// HandshakeError classifies a failed TLS handshake. A timeout stays a Timeout, as the daemon does not answer; anything else is TLS.
func HandshakeError(err error) error {
	if err == nil || CauseOf(err) == Timeout {
		return err
	}
	return &Error{TLS, err}
}
