package verdict

import (
	"math"
	"sort"
	"strconv"
	"strings"
)

const mebibyte = 1 << 20

// Space is a filesystem's size and what an unprivileged user can still write to it, in bytes.
type Space struct {
	Total, Usable int64
}

// UsedPercent rounds to float32 after each step, as the NodeManager does. A size of 0 gives NaN.
func (s Space) UsedPercent() float32 {
	freeShare := float32(float32(s.Usable) / float32(s.Total))
	return 100 - float32(100*freeShare) // the conversion forbids a fused multiply-add
}

// Mark is one watermark: the limits that a directory has to stay within.
type Mark struct {
	MaxUsedPercent float32
	MinFreeMB      int64
}

// Limits say when a directory is full.
type Limits struct {
	CheckUtilization, CheckFreeSpace bool
	// Fail applies to a good directory, Recover to one that has failed.
	Fail, Recover Mark
}

func (l Limits) overUtilization(space Space, mark Mark) bool {
	used := space.UsedPercent()
	return l.CheckUtilization && (used > mark.MaxUsedPercent || used >= 100)
}

func (l Limits) check(space Space, mark Mark) Fault {
	switch {
	case l.overUtilization(space, mark):
		return Fault{Utilization, "used space above threshold of " + JavaFloat(mark.MaxUsedPercent) + "%"}
	case l.CheckFreeSpace && space.Usable/mebibyte < mark.MinFreeMB:
		return Fault{FreeSpace, "free space below limit of " + strconv.FormatInt(mark.MinFreeMB, 10) + "MB"}
	}
	return Fault{}
}

// Headroom is how many bytes can be written before the mark is passed. It is negative past the mark.
func (l Limits) Headroom(space Space, mark Mark) int64 {
	// A search over the check itself is exact to the byte, which a formula is not after float32 rounding.
	needed := int64(sort.Search(int(space.Total), func(usable int) bool {
		return !l.overUtilization(Space{space.Total, int64(usable)}, mark)
	}))
	if l.CheckFreeSpace {
		needed = max(needed, min(mark.MinFreeMB, math.MaxInt64/mebibyte)*mebibyte)
	}
	return space.Usable - needed
}

// JavaFloat writes a number as Java's Float.toString does.
func JavaFloat(value float32) string {
	format := byte('f')
	if size := math.Abs(float64(value)); size != 0 && (size < float64(float32(1e-3)) || size >= 1e7) {
		format = 'E'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(float64(value), format, -1, 32), "E")
	if !strings.ContainsAny(digits, ".NI") {
		digits += ".0"
	}
	if power, _ := strconv.Atoi(exponent); scientific {
		return digits + "E" + strconv.Itoa(power)
	}
	return digits
}
