package disk

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/testenv"
)

// Faults that need a mount or another user are staged in e2e/judge and e2e/faults.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProbeLeavesNoTrace(t *testing.T) {
	root := t.TempDir()
	testenv.WriteFile(t, filepath.Join(root, "file"), "", 0o644)
	must(t, os.Symlink("nowhere", filepath.Join(root, "dangling")))
	must(t, os.Symlink(".", filepath.Join(root, "link")))
	for path, want := range map[string]health.DirFacts{
		".": {}, "link": {}, "new/deeper": {Missing: true}, "file": {Access: health.NotDirectory}, "file/below": {Access: health.CannotCreate},
		"dangling": {Missing: true, Access: health.CannotCreate}, "dangling/below": {Missing: true, Access: health.CannotCreate},
	} {
		seen, _ := NewProber(filepath.Join(root, path)).Start(NewRound(true, true)).Wait(t.Context(), time.Minute)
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

func TestExt4Faults(t *testing.T) {
	const mountinfo = "30 1 7:0 / /a rw,relatime - ext4 /dev/loop0 rw,errors=remount-ro,emergency_ro\n" +
		"31 1 259:12 / /b rw shared:1 - ext4 /dev/nvme1n1 rw,shutdown\n32 1 7:2 / /shutdown rw - ext4 /dev/loop2 rw\n"
	want := map[uint64]string{unix.Mkdev(7, 0): "emergency_ro", unix.Mkdev(259, 12): "shutdown"}
	if diff := cmp.Diff(want, ext4Faults([]byte(mountinfo))); diff != "" {
		t.Error(diff)
	}
}

func TestContentWatchNoticesAndRecovers(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink("nowhere", link))
	watch := WatchContent(t.Context(), filepath.Dir(link), 10*time.Millisecond)
	<-watch.Walked
	if complaint, pending := watch.Result(); complaint != "Can not read "+link || pending {
		t.Fatalf("got %q, %t", complaint, pending)
	}
	must(t, os.Remove(link))
	testenv.Eventually(t, "the complaint goes", func() bool { complaint, _ := watch.Result(); return complaint == "" })
}

func TestMeasureUsage(t *testing.T) {
	root := t.TempDir()
	write := func(path string, mebibytes int) string {
		return testenv.WriteFile(t, filepath.Join(root, path), strings.Repeat("x", mebibytes<<20), 0o644)
	}
	big := write("local/usercache/etl/appcache/application_1_0002/output/file.out", 4)
	must(t, os.Link(big, big+".again"))
	write("local/logs/application_1_0002/container_1/stdout", 1)
	write("local/usercache/bi/appcache/application_1_0001/spill", 2)
	write("local/usercache/bi/filecache/10/job.jar", 1)
	write("hdfs/block", 3)
	dirs := []string{filepath.Join(root, "local"), filepath.Join(root, "local/logs"), filepath.Join(root, "local")}

	usage := MeasureUsage(t.Context(), root, dirs)
	got := append(usage.Applications, usage.Users...) //nolint:gocritic // one list to compare
	for i := range got {
		got[i].Bytes >>= 20
	}
	want := []Share{{"application_1_0002", "etl", 5}, {"application_1_0001", "bi", 2}, {"etl", "", 5}, {"bi", "", 3}}
	if diff := cmp.Diff(want, got); diff != "" || usage.YARNBytes>>20 != 8 || usage.OtherBytes < 3<<20 || usage.TimedOut {
		t.Errorf("%s\n%+v", diff, usage)
	}

	over, cancel := context.WithCancel(t.Context())
	cancel()
	if usage := MeasureUsage(over, root, dirs); !usage.TimedOut || usage.YARNBytes != 0 {
		t.Errorf("with no time: %+v", usage)
	}
}
