package cluster

import (
	"context"
	"syscall"
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/settings"
)

// A new process is slow while it starts. That is no pause of the one that lost its place.
func TestASlowRestartIsNoPause(t *testing.T) {
	polls := func(results ...error) func(*state) {
		return func(s *state) {
			for i, err := range results {
				s.noteAvailability(0, at(float64(105+5*i)), err)
			}
		}
	}
	collects := func(started time.Time) func(*state) {
		return func(s *state) {
			s.noteJVM(0, at(120), jvmReading{jvm: api.JVM{GCSeconds: new(9.0)}, process: &api.Process{Started: started}})
		}
	}
	for name, test := range map[string]struct {
		happens func(*state)
		want    FailoverCause
	}{
		"it is silent and goes on":            {polls(context.DeadlineExceeded, context.DeadlineExceeded, nil), Pause},
		"it is killed, and is slow to answer": {polls(syscall.ECONNREFUSED, context.DeadlineExceeded, nil), Restart},
		"it collects garbage":                 {collects(at(0)), Pause},
		"its successor collects garbage":      {collects(at(106)), Restart},
	} {
		s := &state{settings: &settings.Cluster{}}
		s.settings.Store.SessionTimeout = 10 * time.Second
		s.ResourceManagers, s.history = []ResourceManager{{ID: "a", process: api.Process{Started: at(0)}}}, make([]managerHistory, 1)
		s.noteAvailability(0, at(100), nil)
		s.noteJVM(0, at(100), jvmReading{jvm: api.JVM{GCSeconds: new(1.0)}})
		s.failovers.observe(at(100), stall.Term{ID: "a", Started: at(0)}, nil)
		s.failovers.observe(at(110), stall.Term{ID: "b", Started: at(108)}, nil)
		test.happens(s)
		if got := s.failovers.recent[0].Cause; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
