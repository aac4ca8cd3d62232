package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/probe"
)

const (
	// listedShares is how many applications, users and unreadable paths a Usage names.
	listedShares = 5
	// maxTracked bounds the memory for applications, users and hard links. A real disk has far fewer.
	maxTracked = 20_000
)

// Share is one application's or user's part of a disk.
type Share struct {
	Name string `json:"name"`
	// User is an application's user, if it has a cache on this disk.
	User  string `json:"user,omitempty"`
	Bytes int64  `json:"bytes"`
}

// Usage says what fills one filesystem.
type Usage struct {
	MountPoint string `json:"mount_point"`
	UsedBytes  int64  `json:"used_bytes"`
	YARNBytes  int64  `json:"yarn_bytes"`
	// OtherBytes is not YARN's, or could not be read, or was not reached in time.
	OtherBytes      int64    `json:"other_bytes"`
	Applications    []Share  `json:"applications"`
	Users           []Share  `json:"users"`
	Unreadable      []string `json:"unreadable"`
	UnreadableCount int      `json:"unreadable_count"`
	TimedOut        bool     `json:"timed_out"`
}

// usageCounter adds up a walk. It has a lock because a walk on a hung mount outlives its reader.
type usageCounter struct {
	mu           sync.Mutex
	usage        Usage
	applications map[string]Share
	// users holds what each has outside the applications above.
	users     map[string]Share
	hardLinks map[uint64]bool
}

// MeasureUsage adds up YARN's directories on one filesystem, and returns what it has when the context ends.
func MeasureUsage(ctx context.Context, mountPoint string, dirs []string, threads *probe.Threads) Usage {
	c := &usageCounter{
		usage:        Usage{MountPoint: mountPoint, Unreadable: []string{}},
		applications: map[string]Share{}, users: map[string]Share{}, hardLinks: map[uint64]bool{},
	}
	measuring, done := context.WithCancel(ctx)
	go func() {
		defer done()
		_ = threads.Use(time.Hour, func() { // the context ends long before this can fail
			var fs unix.Statfs_t
			if unix.Statfs(mountPoint, &fs) == nil {
				c.mu.Lock()
				c.usage.UsedBytes = int64(fs.Blocks-fs.Bfree) * fs.Frsize
				c.mu.Unlock()
			}
			dirs := slices.Compact(slices.Sorted(slices.Values(dirs)))
			for _, dir := range dirs {
				c.walk(ctx, dir, dirs)
			}
		})
	}()
	<-measuring.Done()
	return c.result(ctx.Err() != nil)
}

// walk stays on the root's device and out of the other roots, which may lie inside it.
func (c *usageCounter) walk(ctx context.Context, root string, roots []string) {
	var top unix.Stat_t
	if err := unix.Stat(root, &top); err != nil {
		c.unreadable(root, err)
		return
	}
	visit := func(path string, entry fs.DirEntry) bool {
		var stat unix.Stat_t
		if err := unix.Lstat(path, &stat); err != nil {
			c.unreadable(path, err)
			return false
		}
		if entry.IsDir() && (stat.Dev != top.Dev || slices.Contains(roots, path)) {
			return false
		}
		c.count(strings.TrimPrefix(path, root+"/"), &stat)
		return true
	}
	walker{visit, c.unreadable}.walk(ctx, root)
}

func (c *usageCounter) unreadable(path string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !errors.Is(err, fs.ErrNotExist) {
		if c.usage.UnreadableCount++; c.usage.UnreadableCount <= listedShares {
			c.usage.Unreadable = append(c.usage.Unreadable, path)
		}
	}
}

// count knows usercache/USER/appcache/APPLICATION in a local directory, and APPLICATION in a log directory.
func (c *usageCounter) count(relative string, stat *unix.Stat_t) {
	c.mu.Lock()
	defer c.mu.Unlock()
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
	switch parts := strings.SplitN(relative, "/", 5); {
	case len(parts) >= 4 && parts[0] == "usercache" && parts[2] == "appcache":
		addShare(c.applications, Share{parts[3], parts[1], bytes})
	case len(parts) >= 2 && parts[0] == "usercache":
		addShare(c.users, Share{Name: parts[1], Bytes: bytes})
	case strings.HasPrefix(parts[0], "application_"):
		addShare(c.applications, Share{Name: parts[0], Bytes: bytes})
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
	shares[more.Name] = Share{more.Name, cmp.Or(more.User, known.User), known.Bytes + more.Bytes}
}

func (c *usageCounter) result(timedOut bool) Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	byUser := maps.Clone(c.users)
	for _, application := range c.applications {
		if application.User != "" {
			addShare(byUser, Share{Name: application.User, Bytes: application.Bytes})
		}
	}
	usage, applications, users := c.usage, largestFirst(c.applications), largestFirst(byUser)
	usage.TimedOut, usage.OtherBytes = timedOut, max(0, usage.UsedBytes-usage.YARNBytes)
	usage.Applications, usage.Users = applications[:min(len(applications), listedShares)], users[:min(len(users), listedShares)]
	return usage
}

func largestFirst(shares map[string]Share) []Share {
	list := slices.AppendSeq([]Share{}, maps.Values(shares))
	slices.SortFunc(list, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return list
}
