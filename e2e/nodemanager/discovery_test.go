//go:build e2e

package nodemanager

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/e2e/lab"
)

// TestNoFlags starts the exporter with no flags before any NodeManager, and keeps it through a restart into another conf dir.
func TestNoFlags(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release(), Jars: []lab.Jars{lab.SparkShuffle()}}, func(h lab.Hadoop) {
		h.ResourceManager(t, lab.JVM{ConfDir: lab.ConfDir(t, nil)})
		nobodysRan, containersRan := startDecoy(t, 65534), startDecoy(t, lab.UID, "CONTAINER_ID=container_1_0001_01_000002")
		e := lab.StartExporter(t)
		m := e.Await(t, 1, "yarn_nodemanager_processes", "owner", "other")
		expect(t, m.Is(0, "yarn_nodemanager_processes", "owner", "self"), m.Absent("yarn_node_healthy"), m.Absent("yarn_dir_healthy"))

		data, runs := lab.Tmpfs(t, 16*lab.MiB).Path, lab.Dir(t)
		script := lab.WriteFile(t, runs, "script", "#!/bin/sh\nout="+runs+"/run$YARN_HEALTH_EXPORTER\n{ pwd -P; id; env; } >$out.new && mv $out.new $out\n", 0o755)
		services, site := allShuffles(h)
		conf := workerConf(t, site.With(lab.Site{
			"yarn.nodemanager.local-dirs": "${data}/${user.name}," + script, // a file, so one bad directory
			"spark.shuffle.service.port":  "7447",
			healthChecker + "script.path": script,
		}))
		lab.WriteSite(t, conf, "mapred-site.xml", lab.Site{"mapreduce.shuffle.port": "13999"})
		lab.WriteFile(t, conf, "hadoop-metrics2.properties", "*.period=1\n", 0o644)
		nodeManager := startNodeManager(t, h, lab.JVM{
			ConfDir:   conf,
			Classpath: lab.SparkShuffle().Classpath(t),
			Flags:     []string{"-Ddata=" + data, "-Dyarn.log.dir=" + data + "/logs"},
			Args:      []string{"-D", diskChecker + "min-healthy-disks=0.5"},
			Env:       []string{"SITE_SETTING=two words"},
		})

		t.Run("reads the config as the NodeManager did", func(t *testing.T) {
			m := e.Await(t, 1, "yarn_node_healthy")
			expect(t,
				m.Is(1, "yarn_nodemanager_processes", "owner", "self"),
				m.Is(1, "yarn_dir_healthy", "kind", "local", "path", data+"/yarn"),
				m.Is(1, "yarn_dir_healthy", "kind", "log", "path", data+"/logs/userlogs"),
				m.Is(0.5, "yarn_disk_checker_min_healthy_ratio"),
				m.Absent("yarn_config_drift"))
			lab.Exec(t, "test", "-d", data+"/yarn/usercache", "-a", "-d", data+"/logs/userlogs")
		})
		t.Run("passes on its figures", func(t *testing.T) { expectOwnFigures(t, e, h.Release) })
		t.Run("runs a script as it does", func(t *testing.T) {
			if diff := cmp.Diff(scriptRun(t, runs+"/run"), scriptRun(t, runs+"/run1")); diff != "" {
				t.Errorf("-NodeManager +exporter:\n%s", diff)
			}
		})
		t.Run("probes quietly", func(t *testing.T) {
			expectQuietProbes(t, e, nodeManager, services...)
			if slices.Contains(services, spark) {
				expectCountersUnmoved(t, e)
			}
		})
		t.Run("runs a script without its working directory", func(t *testing.T) {
			workDir := fmt.Sprintf("/proc/%d/cwd", nodeManager.PID)
			lab.Must(t, os.Chmod(workDir, 0)) // as when it was started by sudo from root's home
			if result := lab.RunExporter(t, "check"); result.Code != 0 {
				t.Errorf("check: %+v", result)
			}
		})
		t.Run("follows a restart into another conf dir", func(t *testing.T) {
			nodeManager.Kill(t)
			local := lab.Dir(t)
			startNodeManager(t, h, lab.JVM{ConfDir: workerConf(t, lab.Site{"yarn.nodemanager.local-dirs": local, "yarn.nodemanager.webapp.address": "127.0.0.2:8043"})})
			e.Await(t, 1, "yarn_dir_healthy", "kind", "local", "path", local)
			m := awaitAllUp(t, e, mapReduce)
			expect(t, m.Absent("yarn_dir_healthy", "path", data+"/yarn"), m.Absent("yarn_script_healthy"),
				m.Absent("yarn_shuffle_up", "aux_service", spark), m.Absent("yarn_config_drift"))
		})
		if nobodysRan() || containersRan() {
			t.Error("a decoy's script was run")
		}
	})
}

