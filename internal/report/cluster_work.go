package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/hadoop/api"
)

// WorkLines says how much capacity is lost, and who waits.
func (c Cluster) WorkLines() (lines []string) {
	capacity, partitions := c.Capacity, c.Partitions
	if capacity == nil {
		capacity, partitions = c.lastCapacity, c.lastPartitions
	}
	if capacity != nil {
		lines = append(lines, capacityText(*capacity)+".")
	}
	if waiting := c.Waiting; waiting != nil {
		applications := max(waiting.Applications, int64(waiting.NotRunning))
		if applications+waiting.Containers == 0 {
			lines = append(lines, "Nothing is pending.")
		} else {
			lines = append(lines, fmt.Sprintf("Pending: %s, %s.", counted(applications, "application"), pendingText(waiting.Pending)))
		}
		if len(partitions) == 1 && isFull(partitions[0]) {
			lines = append(lines, "The cluster is full"+scarceResource(partitions[0].Capacity)+".")
		}
		if oldest := waiting.Oldest; oldest != nil && oldest.Seconds != nil {
			lines = append(lines, fmt.Sprintf("The oldest, %s of user %s, is %s, and was submitted %s ago.%s",
				oldest.Application, oldest.User, oldest.State, secondsText(*oldest.Seconds), yarnSays(oldest.Reason)))
		} else if oldest != nil {
			lines = append(lines, fmt.Sprintf("%s of user %s is %s. Its age is unknown: the exporter may not view this application.%s",
				oldest.Application, oldest.User, oldest.State, yarnSays(oldest.Reason)))
		}
	}
	for _, partition := range partitions {
		if len(partitions) == 1 {
			break
		}
		line := "Partition " + partition.Name + ". " + capacityText(partition.Capacity)
		if partition.Pending != nil && partition.Pending.Containers > 0 {
			line += "; pending: " + pendingText(*partition.Pending)
		}
		if isFull(partition) {
			line += "; it is full" + scarceResource(partition.Capacity)
		}
		lines = append(lines, line+".")
	}
	return lines
}

func isFull(p work.Partition) bool {
	return p.Full && p.UsableNodes > 0 && p.Pending != nil && p.Pending.Containers > 0
}

// scarceResource is empty for memory, which is the usual one.
func scarceResource(c work.Capacity) string {
	if c.UsedVCores == c.Usable.VCores && c.UsedBytes < c.Usable.MemoryBytes {
		return " of cores"
	}
	return ""
}

// Waits has the first few reasons.
func (c Cluster) Waits() []work.Wait {
	const shown = 10
	waits := cmp.Or(c.Waiting, &work.Waiting{}).Waits
	return waits[:min(len(waits), shown)]
}

// WaitText follows the application's id.
func (Cluster) WaitText(w work.Wait) string {
	text := fmt.Sprintf("of user %s in queue %s waits because %s.", w.User, w.Queue, w.Why)
	if !w.Since.IsZero() {
		text += " It has got no container since " + clock(w.Since) + "."
	}
	if w.Count > 1 {
		text += fmt.Sprintf(" %s there alike.", english.Plural(w.Count-1, "more waits", "more wait"))
	}
	return text
}

func (c Cluster) waitLines() (lines []string) {
	for _, w := range c.Waits() {
		lines = append(lines, w.Application+" "+c.WaitText(w))
	}
	return lines
}

// RecentFailures is one user's applications that have failed alike.
type RecentFailures struct {
	User   string    `json:"user"`
	Count  int       `json:"count"`
	Last   time.Time `json:"last"`
	Reason string    `json:"reason"`
	// Application is the latest. It is absent for submissions that were refused at once.
	Application string `json:"application,omitempty"`
}

func recentFailuresOf(waiting *work.Waiting, to reader) (list []RecentFailures) {
	for _, group := range cmp.Or(waiting, &work.Waiting{}).RecentFailures() {
		list = append(list, RecentFailures{group.User, group.Count, group.Reason.Time, to.quote(group.Reason).Text, group.Application})
	}
	return list
}

func (c Cluster) recentFailureLines() (lines []string) {
	for _, f := range c.RecentFailures {
		lines = append(lines, fmt.Sprintf("%d of user %s, the last at %s (%s): %s", f.Count, f.User, clock(f.Last), cmp.Or(f.Application, "refused at once"), f.Reason))
	}
	return lines
}

func yarnSays(reason string) string {
	if reason == "" {
		return ""
	}
	return " YARN says: " + reason
}

// UnregisteredAMs has the oldest few.
func (c Cluster) UnregisteredAMs() []work.Accepted {
	const shown = 5
	if c.Waiting == nil {
		return nil
	}
	return c.Waiting.Unregistered[:min(len(c.Waiting.Unregistered), shown)]
}

func (c Cluster) unregisteredLines() (lines []string) {
	for _, app := range c.UnregisteredAMs() {
		lines = append(lines, fmt.Sprintf("%s of user %s: its ApplicationMaster was launched on %s and has not registered. Its log: %s",
			app.Application, app.User, cmp.Or(app.Host, "a node"), cmp.Or(app.Log, "unknown, as the exporter may not view this application")))
	}
	return lines
}

func capacityText(c work.Capacity) string {
	size := func(nodes int, r api.Resources) string {
		return fmt.Sprintf("%s, %s, %s", counted(int64(nodes), "node"), bytesText(r.MemoryBytes), counted(r.VCores, "core"))
	}
	text := "Usable: " + size(c.UsableNodes, c.Usable)
	if c.Usable.MemoryBytes > 0 {
		text += fmt.Sprintf("; in use: %s (%d%%), %s", bytesText(c.UsedBytes), 100*c.UsedBytes/c.Usable.MemoryBytes, counted(c.UsedVCores, "core"))
	}
	if c.LostNodes > 0 {
		text += "; lost: " + size(c.LostNodes, c.Lost)
	}
	if c.UnsizedNodes > 0 {
		text += fmt.Sprintf(" (the size of %d is unknown)", c.UnsizedNodes)
	}
	return text
}

func pendingText(p api.Pending) string {
	if p.MemoryBytes == nil {
		return counted(p.Containers, "container")
	}
	return counted(p.Containers, "container") + ", " + bytesText(*p.MemoryBytes)
}

func counted(count int64, noun string) string { return english.Plural(int(count), noun, "") }
