//go:build e2e

package readiness

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

const sparkShuffleClass = "org.apache.spark.network.yarn.YarnShuffleService"

func (w *worker) takePort(port string) {
	w.Helper()
	listener, err := net.Listen("tcp", ":"+port)
	lab.Must(w, err)
	w.Cleanup(func() { listener.Close() })
}

// Each of these is staged after a public report, which its comment names by GitHub repository and number.
func TestPublicReports(t *testing.T) {
	lab.Long(t)
	runIncidents(t, map[string]func(*worker){
		"too little memory for a container": func(w *worker) { // big-data-europe/docker-hadoop 16
			w.site[nm+"resource.memory-mb"] = "64"
			w.startAndDie()
			w.expect(blocked(down, "doesn't satisfy minimum allocations"))
		},
		"the executor has no configuration": func(w *worker) { // TOSIT-IO/tdp-collection 750
			w.useExecutor("")
			lab.WriteFile(w, filepath.Dir(w.site[nm+"linux-container-executor.path"]), "container-executor",
				"#!/bin/sh\necho 'Configuration file ../etc/hadoop/container-executor.cfg not found.' >&2; exit 24\n", 0o755)
			w.layout = "%d{ISO8601} %-5p %c{2} (%F:%M(%L)) - %m%n" // Ambari's
			w.startAndDie()
			w.expect(blocked(down, "container-executor.cfg not found"))
		},
		"Java 17 without add-opens": func(w *worker) { // Homebrew/homebrew-core 107166
			w.jvm.Wrapper = []string{lab.WriteFile(w, lab.Dir(w), "wrapper",
				"#!/bin/sh\nfor a; do shift; case $a in --add-opens*) ;; *) set -- \"$@\" \"$a\";; esac; done; exec \"$@\"\n", 0o755)}
			w.startAndDie()
			w.expect(blocked(down, "InaccessibleObjectException"))
		},
		"Spark's shuffle is not installed": func(w *worker) { // TOSIT-IO/tdp-collection 980
			w.site[nm+"aux-services"], w.site[nm+"aux-services.spark_shuffle.class"] = "spark_shuffle", sparkShuffleClass
			w.startAndDie()
			w.expect(outcome{blocks: []string{down}, names: []string{"ClassNotFoundException: Class " + sparkShuffleClass}, omits: []string{"Tez"}})
		},
		"Spark's shuffle fails to start, and the NodeManager goes on": func(w *worker) { // apache/spark 14162
			w.site[nm+"aux-services"], w.site[nm+"aux-services.spark_shuffle.class"] = "spark_shuffle", sparkShuffleClass
			w.jvm.Classpath = lab.SparkShuffle().Classpath(w)
			w.takePort("7337")
			w.start()
			w.expect(blocked("shuffle_down", "Address already in use"))
		},
		"shuffle's port is taken": func(w *worker) { // yahoo/storm-yarn 25
			w.takePort("13562")
			w.startAndDie()
			w.expect(blocked(down, "Address already in use"))
		},
		"a dot in the key of Spark's class": func(w *worker) { // bloomberg/chef-bach 200
			w.site[nm+"aux-services"], w.site[nm+"aux-services.spark.shuffle.class"] = "mapreduce_shuffle,spark_shuffle", sparkShuffleClass
			w.startAndDie()
			w.expect(outcome{blocks: []string{down}, exit: 3, names: []string{nm + "aux-services.spark_shuffle.class"}})
		},
		"a local directory has the wrong permissions": func(w *worker) { // MuhammadBilalYar/Hadoop-On-Window 23
			filecache := filepath.Join(w.localDir, "filecache")
			lab.Must(w, os.Mkdir(filecache, 0o700))
			lab.Exec(w, "chattr", "+i", filecache)
			w.startAndDie()
			w.expect(blocked(down, filecache))
		},
		"the executor's binary disappears": func(w *worker) { // apache/hadoop 7043
			w.useExecutor("")
			w.start()
			lab.Must(w, os.Remove(w.site[nm+"linux-container-executor.path"]))
			w.job("alice", "true").Run(w, 3)
			w.expect(blocked(cannotStart, "container-executor", "No such file or directory"))
		},
		"a job exits 22, which YARN takes for the executor's code": func(w *worker) { // apache/hadoop 8474
			w.useExecutor("")
			w.start()
			w.runForUsers("exit 22", "alice")
			w.expect(outcome{blocks: []string{"unhealthy"}, exit: 2, names: []string{"unrecoverable exception", "of alice has exited with code 22"}})
		},
	}, lab.SparkShuffle())
}
