package report

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/hadoop/api"
)

// WorkLines says how much capacity is lost, and who waits.
func (c Cluster) WorkLines() (lines []string) {
	if c.Capacity != nil {
		lines = append(lines, capacityText(*c.Capacity)+".")
	}
	if waiting := c.Waiting; waiting != nil {
		applications := max(waiting.Applications, int64(waiting.NotRunning))
		if applications+waiting.Containers == 0 {
			lines = append(lines, "Nothing is pending.")
		} else {
			lines = append(lines, fmt.Sprintf("Pending: %s, %s.", counted(applications, "application"), pendingText(waiting.Pending)))
		}
		if len(c.Partitions) == 1 && isFull(c.Partitions[0]) {
			lines = append(lines, "The cluster is full, so work waits its turn.")
		}
		if oldest := waiting.Oldest; oldest != nil && oldest.Seconds != nil {
			lines = append(lines, fmt.Sprintf("The oldest, %s of user %s, is %s, and was submitted %s ago.%s",
				oldest.Application, oldest.User, oldest.State, secondsText(*oldest.Seconds), yarnSays(oldest.Reason)))
		} else if oldest != nil {
			lines = append(lines, fmt.Sprintf("%s of user %s is %s. Its age is unknown: the exporter may not view this application.%s",
				oldest.Application, oldest.User, oldest.State, yarnSays(oldest.Reason)))
		}
	}
	for _, partition := range c.Partitions {
		if len(c.Partitions) == 1 {
			break
		}
		line := "Partition " + partition.Name + ". " + capacityText(partition.Capacity)
		if partition.Pending != nil && partition.Pending.Containers > 0 {
			line += "; pending: " + pendingText(*partition.Pending)
		}
		if isFull(partition) {
			line += "; it is full"
		}
		lines = append(lines, line+".")
	}
	return lines
}

func isFull(p work.Partition) bool {
	return p.Full && p.UsableNodes > 0 && p.Pending != nil && p.Pending.Containers > 0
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
		text += fmt.Sprintf("; in use: %s (%d%%)", bytesText(c.UsedBytes), 100*c.UsedBytes/c.Usable.MemoryBytes)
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
