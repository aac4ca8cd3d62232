package stack

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// writeConfig copies the shipped files into opts.Dir, shortened and with real addresses in place of the examples.
// It returns the Prometheus configuration to use, relative to that folder.
func writeConfig(opts Options, alertmanager, receiver string) (string, error) {
	if opts.Speedup < 1 {
		return "", fmt.Errorf("the speedup is %d; it must be 1 or more", opts.Speedup)
	}
	prometheusFile := "examples/prometheus-static.yml"
	addresses := []string{"alertmanager.example.com:9093", alertmanager, "receiver.example.com", receiver}
	if last := len(opts.Clusters) - 1; last >= 0 {
		prometheusFile = "examples/prometheus.yml"
		addresses = append(addresses, "master1.example.com:10888", opts.Clusters[0], "master2.example.com:10888", opts.Clusters[last])
	} else {
		addresses = append(addresses, "worker1.example.com:10842", opts.Node, "worker2.example.com:10842", opts.Node)
	}
	repository := os.DirFS(opts.Repository)
	rules, _ := fs.Glob(repository, "rules/*.yml")
	for _, name := range append(rules, prometheusFile, "examples/alertmanager.yml", "examples/yarn.tmpl") {
		shipped, err := fs.ReadFile(repository, name)
		if err != nil {
			return "", err
		}
		text := strings.NewReplacer(addresses...).Replace(shorten(string(shipped), opts.Speedup))
		if strings.Contains(text, "example.com") {
			return "", fmt.Errorf("%s has an example address with no loopback counterpart", name)
		}
		path := filepath.Join(opts.Dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return "", err
		}
	}
	return prometheusFile, nil
}

// shorten divides every duration, in YAML fields and in PromQL alike, so that their order is kept.
func shorten(text string, speedup int) string {
	return regexp.MustCompile(`\b(\d+[hms])+\b`).ReplaceAllStringFunc(text, func(word string) string {
		duration, _ := time.ParseDuration(word)
		return fmt.Sprintf("%dms", duration.Milliseconds()/int64(speedup))
	})
}
