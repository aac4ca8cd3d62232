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

// backOff is a failed login and the wait after it. Until the wait ends or the keytab or cache changes, callers get the same error.
type backOff struct {
	err    error
	keys   fingerprint
	until  time.Time
	length time.Duration
}

func (r backOff) applies(keys fingerprint) bool { return keys == r.keys && time.Now().Before(r.until) }

func (r backOff) after(err error, keys fingerprint) backOff {
	return newBackOff(err, keys, min(max(2*r.length, firstBackOff), lastBackOff))
}

func (r backOff) afterWrongKey(err error, keys fingerprint) backOff {
	if keys == r.keys && r.length >= firstWrongKeyBackOff {
		return newBackOff(err, keys, laterWrongKeyBackOff)
	}
	return newBackOff(err, keys, firstWrongKeyBackOff)
}

// newBackOff waits a random time between half of length and all of it, so that the workers do not all retry at once.
func newBackOff(err error, keys fingerprint, length time.Duration) backOff {
	return backOff{err, keys, time.Now().Add(length/2 + rand.N(length/2)), length}
}

// Tickets gets tickets for one service, and backs off after failures. Nothing is renewed in the background: a daemon's cookie or session lasts
// for hours, and when it ends we log in afresh from the files as they are then. It is safe for concurrent use.
type Tickets struct {
	identity *Identity
	services []string
	// logins keeps one login in flight. The Kerberos library takes no context, so a login may outlive its callers.
	logins probe.Gate[loginResult]

	mu sync.Mutex
	// ticket is reused until expires, as long as the keytab or cache still has the fingerprint in keys.
	ticket  *Ticket
	keys    fingerprint
	expires time.Time
	failure backOff
}

type loginResult struct {
	ticket *Ticket
	err    error
}

// Tickets returns the ticket source for one service. It takes the service's possible principals, such as HTTP/host, the likeliest first.
func (id *Identity) Tickets(services ...string) *Tickets {
	return &Tickets{identity: id, services: services}
}

// Get returns a ticket, logging in if necessary. During a back-off it returns the last error.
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
		return loginResult{nil, err} // the KDC was not contacted, so no back-off is needed
	}
	t.mu.Lock()
	ticket, reusable, failure := t.ticket, keys == t.keys && time.Now().Before(t.expires), t.failure
	t.mu.Unlock()
	if failure.applies(keys) {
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

// ErrRejected means that the KDC issued a ticket, but the service refused it.
var ErrRejected = errors.New("it rejected the exporter's Kerberos ticket")

// Rejected drops the ticket, which may predate a change of the service's key, and starts a back-off. It returns the back-off's error.
func (t *Tickets) Rejected(answer string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ticket != nil { // otherwise another caller has already reported it
		t.ticket, t.failure = nil, t.failure.after(fmt.Errorf("%w for %s: %s", ErrRejected, t.services[0], answer), t.keys)
	}
	return t.failure.err
}

// Accepted ends the back-off.
func (t *Tickets) Accepted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure.length = 0
}

// FailedLogin is a back-off in a form that one run of check can save for the next. It is zero if the last login worked.
type FailedLogin struct {
	Error   string        `json:"error"`
	Until   time.Time     `json:"until"`
	BackOff time.Duration `json:"back_off"`
	// Keys is a hash that shows whether the keytab has been replaced. The saved file is world-readable,
	// so the hash is kept too short for testing guesses at the password.
	Keys uint16 `json:"keys"`
}

func (f fingerprint) short() uint16 { return binary.BigEndian.Uint16(f[:]) }

// FailedLogin returns the current back-off. It waits briefly for a login in progress, as the KDC may already have counted it as failed.
// The identity may be nil.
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
	return FailedLogin{Error: failure.err.Error(), Until: failure.until, BackOff: failure.length, Keys: failure.keys.short()}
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
	failure := backOff{err: errors.New(earlier.Error), keys: keys, until: time.Now().Add(wait), length: earlier.BackOff}
	<-id.turn
	id.endTurn(failure)
}
