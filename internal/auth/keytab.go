package auth

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/keytab"
)

func (id *Identity) fromKeytab(data []byte, conf *config.Config) (_ *client.Client, err error) {
	damaged := id.keytab + " is not a keytab, or is damaged"
	defer recoverAs(&err, damaged)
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
		return nil, fmt.Errorf("%s has no key for --kerberos.principal %s; it holds %s", id.keytab, id.principal, strings.Join(held, ", "))
	}
	// The KDC expects the first encryption type in our list that the principal has. So, as kinit does, put the keytab's types first.
	heldTypes := keepNewestKeys(keys, principal)
	asked := slices.Concat(conf.LibDefaults.DefaultTktEnctypeIDs, allTypes())
	leading := slices.IndexFunc(asked, func(id int32) bool { return slices.Contains(heldTypes, id) })
	if leading < 0 {
		return nil, fmt.Errorf("%s has no AES, DES3 or RC4 key for %s", id.keytab, principal)
	}
	conf.LibDefaults.DefaultTktEnctypeIDs = leadingWith(heldTypes, append(conf.LibDefaults.DefaultTktEnctypeIDs, asked[leading]))
	name, realm, _ := strings.Cut(principal, "@")
	// Active Directory does not answer the library's FAST negotiation.
	return client.NewWithKeytab(name, realm, keys, conf, client.DisablePAFXFAST(true)), nil
}

// keepNewestKeys drops all but the principal's keys of the highest version, and returns their types.
// The library would go by timestamps, which a merged or copied keytab does not keep in order.
func keepNewestKeys(keys *keytab.Keytab, principal string) (types []int32) {
	var newest uint32
	for _, entry := range keys.Entries {
		if entry.Principal.String() == principal {
			newest = max(newest, entry.KVNO)
		}
	}
	kept := keys.Entries[:0]
	for _, entry := range keys.Entries {
		if entry.Principal.String() == principal && entry.KVNO == newest {
			kept, types = append(kept, entry), append(types, entry.Key.KeyType)
		}
	}
	keys.Entries = kept
	return types
}

// versionNotHeld is the library's error for a KDC's reply whose key version the keytab lacks. It keeps only the text.
var versionNotHeld = regexp.MustCompile(`matching key not found in keytab\. .* kvno: ([1-9]\d*) `)

// renumberKeys reports whether a failed login is worth another try. Active Directory and Heimdal name the key's version in their reply,
// and tools such as ktutil often write the right key under another. kinit and the JDK then try the key that they have, and so do we.
// The KDC has accepted the first login, so the second cannot lock the account.
func renumberKeys(session *client.Client, loginErr error) bool {
	match := versionNotHeld.FindStringSubmatch(loginErr.Error())
	if match == nil {
		return false
	}
	version, err := strconv.ParseUint(match[1], 10, 32)
	if err != nil {
		return false
	}
	keys := session.Credentials.Keytab()
	for i := range keys.Entries {
		keys.Entries[i].KVNO = uint32(version)
	}
	return true
}

// leadingWith puts the preferred types first, and drops repeats.
func leadingWith(preferred, types []int32) []int32 {
	var first, rest []int32
	for i, id := range types {
		switch {
		case slices.Contains(types[:i], id):
		case slices.Contains(preferred, id):
			first = append(first, id)
		default:
			rest = append(rest, id)
		}
	}
	return append(first, rest...)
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
