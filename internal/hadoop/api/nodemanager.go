package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/webclient"
)

// The health report holds all that a failing script printed.
const maxNodeInfoBytes = 4 << 20

// NodeManager reads one NodeManager's web endpoints.
type NodeManager struct {
	Client   *webclient.Client
	Endpoint webclient.Endpoint
}

// NodeInfo is the reply of /ws/v1/node/info. The NodeManager refreshes its health fields only when it sends a heartbeat.
type NodeInfo struct {
	Healthy                       bool
	Report, ID, HostName, Version string
	LastCheck, Started            time.Time // zero if absent
	// ClockAhead is how far its clock is ahead of ours. Its times above are on its own clock.
	ClockAhead time.Duration
}

// Info reads /ws/v1/node/info.
func (n NodeManager) Info(ctx context.Context) (NodeInfo, error) {
	var reply struct {
		NodeInfo struct {
			NodeHealthy                       *bool
			HealthReport, ID, NodeHostName    string
			NodeManagerVersion, HadoopVersion string
			LastNodeUpdateTime, NMStartupTime int64
		}
	}
	info := &reply.NodeInfo
	date, err := n.Client.GetDated(ctx, n.Endpoint, "/ws/v1/node/info", maxNodeInfoBytes, func(body io.Reader) error {
		if err := json.NewDecoder(body).Decode(&reply); err != nil {
			return err
		}
		if info.NodeHealthy == nil || info.ID == "" {
			return errors.New("no nodeInfo with nodeHealthy and id")
		}
		return nil
	})
	if err != nil {
		return NodeInfo{}, err
	}
	ahead := time.Until(date)
	if date.IsZero() || ahead.Abs() < 10*time.Second { // the header has whole seconds, and the reply takes time
		ahead = 0
	}
	return NodeInfo{
		ClockAhead: ahead,
		Healthy:    *info.NodeHealthy,
		Report:     info.HealthReport,
		ID:         info.ID,
		HostName:   info.NodeHostName,
		Version:    cmp.Or(info.NodeManagerVersion, info.HadoopVersion),
		LastCheck:  epochMillis(info.LastNodeUpdateTime),
		Started:    epochMillis(info.NMStartupTime),
	}, nil
}

