package shuffle

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"yarn_health_exporter/internal/webclient"
)

const badRequest = "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain; charset=UTF-8\r\nname: mapreduce\r\nversion: 1.0.0\r\n"

func listen(t *testing.T, secure *tls.Config, handle func(net.Conn)) string {
	server := httptest.NewUnstartedServer(nil)
	listener := server.Listener
	if secure != nil {
		certified := httptest.NewTLSServer(nil)
		certified.Close()
		secure.Certificates = certified.TLS.Certificates
		listener = tls.NewListener(listener, secure)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			handle(conn)
		}
	}()
	return listener.Addr().String()
}

func TestProbe(t *testing.T) {
	answer := func(reply string) func(net.Conn) {
		return func(conn net.Conn) {
			r, err := http.ReadRequest(bufio.NewReader(conn))
			if err != nil || r.RequestURI != "/" || r.Header.Get("name") != "mapreduce" || r.Header.Get("version") != "1.0.0" {
				t.Errorf("not the quiet probe: %+v, %v", r, err)
			}
			_, _ = io.WriteString(conn, reply)
		}
	}
	frozen := func(net.Conn) { <-t.Context().Done() }
	mapReduce := answer(badRequest + "content-length: 34\r\n\r\nRequired param job, map and reduce")
	for name, c := range map[string]struct {
		service Service
		secure  *tls.Config
		handle  func(net.Conn)
		want    webclient.Cause
	}{
		"MapReduce":          {handle: mapReduce},
		"MapReduce over TLS": {service: Service{TLS: true}, secure: &tls.Config{}, handle: mapReduce},
		"Hadoop 2.7's TLS": {service: Service{TLS: true}, handle: mapReduce, secure: &tls.Config{
			MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS10, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA},
		}},
		"MapReduce at its limit": {handle: answer("HTTP/1.1 429 TOO MANY REQUESTS\r\n\r\n")},
		"Tez":                    {handle: answer(badRequest + "\r\nRequired param job, dag, map and reduce")},
		"Tez at its limit":       {handle: func(net.Conn) {}, want: webclient.BadReply},
		"another web server":     {handle: answer("HTTP/1.1 400 Bad Request\r\n\r\n"), want: webclient.BadReply},
		"headers without end": {want: webclient.BadReply, handle: func(conn net.Conn) {
			for _, err := io.WriteString(conn, badRequest); err == nil; {
				_, err = io.WriteString(conn, "more: headers\r\n")
			}
		}},
		"TLS to a plain port": {service: Service{TLS: true}, handle: func(conn net.Conn) { _, _ = io.WriteString(conn, badRequest) }, want: webclient.TLS},
		"frozen":              {handle: frozen, want: webclient.Timeout},
		"frozen with TLS":     {service: Service{TLS: true}, handle: frozen, want: webclient.Timeout},
		"frozen Spark":        {service: Service{Protocol: Spark}, handle: frozen, want: webclient.Timeout},
		"not Spark":           {service: Service{Protocol: Spark}, handle: func(conn net.Conn) { _, _ = io.WriteString(conn, "220 hello") }, want: webclient.BadReply},
		"Spark": {service: Service{Protocol: Spark, TLS: true}, handle: func(conn net.Conn) {
			if sent, err := io.ReadAll(conn); len(sent) > 0 || err != nil {
				t.Errorf("Spark would log this: %q, %v", sent, err)
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			timeout := time.Minute
			if c.want == webclient.Timeout {
				timeout = 200 * time.Millisecond
			}
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			c.service.Address = listen(t, c.secure, c.handle)
			if err := Probe(ctx, c.service); webclient.CauseOf(err) != c.want {
				t.Errorf("cause %q (%v), want %q", webclient.CauseOf(err), err, c.want)
			}
		})
	}
}

func TestClosedPortIsRefused(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	if err := Probe(t.Context(), Service{Address: server.Listener.Addr().String()}); webclient.CauseOf(err) != webclient.Refused {
		t.Errorf("got %v, want a refusal", err)
	}
}
