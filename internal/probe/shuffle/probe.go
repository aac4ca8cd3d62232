// Package shuffle asks a NodeManager's shuffle services whether they answer, in ways that add nothing to its log or counters.
// A bare connect would not do: the kernel accepts it for a frozen JVM.
package shuffle

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"yarn_health_exporter/internal/webclient"
)

// Protocol is what a shuffle service speaks.
type Protocol int

// The protocols.
const (
	HTTP Protocol = iota // MapReduce and Tez
	Spark
	MutualTLS // HTTP behind TLS that demands a client certificate
)

// Service is one shuffle port.
type Service struct {
	Protocol Protocol
	Address  string // host:port
	TLS      bool   // only for HTTP: the other probes end before any handshake
}

const (
	// The request has no query on purpose: job, map and reduce are logged, and Tez's action parameters delete data.
	request       = "GET / HTTP/1.1\r\nHost: %s\r\nname: mapreduce\r\nversion: 1.0.0\r\n\r\n"
	maxReplyBytes = 16 << 10
)

// Probe returns nil if the service answers. webclient.CauseOf classifies its error.
func Probe(ctx context.Context, service Service) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", service.Address)
	if err == nil {
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
		switch service.Protocol {
		case Spark:
			err = probeSpark(conn.(*net.TCPConn))
		case MutualTLS:
			err = probeMutualTLS(conn.(*net.TCPConn))
		default:
			err = probeHTTP(conn, service)
		}
	}
	if err != nil {
		return fmt.Errorf("shuffle at %s: %w", service.Address, err)
	}
	return nil
}

// probeSpark hangs up and waits for the event loop to do the same. Spark logs any bytes that are not its own protocol.
func probeSpark(conn *net.TCPConn) error {
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	switch _, err := conn.Read(make([]byte, 1)); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return err
	}
	return errors.New("it sent data without a request, so it is not Spark's shuffle service")
}

// probeMutualTLS hangs up as for Spark, because a handshake without a certificate puts a stack trace in the log.
// The handler may send a TLS alert before it closes.
func probeMutualTLS(conn *net.TCPConn) error {
	if err := conn.CloseWrite(); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, io.LimitReader(conn, maxReplyBytes))
	return err
}

// acceptAnyTLS is safe because nothing secret is sent and nothing received is kept, while a failed handshake
// puts a stack trace in the NodeManager's log. By default Hadoop 2.7 offers only TLS 1.0.
func acceptAnyTLS() *tls.Config {
	config := &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS10}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	return config
}

func probeHTTP(conn net.Conn, service Service) error {
	if service.TLS {
		secured := tls.Client(conn, acceptAnyTLS())
		if err := secured.Handshake(); err != nil {
			return webclient.HandshakeError(err)
		}
		conn = secured
	}
	if _, err := fmt.Fprintf(conn, request, service.Address); err != nil {
		return err
	}
	reply := bufio.NewReader(io.LimitReader(conn, maxReplyBytes))
	response, err := http.ReadResponse(reply, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	busy := response.StatusCode == http.StatusTooManyRequests
	if !busy && (response.StatusCode != http.StatusBadRequest || response.Header.Get("name") != "mapreduce") {
		return fmt.Errorf("status %d from something that is not a shuffle handler", response.StatusCode)
	}
	// Let the handler close first: closing on unread bytes resets the connection, which it logs. It has answered either way.
	_, _ = io.Copy(io.Discard, reply)
	return nil
}
