package auth

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
)

// TrustedRoots reads a file of PEM certificates. Without a file it returns nil, which stands for the system's.
func TrustedRoots(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("CA file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("CA file %s holds no PEM certificate (export one from a Java truststore with keytool -exportcert -rfc)", caFile)
	}
	return roots, nil
}

// IsTLSAlert reports whether the server has refused the connection with a TLS alert.
func IsTLSAlert(err error) bool {
	opErr, ok := errors.AsType[*net.OpError](err)
	return ok && opErr.Op == "remote error"
}
