package disk

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/testenv"
)

func measure(ctx context.Context, t *testing.T, mountPoint string, dirs ...string) Measurement {
	t.Helper()
	measurement, measured := (&Meter{MountPoint: mountPoint, Threads: threads(t)}).Measure(ctx, dirs)
	if !measured {
		t.Fatal("a new meter is busy")
	}
	return measurement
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
	must(t, os.Symlink(filepath.Dir(write("hdfs/block", 3)), big+".link"))
	dirs := []string{filepath.Join(root, "local"), filepath.Join(root, "local/logs"), filepath.Join(root, "local")}

	usage := measure(t.Context(), t, root, dirs...).Usage(Measurement{}, nil)
	got := append(usage.Applications, usage.Users...) //nolint:gocritic // one list to compare
	for i := range got {
		got[i].Bytes >>= 20
	}
	want := []Share{{"application_1_0002", "etl", 5, 0}, {"application_1_0001", "bi", 2, 0}, {"etl", "", 5, 0}, {"bi", "", 3, 0}}
	if diff := cmp.Diff(want, got); diff != "" || usage.YARNBytes>>20 != 8 || usage.OtherBytes < 3<<20 || usage.TimedOut {
		t.Errorf("%s\n%+v", diff, usage)
	}

	over, cancel := context.WithCancel(t.Context())
	cancel()
	if usage := measure(over, t, root, dirs...).Usage(Measurement{}, nil); !usage.TimedOut || usage.YARNBytes != 0 {
		t.Errorf("with no time: %+v", usage)
	}
}

func TestAWalkHasIdlePriorityAndGivesItBack(t *testing.T) {
	class := func() uintptr {
		priority, _, _ := unix.Syscall(unix.SYS_IOPRIO_GET, 1, 0, 0)
		return priority >> 13
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	before, during := class(), uintptr(0)
	if atIdlePriority(func() { during = class() }); during != 3 || class() != before {
		t.Errorf("the class went from %d to %d to %d", before, during, class())
	}
}

func TestWhoIsBlamed(t *testing.T) {
	type disk struct{ steady, writer, other int64 } // in MiB
	measured := func(second int64, d disk) Measurement {
		return Measurement{
			usage: Usage{Time: time.Unix(second, 0), YARNBytes: (d.steady + d.writer) << 20, UsedBytes: (d.steady + d.writer + d.other) << 20, OtherBytes: d.other << 20}, users: map[string]Share{},
			applications: map[string]Share{"steady": {"steady", "ann", d.steady << 20, 0}, "writer": {"writer", "", d.writer << 20, 0}},
		}
	}
	for want, test := range map[string][2]disk{
		"writer of user bob holds 30 MiB and adds 2.0 MiB/s": {{100, 10, 0}, {100, 30, 0}},
		"steady of user ann holds 100 MiB":                   {{100, 10, 5}, {100, 10, 5}},
		"150 MiB of 180 MiB is not YARN's":                   {{20, 10, 100}, {20, 10, 150}},
		"110 MiB of 140 MiB is in YARN's directories; of the applications, steady of user ann holds 100 MiB":                {{100, 10, 0}, {100, 10, 30}},
		"170 MiB of 180 MiB is not YARN's; of the growing applications, writer of user bob holds 10 MiB and adds 1.0 MiB/s": {{0, 0, 170}, {0, 10, 170}},
	} {
		if got := measured(10, test[1]).Usage(measured(0, test[0]), map[string]string{"writer": "bob"}).Clause(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
