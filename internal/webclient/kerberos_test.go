package webclient

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"yarn_health_exporter/internal/auth"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// These tests cover what a working KDC cannot show. e2e/nodemanager logs in to a real one.

const realm = "LAB.TEST"

func newKeytab(t *testing.T, name string) (*keytab.Keytab, []byte) {
	t.Helper()
	keys := keytab.New()
	if err := keys.AddEntry(name, realm, "password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96); err != nil {
		t.Fatal(err)
	}
	data, err := keys.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return keys, data
}

// withKDC returns options for a KDC that hands each connection to handle.
func withKDC(t *testing.T, handle func(net.Conn)) Options {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() { handle(conn); conn.Close() }()
		}
	}()
	_, data := newKeytab(t, "yarn/worker.test")
	config := fmt.Sprintf("[libdefaults]\nudp_preference_limit = 1\n[realms]\n%s = {\nkdc = %s\n}\n", realm, listener.Addr())
	return Options{Kerberos: auth.Kerberos{Keytab: writeFile(t, "keytab", data), Config: writeFile(t, "krb5.conf", []byte(config))}}
}

func challenge() http.HandlerFunc { return reply(401, "", "WWW-Authenticate", "Negotiate") }

func TestHungKDCIsAskedOnceAndHoldsNobody(t *testing.T) {
	var asked atomic.Int32
	client := newClient(t, withKDC(t, func(net.Conn) { asked.Add(1); <-t.Context().Done() }))
	e := serve(t, challenge())
	var callers sync.WaitGroup
	for range 10 {
		callers.Go(func() {
			err := get(client, e, 2*time.Second)
			if wantCause(t, err, Credentials); !strings.Contains(err.Error(), "no answer from the KDC") {
				t.Errorf("the caller waited for the library's own timeout: %v", err)
			}
		})
	}
	callers.Wait()
	if asked.Load() != 1 {
		t.Errorf("the KDC was asked %d times, want 1", asked.Load())
	}
}

func TestFailedLoginBacksOffUntilTheKeytabChanges(t *testing.T) {
	var asked atomic.Int32
	opts := withKDC(t, func(net.Conn) { asked.Add(1) })
	client, e := newClient(t, opts), serve(t, challenge())
	scrapeAndWant := func(want int32) {
		t.Helper()
		for range 5 {
			wantCause(t, get(client, e, patience), Credentials)
		}
		if asked.Load() != want {
			t.Fatalf("the KDC was asked %d times, want %d", asked.Load(), want)
		}
	}
	scrapeAndWant(1)
	client.peers[e].tickets.last.until = time.Now()
	scrapeAndWant(2)
	if err := os.Chtimes(opts.Kerberos.Keytab, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	scrapeAndWant(3)
}

func TestBackOffDoublesIsSpreadAndResets(t *testing.T) {
	var paced tickets
	check := func(ceiling time.Duration) time.Duration {
		before := time.Now()
		paced.fail(os.ErrClosed)
		if paced.last.until.Before(before.Add(ceiling/2)) || time.Until(paced.last.until) > ceiling {
			t.Errorf("waits %v, want between half of %v and all of it", paced.last.until.Sub(before), ceiling)
		}
		return paced.last.until.Sub(before).Round(time.Second)
	}
	for _, seconds := range []time.Duration{10, 20, 40, 80, 160, 320} {
		check(seconds * time.Second)
	}
	waits := map[time.Duration]bool{}
	for range 50 {
		waits[check(10*time.Minute)] = true
	}
	if len(waits) < 10 {
		t.Errorf("50 waits had only %d lengths", len(waits))
	}
	paced.accepted()
	check(10 * time.Second)
}

// loggedIn returns a client that already holds a ticket for the endpoint.
func loggedIn(t *testing.T, e Endpoint) *Client {
	client := newClient(t, withKDC(t, func(net.Conn) { t.Error("the KDC was asked") }))
	keys, _ := newKeytab(t, "HTTP/worker.test")
	owner, now := credentials.New("yarn", realm), time.Now()
	issued, key, err := messages.NewTicket(owner.CName(), realm, types.NewPrincipalName(1, "HTTP/worker.test"), realm,
		types.NewKrbFlags(), keys, etypeID.AES256_CTS_HMAC_SHA1_96, 1, now, now, now.Add(time.Hour), now.Add(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	held := client.peer(e, "worker.test").tickets
	held.last = login{&auth.Ticket{Owner: owner, Issued: issued, Key: key}, nil, now.Add(time.Hour), client.identity.Modified()}
	return client
}

func TestCookieIsReusedUntilTheDaemonForgetsIt(t *testing.T) {
	var tokens, session atomic.Int32
	e := serve(t, func(w http.ResponseWriter, r *http.Request) {
		cookie := fmt.Sprintf(`hadoop.auth="u=yarn&s=%d="`, session.Load())
		switch {
		case r.Header.Get("Cookie") == cookie:
			reply(200, "{}")(w, r)
		case strings.HasPrefix(r.Header.Get("Authorization"), "Negotiate YI"):
			tokens.Add(1)
			reply(200, "{}", "Set-Cookie", cookie+"; Path=/; HttpOnly")(w, r)
		default:
			challenge()(w, r)
		}
	})
	client := loggedIn(t, e)
	for want := int32(1); want <= 2; want++ {
		for range 5 {
			wantCause(t, get(client, e, patience), "")
		}
		if tokens.Load() != want {
			t.Errorf("%d tokens were sent, want %d", tokens.Load(), want)
		}
		session.Add(1)
	}
}

func TestAnswersToATicket(t *testing.T) {
	for name, c := range map[string]struct {
		answer     http.HandlerFunc
		want       Cause
		wantTokens int32
	}{
		"401 backs off":            {challenge(), Unauthorized, 1},
		"403 backs off":            {reply(403, "", "Set-Cookie", "hadoop.auth=; Path=/"), Unauthorized, 1},
		"known but not allowed":    {reply(403, "", "Set-Cookie", "hadoop.auth=x"), Forbidden, 2},
		"silence is not an outage": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, Credentials, 2},
	} {
		t.Run(name, func(t *testing.T) {
			var tokens atomic.Int32
			e := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Authorization") == "" {
					challenge()(w, r)
					return
				}
				tokens.Add(1)
				c.answer(w, r)
			})
			client := loggedIn(t, e)
			for range 2 {
				wantCause(t, get(client, e, 1500*time.Millisecond), c.want)
			}
			if tokens.Load() != c.wantTokens {
				t.Errorf("%d tokens were sent, want %d", tokens.Load(), c.wantTokens)
			}
		})
	}
}

