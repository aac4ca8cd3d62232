//go:build e2e

package deployments

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// expectNoVerdict wants the cause named, nothing judged, and nothing reported as down.
func expectNoVerdict(t *testing.T, e *lab.Exporter, cause string) {
	t.Helper()
	m := e.Await(t, 1, "yarn_node_unknown_cause", "cause", cause)
	expect(t, m.Absent(healthy), m.Absent(ready), m.Absent("yarn_dir_healthy"), m.Absent("yarn_script_healthy"), m.Is(1, "yarn_config_findings", "kind", cause))
	if m.Is(0, nodeManagerUp) == nil || m.Is(0, shuffleUp) == nil {
		t.Errorf("an outage is reported: %v %v", m.Select(nodeManagerUp), m.Select(shuffleUp))
	}
}

func awaitReady(t *testing.T, e *lab.Exporter, local string) {
	t.Helper()
	awaitAll(t, e, "a whole answer", func(m lab.Metrics) []error {
		_, noDescriptors := m.Value("yarn_nodemanager_open_fds")
		return []error{m.Is(1, healthy), m.Is(1, ready), m.Is(1, "yarn_dir_healthy", "path", local), m.Is(1, shuffleUp), noDescriptors}
	})
}

func TestClouderaManager(t *testing.T) {
	inCluster(t, func(h lab.Hadoop) {
		client := lab.ConfDir(t, lab.Site{localDirs: "/of/another/role"})
		start := func(webPort string) (_ *lab.Process, conf, local string) {
			local = lab.Tmpfs(t, 16*lab.MiB).Path
			conf = workerConf(t, lab.Site{localDirs: local, "yarn.nodemanager.webapp.address": "127.0.0.1:" + webPort})
			return startNodeManager(t, h, lab.JVM{ConfDir: conf, As: &syscall.Credential{Uid: lab.UID, Gid: lab.HadoopGID, Groups: []uint32{lab.GID}}}), conf, local
		}
		atBoot := lab.Serve(t, exporter(t, root(), client))
		nodeManager, conf, local := start("8142")
		later, asYarn := lab.Serve(t, exporter(t, root(), client)), lab.Serve(t, exporter(t, nil, client))
		awaitReady(t, atBoot, local)
		awaitReady(t, later, local)
		expectNoVerdict(t, asYarn, "other_group")
		expectCheck(t, exporter(t, root(), client, "check", "--ready"), 0, local)
		expectCheck(t, exporter(t, nil, client, "check"), 3, "UNKNOWN", "Group=hadoop")
		expectCheck(t, exporter(t, &syscall.Credential{Uid: lab.UID, Gid: lab.HadoopGID}, client, "check", "--ready"), 0, local)

		nodeManager.Kill(t)
		lab.Must(t, os.RemoveAll(conf))
		m := later.Await(t, 0, nodeManagerUp)
		expect(t, m.Is(1, healthy), m.Is(0, ready), m.Is(1, "yarn_dir_healthy", "kind", "log"))
		// Cloudera's client configuration has no key of the NodeManager's.
		expectCheck(t, exporter(t, root(), lab.ConfDir(t, lab.Site{"yarn.resourcemanager.hostname": "localhost"}), "check"), 3,
			"It is down", "the configuration is not the NodeManager's")
		_, _, local = start("8242")
		awaitReady(t, atBoot, local)
		awaitReady(t, later, local)
		expectNoVerdict(t, asYarn, "other_group")
	})
}

func TestNodeManagerOfAnotherUser(t *testing.T) {
	inCluster(t, func(h lab.Hadoop) {
		disk := lab.Tmpfs(t, 16*lab.MiB)
		local := disk.Path + "/local"
		lab.Must(t, os.Mkdir(local, 0o755)) // root's, so yarn cannot write there
		conf := workerConf(t, lab.Site{localDirs: local, logDirs: disk.Path + "/logs"})
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf, As: root()})

		e := lab.Serve(t, exporter(t, root(), conf))
		expectNoVerdict(t, e, "other_user")
		if status := lab.Exec(t, "cat", fmt.Sprintf("/proc/%d/status", e.PID)); !strings.Contains(status, fmt.Sprintf("Uid:\t%d\t%[1]d\t%[1]d\t%[1]d", lab.UID)) {
			t.Errorf("the exporter is not yarn:\n%s", status)
		}
		for _, flags := range [][]string{nil, {"--hadoop.conf-dir=" + conf}, {"--yarn.user=yarn"}} {
			expectCheck(t, exporter(t, root(), conf, append([]string{"check"}, flags...)...), 3, "runs as root", "--yarn.user=root")
		}
		expectCheck(t, exporter(t, root(), conf, "check", "--yarn.user=root"), 0)

		// Its port has answered, so its end is an outage. Its directories are still not yarn's to judge.
		nodeManager.Kill(t)
		m := awaitAll(t, e, "its end", func(m lab.Metrics) []error {
			return []error{m.Is(0, nodeManagerUp), m.Is(0, "yarn_nodemanager_processes", "owner", "other")}
		})
		expect(t, m.Absent(healthy), m.Is(0, ready))
	})
}

