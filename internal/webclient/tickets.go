package webclient

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/probe"
)

const (
	// ticketReuse is Kerberos's usual allowance for clock skew, so a ticket that was valid when we got it is still accepted.
	ticketReuse = 5 * time.Minute

	firstBackOff = 10 * time.Second
	lastBackOff  = 10 * time.Minute
)

// tickets paces the logins for one service. Nothing is renewed in the background: the daemon's cookie lasts
// for hours, and when it ends we log in afresh from the files as they are then.
type tickets struct {
	identity *auth.Identity
	service  string
	// logins keeps one login in flight. The Kerberos library takes no context, so a login may outlive its callers.
	logins probe.Gate[login]

	mu      sync.Mutex
	last    login
	backOff time.Duration
}

// login is a ticket or a failure. It is reused until it expires, or until the keytab or cache is rewritten.
type login struct {
	ticket          *auth.Ticket
	err             error
	until, modified time.Time
}

// token returns a SPNEGO token for one request.
func (t *tickets) token(ctx context.Context) (string, error) {
	call := t.logins.Start(time.Minute, t.current)
	select {
	case <-call.Done:
	case <-ctx.Done():
		return "", &Error{Credentials, errors.New("no answer from the KDC in time")}
	}
	login := call.Wait(ctx).Value
	if login.err != nil {
		return "", login.err
	}
	token, err := login.ticket.SPNEGOToken()
	if err != nil {
		return "", &Error{Credentials, err}
	}
	return token, nil
}

func (t *tickets) current() login {
	modified := t.identity.Modified()
	t.mu.Lock()
	last := t.last
	t.mu.Unlock()
	if time.Now().Before(last.until) && modified.Equal(last.modified) {
		return last
	}
	ticket, err := t.identity.Login(t.service)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last = (login{ticket, nil, time.Now().Add(ticketReuse), modified}); err != nil {
		t.fail(&Error{Credentials, fmt.Errorf("getting a Kerberos ticket for %s: %w", t.service, err)})
	}
	return t.last
}

// rejected drops the ticket, which may predate a change of the daemon's key.
func (t *tickets) rejected(status int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last.err == nil {
		t.fail(&Error{Unauthorized, fmt.Errorf("it answered %d to our Kerberos ticket for %s", status, t.service)})
	}
	return t.last.err
}

func (t *tickets) accepted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.backOff = 0
}

// fail doubles the wait before the next login and adds jitter, so that a fleet does not hit its KDC all at once.
func (t *tickets) fail(err error) {
	t.backOff = min(max(2*t.backOff, firstBackOff), lastBackOff)
	t.last = login{nil, err, time.Now().Add(t.backOff/2 + rand.N(t.backOff/2)), t.last.modified}
}
