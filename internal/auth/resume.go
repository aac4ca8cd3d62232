package auth

import (
	"encoding/binary"
	"errors"
	"time"
)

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
