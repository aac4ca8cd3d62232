package judge

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/verdict"
)

// SelfTestKind is what the exporter has tried.
type SelfTestKind uint8

// The kinds.
const (
	// SelfTestJava is the java of the JAVA_HOME that containers get.
	SelfTestJava SelfTestKind = iota
	// SelfTestExecutor is the LinuxContainerExecutor's setuid binary.
	SelfTestExecutor
	// SelfTestDir is a directory in which the NodeManager makes those of containers.
	SelfTestDir
	// selfTestExec is whether the setuid binary can execute a launch script in the local directories.
	selfTestExec
)

// SelfTest is something that the start of a container needs, and that the exporter can try itself.
type SelfTest struct {
	Kind SelfTestKind
	Path string
	// User is set if only that user's containers need it.
	User  string
	Fails bool
	// Changed is the last time at which a self-test that passes may have been mended.
	Changed time.Time
}

// A remount leaves no time behind. So a first observation takes one for the cure only of failures that have been over for this long.
const remountSlack = 20 * time.Second

// execHistory is when the local directories were last seen to be mounted noexec.
type execHistory struct{ allowedSince time.Time }

// next adds a self-test only under the LinuxContainerExecutor. The default one hands the script to bash, which noexec does not stop.
func (h execHistory) next(s *Snapshot, seen Observed) (execHistory, []SelfTest) {
	if s.Settings == nil || !s.Settings.Work.Setuid {
		return h, seen.SelfTests
	}
	closed := noExecDirs(s, seen)
	if len(closed) > 0 {
		h.allowedSince = s.Time
	} else if h.allowedSince.IsZero() {
		h.allowedSince = s.Time.Add(-remountSlack)
	}
	selfTest := SelfTest{Kind: selfTestExec, Path: strings.Join(closed, ", "), Fails: len(closed) > 0, Changed: h.allowedSince}
	return h, append(slices.Clip(seen.SelfTests), selfTest)
}

func noExecDirs(s *Snapshot, seen Observed) (paths []string) {
	for _, dir := range s.Dirs {
		if probed := seen.Dirs[dir.Location].Value; dir.Kind == verdict.Local && probed != nil && probed.NoExec {
			paths = append(paths, dir.Path)
		}
	}
	return paths
}

func (t SelfTest) isInFailedDir(dirs []Dir) bool {
	return t.Kind == SelfTestDir && slices.ContainsFunc(dirs, func(dir Dir) bool {
		return dir.State.Failed() && disk.Within(t.Path, filepath.Clean(dir.Location))
	})
}

// explains reports whether the failure is one that this self-test's fault would cause.
func (t SelfTest) explains(failure *ledger.Entry) bool {
	const cannotExecuteScript, cannotExecute, notFound = 7, 126, 127
	namesIt := func(quote condition.Quote) bool { return strings.Contains(quote.Whole(), t.Path) }
	switch t.Kind {
	case SelfTestJava:
		notRun := failure.Cause == ledger.ExitCode && (failure.ExitCode == cannotExecute || failure.ExitCode == notFound)
		return notRun && (failure.Output == "" || strings.Contains(failure.Output, t.Path))
	case selfTestExec:
		return failure.Cause == ledger.Launch && failure.ExitCode == cannotExecuteScript
	}
	isItsUsers := t.User == "" || t.User == failure.User
	return failure.Cause.BeforeCommand() && failure.Origin != ledger.OfJob && isItsUsers && slices.ContainsFunc(failure.Quotes, namesIt)
}

// withoutMended drops the failures whose cause has been mended since. One more failure after the change shows that it was no cure.
func withoutMended(entries ledger.Entries, selfTests []SelfTest) ledger.Entries {
	failures := entries.Failures()
	stillFails := func(failure *ledger.Entry) bool {
		return slices.ContainsFunc(selfTests, func(t SelfTest) bool { return t.Fails && t.explains(failure) })
	}
	for _, selfTest := range selfTests {
		explained := failures.Where(selfTest.explains)
		if !selfTest.Fails && len(explained) > 0 && selfTest.Changed.After(explained.Latest().Last) {
			entries = entries.Where(func(entry *ledger.Entry) bool { return !selfTest.explains(entry) || stillFails(entry) })
		}
	}
	return entries
}

// fault says what is wrong, and cure what to do.
func (t SelfTest) fault() (fault, cure string) {
	switch t.Kind {
	case SelfTestJava:
		return "their JAVA_HOME has no " + t.Path,
			"install Java there, or correct JAVA_HOME in hadoop-env.sh or yarn.nodemanager.admin-env and restart the NodeManager"
	case SelfTestExecutor:
		return "the NodeManager cannot run " + t.Path, "put the container-executor back, owned by root and the NodeManager's group, with mode 6050"
	case selfTestExec:
		return "the LinuxContainerExecutor cannot run their scripts on a noexec mount: " + t.Path, noExecCure
	}
	return "the NodeManager cannot write to " + t.Path, "give that directory back to the NodeManager's user, with mode 755"
}
