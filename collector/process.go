package collector

import (
	"runtime"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/procfs"
)

// process is the exporter's own use of the machine. It has the usual names, from two looks at /proc:
// the library's process and Go collectors read much more on every scrape.
type process struct {
	cpu, resident, started, descriptors, goroutines, threads *Metric
}

// self is this process. Without /proc, err is set.
type self struct {
	procfs.Proc
	err     error
	started time.Time
}

// Process returns a function that gathers the exporter's own metrics. They belong in a scrape but not in a textfile,
// where they would collide with node_exporter's.
func Process() func() []*dto.MetricFamily {
	set, me := newProcess(), self{started: time.Now()}
	me.Proc, me.err = procfs.Self()
	return func() []*dto.MetricFamily { return set.Gather(me) }
}

func newProcess() Set[self] {
	c := &catalog{}
	return Set[self]{c, []collector[self]{process{
		cpu:         c.counter("process_cpu_seconds_total", "CPU time that the exporter has used."),
		resident:    c.gauge("process_resident_memory_bytes", "The exporter's resident memory."),
		started:     c.gauge("process_start_time_seconds", "When the exporter started."),
		descriptors: c.gauge("process_open_fds", "The exporter's open file descriptors."),
		goroutines:  c.gauge("go_goroutines", "The exporter's goroutines."),
		threads:     c.gauge("go_threads", "The exporter's threads."),
	}}}
}

func (m process) collect(me self, out *sink) {
	out.addTime(m.started, me.started)
	out.add(m.goroutines, float64(runtime.NumGoroutine()))
	if me.err != nil {
		return
	}
	if stat, err := me.Stat(); err == nil {
		out.add(m.cpu, stat.CPUTime())
		out.add(m.resident, float64(stat.ResidentMemory()))
		out.add(m.threads, float64(stat.NumThreads))
	}
	if open, err := me.FileDescriptorsLen(); err == nil {
		out.add(m.descriptors, float64(open))
	}
}