// startDecoy runs a shell that /proc shows as a NodeManager, with a config that names a script. ran reports whether that script has run.
func startDecoy(t *testing.T, uid uint32, env ...string) (ran func() bool) {
	const mainClass = "org.apache.hadoop.yarn.server.nodemanager.NodeManager"
	dir := lab.Dir(t)
	conf := workerConf(t, lab.Site{healthChecker + "script.path": lab.WriteFile(t, dir, "script", "#!/bin/sh\ntouch "+dir+"/ran\n", 0o755)})
	lab.Must(t, os.Symlink("/bin/sh", dir+"/java"))
	cmd := lab.Command(t, dir+"/java", mainClass)
	lab.WriteFile(t, cmd.Dir, mainClass, "echo ready; sleep 3600; exit\n", 0o644)
	cmd.Env = slices.Concat(cmd.Env, env, []string{"CLASSPATH=" + conf, "HADOOP_CONF_DIR=" + conf})
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uid, Gid: lab.GID}
	lab.Start(t, "a decoy", cmd).AwaitLog(t, "ready")
	return func() bool {
		_, err := os.Stat(filepath.Join(dir, "ran"))
		return err == nil
	}
}

// scriptRun returns the directory, user and environment that a run of the script recorded, but for the variable that marks our runs.
func scriptRun(t *testing.T, file string) (lines []string) {
	lab.Eventually(t, file, func() error {
		text, err := os.ReadFile(file)
		lines = strings.Split(string(text), "\n")
		return err
	})
	slices.Sort(lines)
	return slices.DeleteFunc(lines, func(line string) bool {
		// Java 8's launcher adds the last two to its own environment.
		return line == "YARN_HEALTH_EXPORTER=1" || strings.HasPrefix(line, "NLSPATH=") || strings.HasPrefix(line, "XFILESEARCHPATH=")
	})
}

func expectOwnFigures(t *testing.T, e *lab.Exporter, release string) {
	e.Await(t, 1, "yarn_nodemanager_bad_dirs", "kind", "local")
	m := awaitAllUp(t, e)
	reply, err := lab.GetJSON[struct {
		NodeInfo struct {
			NodeHostName  string
			NMStartupTime float64
		}
	}](lab.NodeManagerURL + "/ws/v1/node/info")
	lab.Must(t, err)
	started, err := m.Value("yarn_nodemanager_start_timestamp_seconds")
	if want := reply.NodeInfo.NMStartupTime / 1000; math.Abs(started-want) > 1 {
		t.Errorf("started at %f (%v), want %f", started, err, want)
	}
	if checked, err := m.Value("yarn_nodemanager_last_health_check_timestamp_seconds"); checked < started-1 || checked > started+2*lab.Patience.Seconds() {
		t.Errorf("last check at %f (%v), for a start at %f", checked, err, started)
	}
	if heap, err := m.Value("yarn_nodemanager_heap_max_bytes"); heap < 480*lab.MiB || heap > 512*lab.MiB {
		t.Errorf("heap limit %f (%v), for -Xmx512m", heap, err)
	}
	expect(t,
		m.Is(1, "yarn_nodemanager_reported_healthy"),
		m.Is(1, "yarn_nodemanager_info", "version", release),
		m.Is(1, "yarn_node_info", "yarn_node", reply.NodeInfo.NodeHostName, "hadoop_version", release),
		m.Is(0, "yarn_nodemanager_bad_dirs", "kind", "log"),
		m.Is(0, "yarn_nodemanager_containers_running"),
		positive(m, "yarn_nodemanager_gc_seconds_total"),
		m.Absent("yarn_nodemanager_verdict_mismatch"))
}

// expectCountersUnmoved sends Spark one request that it does count. Once that shows, the figures are fresh, and it must be the only one.
func expectCountersUnmoved(t *testing.T, e *lab.Exporter) {
	if _, err := lab.Get("http://127.0.0.1:7447/"); err == nil {
		t.Fatal("Spark answered HTTP")
	}
	lab.Eventually(t, "Spark to count one exception", func() error {
		reply, err := lab.GetJSON[struct {
			Beans []struct{ NumCaughtExceptions int }
		}](lab.NodeManagerURL + "/jmx?get=Hadoop:service=NodeManager,name=sparkShuffleService::numCaughtExceptions")
		if len(reply.Beans) != 1 || reply.Beans[0].NumCaughtExceptions != 1 {
			err = errors.Join(err, fmt.Errorf("got %+v", reply))
		}
		return err
	})
	m := awaitAllUp(t, e)
	expect(t,
		m.Is(0, "yarn_nodemanager_shuffle_output_bytes_total"),
		m.Is(0, "yarn_nodemanager_shuffle_outputs_total", "result", "ok"))
}
