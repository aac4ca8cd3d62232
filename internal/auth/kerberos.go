// Package auth says who we are to a secured cluster, by Kerberos, and which TLS certificates we trust.
package auth

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Kerberos says where our credentials are. The zero value is anonymous.
type Kerberos struct {
	Keytab          string
	Principal       string // in Keytab, and may hold _HOST; empty for the keytab's first
	CredentialCache string // a file that something else keeps fresh
	Config          string // empty for $KRB5_CONFIG, else /etc/krb5.conf
}

// Identity is who we are to Kerberos. Its files are read at each login.
type Identity struct {
	keytab, principal, cache, config string
}

// NewIdentity checks the files and contacts nobody. It returns nil for an anonymous client.
func NewIdentity(opts Kerberos) (*Identity, error) {
	id := &Identity{
		keytab:    opts.Keytab,
		principal: opts.Principal,
		cache:     strings.TrimPrefix(opts.CredentialCache, "FILE:"),
		config:    cmp.Or(opts.Config, os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
	}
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
	conf, err := id.loadConfig()
	if err == nil && id.keytab != "" { // a cache may be written after we start
		_, err = id.fromKeytab(conf)
	}
	return id, err
}

// Modified is when the keytab or cache last changed. It is zero while the file cannot be read; Login then says why.
func (id *Identity) Modified() time.Time {
	info, err := os.Stat(cmp.Or(id.keytab, id.cache))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Login gets a ticket for a service such as HTTP/host. It blocks until the KDC answers or the library gives up.
func (id *Identity) Login(service string) (_ *Ticket, err error) {
	defer recoverAs(&err, "the KDC's reply is malformed")
	conf, err := id.loadConfig()
	if err != nil {
		return nil, err
	}
	open := id.fromCache
	if id.keytab != "" {
		open = id.fromKeytab
	}
	session, err := open(conf)
	if err != nil {
		return nil, err
	}
	defer session.Destroy()
	issued, key, err := session.GetServiceTicket(service)
	return &Ticket{session.Credentials, issued, key}, err
}

func (id *Identity) loadConfig() (_ *config.Config, err error) {
	defer recoverAs(&err, "Kerberos config "+id.config+" is malformed")
	conf, err := config.Load(id.config)
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, fmt.Errorf("the Kerberos config %s: %w", id.config, err)
	}
	return conf, nil
}

func (id *Identity) fromKeytab(conf *config.Config) (_ *client.Client, err error) {
	damaged := id.keytab + " is not a keytab, or is damaged"
	defer recoverAs(&err, damaged)
	data, err := os.ReadFile(id.keytab)
	if err != nil {
		return nil, fmt.Errorf("keytab: %w", err)
	}
	keys := keytab.New()
	if keys.Unmarshal(data) != nil || len(keys.Entries) == 0 {
		return nil, errors.New(damaged) // the library's own error quotes the file, keys and all
	}
	var held []string
	for _, entry := range keys.Entries {
		if name := entry.Principal.String(); !slices.Contains(held, name) {
			held = append(held, name)
		}
	}
	host, _ := os.Hostname() // without it, _HOST still matches a keytab made for one host
	principal, found := choosePrincipal(id.principal, host, held)
	if !found {
		return nil, fmt.Errorf("keytab %s has no key for %s; it holds %s", id.keytab, id.principal, strings.Join(held, ", "))
	}
	name, realm, _ := strings.Cut(principal, "@")
	// Active Directory does not answer the library's FAST negotiation.
	return client.NewWithKeytab(name, realm, keys, conf, client.DisablePAFXFAST(true)), nil
}

// choosePrincipal finds the wanted principal in the keytab. A missing realm and _HOST are filled in from there, not from DNS.
func choosePrincipal(wanted, host string, held []string) (principal string, found bool) {
	name, realm, _ := strings.Cut(cmp.Or(wanted, held[0]), "@")
	service, anyHost := strings.CutSuffix(name, "/_HOST")
	var otherHosts []string
	for _, candidate := range held {
		heldName, heldRealm, _ := strings.Cut(candidate, "@")
		heldHost, sameService := strings.CutPrefix(heldName, service+"/")
		switch {
		case realm != "" && realm != heldRealm:
		case heldName == name, anyHost && sameService && strings.HasPrefix(heldHost+".", strings.ToLower(host)+"."):
			return candidate, true
		case anyHost && sameService:
			otherHosts = append(otherHosts, candidate)
		}
	}
	if len(otherHosts) == 1 {
		return otherHosts[0], true
	}
	return "", false
}

func (id *Identity) fromCache(conf *config.Config) (_ *client.Client, err error) {
	defer recoverAs(&err, id.cache+" is not a credential cache, or is damaged")
	cache, err := credentials.LoadCCache(id.cache)
	if err != nil {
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

// Ticket admits its owner to one service.
type Ticket struct {
	Owner  *credentials.Credentials
	Issued messages.Ticket
	Key    types.EncryptionKey
}

// SPNEGOToken is new on each call, because a daemon rejects one that it has seen.
func (t *Ticket) SPNEGOToken() (string, error) {
	offer, err := spnego.NewNegTokenInitKRB5(&client.Client{Credentials: t.Owner}, t.Issued, t.Key)
	var token []byte
	if err == nil {
		token, err = (&spnego.SPNEGOToken{Init: true, NegTokenInit: offer}).Marshal()
	}
	if err != nil {
		return "", fmt.Errorf("making a SPNEGO token: %w", err)
	}
	return base64.StdEncoding.EncodeToString(token), nil
}
