package node

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// maxTriedUsers bounds the work of a scrape while the containers of very many users fail.
const maxTriedUsers = 10

// runSelfTests tries what the start of a container needs, as far as that leaves no trace. recent are the ledger's entries.
func runSelfTests(node *settings.Node, recent ledger.Entries) (selfTests []judge.SelfTest) {
	if home := node.Work.JavaHome; home != "" {
		selfTests = append(selfTests, tryProgram(judge.SelfTestJava, filepath.Join(home, "bin", "java")))
	}
	if executor := node.Work.Executor; executor != "" {
		selfTests = append(selfTests, tryProgram(judge.SelfTestExecutor, executor))
	}
	failed := recent.Where(func(entry *ledger.Entry) bool { return entry.Cause.BeforeCommand() })
	names, users := []string{"usercache"}, failed.Users()
	if len(failed) > 0 {
		names = append(names, "nmPrivate", "filecache")
	}
	if node.Work.Setuid { // the users' directories are their own
		users = nil
	}
	for _, localDir := range node.Locations(verdict.Local) {
		for _, name := range names {
			selfTests = append(selfTests, tryDir(filepath.Join(localDir, name), ""))
		}
		for _, user := range users[:min(len(users), maxTriedUsers)] {
			if filepath.Base(user) == user && filepath.IsLocal(user) {
				selfTests = append(selfTests, tryDir(filepath.Join(localDir, "usercache", user), user))
			}
		}
	}
	return selfTests
}

func tryProgram(kind judge.SelfTestKind, path string) judge.SelfTest {
	err := unix.Access(path, unix.X_OK)
	selfTest := judge.SelfTest{Kind: kind, Path: path, Fails: errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EACCES)}
	// A program comes back as a file, or with the directory or link that is its home.
	changes := []time.Time{changed(path), changed(filepath.Dir(path)), changed(filepath.Dir(filepath.Dir(path)))}
	selfTest.Changed = slices.MaxFunc(changes, time.Time.Compare)
	return selfTest
}

func tryDir(path, user string) judge.SelfTest {
	selfTest := judge.SelfTest{Kind: judge.SelfTestDir, Path: path, User: user}
	var stat unix.Stat_t
	if errors.Is(unix.Stat(path, &stat), unix.ENOENT) { // the NodeManager makes it anew
		selfTest.Changed = changed(filepath.Dir(path))
		return selfTest
	}
	// Containers run as the NodeManager's user, so a job can close its own user's directory. It cannot give that away.
	jobCouldClose := user != "" && int(stat.Uid) == os.Geteuid()
	err := unix.Access(path, unix.W_OK|unix.X_OK)
	selfTest.Fails = !jobCouldClose && (errors.Is(err, unix.EACCES) || errors.Is(err, unix.EPERM))
	if err == nil {
		selfTest.Changed = time.Unix(stat.Ctim.Unix())
	}
	return selfTest
}

// changed is when the file, its owner or its mode last changed. It is zero if that is unknown.
func changed(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}
