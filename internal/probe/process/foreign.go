package process

import (
	"fmt"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Foreign is a process that calls itself a NodeManager, and that we do not follow. Any user can start one,
// so nothing is taken from it but what the kernel says.
type Foreign struct {
	PID, UID, GID int
	Groups        []int
	Started       time.Time
	// User and Group are names, or else the numbers.
	User, Group string
	// OtherRoot is set if it has another root filesystem than we have, as when either of us is in a container.
	OtherRoot bool
	// Readable is set if it is one of our own, which we could have followed.
	Readable bool
}

var groupsLine = regexp.MustCompile(`(?m)^Groups:(.*)`)

// AsForeign describes a process from outside.
func (p Process) AsForeign() Foreign {
	s := Foreign{PID: p.PID, UID: p.uid, GID: p.gid, User: strconv.Itoa(p.uid), Group: strconv.Itoa(p.gid), OtherRoot: !p.Mounts().Shared("/")}
	s.Started = timeOfTick(p.startTicks)
	s.Readable = p.WorkDir != ""
	if account, err := user.LookupId(s.User); err == nil {
		s.User = account.Username
	}
	if group, err := user.LookupGroupId(s.Group); err == nil {
		s.Group = group.Name
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID)) // one that has just exited has no groups
	if line := groupsLine.FindSubmatch(status); line != nil {
		for group := range strings.FieldsSeq(string(line[1])) {
			id, _ := strconv.Atoi(group) // the kernel writes only numbers
			s.Groups = append(s.Groups, id)
		}
	}
	return s
}
