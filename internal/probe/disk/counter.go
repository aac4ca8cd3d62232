package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// maxTracked bounds the memory for applications, users and hard links. A real disk has far fewer.
const maxTracked = 20_000

// usageCounter adds up a walk. It has a lock because a walk on a hung mount outlives its reader.
type usageCounter struct {
	mu sync.Mutex
	Measurement
	hardLinks map[uint64]bool
	entries   int
	stop      func()
}

func newUsageCounter(mountPoint string, stop func()) *usageCounter {
	return &usageCounter{stop: stop, hardLinks: map[uint64]bool{}, Measurement: Measurement{
		usage:        Usage{MountPoint: mountPoint, Time: time.Now(), Unreadable: []string{}},
		applications: map[string]Share{}, users: map[string]Share{}, closed: map[string]bool{},
	}}
}

func (c *usageCounter) walkAll(ctx context.Context, dirs []string) {
	var fs unix.Statfs_t
	if unix.Statfs(c.usage.MountPoint, &fs) == nil {
		c.mu.Lock()
		c.usage.UsedBytes = int64(fs.Blocks-fs.Bfree) * fs.Frsize
		c.mu.Unlock()
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	for _, dir := range dirs {
		if ctx.Err() == nil {
			c.walk(ctx, dir, dirs)
		}
	}
}

// walk stays on the root's device and out of the other roots, which may lie inside it.
func (c *usageCounter) walk(ctx context.Context, root string, roots []string) {
	unreadable := func(path string, err error) { c.unreadable(path, strings.TrimPrefix(path, root+"/"), err) }
	var top unix.Stat_t
	if err := unix.Stat(root, &top); err != nil {
		unreadable(root, err)
		return
	}
	visit := func(path string, entry fs.DirEntry) bool {
		if entry.Type()&fs.ModeSymlink != 0 { // a container's directory has hundreds, and they take next to no space
			return false
		}
		var stat unix.Stat_t
		if err := unix.Lstat(path, &stat); err != nil {
			unreadable(path, err)
			return false
		}
		if entry.IsDir() && (stat.Dev != top.Dev || slices.Contains(roots, path)) {
			return false
		}
		c.count(strings.TrimPrefix(path, root+"/"), &stat)
		return true
	}
	walker{visit, unreadable}.walk(ctx, root)
}

func (c *usageCounter) unreadable(path, relative string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	if c.usage.UnreadableCount++; c.usage.UnreadableCount <= listedShares {
		c.usage.Unreadable = append(c.usage.Unreadable, path)
	}
	if application, user := ownerOf(relative); len(c.closed) < maxTracked && application+user != "" {
		c.closed[cmp.Or(application, user)] = true
	}
}

var applicationID = regexp.MustCompile(`^application_\d+_\d+$`)

// ownerOf knows usercache/USER/appcache/APPLICATION and nmPrivate/APPLICATION in a local directory, and APPLICATION in a log directory.
func ownerOf(relative string) (application, user string) {
	switch parts := strings.SplitN(relative, "/", 5); {
	case len(parts) >= 4 && parts[0] == "usercache" && parts[2] == "appcache":
		return parts[3], parts[1]
	case len(parts) >= 2 && parts[0] == "usercache":
		return "", parts[1]
	case len(parts) >= 2 && parts[0] == "nmPrivate" && applicationID.MatchString(parts[1]):
		return parts[1], ""
	case strings.HasPrefix(parts[0], "application_"):
		return parts[0], ""
	}
	return "", ""
}

func (c *usageCounter) count(relative string, stat *unix.Stat_t) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries++; c.entries == walkEntries {
		c.stop()
	}
	bytes := stat.Blocks * 512
	switch {
	case stat.Nlink <= 1, stat.Mode&unix.S_IFMT == unix.S_IFDIR:
	case c.hardLinks[stat.Ino]:
		return
	case len(c.hardLinks) < maxTracked:
		c.hardLinks[stat.Ino] = true
	default: // each link takes its part, which adds up to the same
		bytes /= int64(stat.Nlink)
	}
	c.usage.YARNBytes += bytes
	if application, user := ownerOf(relative); application != "" {
		addShare(c.applications, Share{Name: application, User: user, Bytes: bytes})
	} else if user != "" {
		addShare(c.users, Share{Name: user, Bytes: bytes})
	}
}

// addShare forgets the smaller half of a full table.
func addShare(shares map[string]Share, more Share) {
	if len(shares) == maxTracked {
		for _, small := range largestFirst(shares)[maxTracked/2:] {
			delete(shares, small.Name)
		}
	}
	known := shares[more.Name]
	shares[more.Name] = Share{Name: more.Name, User: cmp.Or(more.User, known.User), Bytes: known.Bytes + more.Bytes}
}

func (c *usageCounter) result(timedOut bool) Measurement {
	c.mu.Lock()
	defer c.mu.Unlock()
	usage := c.usage
	usage.TimedOut, usage.OtherBytes, usage.Unreadable = timedOut, max(0, usage.UsedBytes-usage.YARNBytes), slices.Clone(usage.Unreadable)
	return Measurement{usage, maps.Clone(c.applications), maps.Clone(c.users), maps.Clone(c.closed)}
}
