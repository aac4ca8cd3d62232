package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strconv"

	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/escape"
)

type targetGroup struct {
	Targets [1]string    `json:"targets"`
	Labels  targetLabels `json:"labels"`
}

type targetLabels struct {
	Cluster string `json:"yarn_cluster,omitempty"`
	Node    string `json:"yarn_node"`
	Rack    string `json:"rack,omitempty"`
}

// WriteTargets writes the workers for Prometheus's HTTP service discovery, one target for each host that is not decommissioned.
// It fails until a node has been seen: on an error Prometheus keeps its targets, and on an empty list it drops them.
func WriteTargets(w io.Writer, s cluster.Snapshot, clusterName string, port uint16) error {
	if s.LastNodes == nil {
		return errors.New("no ResourceManager has listed a node yet")
	}
	// One group at a time, as 50,000 of them are megabytes.
	separator, lastHost := "", ""
	_, err := io.WriteString(w, "[")
	for _, node := range s.LastNodes {
		if node.State == roster.Decommissioned || node.Host == lastHost || err != nil {
			continue
		}
		group, _ := json.Marshal(targetGroup{ // strings always encode
			[1]string{net.JoinHostPort(node.Host, strconv.Itoa(int(port)))},
			targetLabels{cmp.Or(clusterName, s.ID), node.Host, node.Rack},
		})
		_, err = io.WriteString(w, separator+escape.JSON(string(group)))
		separator, lastHost = ",", node.Host
	}
	_, endErr := io.WriteString(w, "]\n")
	return cmp.Or(err, endErr)
}
