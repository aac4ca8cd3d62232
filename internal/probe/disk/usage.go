package disk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// listedShares is how many applications, users and unreadable paths a Usage names, and listedClosed how many closed applications.
	listedShares, listedClosed = 5, 20
	// maxGrowthTime is the longest time between two walks over which a rate means much.
	maxGrowthTime = 20 * time.Minute
)

// Share is one application's or user's part of a disk.
type Share struct {
	Name string `json:"name"`
	// User is an application's user, if that is known.
	User  string `json:"user,omitempty"`
	Bytes int64  `json:"bytes"`
	// BytesPerSecond is an application's growth since the walk before.
	BytesPerSecond int64 `json:"bytes_per_second,omitempty"`
}

// Usage says what fills one filesystem.
type Usage struct {
	MountPoint string    `json:"mount_point"`
	Time       time.Time `json:"time"`
	UsedBytes  int64     `json:"used_bytes"`
	YARNBytes  int64     `json:"yarn_bytes"`
	// OtherBytes is not YARN's, or could not be read, or was not reached in time.
	OtherBytes int64 `json:"other_bytes"`
	// Applications has the largest, and Growing the fastest growing.
	Applications []Share `json:"applications"`
	Growing      []Share `json:"growing,omitempty"`
	// Compared is set if there was an earlier walk to tell growth by.
	Compared bool `json:"growth_measured,omitempty"`
	// Filler is the application that is to blame, if the figures point at one.
	Filler          *Share   `json:"filler,omitempty"`
	Users           []Share  `json:"users"`
	Unreadable      []string `json:"unreadable"`
	UnreadableCount int      `json:"unreadable_count"`
	// Closed has the applications whose files may be among those that could not be read.
	Closed   []Share `json:"closed_applications,omitempty"`
	TimedOut bool    `json:"timed_out"`
}

// Measurement is a Usage with the whole of what its walk found.
type Measurement struct {
	usage        Usage
	applications map[string]Share
	// users holds what each has outside the applications above.
	users map[string]Share
	// closed has the users and applications of which some directory could not be read.
	closed map[string]bool
}

// LacksUsers reports whether the NodeManager's list of applications would add anything.
func (m Measurement) LacksUsers() bool {
	return len(m.closed) > 0 || slices.ContainsFunc(largestFirst(m.applications), func(s Share) bool { return s.User == "" })
}

// Usage takes the measurement before, which may be the zero value, and the users of the NodeManager's applications, which may be nil.
func (m Measurement) Usage(before Measurement, userOf map[string]string) Usage {
	usage, byUser, known := m.usage, maps.Clone(m.users), maps.Clone(m.applications)
	for id, user := range userOf {
		if share, found := known[id]; found || m.closed[user] {
			known[id] = Share{Name: id, User: cmp.Or(share.User, user), Bytes: share.Bytes}
		}
	}
	elapsed := usage.Time.Sub(before.usage.Time)
	usage.Compared = elapsed >= time.Second && elapsed <= maxGrowthTime && !usage.TimedOut && !before.usage.TimedOut
	applications := largestFirst(known)
	for i := range applications {
		app := &applications[i]
		if usage.Compared {
			app.BytesPerSecond = max(0, int64(float64(app.Bytes-before.applications[app.Name].Bytes)/elapsed.Seconds()))
		}
		if app.User != "" {
			addShare(byUser, Share{Name: app.User, Bytes: app.Bytes})
		}
		if app.BytesPerSecond > 0 {
			usage.Growing = append(usage.Growing, *app)
		}
		if m.closed[app.Name] || m.closed[app.User] || app.User == "" && len(m.closed) > 0 {
			usage.Closed = append(usage.Closed, *app)
		}
	}
	slices.SortStableFunc(usage.Growing, func(a, b Share) int { return cmp.Compare(b.BytesPerSecond, a.BytesPerSecond) })
	usage.Applications, usage.Users = first(applications, listedShares), first(largestFirst(byUser), listedShares)
	usage.Growing, usage.Closed = first(usage.Growing, listedShares), first(usage.Closed, listedClosed)
	var growth float64
	if usage.Compared {
		growth = float64(usage.UsedBytes-before.usage.UsedBytes) / elapsed.Seconds()
	}
	usage.Filler = usage.filler(growth)
	return usage
}

// filler blames an application for most of a disk's growth, unless it has only added the last drop.
// On a disk that is not known to grow, it blames one for most of the content.
func (u Usage) filler(diskBytesPerSecond float64) *Share {
	switch {
	case diskBytesPerSecond > 0 && len(u.Growing) > 0 && 2*float64(u.Growing[0].BytesPerSecond) > diskBytesPerSecond && 10*u.Growing[0].Bytes >= u.UsedBytes:
		return &u.Growing[0]
	case len(u.Applications) > 0 && 2*u.Applications[0].Bytes > u.UsedBytes && (diskBytesPerSecond <= 0 || u.Applications[0].BytesPerSecond > 0):
		return &u.Applications[0]
	}
	return nil
}

// Partial reports whether some of YARN's own files may be among OtherBytes.
func (u Usage) Partial() bool { return u.TimedOut || u.UnreadableCount > 0 }

// Clause says what fills the disk in a few words, for a notification.
func (u Usage) Clause() string {
	if u.Filler != nil {
		return u.Filler.String()
	}
	clause := fmt.Sprintf("%s of %s is not YARN's", sizeText(u.OtherBytes), sizeText(u.UsedBytes))
	mostlyYARNs := 2*u.OtherBytes < u.UsedBytes
	switch {
	case mostlyYARNs:
		clause = fmt.Sprintf("%s of %s is in YARN's directories", sizeText(u.YARNBytes), sizeText(u.UsedBytes))
	case len(u.Closed) > 0:
		return clause + " or could not be read; applications with closed directories: " + fmt.Sprint(len(u.Closed))
	case u.Partial():
		clause += " or could not be read"
	}
	switch {
	case len(u.Growing) > 0:
		return clause + "; of the growing applications, " + u.Growing[0].String()
	case len(u.Applications) > 0 && mostlyYARNs:
		return clause + "; of the applications, " + u.Applications[0].String()
	}
	return clause
}

// Who names an application and its user.
func (s Share) Who() string {
	if s.User == "" {
		return s.Name
	}
	return s.Name + " of user " + s.User
}

func (s Share) String() string {
	if s.BytesPerSecond > 0 {
		return fmt.Sprintf("%s holds %s and adds %s/s", s.Who(), sizeText(s.Bytes), sizeText(s.BytesPerSecond))
	}
	return s.Who() + " holds " + sizeText(s.Bytes)
}

func sizeText(bytes int64) string { return humanize.IBytes(uint64(max(0, bytes))) }

// first copies, so that the rest of a long list can be freed.
func first(shares []Share, most int) []Share { return slices.Clone(shares[:min(len(shares), most)]) }

func largestFirst(shares map[string]Share) []Share {
	list := slices.AppendSeq([]Share{}, maps.Values(shares))
	slices.SortFunc(list, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return list
}
