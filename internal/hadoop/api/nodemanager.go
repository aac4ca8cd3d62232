package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

// NodeInfo is what a NodeManager says of itself. Its health fields are a copy that only a heartbeat refreshes.
type NodeInfo struct {
	Healthy                       bool
	Report, ID, HostName, Version string
	LastCheck, Started            time.Time // zero if absent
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
	err := n.Client.Get(ctx, n.Endpoint, "/ws/v1/node/info", maxNodeInfoBytes, func(body io.Reader) error {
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
	return NodeInfo{
		Healthy:   *info.NodeHealthy,
		Report:    info.HealthReport,
		ID:        info.ID,
		HostName:  info.NodeHostName,
		Version:   cmp.Or(info.NodeManagerVersion, info.HadoopVersion),
		LastCheck: epochMillis(info.LastNodeUpdateTime),
		Started:   epochMillis(info.NMStartupTime),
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
	JVM                                         JVM
	Shuffle                                     *ShuffleMetrics // nil without the MapReduce shuffle handler
}

// ShuffleMetrics count what the MapReduce shuffle handler has served.
type ShuffleMetrics struct {
	OutputBytes, OutputsOK, OutputsFailed, Connections float64
}

type nodeBean struct {
	Name string
	jvmBean
	BadLocalDirs, BadLogDirs, ContainersRunning                                    *float64
	ShuffleOutputBytes, ShuffleOutputsOK, ShuffleOutputsFailed, ShuffleConnections *float64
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
		case "JvmMetrics":
			metrics.JVM = b.jvm()
		case "ShuffleMetrics":
			if b.ShuffleOutputBytes != nil && b.ShuffleOutputsOK != nil && b.ShuffleOutputsFailed != nil && b.ShuffleConnections != nil {
				metrics.Shuffle = &ShuffleMetrics{*b.ShuffleOutputBytes, *b.ShuffleOutputsOK, *b.ShuffleOutputsFailed, *b.ShuffleConnections}
			}
		}
	}
	if metrics.ContainersRunning == nil {
		return NodeMetrics{}, &webclient.Error{Cause: webclient.BadReply, Err: fmt.Errorf("%s/jmx has no NodeManagerMetrics", n.Endpoint.URL)}
	}
	return metrics, nil
}
