package disk

import (
	"regexp"
	"strings"
	"time"
)

// Kind is what a file is used for.
type Kind string

// The kinds.
const (
	ApplicationData Kind = "application_data"
	FileCache       Kind = "file_cache"
	Logs            Kind = "logs"
	NotYARNs        Kind = "other"
)

// Measurement is what one walk has found on a filesystem.
type Measurement struct {
	MountPoint string
	Time       time.Time
	// UsedBytes is the whole filesystem's, and YARNBytes what could be read in YARN's directories.
	UsedBytes, YARNBytes int64
	// ByKind adds up to UsedBytes. What could not be read, or was not reached in time, counts as NotYARNs.
	ByKind map[Kind]int64
	// Applications is by id. Users is by name, and has what each holds outside its applications.
	Applications, Users map[string]Holding
	// Closed has the users and applications of which some directory could not be read.
	Closed map[string]bool
	// Unreadable has the first few paths of UnreadableCount.
	Unreadable      []string
	UnreadableCount int
	TimedOut        bool
}

// Holding is what an application or a user has on a disk. A log directory names no user.
type Holding struct {
	User  string
	Bytes int64
}

// LacksUsers reports whether some application's user is unknown, or some directory unreadable. The NodeManager's list of applications then helps.
func (m Measurement) LacksUsers() bool {
	for _, holding := range m.Applications {
		if holding.User == "" {
			return true
		}
	}
	return len(m.Closed) > 0
}

// owner is what a path below a local or log directory says of a file. Each name may be empty.
type owner struct {
	kind              Kind
	application, user string
}

var applicationID = regexp.MustCompile(`^application_\d+_\d+$`)

// ownerOf knows usercache/USER/appcache/APPLICATION, the file caches and nmPrivate/APPLICATION in a local directory,
// and APPLICATION in a log directory. At its start the NodeManager renames the old ones to NAME_DEL_TIME, and deletes them.
func ownerOf(relative string) owner {
	parts := append(strings.SplitN(relative, "/", 5), "", "", "")
	top, _, _ := strings.Cut(parts[0], "_DEL_")
	switch {
	case top == "usercache" && parts[2] == "appcache":
		return owner{ApplicationData, parts[3], parts[1]}
	case top == "usercache":
		return owner{FileCache, "", parts[1]}
	case top == "filecache":
		return owner{kind: FileCache}
	case top == "nmPrivate" && applicationID.MatchString(parts[1]):
		return owner{ApplicationData, parts[1], ""}
	case top == "nmPrivate":
		return owner{kind: ApplicationData}
	case strings.HasPrefix(top, "application_"):
		return owner{Logs, top, ""}
	}
	return owner{kind: NotYARNs}
}
