//go:build e2e

package deployments

import (
	"fmt"
	"net"
	"strings"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/report"
)

const sparkClass = "org.apache.spark.network.yarn.YarnShuffleService"

// vendorSpark is a Spark service with a class loader of its own, and with its port inside a jar.
func vendorSpark(t *testing.T, h lab.Hadoop, name, port string) lab.Site {
	t.Helper()
	dir := lab.Dir(t)
	lab.WriteSite(t, dir, "spark-shuffle-site.xml", lab.Site{"spark.shuffle.service.port": port})
	jar := lab.Dir(t) + "/defaults.jar"
	lab.Exec(t, h.JavaHome+"/bin/jar", "cf", jar, "-C", dir, ".")
	return lab.Site{
		auxServices + "." + name + ".class":     sparkClass,
		auxServices + "." + name + ".classpath": strings.Join(append(lab.SparkShuffle().Classpath(t), jar), ":"),
	}
}

func needsHadoop3(t *testing.T) {
	if strings.HasPrefix(lab.Release(), "2.") {
		t.Skip("Spark 3.5 and the manifest need Hadoop 3")
	}
}

func awaitPorts(t *testing.T, e *lab.Exporter, want string) {
	t.Helper()
	e.Until(t, want, func() error {
		status, err := lab.GetJSON[struct{ Shuffle []report.Shuffle }](e.URL + "/status.json")
		var got []string
		for _, service := range status.Shuffle {
			state := "?"
			if service.Up != nil {
				state = map[bool]string{true: "up", false: "down"}[*service.Up] + ":" + service.Port
			}
			got = append(got, service.AuxService+"="+state)
		}
		if err == nil && strings.Join(got, " ") != want {
			err = fmt.Errorf("got %v from %+v", got, status.Shuffle)
		}
		return err
	})
}

func TestVendorsSparkShuffles(t *testing.T) {
	lab.Long(t)
	needsHadoop3(t)
	inCluster(t, func(h lab.Hadoop) {
		site := lab.Site{auxServices: "mapreduce_shuffle,spark2_shuffle,spark_shuffle,spark3_shuffle"}.
			With(vendorSpark(t, h, "spark2_shuffle", "7447")).With(vendorSpark(t, h, "spark_shuffle", "7337")).With(vendorSpark(t, h, "spark3_shuffle", "7557"))
		conf := workerConf(t, site)
		jmx := []string{"-Dcom.sun.management.jmxremote.port=8002", "-Dcom.sun.management.jmxremote.authenticate=false", "-Dcom.sun.management.jmxremote.ssl=false"}
		e := lab.Serve(t, exporter(t, nil, conf))
		awaitPorts(t, e, "mapreduce_shuffle=down:13562 spark2_shuffle=? spark_shuffle=down:7337 spark3_shuffle=?")

		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf, Flags: jmx})
		awaitPorts(t, e, "mapreduce_shuffle=up:13562 spark2_shuffle=up:7447 spark_shuffle=up:7337 spark3_shuffle=up:7557")
		expectCheck(t, exporter(t, nil, conf, "check", "--ready"), 0, "spark3_shuffle answers on port 7557")
		nodeManager.Kill(t)
		awaitPorts(t, e, "mapreduce_shuffle=down:13562 spark2_shuffle=down:7447 spark_shuffle=down:7337 spark3_shuffle=down:7557")
		expectCheck(t, exporter(t, nil, conf, "check", "--ready"), 2, "--hadoop.property=spark.shuffle.service.spark3_shuffle.port=PORT")

		// Spark's service gives up quietly on a port that is taken, and what has taken it may well answer.
		squatter, err := net.Listen("tcp", ":7337")
		lab.Must(t, err)
		go func() {
			for conn, err := squatter.Accept(); err == nil; conn, err = squatter.Accept() {
				conn.Close()
			}
		}()
		startNodeManager(t, h, lab.JVM{ConfDir: workerConf(t, site.With(lab.Site{auxServices: "spark2_shuffle,spark_shuffle"})), Flags: jmx})
		awaitPorts(t, e, "spark2_shuffle=up:7447 spark_shuffle=down:7337")
	}, lab.SparkShuffle())
}

func TestAuxServicesManifest(t *testing.T) {
	lab.Long(t)
	needsHadoop3(t)
	inCluster(t, func(h lab.Hadoop) {
		// The NodeManager refuses a manifest below a directory that others can write.
		const dir = "/mnt"
		lab.Must(t, syscall.Mount("manifest", dir, "tmpfs", 0, "mode=755"))
		service := func(name, class, more string) string {
			return fmt.Sprintf(`{"name": %q, "version": "1", "configuration": {"properties": {"class.name": %q%s}}}`, name, class, more)
		}
		write := func(services ...string) string {
			return lab.WriteFile(t, dir, "manifest.json", `{"services": [`+strings.Join(services, ",")+`]}`, 0o644)
		}
		fetches := service("fetches", "org.apache.hadoop.mapred.ShuffleHandler", `, "mapreduce.shuffle.port": "13999"`)
		conf := workerConf(t, lab.Site{
			auxServices + ".manifest.enabled": "true", auxServices + ".manifest": write(fetches), auxServices + ".manifest.reload-ms": "200",
		})
		startNodeManager(t, h, lab.JVM{ConfDir: conf, Classpath: lab.SparkShuffle().Classpath(t)})
		e := lab.Serve(t, exporter(t, nil, conf))
		awaitPorts(t, e, "fetches=up:13999")
		expectCheck(t, exporter(t, nil, conf, "check", "--ready"), 0, "fetches answers on port 13999")
		write(service("spark_shuffle", sparkClass, `, "spark.shuffle.service.port": "7999"`))
		awaitPorts(t, e, "spark_shuffle=up:7999")
		expect(t, e.Scrape(t).Is(1, ready))
		write()
		awaitPorts(t, e, "")
	}, lab.SparkShuffle())
}

func TestShuffleThatDemandsAClientCertificate(t *testing.T) {
	inCluster(t, func(h lab.Hadoop) {
		conf := workerConf(t, nil)
		h.Certify(t, conf, "localhost")
		lab.WriteSite(t, conf, "core-site.xml", lab.Site{"hadoop.ssl.require.client.cert": "true"})
		lab.WriteSite(t, conf, "mapred-site.xml", lab.Site{"mapreduce.shuffle.ssl.enabled": "true"})
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf})
		e := lab.Serve(t, exporter(t, nil, conf))
		e.Await(t, 1, ready)
		logged := len(nodeManager.Log())
		for range 50 {
			expect(t, e.Scrape(t).Is(1, shuffleUp, "aux_service", mapReduce))
		}
		for line := range strings.Lines(nodeManager.Log()[logged:]) {
			if !strings.Contains(line, "GC") { // the pause monitor, on a busy machine
				t.Fatalf("the NodeManager logged:\n%.3000s", nodeManager.Log()[logged:])
			}
		}
		nodeManager.Signal(t, syscall.SIGSTOP)
		e.Await(t, 0, shuffleUp, "aux_service", mapReduce)
	})
}
