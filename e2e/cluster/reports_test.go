//go:build e2e

package cluster_test

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/e2e/lab"
)

// publicReport is staged on one ResourceManager, which logs where packages put that.
type publicReport struct {
	*testing.T
	*lab.HA
	jvm lab.JVM
}

func (i *publicReport) launch(site lab.Site) *lab.Process {
	i.Helper()
	const dir, name = "/var/log/hadoop-yarn", "hadoop-yarn-resourcemanager-localhost"
	i.Site = lab.Site{"yarn.scheduler.minimum-allocation-mb": "128", "yarn.nodemanager.resource.memory-mb": "4096"}.With(site)
	i.ConfDir = lab.ConfDir(i, i.Site)
	lab.WriteFile(i, i.ConfDir, "log4j.properties", lab.RollingLog(lab.ShippedLayout), 0o644)
	i.jvm.ConfDir, i.jvm.Output = i.ConfDir, filepath.Join(dir, name+".out")
	i.jvm.Flags = []string{"-Dhadoop.log.dir=" + dir, "-Dhadoop.log.file=" + name + ".log"}
	return i.Hadoop.ResourceManager(i, i.jvm)
}

func (i *publicReport) start(site lab.Site) *lab.Process {
	i.Helper()
	rm := i.launch(site)
	rm.AwaitURL(i, lab.ResourceManagerURL+"/ws/v1/cluster/info")
	return rm
}

func (i *publicReport) submit(times int, job lab.Job) {
	i.Helper()
	for n := range times {
		job.User, job.Command = []string{"ann", "bob", "cy"}[n%3], "sleep 600"
		job.Submit(i, lab.ResourceManagerURL)
	}
}

func (i *publicReport) explains(want string, phrases ...string) {
	i.Helper()
	expect(i.T, watch(i.T, i.ConfDir), want, phrases...)
}

func storeIn(dir string) lab.Site {
	return lab.Site{rmKey + "recovery.enabled": "true", rmKey + "fs.state-store.uri": "file://" + dir}
}

func storeInZooKeeper() lab.Site {
	return quickSessions().With(lab.Site{
		rmKey + "recovery.enabled": "true", rmKey + "zk-address": lab.ZooKeeperAddress,
		rmKey + "store.class": "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",
	})
}

// publicReports rebuilds what operators have reported on GitHub. Each comment says where.
func publicReports() map[string]func(*publicReport) {
	const none = "no_active_resourcemanager!"
	return map[string]func(*publicReport){
		"a jar is missing": func(i *publicReport) { // MuhammadBilalYar/Hadoop-On-Window, issue 5
			jars, _ := filepath.Glob(filepath.Dir(i.Hadoop.Classpath()) + "/hadoop-yarn-server-timelineservice-*.jar")
			for _, jar := range jars {
				lab.Cover(i, jar, "")
			}
			i.launch(nil).Wait(i)
			i.explains(none, "timelineservice")
		},
		"a port is taken": func(i *publicReport) { // DataBiosphere/toil, pull request 797
			listener, err := net.Listen("tcp", "127.0.0.1:8031")
			lab.Must(i, err)
			defer listener.Close()
			i.launch(nil).Wait(i)
			i.explains(none, "Address already in use", "8031")
		},
		"the store takes no write": func(i *publicReport) { // microsoft/pai, issue 746; there it was HDFS that had no room
			disk := lab.Tmpfs(i, lab.MiB)
			disk.LeaveFree(i, 0)
			i.launch(storeIn(disk.Path)).Wait(i)
			i.explains(none, "No space left on device")
		},
		"an application's stored state is damaged": func(i *publicReport) { // apache/hadoop, pull request 164
			dir := lab.Dir(i)
			rm := i.start(storeIn(dir))
			id := i.Submit(i, "ann")
			i.AwaitState(i, id, "ACCEPTED")
			rm.Stop(i)
			folder := filepath.Join(dir, "FSRMStateRoot", "RMAppRoot", id)
			lab.WriteFile(i, folder, id, "\x00\x00\x00\x00", 0o644)
			lab.Must(i, os.Remove(filepath.Join(folder, "."+id+".crc")))
			i.launch(storeIn(dir)).Wait(i)
			i.explains(none, "InvalidProtocolBufferException")
		},
		"an application's state is over the znode limit": func(i *publicReport) { // apache/hadoop, pull request 7257
			i.Hadoop.ZooKeeper(i)
			i.start(storeInZooKeeper().With(lab.Site{rmKey + "zk-max-znode-size.bytes": "10000"}))
			i.NodeManager(i, nil)
			for range 5 { // later releases reject these, where that one ended
				i.SubmitOversized(i, "ann", 50_000)
			}
			i.explains("submissions_rejected", "exceeds the maximum allowed size")
		},
		"no master can be launched": func(i *publicReport) { // hopshadoop/hops, issue 32
			i.start(lab.Site{"yarn.client.nodemanager-connect.max-wait-ms": "1000", "yarn.client.nodemanager-connect.retry-interval-ms": "200"})
			i.NodeManager(i, lab.Site{"yarn.nodemanager.address": "localhost:8041", "yarn.nodemanager.bind-host": "127.0.0.9"})
			i.submit(6, lab.Job{})
			i.explains("submissions_rejected!", "Connection refused", "localhost:8041")
		},
		"placement rules reject everything": func(i *publicReport) { // iflytek/datasophon, issue 74
			const rules = `<allocations><queuePlacementPolicy><rule name="specified" create="false"/><rule name="reject"/></queuePlacementPolicy></allocations>`
			i.start(lab.Site{
				rmKey + "scheduler.class":             "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler",
				"yarn.scheduler.fair.allocation.file": lab.WriteFile(i, lab.Dir(i), "fair-scheduler.xml", rules, 0o644),
			})
			i.NodeManager(i, nil)
			for range 6 {
				_, _ = lab.Job{User: "root", Command: "true"}.Try(i, lab.ResourceManagerURL) // a release may refuse it at once
			}
			i.explains("submissions_rejected", "placement")
		},
		"no NodeManager has joined": func(i *publicReport) { // big-data-europe/docker-hadoop, issue 18
			i.start(nil)
			i.submit(1, lab.Job{})
			i.explains("no_usable_node! partition_without_nodes", "no node is registered", "cluster resource is empty")
		},
		"a queue has used up its share": func(i *publicReport) { // apache/kyuubi, issue 1039
			i.start(lab.Site{
				queueKey + "queues": "default,small", queueKey + "default.capacity": "75", queueKey + "small.capacity": "25", queueKey + "small.maximum-capacity": "25",
			})
			i.NodeManager(i, nil)
			i.submit(2, lab.Job{Queue: "small", MemoryMB: 1024})
			i.explains("queue_limit", "small holds work back", "held by application_")
		},
		"submissions stay NEW_SAVING": func(i *publicReport) { // microsoft/pai, issue 1274
			zooKeeper := i.Hadoop.ZooKeeper(i)
			i.start(storeInZooKeeper())
			i.NodeManager(i, nil)
			zooKeeper.Kill(i)
			i.Submit(i, "ann")
			i.explains("state_store_stalled!", "Restore ZooKeeper's quorum")
		},
	}
}

func TestReportsAboutResourceManagers(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	reports := publicReports()
	for _, name := range slices.Sorted(maps.Keys(reports)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
				lab.Must(t, unix.Mount(lab.Dir(t), "/var/log", "", unix.MS_BIND, ""))
				lab.Mkdir(t, "/var/log", "hadoop-yarn")
				reports[name](&publicReport{T: t, HA: &lab.HA{Hadoop: h}})
			})
		})
	}
}
