package zk

import (
	"errors"
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Address is a ZooKeeper connect string, parsed.
type Address struct {
	Servers []string // host:port
	Chroot  string
}

// ParseAddress reads host[:port],host[:port][/chroot].
func ParseAddress(text string) (Address, error) {
	hosts, chroot, _ := strings.Cut(strings.TrimSpace(text), "/")
	address := Address{Chroot: path.Clean("/" + chroot)}
	for server := range strings.SplitSeq(hosts, ",") {
		server = strings.TrimSpace(server)
		if server == "" {
			continue
		}
		if !strings.Contains(server, ":") || strings.HasSuffix(server, "]") {
			server += ":2181"
		}
		host, port, err := net.SplitHostPort(server)
		if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || host == "" {
			return Address{}, fmt.Errorf("%q is not a host:port", server)
		}
		if !slices.Contains(address.Servers, server) {
			address.Servers = append(address.Servers, server)
		}
	}
	if len(address.Servers) == 0 {
		return Address{}, fmt.Errorf("%q names no server", text)
	}
	return address, nil
}

// Ports has the port of each server.
func (a Address) Ports() (ports []string) {
	for _, server := range a.Servers {
		ports = append(ports, server[strings.LastIndex(server, ":")+1:])
	}
	return ports
}

// Credential is what a client presents to ZooKeeper, such as scheme digest with the secret user:password.
type Credential struct {
	Scheme, Secret string
}

// ParseCredentials reads Hadoop's comma-separated scheme:secret list. Its error never quotes the text.
func ParseCredentials(text string) ([]Credential, error) {
	var credentials []Credential
	for entry := range strings.SplitSeq(text, ",") {
		entry = strings.TrimSpace(entry)
		if entry == "" {
			continue
		}
		scheme, secret, found := strings.Cut(entry, ":")
		if !found {
			return nil, errors.New("an entry is not of the form digest:USER:PASSWORD")
		}
		credentials = append(credentials, Credential{scheme, secret})
	}
	return credentials, nil
}
