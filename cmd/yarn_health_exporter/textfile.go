package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/prometheus/common/expfmt"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/node/judge"
)

// In textfile mode each run is a new process. What it must know of the last run stands in a comment at the end of the textfile.
// A run that finds none begins afresh, as a restarted service does.

const memoryComment = "# For the next run: "

// textfileMemory is the JSON after memoryComment.
type textfileMemory struct {
	node.Memory
	Login auth.FailedLogin `json:"failed_login,omitzero"`
}

// readMemory is empty if there is no such file, or if it has no memory.
func readMemory(path string) (memory textfileMemory) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return memory
	}
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if encoded, found := strings.CutPrefix(line, memoryComment); found && json.Unmarshal([]byte(encoded), &memory) == nil {
			return memory
		}
	}
	return textfileMemory{}
}

// writeTextfile, like a scrape, leaves out a series that the registry refuses and keeps the rest.
func writeTextfile(w io.Writer, snapshot *judge.Snapshot, memory textfileMemory) error {
	families, _ := collector.Node().Gather(snapshot)
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	encoded, err := json.Marshal(memory)
	if err == nil {
		_, err = fmt.Fprintln(w, memoryComment+string(encoded))
	}
	return err
}
