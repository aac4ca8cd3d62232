package api

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// JVM reads the bean JvmMetrics. It is empty for a moment after a start or a demotion.
func (r ResourceManager) JVM(ctx context.Context) (JVM, error) {
	type bean struct {
		Name string
		jvmBean
	}
	const name = "Hadoop:service=ResourceManager,name=JvmMetrics"
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, name)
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
	if len(beans) == 0 || beans[0].Count <= 0 { // the reply itself needs one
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

// LastGCPause reads how long each collector's latest collection took, and returns the longest.
func (r ResourceManager) LastGCPause(ctx context.Context) (longest time.Duration, err error) {
	type collector struct {
		Name       string
		LastGcInfo struct{ Duration int64 }
	}
	beans, err := queryBeans[collector](ctx, r.Client, r.Endpoint, "java.lang:type=GarbageCollector,*")
	for _, bean := range beans {
		if !strings.Contains(bean.Name, " Cycles") && !strings.Contains(bean.Name, "ConcurrentMarkSweep") { // those run beside the program
			longest = max(longest, time.Duration(bean.LastGcInfo.Duration)*time.Millisecond)
		}
	}
	return longest, err
}

// Process is how the ResourceManager's JVM was started. A zero field is unknown.
type Process struct {
	Started time.Time
	// ZooKeeperReplyLimit is jute.maxbuffer in its ZooKeeper client, which refuses a larger reply.
	ZooKeeperReplyLimit int64
	// HidesWrites is set when a write to ZooKeeper leaves no trace in the BufferPool.
	HidesWrites bool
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
		}
	}
	return process, nil
}
