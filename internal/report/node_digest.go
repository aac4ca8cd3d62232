package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"strconv"

	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/incident"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/webclient"
)

// WriteDigest writes what `cluster --workers` reads.
func WriteDigest(w io.Writer, s *judge.Snapshot) error {
	return json.NewEncoder(w).Encode(digest.Digest{
		Version: version.Version, Healthy: s.Decision.Verdict.IsHealthy(), Ready: s.Ready(),
		Headline: s.Status.Words(), HeadlineReason: digest.Sentence(statusReason(s)), Cause: causeOfUnknown(s),
		Maintenance: s.Maintenance, Conditions: digest.Conditions(s.Conditions, s.Host), Details: detailsOf(s),
	})
}

// causeOfUnknown leaves out all that is particular to this host.
func causeOfUnknown(s *judge.Snapshot) string {
	if s.Status != condition.Unknown {
		return ""
	}
	return fmt.Sprint(s.Decision.Reasons, webclient.CauseOf(s.NodeManager.InfoErr), s.HasUnresponsiveDir())
}

func detailsOf(s *judge.Snapshot) digest.Details {
	n := &s.NodeManager
	work := s.ForComparison()
	details := digest.Details{Batches: digest.Batches(work, s.Time), Fetches: digest.Fetches(work, s.Time), Filler: digest.Name(s.Filler())}
	details.Failures = incident.FailuresIn(s.Containers.Recent, s.Time)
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
	values := map[string]string{"the version of Hadoop": n.Info.Version, "the version of Java": n.JavaVersion}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	if s.Settings != nil && !s.Settings.ClientOnly && s.CannotJudge == nil {
		maps.Copy(values, s.Settings.Shared)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		details.Settings = append(details.Settings, digest.Setting{Key: digest.Name(key), Value: digest.Name(values[key])})
	}
	return details
}

func portNumber(text string) uint16 {
	port, _ := strconv.ParseUint(text, 10, 16) // 0 means unknown
	return uint16(port)
}
