package collector

import (
	"os"
	"runtime"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/procfs"
)

// process is the exporter's own use of the machine. It has the usual names, from two reads of /proc:
// the library's process and Go collectors together cost more than the rest of a scrape.
type process struct {
	cpu, resident, started, descriptors, goroutines, threads *Metric
}

// Process returns a function that gathers the exporter's own metrics. They belong in a scrape but not in a textfile,
// where they would collide with node_exporter's.
func Process() func() []*dto.MetricFamily {
	set := newProcess()
	return func() []*dto.MetricFamily {
		self, err := procfs.NewProc(os.Getpid())
		if err != nil {
			return nil
		}
		return set.Gather(self)
	}
}

func newProcess() Set[procfs.Proc] {
	c := &catalog{}
	return Set[procfs.Proc]{c, []collector[procfs.Proc]{process{
		cpu:         c.counter("process_cpu_seconds_total", "CPU time that the exporter has used."),
		resident:    c.gauge("process_resident_memory_bytes", "The exporter's resident memory."),
		started:     c.gauge("process_start_time_seconds", "When the exporter started."),
		descriptors: c.gauge("process_open_fds", "The exporter's open file descriptors."),
		goroutines:  c.gauge("go_goroutines", "The exporter's goroutines."),
		threads:     c.gauge("go_threads", "The exporter's threads."),
	}}}
}

func (m process) collect(self procfs.Proc, out *sink) {
	out.add(m.goroutines, float64(runtime.NumGoroutine()))
	if stat, err := self.Stat(); err == nil {
		out.add(m.cpu, stat.CPUTime())
		out.add(m.resident, float64(stat.ResidentMemory()))
		out.add(m.threads, float64(stat.NumThreads))
		if started, err := stat.StartTime(); err == nil {
			out.add(m.started, started)
		}
	}
	if open, err := self.FileDescriptorsLen(); err == nil {
		out.add(m.descriptors, float64(open))
	}
}