func epochMillis(millis int64) time.Time {
	if millis <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

// NodeMetrics are a NodeManager's own figures, which it refreshes every 10 s. A field is nil where the release lacks it.
type NodeMetrics struct {
	BadLocalDirs, BadLogDirs, ContainersRunning *float64
	Containers                                  *ContainerCounts
	JVM                                         JVM
	Shuffle                                     *ShuffleMetrics // nil without the MapReduce shuffle handler
}

// ContainerCounts are counted since the NodeManager's start.
type ContainerCounts struct {
	// Launched counts a container as soon as its start is accepted, before localization.
	Launched, Completed, Failed, Killed int
}

// ShuffleMetrics count what the MapReduce shuffle handler has served. Two of Hadoop's figures are left out: ShuffleOutputsFailed never rises,
// and ShuffleConnections rises for each map output but falls for each request, so it drifts upwards.
type ShuffleMetrics struct {
	OutputBytes, OutputsOK float64
}

type nodeBean struct {
	jvmBean
	BadLocalDirs, BadLogDirs, ContainersRunning             *float64
	ShuffleOutputBytes, ShuffleOutputsOK                    *float64
	ContainersLaunched                                      *int
	ContainersCompleted, ContainersFailed, ContainersKilled int
}

// Metrics reads three beans in one request, because recent releases log a line for each.
func (n NodeManager) Metrics(ctx context.Context) (NodeMetrics, error) {
	const prefix = "Hadoop:service=NodeManager,name="
	beans, err := queryBeans[nodeBean](ctx, n.Client, n.Endpoint, prefix+"*Metrics")
	if err != nil {
		return NodeMetrics{}, err
	}
	var metrics NodeMetrics
	for _, b := range beans {
		switch strings.TrimPrefix(b.Name, prefix) {
		case "NodeManagerMetrics":
			metrics.BadLocalDirs, metrics.BadLogDirs, metrics.ContainersRunning = b.BadLocalDirs, b.BadLogDirs, b.ContainersRunning
			if b.ContainersLaunched != nil {
				metrics.Containers = &ContainerCounts{*b.ContainersLaunched, b.ContainersCompleted, b.ContainersFailed, b.ContainersKilled}
			}
		case "JvmMetrics":
			metrics.JVM = b.jvm()
		case "ShuffleMetrics":
			if b.ShuffleOutputBytes != nil && b.ShuffleOutputsOK != nil {
				metrics.Shuffle = &ShuffleMetrics{*b.ShuffleOutputBytes, *b.ShuffleOutputsOK}
			}
		}
	}
	if metrics.ContainersRunning == nil {
		return NodeMetrics{}, &webclient.Error{Cause: webclient.BadReply, Err: fmt.Errorf("%s/jmx has no NodeManagerMetrics", n.Endpoint.URL)}
	}
	return metrics, nil
}

// StartRequests counts the startContainers calls. A refused call shows in no other counter.
func (n NodeManager) StartRequests(ctx context.Context) (requests int, err error) {
	// The bean's name ends in the RPC port, which may be picked at random. The attribute appears with the first call.
	beans, err := queryBeans[struct{ StartContainersNumOps int }](ctx, n.Client, n.Endpoint, "Hadoop:service=NodeManager,name=RpcDetailedActivityForPort*")
	for _, bean := range beans {
		requests += bean.StartContainersNumOps
	}
	return requests, err
}

// GCTime is the time that its JVM has spent in garbage collection. Unlike Metrics, it is up to date.
func (n NodeManager) GCTime(ctx context.Context) (total time.Duration, err error) {
	type collector struct {
		Name           string
		CollectionTime int64
	}
	beans, err := queryBeans[collector](ctx, n.Client, n.Endpoint, "java.lang:type=GarbageCollector,*")
	for _, bean := range beans {
		if !strings.Contains(bean.Name, " Cycles") { // ZGC and Shenandoah run their cycles concurrently, so these are not pauses
			total += time.Duration(bean.CollectionTime) * time.Millisecond
		}
	}
	return total, err
}

// AuxServices lists the services that it has loaded from its manifest. Without a manifest it answers with an error.
func (n NodeManager) AuxServices(ctx context.Context) ([]string, error) {
	names, err := list(ctx, n.Client, n.Endpoint, "/ws/v1/node/auxiliaryservices", "services", "service",
		func(service struct{ Name string }) (string, error) { return service.Name, nil })
	return append([]string{}, names...), err
}

// UnfinishedApplications lists those that have containers or shuffle data on the node. They are what a graceful decommission waits for.
func (n NodeManager) UnfinishedApplications(ctx context.Context) (ids []string, err error) {
	apps, err := n.applications(ctx)
	for _, app := range apps {
		if app.State == "RUNNING" || app.State == "INITING" { // it lists a finished one for as long as it keeps its logs
			ids = append(ids, app.ID)
		}
	}
	return ids, err
}

// ContainerStates gives the state of each container that the NodeManager knows, by id.
func (n NodeManager) ContainerStates(ctx context.Context) (map[string]string, error) {
	type container struct{ ID, State string }
	containers, err := list(ctx, n.Client, n.Endpoint, "/ws/v1/node/containers", "containers", "container", func(c container) (container, error) { return c, nil })
	states := map[string]string{}
	for _, c := range containers {
		states[c.ID] = c.State
	}
	return states, err
}

// ApplicationUsers gives the user of each application that the NodeManager knows, by id.
func (n NodeManager) ApplicationUsers(ctx context.Context) (map[string]string, error) {
	apps, err := n.applications(ctx)
	userOf := map[string]string{}
	for _, app := range apps {
		userOf[app.ID] = app.User
	}
	return userOf, err
}

type nodeApp struct{ ID, User, State string }

func (n NodeManager) applications(ctx context.Context) ([]nodeApp, error) {
	apps, err := list(ctx, n.Client, n.Endpoint, "/ws/v1/node/apps", "apps", "app", func(app nodeApp) (nodeApp, error) { return app, nil })
	return slices.DeleteFunc(apps, func(app nodeApp) bool { return !applicationID.MatchString(app.ID) }), err
}

// maxConfBytes bounds a reply from /conf, as conf.MaxBytes does the files.
const maxConfBytes = 8 << 20

// SiteValues reads from /conf the values that the NodeManager took from the site's files when it started.
// The reply holds passwords, so only the wanted keys are kept.
func (n NodeManager) SiteValues(ctx context.Context, wanted func(key string) bool) (map[string]string, error) {
	var reply struct {
		Properties []struct{ Key, Value, Resource string }
	}
	// Hadoop 2.7 goes by the parameter, later releases by the Accept header.
	err := n.Client.Get(ctx, n.Endpoint, "/conf?format=json", maxConfBytes, func(body io.Reader) error {
		if json.NewDecoder(body).Decode(&reply) != nil || len(reply.Properties) == 0 {
			return errors.New("it lists no configuration properties")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, property := range reply.Properties {
		if wanted(property.Key) && !strings.HasSuffix(property.Resource, "-default.xml") {
			values[property.Key] = property.Value
		}
	}
	return values, nil
}
