package report

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/hadoop/api"
)

// WorkLines says how much capacity is lost, and who waits.
func (c Cluster) WorkLines() (lines []string) {
	if c.Capacity != nil {
		lines = append(lines, capacityText(*c.Capacity)+".")
	}
	if waiting := c.Waiting; waiting != nil {
		lines = append(lines, fmt.Sprintf("Pending: %s, %s.", counted(waiting.Applications, "application"), pendingText(waiting.Pending)))
		if oldest := waiting.Oldest; oldest != nil && oldest.Seconds != nil {
			lines = append(lines, fmt.Sprintf("The oldest ACCEPTED application, %s of user %s, was submitted %s ago. YARN says: %s",
				oldest.Application, oldest.User, secondsText(*oldest.Seconds), oldest.Reason))
		} else if oldest != nil {
			lines = append(lines, fmt.Sprintf("%s of user %s is ACCEPTED; its age takes view rights. YARN says: %s", oldest.Application, oldest.User, oldest.Reason))
		}
	}
	for _, partition := range c.Partitions {
		if len(c.Partitions) == 1 {
			break
		}
		line := "Partition " + partition.Name + ". " + capacityText(partition.Capacity)
		if partition.Pending != nil {
			line += "; pending: " + pendingText(*partition.Pending)
		}
		lines = append(lines, line+".")
	}
	return lines
}

func capacityText(c cluster.Capacity) string {
	size := func(nodes int, r api.Resources) string {
		return fmt.Sprintf("%s, %s, %s", counted(int64(nodes), "node"), bytesText(r.MemoryBytes), counted(r.VCores, "core"))
	}
	text := "Usable: " + size(c.UsableNodes, c.Usable)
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
