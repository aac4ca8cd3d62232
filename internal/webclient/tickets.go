package webclient

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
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
	identity *identity
	service  string
	flight   singleflight.Group

	mu       sync.Mutex
	ticket   *ticket // the last login's outcome is a ticket or a failure,
	failure  error
	until    time.Time // and stands until this time,
	modified time.Time // or until the keytab or cache is rewritten
	backOff  time.Duration
}

// token returns a SPNEGO token for one request. The Kerberos library takes no context, so the login runs apart.
func (t *tickets) token(ctx context.Context) (string, error) {
	select {
	case result := <-t.flight.DoChan("", func() (any, error) { return t.current() }):
		if result.Err != nil {
			return "", result.Err
		}
		return result.Val.(*ticket).token()
	case <-ctx.Done():
		return "", &Error{Credentials, errors.New("no answer from the KDC in time")}
	}
}

func (t *tickets) current() (*ticket, error) {
	modified := t.identity.modified()
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Now().Before(t.until) && modified.Equal(t.modified) {
		return t.ticket, t.failure
	}
	t.mu.Unlock()
	ticket, err := t.identity.login(t.service)
	t.mu.Lock()
	t.modified = modified
	if err != nil {
		t.fail(&Error{Credentials, fmt.Errorf("getting a Kerberos ticket for %s: %w", t.service, err)})
	} else {
		t.ticket, t.failure, t.until = ticket, nil, time.Now().Add(ticketReuse)
	}
	return t.ticket, t.failure
}

// rejected drops the ticket, which may predate a change of the daemon's key.
func (t *tickets) rejected(status int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failure == nil {
		t.fail(&Error{Unauthorized, fmt.Errorf("it answered %d to our Kerberos ticket for %s", status, t.service)})
	}
	return t.failure
}

func (t *tickets) accepted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.backOff = 0
}

// fail doubles the wait and spreads it, so that a fleet does not return to its KDC in step.
func (t *tickets) fail(err error) {
	t.backOff = min(max(2*t.backOff, firstBackOff), lastBackOff)
	t.ticket, t.failure, t.until = nil, err, time.Now().Add(t.backOff/2+rand.N(t.backOff/2))
}
