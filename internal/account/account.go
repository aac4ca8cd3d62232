// Package account makes the process the NodeManager's user, whose permissions the verdict depends on.
package account

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"
)

// User is an account on this machine.
type User struct {
	Name, Home string
	UID, GID   int
	Groups     []int
}

// Current is the user that the process runs as. As in Java, one without a name is called "?".
func Current() User {
	found, err := Lookup(strconv.Itoa(os.Geteuid()))
	if err != nil {
		return User{Name: "?", UID: os.Geteuid()}
	}
	return found
}

// Lookup finds a user by name or uid.
func Lookup(name string) (User, error) {
	entry, err := user.Lookup(name)
	if err != nil {
		entry, err = user.LookupId(name)
	}
	if err != nil {
		// A static binary reads only /etc/passwd, and secured clusters often keep their users in LDAP.
		fields := strings.Split(output("getent", "passwd", "--", name), ":")
		if len(fields) < 6 {
			return User{}, fmt.Errorf("there is no user %q", name)
		}
		entry = &user.User{Username: fields[0], Uid: fields[2], Gid: fields[3], HomeDir: fields[5]}
	}
	uid, uidErr := strconv.Atoi(entry.Uid)
	gid, gidErr := strconv.Atoi(entry.Gid)
	found := User{Name: entry.Username, Home: entry.HomeDir, UID: uid, GID: gid}
	groups := strings.Fields(output("id", "-G", "--", entry.Username))
	if len(groups) == 0 {
		groups, _ = entry.GroupIds() // at worst only the primary group is left
	}
	for _, group := range groups {
		if id, err := strconv.Atoi(group); err == nil {
			found.Groups = append(found.Groups, id)
		}
	}
	return found, errors.Join(uidErr, gidErr)
}

// output is empty if the program fails or is not installed.
func output(program string, args ...string) string {
	text, _ := exec.Command(program, args...).Output()
	return strings.TrimSpace(string(text))
}

// Become gives up root for good. It stops every thread, so it has to come before any call that can hang.
func (u User) Become() error {
	if u.UID == os.Geteuid() {
		return nil
	}
	return errors.Join(
		syscall.Setgroups(u.Groups), syscall.Setgid(u.GID), syscall.Setuid(u.UID),
		os.Setenv("USER", u.Name), os.Setenv("LOGNAME", u.Name), os.Setenv("HOME", u.Home),
	)
}
