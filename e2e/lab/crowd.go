//go:build e2e

package lab

import (
	_ "embed" // for the node's entry
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/fleet/digest"
)

//go:embed testdata/node-3.4.2.json
var nodeEntry string

// CrowdHost is the loopback address of a crowd's worker. Each CrowdRack of them in a row share a rack.
func CrowdHost(i int) string { return fmt.Sprintf("127.1.%d.%d", i/CrowdRack, i%CrowdRack+1) }

// CrowdRack is the size of a rack.
const CrowdRack = 200

// ListCrowd serves a node list made from a real ResourceManager's entry, because no lab can run thousands of NodeManagers.
func ListCrowd(t testing.TB, count int) (url string) {
	t.Helper()
	nodes := make([]string, count)
	for i := range nodes {
		nodes[i] = strings.NewReplacer("localhost", CrowdHost(i), "default-rack", fmt.Sprint("rack", i/CrowdRack)).Replace(nodeEntry)
	}
	return clustertest.ServeNodes(t, nodes...)
}

// ServeCrowd also answers as each worker's exporter, NodeManager and shuffle. An exporter whose digest is nil never answers.
func ServeCrowd(t testing.TB, count int, digestOf func(i int) *digest.Digest) (url string) {
	t.Helper()
	replies := map[string][]byte{}
	for i := range count {
		if reply := digestOf(i); reply != nil {
			body, err := json.Marshal(reply)
			Must(t, err)
			replies[CrowdHost(i)+":10842"] = body
		}
	}
	exporters := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if replies[r.Host] == nil {
			<-r.Context().Done()
		}
		_, _ = w.Write(replies[r.Host])
	})
	for _, port := range []string{"10842", "34871", "13562"} {
		listener, err := net.Listen("tcp", ":"+port) // the lab has only loopback
		Must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		go func() { _ = http.Serve(listener, exporters) }()
	}
	return ListCrowd(t, count)
}

// SoundDigest is that of a healthy worker with no containers, whose exporter has the version of Binary.
func SoundDigest() *digest.Digest {
	version, _ := os.ReadFile(Repository + "/VERSION") // without it, each test finds workers of another version
	details := digest.Details{UpSeconds: 86400, Proven: new(digest.Proof), ShufflePorts: []uint16{13562}}
	return &digest.Digest{Version: strings.TrimSpace(string(version)), Healthy: new(true), Ready: new(true), Headline: "healthy", Details: details}
}
