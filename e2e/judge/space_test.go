//go:build e2e

package judge

import (
	"fmt"
	"os"
	"sort"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/hadoop/release"
)

func spaceTrials() map[string]trial {
	return map[string]trial{
		"default limit":          defaultLimit,
		"fractional limit":       fractionalLimit,
		"limits clamped high":    limitsClampedHigh,
		"limits clamped low":     limitsClampedLow,
		"limit not a number":     limitNotANumber,
		"utilization watermarks": utilizationWatermarks,
		"free-space watermarks":  freeSpaceWatermarks,
		"utilization limit off":  utilizationLimitOff,
		"free-space limit off":   freeSpaceLimitOff,
		"checker off":            checkerOff,
	}
}

// hasHeadroom holds our headroom to the boundary that the NodeManager has just confirmed.
func (n *node) hasHeadroom(dir string, bytes float64) {
	n.t.Helper()
	if err := n.exporter.Scrape(n.t).Is(bytes, "yarn_dir_headroom_bytes", "path", dir); err != nil {
		n.t.Error(err)
	}
}

func defaultLimit(t *testing.T, c *cluster) {
	exact, tmpfs, ext4 := lab.Fuse(t), lab.Tmpfs(t, 40*lab.MiB), lab.Ext4(t, 64*lab.MiB)
	n := c.start(t, lab.Site{localDirs: exact.Path, logDirs: tmpfs.Path + "," + ext4.Path})
	n.judge("empty disks", healthy())

	// In float32, 4608 bytes less than a tenth of 100 GiB is still 90% used.
	const atLimit = 10*lab.GiB - 4608
	exact.LeaveFree(atLimit)
	n.judge("at the limit", healthy())
	n.hasHeadroom(exact.Path, 0)
	exact.LeaveFree(atLimit - 1)
	n.judge("a byte past the limit", unhealthy(overLimit(exact.Path, "90.0")))
	n.hasHeadroom(exact.Path, -1)
	exact.LeaveFree(atLimit)
	n.judge("back at the limit", healthy())
	exact.Resize(0, 0)
	n.judge("a filesystem without a size", healthy())

	tmpfs.LeaveFree(t, 4*lab.MiB)
	n.judge("tmpfs at the limit", healthy())
	tmpfs.LeaveFree(t, 4*lab.MiB-lab.Block)
	n.judge("tmpfs a block past the limit", healthy(overLimit(tmpfs.Path, "90.0")))

	// Two blocks either way, since an older NodeManager's test directory takes one for a moment.
	_, total := ext4.Space(t)
	tenth := total / 10 / lab.Block * lab.Block
	ext4.LeaveFree(t, tenth+3*lab.Block)
	n.judge("ext4 just within the limit", healthy(overLimit(tmpfs.Path, "90.0")))
	ext4.LeaveFree(t, tenth-2*lab.Block)
	n.judge("ext4 past the limit once root's reserve counts as used", unhealthy(overLimit(tmpfs.Path, "90.0"), overLimit(ext4.Path, "90.0")))
	tmpfs.LeaveFree(t, 0)
	ext4.LeaveFree(t, 0)
	n.judge("no block left", unhealthy(overLimit(tmpfs.Path, "90.0"), overLimit(ext4.Path, "90.0")))
	tmpfs.LeaveFree(t, 20*lab.MiB)
	ext4.LeaveFree(t, 20*lab.MiB)
	n.judge("space freed", healthy())
}

func fractionalLimit(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	n := c.start(t, lab.Site{localDirs: disk.Path, maxUtilization: " 9.87e1f\n"})
	for _, total := range []int{1_000_003, 52_710_469_632, 3_936_818_806_784, 17_929_374_605_312, 1<<53 + 12345} {
		disk.Resize(leastUsable(total, 98.7), total)
		n.judge(fmt.Sprintf("%d bytes at the limit", total), healthy())
		n.hasHeadroom(disk.Path, 0)
		disk.LeaveFree(leastUsable(total, 98.7) - 1)
		n.judge(fmt.Sprintf("%d bytes a byte past the limit", total), unhealthy(overLimit(disk.Path, "98.7")))
	}
}

func limitsClampedHigh(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	n := c.start(t, lab.Site{localDirs: disk.Path, maxUtilization: "150", lowUtilization: "200", minFree: "-5"})
	disk.LeaveFree(4097)
	n.judge("just under 100%", healthy())
	n.hasHeadroom(disk.Path, 0)
	disk.LeaveFree(4096)
	n.judge("rounded up to 100%", unhealthy(overLimit(disk.Path, "100.0")))
}

func limitsClampedLow(t *testing.T, c *cluster) {
	local, log := lab.Fuse(t), lab.Fuse(t)
	n := c.start(t, lab.Site{localDirs: local.Path, logDirs: log.Path, maxUtilization: "-1", lowUtilization: "50"})
	local.LeaveFree(leastUsable(100*lab.GiB, 0))
	n.judge("rounded down to 0%", healthy())
	local.LeaveFree(leastUsable(100*lab.GiB, 0) - 1)
	n.judge("just over 0%", unhealthy(overLimit(local.Path, "0.0")))
}

