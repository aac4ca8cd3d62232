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
	Unhealthy  []ProblemCard
	Blocking   []condition.Condition
	Unknown    []ProblemCard
	Warnings   []condition.Condition
	Lesser     []ProblemCard
	FailingNow *Containers
	Crowded    []diskuse.Usage

	// These are over, or were never trouble, and come after.
	NotFailingNow *Containers
	Roomy         []diskuse.Usage
}

// Order is the same for the page and the text.
func (n Node) Order() (order Order) {
	_, conditions := split(n.Conditions, func(c condition.Condition) bool { return slices.Contains(n.ConditionsInCards, c.Name) })
	order.Blocking, order.Warnings = split(conditions, func(c condition.Condition) bool { return c.Blocks })
	deciding, lesser := split(n.Cards, func(c ProblemCard) bool { return c.Decides })
	order.Lesser = lesser
	if n.Status == condition.Unhealthy {
		order.Unhealthy = deciding
	} else {
		order.Unknown = deciding
	}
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
