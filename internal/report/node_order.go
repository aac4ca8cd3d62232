package report

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/verdict"
)

// failingTime is how long after the last failure the containers still count as present trouble.
const failingTime = 5 * time.Minute

// Order sorts a worker's report by what the reader needs first.
type Order struct {
	// These are what is wrong now, the worst first. They come before the tables of directories and scripts.
	Blocking   []condition.Condition
	Deciding   []Problem
	Warnings   []condition.Condition
	Lesser     []Problem
	FailingNow *Containers
	Crowded    []diskuse.Usage

	// These are over, or were never trouble, and come after.
	NotFailingNow *Containers
	Roomy         []diskuse.Usage
}

// Order is the same for the page and the text.
func (n Node) Order() (order Order) {
	order.Blocking, order.Warnings = split(n.Conditions, func(c condition.Condition) bool { return c.Blocks })
	order.Deciding, order.Lesser = split(n.Problems, func(p Problem) bool { return p.Decides })
	order.Crowded, order.Roomy = split(n.Usage, n.isCrowded)
	if n.Containers != nil && slices.ContainsFunc(n.Containers.Failures, func(f Failures) bool { return n.Time.Sub(f.Last) < failingTime }) {
		order.FailingNow = n.Containers
	} else {
		order.NotFailingNow = n.Containers
	}
	return order
}

// isCrowded reports whether the disk is past YARN's limit now, or heading there.
func (n Node) isCrowded(usage diskuse.Usage) bool {
	return slices.ContainsFunc(n.Dirs, func(dir Dir) bool {
		isFilling := dir.Space != nil && dir.TimeToLimitSeconds > 0
		return dir.MountPoint == usage.MountPoint && (dir.State == verdict.Full || isFilling)
	})
}
