package ha

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
)

// A new process is slow while it starts. That is no pause of the one that lost its place.
func TestASlowRestartIsNoPause(t *testing.T) {
	const session = 10 * time.Second
	collects := func(started time.Time) func(*Failovers, *ResourceManager) {
		return func(f *Failovers, rm *ResourceManager) {
			f.NoteJVM(rm, at(120), api.JVM{GCSeconds: new(9.0)}, &api.Process{Started: started}, session)
		}
	}
	for name, test := range map[string]struct {
		happens func(*Failovers, *ResourceManager)
		want    FailoverCause
	}{
		"it is silent and goes on": {func(f *Failovers, rm *ResourceManager) {
			f.NoteTimeout(rm)
			f.NoteAnswer(rm, at(115))
		}, Pause},
		"it is killed, and is slow to answer": {func(f *Failovers, rm *ResourceManager) {
			f.NoteRefusal(rm, at(105))
			f.NoteTimeout(rm)
			f.NoteAnswer(rm, at(115))
		}, Restart},
		"it collects garbage":            {collects(at(0)), Pause},
		"its successor collects garbage": {collects(at(106)), Restart},
	} {
		f, rm := &Failovers{}, &ResourceManager{ID: "a", Process: api.Process{Started: at(0)}}
		f.NoteAnswer(rm, at(100))
		f.NoteJVM(rm, at(100), api.JVM{GCSeconds: new(1.0)}, nil, session)
		f.Observe(at(100), stall.Term{ID: "a", Started: at(0)}, nil, 2)
		f.Observe(at(110), stall.Term{ID: "b", Started: at(108)}, nil, 2)
		test.happens(f, rm)
		if got := f.recent[0].Cause; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
