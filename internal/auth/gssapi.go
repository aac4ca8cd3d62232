package auth

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Ticket is a Kerberos service ticket with its session key.
type Ticket struct {
	owner  *credentials.Credentials
	issued messages.Ticket
	key    types.EncryptionKey
}

// SPNEGOToken makes a new token on each call, because a daemon rejects a replayed one.
func (t *Ticket) SPNEGOToken() (string, error) {
	offer, err := spnego.NewNegTokenInitKRB5(&client.Client{Credentials: t.owner}, t.issued, t.key)
	var token []byte
	if err == nil {
		token, err = (&spnego.SPNEGOToken{Init: true, NegTokenInit: offer}).Marshal()
	}
	if err != nil {
		return "", fmt.Errorf("making a SPNEGO token: %w", err)
	}
	return base64.StdEncoding.EncodeToString(token), nil
}

// SASL logs in by the mechanism GSSAPI (RFC 4752). exchange sends a token to the server and returns its answer.
func (t *Ticket) SASL(exchange func(token []byte) ([]byte, error)) error {
	if !slices.Contains(aesTypes(), t.key.KeyType) { // older types have another token format, which the library lacks
		return errors.New("the session key is RC4 or DES3, and SASL needs AES; see default_tgs_enctypes in --kerberos.config")
	}
	request, err := spnego.NewKRB5TokenAPREQ(&client.Client{Credentials: t.owner}, t.issued, t.key, []int{gssapi.ContextFlagInteg}, nil)
	if err != nil {
		return err
	}
	token, err := request.Marshal()
	if err != nil {
		return err
	}
	token, err = exchange(token)
	if err != nil {
		return err
	}
	// The server offers its security layers, signed with the session key. Only the real server can know that key.
	var offer gssapi.WrapToken
	if offer.Unmarshal(token, true) != nil {
		return errors.New("the server does not speak Kerberos")
	}
	if signed, _ := offer.Verify(t.key, keyusage.GSSAPI_ACCEPTOR_SEAL); !signed {
		return errors.New("the server's answer is not signed with the ticket's key")
	}
	const noSecurityLayer = 1
	choice, err := gssapi.NewInitiatorWrapToken([]byte{noSecurityLayer, 0, 0, 0}, t.key)
	if err != nil {
		return err
	}
	token, err = choice.Marshal()
	if err == nil {
		_, err = exchange(token)
	}
	return err
}
