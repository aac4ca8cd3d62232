package judge

import (
	"cmp"
	"errors"
	"time"

	"yarn_health_exporter/internal/hadoop/settings"
)

// Shuffle is one shuffle service's answer.
type Shuffle struct {
	settings.AuxService
	Liveness Liveness
	Err      error
	Duration time.Duration
	// DownSince is zero unless it is down, and has answered before.
	DownSince time.Time
}

func (s *Snapshot) addShuffle(seen Observed) {
	var longest time.Duration
	var all error
	for i, reply := range seen.Shuffle {
		target := seen.Config.Shuffle[i]
		err := unknownIfPortGuessed(seen.Config, target.Result(reply.Err))
		s.Shuffle = append(s.Shuffle, Shuffle{AuxService: target.AuxService, Liveness: livenessAfter(err), Err: err, Duration: reply.Took})
		longest, all = max(longest, reply.Took), errors.Join(all, err)
	}
	if s.Enabled.Shuffle && s.Settings != nil {
		s.addCollector("shuffle", longest, all)
	}
}

// ShuffleOutages has each service that has ever answered, and since when it is down. One that never has holds no output.
type ShuffleOutages map[string]time.Time

// addTo returns the outages after this observation. Time in maintenance is no part of one.
func (before ShuffleOutages) addTo(s *Snapshot, seen Observed) ShuffleOutages {
	after := ShuffleOutages{}
	for i := range s.Shuffle {
		service := &s.Shuffle[i]
		since, hasAnswered := before[service.Name]
		// After a reboot the exporter is new, and only the log shows that the dead NodeManager had work, and until when it ran.
		if n := &s.NodeManager; !hasAnswered && n.Liveness == Down && n.PID == 0 && !n.Log.LastAccepted.IsZero() {
			since, hasAnswered = seen.Log.Value.Log.LastRecord, true
		}
		switch {
		case service.Liveness == Up:
			after[service.Name] = time.Time{}
		case hasAnswered && !s.Maintenance.IsZero():
			after[service.Name] = time.Time{}
		case hasAnswered && service.Liveness == Down:
			service.DownSince = cmp.Or(since, s.Time)
			after[service.Name] = service.DownSince
		case hasAnswered:
			after[service.Name] = since
		}
	}
	return after
}