func TestBadOptionsNameTheirCause(t *testing.T) {
	good := withKDC(t, nil)
	text := writeFile(t, "text", []byte("hello"))
	for want, opts := range map[string]Options{
		"no PEM certificate":        {CAFile: text},
		"CA file: open":             {CAFile: text + "x"},
		"not both":                  {Kerberos: auth.Kerberos{Keytab: good.Kerberos.Keytab, CredentialCache: text}},
		"needs --kerberos.keytab":   {Kerberos: auth.Kerberos{Principal: "yarn"}},
		"not a KEYRING cache":       {Kerberos: auth.Kerberos{CredentialCache: "KEYRING:persistent:0"}},
		"Kerberos config " + text:   {Kerberos: auth.Kerberos{Keytab: good.Kerberos.Keytab, Config: text + "x"}},
		"keytab: open":              {Kerberos: auth.Kerberos{Keytab: text + "x", Config: good.Kerberos.Config}},
		"is not a keytab":           {Kerberos: auth.Kerberos{Keytab: text, Config: good.Kerberos.Config}},
		"it holds yarn/worker.test": {Kerberos: auth.Kerberos{Keytab: good.Kerberos.Keytab, Principal: "hdfs", Config: good.Kerberos.Config}},
	} {
		if _, err := New(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v, want an error with %q", opts, err, want)
		}
	}
}

func TestTruncatedKeytabNeverShowsItsKey(t *testing.T) {
	opts := withKDC(t, nil)
	keys, data := newKeytab(t, "yarn")
	key := keys.Entries[0].Key.KeyValue[:8]
	for size := range len(data) {
		opts.Kerberos.Keytab = writeFile(t, "keytab", data[:size])
		_, err := New(opts)
		if err == nil || bytes.Contains([]byte(err.Error()), key) || !strings.Contains(err.Error(), opts.Kerberos.Keytab) {
			t.Errorf("cut at %d: %q", size, err)
		}
	}
}

func TestUnusableCacheIsACredentialsError(t *testing.T) {
	// Version 4, no header fields, principal a@R, no tickets.
	empty := []byte("\x05\x04\x00\x00" + "\x00\x00\x00\x01\x00\x00\x00\x01" + "\x00\x00\x00\x01R" + "\x00\x00\x00\x01a")
	config, e := withKDC(t, nil).Kerberos.Config, serve(t, challenge())
	paths := map[string]string{t.TempDir() + "/absent": "no such file", writeFile(t, "cache", empty): "run kinit"}
	for size := range len(empty) {
		paths[writeFile(t, "cache", empty[:size])] = "credential cache"
	}
	for path, want := range paths {
		err := get(newClient(t, Options{Kerberos: auth.Kerberos{CredentialCache: "FILE:" + path, Config: config}}), e, patience)
		if wantCause(t, err, Credentials); !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want the file's name and %q", err, want)
		}
	}
}