func limitNotANumber(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	n := c.start(t, lab.Site{localDirs: disk.Path, maxUtilization: "NaN"})
	disk.LeaveFree(4097)
	n.judge("just under 100%", healthy())
	disk.LeaveFree(4096)
	n.judge("rounded up to 100%", unhealthy(overLimit(disk.Path, "NaN")))
}

func utilizationWatermarks(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	fails, recovers := leastUsable(100*lab.GiB, 95)-1, leastUsable(100*lab.GiB, 80)
	disk.LeaveFree(fails + 1)
	dir := lab.Mkdir(t, disk.Path, "local")
	n := c.start(t, lab.Site{localDirs: dir, maxUtilization: "95", lowUtilization: "80"})
	n.judge("started between the marks", healthy())

	stillFull := pick(c, release.UtilizationWatermark, unhealthy(overLimit(dir, "80.0")), healthy())
	disk.LeaveFree(fails)
	n.judgeWithHistory("a byte past the high mark", unhealthy(overLimit(dir, pick(c, release.UtilizationWatermark, "80.0", "95.0"))))
	disk.LeaveFree(fails + 1)
	n.judgeWithHistory("back at the high mark", stillFull)
	disk.LeaveFree(recovers - 1)
	n.judgeWithHistory("a byte short of the low mark", stillFull)
	disk.LeaveFree(recovers)
	n.judge("at the low mark", healthy())
	disk.LeaveFree(recovers - 1)
	n.judge("between the marks after recovery", healthy())

	lab.Must(t, os.Chmod(dir, 0o555))
	n.judge("an error between the marks", unhealthy(directoryIsNot("writable", dir)))
	lab.Must(t, os.Chmod(dir, 0o755))
	n.judgeWithHistory("the error mended, still between the marks", stillFull)
}

func freeSpaceWatermarks(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	n := c.start(t, lab.Site{localDirs: disk.Path, maxUtilization: "99.5", minFree: "0x400", highFree: "02048"})
	disk.LeaveFree(lab.GiB)
	n.judge("at the minimum", healthy())
	n.hasHeadroom(disk.Path, 0)

	stillFull := pick(c, release.FreeSpaceWatermark, unhealthy(underLimit(disk.Path, "2048")), healthy())
	disk.LeaveFree(lab.GiB - 1)
	n.judgeWithHistory("a byte under the minimum", unhealthy(underLimit(disk.Path, pick(c, release.FreeSpaceWatermark, "2048", "1024"))))
	n.hasHeadroom(disk.Path, -1)
	disk.LeaveFree(2*lab.GiB - 1)
	n.judgeWithHistory("a byte short of the high mark", stillFull)
	disk.LeaveFree(2 * lab.GiB)
	n.judge("at the high mark", healthy())
	disk.LeaveFree(lab.GiB / 4)
	n.judge("past both limits", unhealthy(overLimit(disk.Path, "99.5")))
}

func utilizationLimitOff(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	n := c.start(t, lab.Site{localDirs: disk.Path, diskChecker + "disk-utilization-threshold.enabled": "FALSE", minFree: "1", highFree: "-1"})
	overDefault := unhealthy(overLimit(disk.Path, "90.0"))
	disk.Resize(lab.MiB, 1<<50)
	n.judge("100% used", pick(c, release.ThresholdSwitches, healthy(), overDefault))
	disk.LeaveFree(lab.MiB - 1)
	n.judge("under the free-space limit", pick(c, release.ThresholdSwitches, unhealthy(underLimit(disk.Path, "1")), overDefault))
}

func freeSpaceLimitOff(t *testing.T, c *cluster) {
	disk := lab.Fuse(t)
	n := c.start(t, lab.Site{
		localDirs: disk.Path, minFree: "100",
		diskChecker + "disk-free-space-threshold.enabled":  "false",
		diskChecker + "disk-utilization-threshold.enabled": "no", // not a boolean, so it stays on
	})
	disk.Resize(50*lab.MiB, 60*lab.MiB)
	n.judge("under the free-space limit", pick(c, release.ThresholdSwitches, healthy(), unhealthy(underLimit(disk.Path, "100"))))
	disk.LeaveFree(lab.MiB)
	n.judge("over the utilization limit", unhealthy(overLimit(disk.Path, "90.0")))
}

func checkerOff(t *testing.T, c *cluster) {
	disk := lab.Tmpfs(t, lab.MiB)
	disk.LeaveFree(t, 0)
	n := c.configure(t, lab.Site{logDirs: disk.Path, diskChecker + "enable": " false ", diskInterval: "0"})
	n.noChecks = true
	n.judgeStart("a full disk, and an interval that would be refused", healthy())
}

// leastUsable finds where to stage a boundary. The NodeManager, not this arithmetic, says that it is there.
func leastUsable(total int, percent float32) int {
	return sort.Search(total, func(usable int) bool {
		return 100-float32(100*(float32(usable)/float32(total))) <= percent
	})
}
