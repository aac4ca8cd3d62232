// Package auth authenticates the exporter to a secured cluster, by Kerberos or a client certificate, and loads the certificates that it trusts.
package auth

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// Kerberos says where our credentials are. The zero value is anonymous.
type Kerberos struct {
	Keytab          string
	Principal       string // in Keytab, and may hold _HOST; empty for the keytab's first
	CredentialCache string // a file that something else keeps fresh
	Config          string // empty for $KRB5_CONFIG, else /etc/krb5.conf
}

// Identity is the exporter's Kerberos identity. Its files are read at each login. It is safe for concurrent use.
type Identity struct {
	keytab, principal, cache, config string
	// turn is a lock that carries the back-off: only the goroutine that has taken the value out may log in.
	// So a wrong key is tried once, not once for each service.
	turn chan backOff
	// lastFailure is a copy of the value in turn that can be read without waiting.
	lastFailure atomic.Pointer[backOff]
}

// NewIdentity refuses only flags that contradict each other. It returns nil for an anonymous client.
func NewIdentity(opts Kerberos) (*Identity, error) {
	id := &Identity{
		keytab:    opts.Keytab,
		principal: opts.Principal,
		cache:     strings.TrimPrefix(opts.CredentialCache, "FILE:"),
		config:    cmp.Or(opts.Config, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		turn:      make(chan backOff, 1),
	}
	id.turn <- backOff{}
	cacheType, _, typed := strings.Cut(id.cache, ":")
	switch {
	case id.keytab != "" && id.cache != "":
		return nil, errors.New("set --kerberos.keytab or --kerberos.ccache, not both")
	case id.keytab == "" && id.principal != "":
		return nil, errors.New("--kerberos.principal needs --kerberos.keytab")
	case typed && !strings.Contains(cacheType, "/"):
		return nil, fmt.Errorf("--kerberos.ccache must be a file, not a %s cache: use kinit -c FILE:/path", cacheType)
	case id.keytab == "" && id.cache == "":
		return nil, nil
	}
	return id, nil
}

// CheckFiles reports a problem with the keytab, cache or krb5.conf. It does not contact the KDC.
func (id *Identity) CheckFiles() error {
	_, _, err := id.open()
	return err
}

// fingerprint changes with the content of the keytab or cache.
type fingerprint [sha256.Size]byte

func (id *Identity) open() (*client.Client, fingerprint, error) {
	flag, parse := "--kerberos.keytab", id.fromKeytab
	if id.cache != "" {
		flag, parse = "--kerberos.ccache", id.fromCache
	}
	data, err := os.ReadFile(cmp.Or(id.keytab, id.cache))
	if err != nil {
		return nil, fingerprint{}, fmt.Errorf("%s: %w", flag, err)
	}
	conf, err := loadConfig(id.config)
	if err != nil {
		return nil, fingerprint{}, err
	}
	session, err := parse(data, conf)
	if err != nil {
		return nil, fingerprint{}, fmt.Errorf("%s: %w", flag, err)
	}
	return session, sha256.Sum256(data), nil
}

// login gets a ticket for the first of the services that the KDC knows. It blocks until the KDC answers or the library gives up.
func (id *Identity) login(session *client.Client, keys fingerprint, services []string) (_ *Ticket, err error) {
	defer recoverAs(&err, "the KDC's reply is malformed")
	defer session.Destroy()
	if err := id.getTGT(session, keys); err != nil {
		return nil, err
	}
	for _, service := range services {
		issued, key, serviceErr := session.GetServiceTicket(service)
		if serviceErr == nil {
			return &Ticket{session.Credentials, issued, key}, nil
		}
		err = cmp.Or(err, serviceErr)
	}
	return nil, err
}

func (id *Identity) getTGT(session *client.Client, keys fingerprint) error {
	failure := <-id.turn
	defer func() { id.endTurn(failure) }()
	if failure.applies(keys) {
		return failure.err
	}
	err := session.Login()
	if err != nil && renumberKeys(session, err) {
		err = session.Login()
	}
	switch {
	case err == nil:
		failure = backOff{}
	case strings.Contains(err.Error(), "KDC_ERR_PREAUTH_FAILED"): // the library keeps only the text of the KDC's error
		failure = failure.afterWrongKey(fmt.Errorf("the KDC refuses the key in --kerberos.keytab %s; replace that file", id.keytab), keys)
	default:
		failure = failure.after(err, keys)
	}
	return failure.err
}

func (id *Identity) endTurn(failure backOff) {
	id.lastFailure.Store(&failure)
	id.turn <- failure
}

func (id *Identity) fromCache(data []byte, conf *config.Config) (_ *client.Client, err error) {
	defer recoverAs(&err, id.cache+" is not a credential cache, or is damaged")
	cache := new(credentials.CCache)
	if err := cache.Unmarshal(data); err != nil {
		return nil, fmt.Errorf("credential cache %s: %w", id.cache, err)
	}
	if !slices.ContainsFunc(cache.GetEntries(), func(c *credentials.Credential) bool { return time.Now().Before(c.EndTime) }) {
		return nil, fmt.Errorf("credential cache %s has expired: run kinit", id.cache)
	}
	return client.NewFromCCache(cache, conf)
}

// recoverAs is deferred around the library's parsers, which index past the end of truncated input.
func recoverAs(err *error, message string) {
	if recover() != nil {
		*err = errors.New(message)
	}
}
