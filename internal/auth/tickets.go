package auth

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"yarn_health_exporter/internal/probe"
)

const (
	// ticketReuse is Kerberos's usual allowance for clock skew, so a ticket that was valid when we got it is still accepted.
	ticketReuse = 5 * time.Minute

	// A whole fleet shares one KDC. So the wait after a failed login or a rejected ticket doubles from firstBackOff to lastBackOff.
	firstBackOff = 10 * time.Second
	lastBackOff  = 10 * time.Minute

	// A few logins with a wrong key lock the account. The second try is for a KDC replica that lagged.
	// The later ones are spaced so that Active Directory, which by default counts for 30 minutes, has forgotten the last.
	firstWrongKeyBackOff = 4 * time.Minute
	laterWrongKeyBackOff = 4 * time.Hour
)

// retry is a failure that stands until its time is up, or until the keytab or cache has other content.
type retry struct {
	err     error
	keys    fingerprint
	until   time.Time
	backOff time.Duration
}

func (r retry) holds(keys fingerprint) bool { return keys == r.keys && time.Now().Before(r.until) }

func (r retry) after(err error, keys fingerprint) retry {
	return newRetry(err, keys, min(max(2*r.backOff, firstBackOff), lastBackOff))
}

func (r retry) afterWrongKey(err error, keys fingerprint) retry {
	if keys == r.keys && r.backOff >= firstWrongKeyBackOff {
		return newRetry(err, keys, laterWrongKeyBackOff)
	}
	return newRetry(err, keys, firstWrongKeyBackOff)
}

// newRetry waits from half of the back-off to all of it, so that a fleet does not hit its KDC all at once.
func newRetry(err error, keys fingerprint, backOff time.Duration) retry {
	return retry{err, keys, time.Now().Add(backOff/2 + rand.N(backOff/2)), backOff}
}

// Tickets paces the logins for one service. Nothing is renewed in the background: a daemon's cookie or session lasts
// for hours, and when it ends we log in afresh from the files as they are then. It is safe for concurrent use.
type Tickets struct {
	identity *Identity
	services []string
	// logins keeps one login in flight. The Kerberos library takes no context, so a login may outlive its callers.
	logins probe.Gate[loginResult]

	mu sync.Mutex
	// ticket was got with keys, and is reused until expires.
	ticket  *Ticket
	keys    fingerprint
	expires time.Time
	failure retry
}

type loginResult struct {
	ticket *Ticket
	err    error
}

// Tickets takes the service's principal, such as HTTP/host, and then any other that it may have.
func (id *Identity) Tickets(services ...string) *Tickets {
	return &Tickets{identity: id, services: services}
}

// Get logs in if it has to, and if no failure stands.
func (t *Tickets) Get(ctx context.Context) (*Ticket, error) {
	call := t.logins.Start(time.Minute, t.current)
	select {
	case <-call.Done:
	case <-ctx.Done():
		return nil, errors.New("no answer from the KDC in time")
	}
	result := call.Wait(ctx).Value
	return result.ticket, result.err
}

func (t *Tickets) current() loginResult {
	session, keys, err := t.identity.open()
	if err != nil {
		return loginResult{nil, err} // nobody was asked, so there is nothing to back off from
	}
	t.mu.Lock()
	ticket, reusable, failure := t.ticket, keys == t.keys && time.Now().Before(t.expires), t.failure
	t.mu.Unlock()
	if failure.holds(keys) {
		return loginResult{nil, failure.err}
	} else if ticket != nil && reusable {
		return loginResult{ticket, nil}
	}
	ticket, err = t.identity.login(session, keys, t.services)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ticket, t.keys, t.expires = ticket, keys, time.Now().Add(ticketReuse)
	if err != nil {
		err = fmt.Errorf("getting a Kerberos ticket for %s: %w", t.services[0], err)
		t.failure = t.failure.after(err, keys)
	}
	return loginResult{ticket, err}
}

// ErrRejected says that we had a ticket, and the service did not take it.
var ErrRejected = errors.New("it rejected the exporter's Kerberos ticket")

// Rejected drops the ticket, which may predate a change of the service's key. It returns the error that stands until the next try.
func (t *Tickets) Rejected(answer string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ticket != nil { // or else another caller was first
		t.ticket, t.failure = nil, t.failure.after(fmt.Errorf("%w for %s: %s", ErrRejected, t.services[0], answer), t.keys)
	}
	return t.failure.err
}

// Accepted ends the back-off.
func (t *Tickets) Accepted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure.backOff = 0
}

// FailedLogin is the back-off after a failed login, for a process to leave to the next one. It is zero if the last login worked.
type FailedLogin struct {
	Error   string        `json:"error"`
	Until   time.Time     `json:"until"`
	BackOff time.Duration `json:"back_off"`
	// Keys tells whether the keytab has been replaced. Anybody may read it, so it is too short to test a guess at the password.
	Keys uint16 `json:"keys"`
}

func (f fingerprint) short() uint16 { return binary.BigEndian.Uint16(f[:]) }

// FailedLogin waits a moment for a login that is under way, as the KDC may already have counted it. The identity may be nil.
func (id *Identity) FailedLogin() FailedLogin {
	if id == nil {
		return FailedLogin{}
	}
	const kdcTimeout = 5 * time.Second // the Kerberos library's
	select {
	case failure := <-id.turn:
		id.turn <- failure
	case <-time.After(kdcTimeout):
	}
	failure := id.lastFailure.Load()
	if failure == nil || failure.err == nil {
		return FailedLogin{}
	}
	return FailedLogin{Error: failure.err.Error(), Until: failure.until, BackOff: failure.backOff, Keys: failure.keys.short()}
}

// Resume takes up an earlier process's back-off, unless the keytab has been replaced since. Call it before the first login. The identity may be nil.
func (id *Identity) Resume(earlier FailedLogin) {
	if id == nil || earlier.Error == "" {
		return
	}
	_, keys, err := id.open()
	if err != nil || keys.short() != earlier.Keys {
		return
	}
	// A clock that has been set back must not make the wait longer.
	wait := min(time.Until(earlier.Until), earlier.BackOff)
	failure := retry{err: errors.New(earlier.Error), keys: keys, until: time.Now().Add(wait), backOff: earlier.BackOff}
	<-id.turn
	id.endTurn(failure)
}
