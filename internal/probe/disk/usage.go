package disk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// listedShares is how many applications, users and unreadable paths a Usage names.
const listedShares = 5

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

// survey is a Usage in the making. It has a lock because a walk on a hung mount outlives its reader.
type survey struct {
	mu           sync.Mutex
	usage        Usage
	applications map[string]int64
	// userCaches holds what users have outside any application.
	userCaches map[string]int64
	owners     map[string]string
	linked     map[uint64]bool
}

// MeasureUsage adds up YARN's directories on one filesystem, and returns what it has when the context ends.
func MeasureUsage(ctx context.Context, mountPoint string, dirs []string) Usage {
	s := &survey{
		usage:        Usage{MountPoint: mountPoint, Unreadable: []string{}},
		applications: map[string]int64{}, userCaches: map[string]int64{}, owners: map[string]string{}, linked: map[uint64]bool{},
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		var fs unix.Statfs_t
		if unix.Statfs(mountPoint, &fs) == nil {
			s.mu.Lock()
			s.usage.UsedBytes = int64(fs.Blocks-fs.Bfree) * fs.Frsize
			s.mu.Unlock()
		}
		dirs := slices.Compact(slices.Sorted(slices.Values(dirs)))
		for _, dir := range dirs {
			s.walk(ctx, dir, dirs)
		}
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
	return s.result(ctx.Err() != nil)
}

// walk stays on the root's device and out of the other roots, which may lie inside it.
func (s *survey) walk(ctx context.Context, root string, roots []string) {
	var device uint64
	_ = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error { // the slash follows a root that is a link
		var stat unix.Stat_t
		if err == nil {
			err = unix.Lstat(path, &stat)
		}
		device = cmp.Or(device, stat.Dev)
		switch {
		case ctx.Err() != nil:
			return fs.SkipAll
		case err != nil:
			s.miss(path, err)
		case entry.IsDir() && (stat.Dev != device || slices.Contains(roots, path)):
			return fs.SkipDir
		default:
			s.count(strings.TrimPrefix(path, root+"/"), &stat)
		}
		return nil
	})
}

func (s *survey) miss(path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !errors.Is(err, fs.ErrNotExist) {
		if s.usage.UnreadableCount++; s.usage.UnreadableCount <= listedShares {
			s.usage.Unreadable = append(s.usage.Unreadable, path)
		}
	}
}

// count knows usercache/USER/appcache/APPLICATION in a local directory, and APPLICATION in a log directory.
func (s *survey) count(relative string, stat *unix.Stat_t) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stat.Nlink > 1 && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		if s.linked[stat.Ino] {
			return
		}
		s.linked[stat.Ino] = true
	}
	bytes := stat.Blocks * 512
	s.usage.YARNBytes += bytes
	switch parts := strings.SplitN(relative, "/", 5); {
	case len(parts) >= 4 && parts[0] == "usercache" && parts[2] == "appcache":
		s.applications[parts[3]] += bytes
		s.owners[parts[3]] = parts[1]
	case len(parts) >= 2 && parts[0] == "usercache":
		s.userCaches[parts[1]] += bytes
	case strings.HasPrefix(parts[0], "application_"):
		s.applications[parts[0]] += bytes
	}
}

func (s *survey) result(timedOut bool) Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	users := maps.Clone(s.userCaches)
	for application, user := range s.owners {
		users[user] += s.applications[application]
	}
	usage := s.usage
	usage.TimedOut, usage.OtherBytes = timedOut, max(0, usage.UsedBytes-usage.YARNBytes)
	usage.Applications, usage.Users = largest(s.applications, s.owners), largest(users, nil)
	return usage
}

func largest(sizes map[string]int64, owners map[string]string) []Share {
	shares := make([]Share, 0, len(sizes))
	for name, bytes := range sizes {
		shares = append(shares, Share{name, owners[name], bytes})
	}
	slices.SortFunc(shares, func(a, b Share) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return shares[:min(len(shares), listedShares)]
}
