package auth

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

// KeyStore is a Java keystore or truststore: JKS, PKCS #12 or PEM. Without a Path there is none.
type KeyStore struct {
	// Key is the Hadoop property that gives Path. Error messages name it.
	Key            string
	Path, Password string
}

// ClientTLS trusts the certificates in trustStore, or the system's without one. It presents the key in keyStore, if there is one.
func ClientTLS(trustStore, keyStore KeyStore) (*tls.Config, error) {
	config := &tls.Config{}
	if trustStore.Path != "" {
		content, err := trustStore.asPEM()
		config.RootCAs = x509.NewCertPool()
		if err == nil && !config.RootCAs.AppendCertsFromPEM(content) {
			err = errors.New("it holds no certificate")
		}
		if err != nil {
			return nil, trustStore.explain(err)
		}
	}
	if keyStore.Path != "" {
		content, err := keyStore.asPEM()
		var own tls.Certificate
		if err == nil {
			own, err = tls.X509KeyPair(content, content)
		}
		if err != nil {
			return nil, keyStore.explain(err)
		}
		config.Certificates = []tls.Certificate{own}
	}
	return config, nil
}

func (s KeyStore) explain(err error) error {
	return fmt.Errorf("cannot use %s: %w; --hadoop.property=%s=FILE can name another file", s.Path, err, s.Key)
}

// asPEM detects the format from the content, as Java does: since Java 9, keytool writes PKCS #12 into files that are named .jks.
// A key's own certificate comes first.
func (s KeyStore) asPEM() (content []byte, err error) {
	defer recoverAs(&err, "it is damaged")
	content, err = os.ReadFile(s.Path)
	switch {
	case err != nil, bytes.Contains(content, []byte("-----BEGIN ")):
		return content, err
	case bytes.HasPrefix(content, []byte("\xfe\xed\xfe\xed")):
		return jksAsPEM(content, []byte(s.Password))
	}
	return pkcs12AsPEM(content, s.Password)
}

func jksAsPEM(content, password []byte) ([]byte, error) {
	store := keystore.New(keystore.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(content), password); err != nil {
		return nil, fmt.Errorf("the password is wrong, or it is damaged: %w", err)
	}
	var own, trusted []byte
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			trusted = appendPEM(trusted, "CERTIFICATE", entry.Certificate.Content)
		} else if entry, err := store.GetPrivateKeyEntry(alias, password); err == nil && own == nil {
			own = appendPEM(own, "PRIVATE KEY", entry.PrivateKey)
			for _, certificate := range entry.CertificateChain {
				own = appendPEM(own, "CERTIFICATE", certificate.Content)
			}
		}
	}
	return append(own, trusted...), nil
}

func pkcs12AsPEM(content []byte, password string) (out []byte, err error) {
	certificates, err := pkcs12.DecodeTrustStore(content, password)
	if err != nil { // it has a key
		key, own, chain, err := pkcs12.DecodeChain(content, password)
		if err != nil {
			return nil, err
		}
		encoded, err := x509.MarshalPKCS8PrivateKey(key)
		if err != nil {
			return nil, err
		}
		out, certificates = appendPEM(out, "PRIVATE KEY", encoded), slices.Insert(chain, 0, own)
	}
	for _, certificate := range certificates {
		out = appendPEM(out, "CERTIFICATE", certificate.Raw)
	}
	return out, nil
}

func appendPEM(out []byte, kind string, der []byte) []byte {
	return append(out, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})...)
}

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
