package report

import (
	"encoding/json"
	"io"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/node/judge"
)

// WriteDigest writes what `cluster --workers` reads.
func WriteDigest(w io.Writer, s *judge.Snapshot) error {
	reply := digest.Digest{
		Healthy: s.Decision.Verdict.IsHealthy(), Ready: s.Readiness.Ready(), Headline: s.Status.Words(),
		HeadlineReason: shortText(statusReason(s)), Maintenance: s.Maintenance, Details: detailsOf(s),
	}
	// This route is served without the status page too, so it has no more of a condition than a notification has.
	for _, c := range conditionsOf(s) {
		reply.Conditions = append(reply.Conditions, condition.Condition{
			Name: c.Name, Blocks: c.Blocks, Since: c.Since, Summary: shortText(c.Summary), Quotes: c.Quotes[:min(1, len(c.Quotes))],
		})
	}
	return json.NewEncoder(w).Encode(reply)
}

func shortText(text string) string { return escape.Short(escape.Secrets(text), 300) }

func detailsOf(s *judge.Snapshot) *digest.Details {
	n := &s.NodeManager
	details := &digest.Details{Batches: digest.Batches(s.ForComparison(), s.Time), Filler: digest.NameOf(s.Filler())}
	if s.Containers.Totals != nil {
		details.Proven = &s.Containers.Proven
	}
	for _, service := range s.Shuffle {
		if service.Liveness == judge.Up {
			details.ShufflePorts = append(details.ShufflePorts, portNumber(service.Port))
		}
	}
	if n.Info == nil {
		return details
	}
	_, port, _ := net.SplitHostPort(n.Info.ID) // without one, the ResourceManager's list stands in
	details.Port, details.UpSeconds = portNumber(port), int32(s.Time.Sub(n.Started).Seconds())
	values := map[string]string{"the version of Hadoop": n.Info.Version, "the version of Java": n.JavaVersion, digest.ExporterVersion: version.Version}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	if s.Settings != nil && !s.Settings.ClientOnly && s.CannotJudge == nil {
		maps.Copy(values, s.Settings.Shared)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		details.Settings = append(details.Settings, digest.Setting{Key: digest.NameOf(key), Value: digest.NameOf(values[key])})
	}
	return details
}

func portNumber(text string) uint16 {
	port, _ := strconv.ParseUint(text, 10, 16) // 0 means unknown
	return uint16(port)
}
