package api

import (
	"context"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// JVM reads the bean JvmMetrics. It is empty for a moment after a start or a demotion.
func (r ResourceManager) JVM(ctx context.Context) (JVM, error) {
	const name = "Hadoop:service=ResourceManager,name=JvmMetrics"
	beans, err := queryBeans[jvmBean](ctx, r.Client, r.Endpoint, name)
	for _, b := range beans {
		if b.Name == name {
			return b.jvm(), nil
		}
	}
	return JVM{}, err
}

// BufferPool is the JVM's direct buffers. To send a message, a thread copies all of it into one, and keeps that buffer.
// So the pool grows by the size of a large write to ZooKeeper, whether or not ZooKeeper takes it.
type BufferPool struct {
	Count, TotalCapacity int64
}

// BufferPool returns nil if the JVM has no such bean.
func (r ResourceManager) BufferPool(ctx context.Context) (*BufferPool, error) {
	beans, err := queryBeans[BufferPool](ctx, r.Client, r.Endpoint, "java.nio:type=BufferPool,name=direct")
	if len(beans) == 0 || beans[0].Count <= 0 { // sending the reply takes a buffer, so 0 cannot be true
		return nil, err
	}
	return &beans[0], nil
}

// FinishRequests reads how often ApplicationMasters have asked to unregister. Each asks again until its final state is saved.
func (r ResourceManager) FinishRequests(ctx context.Context) (total int64, err error) {
	type bean struct{ FinishApplicationMasterNumOps int64 }
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, "Hadoop:service=ResourceManager,name=RpcDetailedActivityForPort*")
	for _, b := range beans {
		total += b.FinishApplicationMasterNumOps
	}
	return total, err
}

// Process is how the ResourceManager's JVM was started. A zero field is unknown.
type Process struct {
	Started time.Time
	// ZooKeeperReplyLimit is jute.maxbuffer in its ZooKeeper client, which refuses a larger reply.
	ZooKeeperReplyLimit int64
	// HidesWrites is set when a write to ZooKeeper leaves no trace in the BufferPool.
	HidesWrites bool
	// LogName is its log file in LogDir, which /logs serves.
	LogDir, LogName string
}

// The defaults of jute.maxbuffer in ZooKeeper's client.
const (
	ZooKeeperReplyLimit    = 1<<20 - 1
	OldZooKeeperReplyLimit = 4 << 20 // before ZooKeeper 3.6
)

var zooKeeperJar = regexp.MustCompile(`/zookeeper-3\.(\d+)\.[^/:]*jar`)

// Process reads the bean Runtime.
func (r ResourceManager) Process(ctx context.Context) (Process, error) {
	type bean struct {
		StartTime        int64
		ClassPath        string
		SystemProperties []struct{ Key, Value string }
	}
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, "java.lang:type=Runtime")
	if len(beans) == 0 {
		return Process{}, err
	}
	process := Process{Started: epochMillis(beans[0].StartTime)}
	if match := zooKeeperJar.FindStringSubmatch(beans[0].ClassPath); match != nil {
		process.ZooKeeperReplyLimit = ZooKeeperReplyLimit
		if minor, _ := strconv.Atoi(match[1]); minor < 6 { // the pattern admits only digits
			process.ZooKeeperReplyLimit = OldZooKeeperReplyLimit
		}
	}
	for _, property := range beans[0].SystemProperties {
		switch property.Key {
		case "jute.maxbuffer":
			if limit, err := strconv.ParseInt(strings.TrimSpace(property.Value), 0, 32); err == nil && limit > 0 { // often in hexadecimal
				process.ZooKeeperReplyLimit = limit
			}
		case "zookeeper.clientCnxnSocket": // Netty has its own pool
			process.HidesWrites = process.HidesWrites || strings.Contains(property.Value, "Netty")
		case "jdk.nio.maxCachedBufferSize": // a large buffer is freed at once
			process.HidesWrites = true
		case "java.specification.version": // later JDKs leave their temporary buffers out of the pool
			major, _ := strconv.Atoi(property.Value) // 0 for 1.8
			process.HidesWrites = process.HidesWrites || major >= 24
		case "hadoop.log.dir":
			process.LogDir = property.Value
		case "hadoop.log.file":
			process.LogName = path.Base(property.Value)
		}
	}
	return process, nil
}