func TestAnImpostorSilencesNoExporterThatKnowsBetter(t *testing.T) {
	inCluster(t, func(h lab.Hadoop) {
		disk := lab.Tmpfs(t, 16*lab.MiB)
		conf := workerConf(t, lab.Site{localDirs: disk.Path, logDirs: "${yarn.log.dir}/userlogs"})
		nodeManager := startNodeManager(t, h, lab.JVM{ConfDir: conf})
		e := lab.Serve(t, exporter(t, nil, conf))
		awaitReady(t, e, disk.Path)
		nodeManager.Kill(t)

		// What the process told stays. A fresh check has only the files.
		expect(t, e.Await(t, 0, nodeManagerUp).Is(1, healthy))
		expectCheck(t, exporter(t, nil, conf, "check"), 3, "the NodeManager is down", "The only local directory is usable", "--jvm.property=yarn.log.dir=")
		disk.LeaveFree(t, 0)
		expectCheck(t, exporter(t, nil, conf, "check"), 2, "too few local directories", "${yarn.log.dir}")

		const mainClass = "org.apache.hadoop.yarn.server.nodemanager.NodeManager"
		java := filepath.Join(lab.Dir(t), "java")
		lab.Must(t, os.Symlink("/bin/sh", java))
		impostor := lab.Command(t, java, mainClass)
		lab.WriteFile(t, impostor.Dir, mainClass, "sleep 3600; exit\n", 0o644)
		impostor.SysProcAttr.Credential = &syscall.Credential{Uid: 65534, Gid: 0}
		lab.Start(t, "an impostor", impostor)
		m := e.Await(t, 1, "yarn_config_findings", "kind", "other_user")
		expect(t, m.Is(0, healthy), m.Is(0, nodeManagerUp))
		expectCheck(t, exporter(t, root(), conf, "check", "--yarn.user=yarn"), 2, "too few local directories")
	})
}

func TestNodeManagerWithOtherMounts(t *testing.T) {
	lab.Long(t)
	inCluster(t, func(h lab.Hadoop) {
		// inNamespace runs the NodeManager after a shell command that only it sees the effect of.
		inNamespace := func(t *testing.T, conf, mounts string) *lab.Process {
			become := fmt.Sprintf(`exec setpriv --reuid=%d --regid=%d --init-groups "$@"`, lab.UID, lab.GID)
			return startNodeManager(t, h, lab.JVM{ConfDir: conf, As: root(), Wrapper: []string{"/usr/bin/unshare", "--mount", "sh", "-ec", mounts + "; " + become, "sh"}})
		}
		disk, scripts := lab.Tmpfs(t, 16*lab.MiB), lab.Dir(t)
		site := lab.Site{localDirs: disk.Path, "yarn.nodemanager.health-checker.script.path": lab.WriteFile(t, scripts, "health", "#!/bin/sh\n", 0o755)}
		conf := workerConf(t, site)

		t.Run("but the same disks, as under systemd", func(t *testing.T) {
			inNamespace(t, conf, "mount -t tmpfs private /var/tmp")
			expectCheck(t, exporter(t, nil, conf, "check", "--ready"), 0)
		})
		disk.LeaveFree(t, 0)
		t.Run("and its own disk", func(t *testing.T) {
			nodeManager := inNamespace(t, conf, "mount -t tmpfs private "+disk.Path)
			e := lab.Serve(t, exporter(t, nil, conf))
			expectNoVerdict(t, e, "other_mounts")
			expectCheck(t, exporter(t, root(), conf, "check", "--hadoop.conf-dir="+conf), 3, disk.Path, "run the exporter beside it")

			beside := lab.Command(t, "/usr/bin/nsenter", "--mount", "--target", fmt.Sprint(nodeManager.PID), lab.Binary, "check", "--ready")
			beside.SysProcAttr.Credential = root()
			expectCheck(t, beside, 0)
		})
		t.Run("and its own configuration", func(t *testing.T) {
			inside := lab.Dir(t)
			inNamespace(t, inside, fmt.Sprintf("mount -t tmpfs private %s; mount -t tmpfs private %s; cp %s/* %[2]s", disk.Path, inside, conf))
			expectCheck(t, exporter(t, nil, conf, "check"), 3, "run the exporter beside it")
			expectCheck(t, exporter(t, nil, conf, "check", "--hadoop.conf-dir="+conf), 3, "run the exporter beside it")
		})
	})
}
