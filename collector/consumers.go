package collector

import (
	"slices"
	"strconv"

	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/judge"

	"github.com/prometheus/client_golang/prometheus"
)

// consumers is what fills the disks that are in trouble.
type consumers struct {
	bytes, growth, filler, other Metric
}

func newConsumers(c *catalog) consumers {
	return consumers{
		bytes: c.gauge("yarn_node_disk_consumer_bytes", "What the largest and the fastest growing applications held on the disks that are near YARN's limit or heading there. "+
			"Each metric of what fills a disk stays for 30 minutes after the trouble.", "application", "user"),
		growth: c.gauge("yarn_node_disk_consumer_growth_bytes_per_second", "How fast an application's files on a disk in trouble grew between the last two walks.", "application", "user"),
		filler: c.gauge("yarn_node_disk_filler_info", "1 for an application that accounts for most of the growth, or of the content, of a disk in trouble.", "application", "user"),
		other: c.gauge("yarn_node_disk_other_bytes", "What the disks in trouble held outside YARN's directories. With partial=\"true\", "+
			"it includes files of YARN's that could not be read.", "partial"),
	}
}

func (m consumers) Update(s *judge.Snapshot, ch chan<- prometheus.Metric) {
	if len(s.Usage) == 0 {
		return
	}
	for _, share := range diskuse.Consumers(s.Usage) {
		m.bytes.send(ch, float64(share.Bytes), share.Name, share.User)
		if share.BytesPerSecond > 0 {
			m.growth.send(ch, float64(share.BytesPerSecond), share.Name, share.User)
		}
	}
	var other int64
	blamed := map[string]bool{}
	for _, usage := range s.Usage {
		other += usage.OtherBytes
		if filler := usage.Filler; filler != nil && !blamed[filler.Name] {
			blamed[filler.Name] = true
			m.filler.send(ch, 1, filler.Name, filler.User)
		}
	}
	m.other.send(ch, float64(other), strconv.FormatBool(slices.ContainsFunc(s.Usage, diskuse.Usage.Partial)))
}
