package api

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// Node is one entry of a ResourceManager's node list. A NodeManager that restarted on a new port has several.
type Node struct {
	ID, Host, State, Rack, HealthReport string
	WebAddress                          string    // empty once the node has left
	LastHealthUpdate                    time.Time // on the NodeManager's clock; zero if absent
	Partition                           string    // its label; empty for the default partition
	Size                                Resources // zero if the list does not say, as for a node that is not RUNNING in Hadoop 2
}

// Resources is room for containers.
type Resources struct {
	MemoryBytes int64 `json:"memory_bytes"`
	VCores      int64 `json:"vcores"`
}

// Plus returns the sum.
func (r Resources) Plus(more Resources) Resources {
	return Resources{r.MemoryBytes + more.MemoryBytes, r.VCores + more.VCores}
}

// Nodes reads /nodes, in every state.
func (r ResourceManager) Nodes(ctx context.Context) ([]Node, error) {
	type entry struct {
		ID, NodeHostName, State, Rack, HealthReport, NodeHTTPAddress         string
		LastHealthUpdate                                                     int64
		NodeLabels                                                           []string
		TotalResource                                                        struct{ Memory, VCores int64 }
		UsedMemoryMB, AvailMemoryMB, UsedVirtualCores, AvailableVirtualCores int64
	}
	return list(ctx, r.Client, r.Endpoint, clusterPath+"/nodes", "nodes", "node", func(e entry) (Node, error) {
		if e.ID == "" || e.NodeHostName == "" || e.State == "" {
			return Node{}, errors.New("a node lacks its id, host name or state")
		}
		size := Resources{cmp.Or(e.TotalResource.Memory, e.UsedMemoryMB+e.AvailMemoryMB) << 20, cmp.Or(e.TotalResource.VCores, e.UsedVirtualCores+e.AvailableVirtualCores)}
		return Node{e.ID, e.NodeHostName, e.State, e.Rack, e.HealthReport, e.NodeHTTPAddress, epochMillis(e.LastHealthUpdate), cmp.Or(e.NodeLabels...), size}, nil
	})
}
