package disk

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/internal/verdict"
)

// Faults that need a mount or another user are staged in e2e/judge and e2e/faults.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func threads(t *testing.T) *probe.Threads {
	t.Helper()
	threads, err := probe.NewThreads()
	must(t, err)
	return threads
}

func TestProbeLeavesNoTrace(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFile(t, filepath.Join(root, "file"), "", 0o644)
	must(t, os.Symlink("nowhere", filepath.Join(root, "dangling")))
	must(t, os.Symlink(".", filepath.Join(root, "link")))
	for path, want := range map[string]verdict.DirFacts{
		".": {}, "link": {}, "new/deeper": {Missing: true}, "file": {Access: verdict.NotDirectory}, "file/below": {Access: verdict.CannotCreate},
		"dangling": {Missing: true, Access: verdict.CannotCreate}, "dangling/below": {Missing: true, Access: verdict.CannotCreate},
	} {
		call := NewProber(filepath.Join(root, path), threads(t)).Start(&Round{Validator: true, WriteProbe: true, Ext4: &Ext4{}})
		<-call.Done
		seen := *call.Wait(t.Context()).Value
		if want.Access == "" && (seen.Facts.Space.Total == 0 || seen.MountPoint == "") {
			t.Errorf("%s: no filesystem in %+v", path, seen)
		}
		if want.Space = seen.Facts.Space; seen.Facts != want || len(seen.Hazards) > 0 {
			t.Errorf("%s: got %+v, want %+v", path, seen, want)
		}
	}
	if entries, _ := os.ReadDir(root); len(entries) != 3 {
		t.Errorf("the probes left %v", entries)
	}
}

func TestFstabMountPoint(t *testing.T) {
	const fstab = "# /dev/x /data1/yarn ext4\r\nUUID=1 / ext4 defaults 0 1\r\n\r\n/dev/b\t/data1/ xfs nofail\r\n/dev/c /data2 ext4 rw,noauto\n" +
		"/dev/d /my\\040disk ext4\n/srv /data3 none bind\n/dev/e none swap sw\n"
	for path, want := range map[string]string{
		"/data1/yarn/local": "/data1", "/data1": "/data1", "/data10/yarn": "/", "/data2/yarn": "/", "/my disk/yarn": "/my disk", "/data3/yarn": "/",
	} {
		if got := fstabMountPoint(fstab, path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestExt4Fault(t *testing.T) {
	for options, want := range map[string]string{
		"rw\nerrors=remount-ro\nemergency_ro\n": "emergency_ro", "rw\nshutdown\n": "shutdown", "rw\nusrjquota=shutdown\n": "", "": "",
	} {
		if got := faultAmong([]byte(options)); got != want {
			t.Errorf("%q: got %q, want %q", options, got, want)
		}
	}
}

func TestAWalkVisitsEveryEntryOnceAndFollowsNoLink(t *testing.T) {
	root := t.TempDir()
	const subdirs = walkBatch + 10
	for i := range subdirs {
		must(t, os.MkdirAll(fmt.Sprintf("%s/%d/below", root, i), 0o755))
	}
	must(t, os.Symlink(".", root+"/link"))
	visits := map[string]int{}
	walker{
		visit:      func(path string, _ fs.DirEntry) bool { visits[path]++; return path != root+"/0" },
		unlistable: func(path string, err error) { t.Errorf("%s: %v", path, err) },
	}.walk(t.Context(), root)
	if len(visits) != 2*subdirs || slices.Max(slices.Collect(maps.Values(visits))) != 1 || visits[root+"/0/below"] != 0 {
		t.Errorf("visited %d paths, want %d", len(visits), 2*subdirs)
	}
}

func TestAFullTableOfSharesKeepsTheLargest(t *testing.T) {
	holdings := map[string]Holding{}
	add(holdings, "large", Holding{User: "etl", Bytes: 5})
	for i := range 2 * maxTracked {
		add(holdings, strconv.Itoa(i), Holding{Bytes: 1})
	}
	add(holdings, "large", Holding{Bytes: 2})
	if got := holdings["large"]; got != (Holding{User: "etl", Bytes: 7}) || len(holdings) > maxTracked {
		t.Errorf("the largest of %d is %+v", len(holdings), got)
	}
}

func TestContentWatchNoticesAndRecovers(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink("nowhere", link))
	watch := WatchContent(t.Context(), filepath.Dir(link), 10*time.Millisecond, threads(t))
	<-watch.Walked
	if got := watch.Latest(); got != (Content{Complaint: "Can not read " + link}) {
		t.Fatalf("got %+v", got)
	}
	must(t, os.Remove(link))
	testenv.Eventually(t, "the complaint goes", func() bool { return watch.Latest() == Content{} })
}

func TestADirectoryThatIsALinkIsMeasuredButItsContentIsNotChecked(t *testing.T) {
	target, link := t.TempDir(), filepath.Join(t.TempDir(), "local")
	must(t, os.Symlink(target, link))
	must(t, os.Symlink("nowhere", filepath.Join(target, "dangling")))
	testenv.WriteFile(t, filepath.Join(target, "file"), strings.Repeat("x", 1<<20), 0o644)
	if got := checkContent(t.Context(), link); got != (Content{}) {
		t.Errorf("content check: %+v", got)
	}
	if usage := measure(t.Context(), t, target, link); usage.YARNBytes>>20 != 1 {
		t.Errorf("usage: %+v", usage)
	}
}
