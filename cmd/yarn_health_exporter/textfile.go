package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/prometheus/common/expfmt"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node"
	"yarn_health_exporter/internal/node/judge"
)

// In textfile mode each run is a new process. What it must know of the last run stands in comments at the end of the textfile.
// A run that finds none begins afresh, as a restarted service does.

const memoryComment = "# For the next run: "

// textfileMemory is the JSON after memoryComment.
type textfileMemory struct {
	node.Memory
	Login auth.FailedLogin `json:"failed_login,omitzero"`
}

// readTextfile is empty if there is no such file.
func readTextfile(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

// commentIn returns the rest of the line that begins with the prefix.
func commentIn(textfile, prefix string) (rest string, found bool) {
	for line := range strings.Lines(textfile) {
		if rest, found := strings.CutPrefix(line, prefix); found {
			return strings.TrimSuffix(rest, "\n"), true
		}
	}
	return "", false
}

func memoryIn(textfile string) (memory textfileMemory) {
	encoded, _ := commentIn(textfile, memoryComment)
	if json.Unmarshal([]byte(encoded), &memory) != nil {
		return textfileMemory{}
	}
	return memory
}

func noticeComment(notice condition.Notice) string {
	return fmt.Sprintf("# Sentence for trouble %x: ", sha256.Sum256([]byte(notice.Trouble)))
}

// keepNotices takes each text of the last run's textfile while it is about the same trouble, because each new text is a new series.
func keepNotices(snapshot *judge.Snapshot, textfile string) {
	for i, notice := range snapshot.Notices {
		if text, found := commentIn(textfile, noticeComment(notice)); found {
			snapshot.Notices[i].Text = text
		}
	}
}

// writeTextfile, like a scrape, leaves out a series that the registry refuses and keeps the rest.
func writeTextfile(w io.Writer, snapshot *judge.Snapshot, memory textfileMemory) error {
	families, _ := collector.Node().Gather(snapshot)
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	for _, notice := range snapshot.Notices {
		if _, err := fmt.Fprintln(w, noticeComment(notice)+notice.Text); err != nil { // the text has no line break
			return err
		}
	}
	encoded, err := json.Marshal(memory)
	if err == nil {
		_, err = fmt.Fprintln(w, memoryComment+string(encoded))
	}
	return err
}
