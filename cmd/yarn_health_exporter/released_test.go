package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/report"
	"yarn_health_exporter/internal/testenv"
)

// testdata/released.txt is what users may rely on. It is not a golden file: nothing rewrites it, and a line goes only with an upgrade step in the changelog.
func TestEverythingReleasedStillWorks(t *testing.T) {
	offered := slices.Concat(flagLines(), exitCodeLines(t), servedLines(t), metricLines(), ruleAndBoardLines(t),
		jsonLines("node", "", reflect.TypeFor[report.Node]()), jsonLines("cluster", "", reflect.TypeFor[report.Cluster]()))
	text, err := os.ReadFile("testdata/released.txt")
	must(t, err)
	released := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	if len(released) == 0 {
		t.Fatal("testdata/released.txt lists nothing")
	}
	for _, line := range released {
		if !slices.Contains(offered, line) {
			t.Errorf("released, but now missing or changed: %s", line)
		}
	}
}

func flagLines() (lines []string) {
	app, _ := newApp(nil)
	add := func(command string, flags []*kingpin.FlagModel) {
		for _, flag := range flags {
			if !flag.Hidden {
				lines = append(lines, fmt.Sprintf("flag %s --%s switch=%t default=%s", command, flag.Name, flag.IsBoolFlag(), strings.Join(flag.Default, ",")))
			}
		}
	}
	add("all", app.Model().Flags)
	for _, command := range app.Model().Commands {
		lines = append(lines, fmt.Sprintf("command %s default=%t", command.Name, command.Default))
		add(command.Name, command.Flags)
	}
	return lines
}

// oneNodeCluster answers as an idle ResourceManager whose only node is in the given state. It returns the flag that names it.
func oneNodeCluster(t *testing.T, state string) string {
	node := `{"id":"w1:1","nodeHostName":"w1","rack":"/r1","nodeHTTPAddress":"w1:8042","state":"` + state + `"}`
	return "--resourcemanager.url=" + clustertest.ServeNodes(t, node)
}

func exitCodeLines(t *testing.T) (lines []string) {
	_, healthy := sample(t)
	dir, unhealthy := sample(t)
	testenv.WriteFile(t, filepath.Join(dir, "unhealthy"), "", 0o644)
	noConfig := "--hadoop.conf-dir=" + t.TempDir()
	for situation, args := range map[string][]string{
		"--version":                   {"--version"},
		"a wrong flag":                {"--no-such-flag"},
		"check, healthy":              append([]string{"check", "--scripts.policy=documented", "--output=text"}, healthy...),
		"check, unhealthy":            append([]string{"check", "--scripts.policy=nodemanager", "--output=json"}, unhealthy...),
		"check, unknown":              append([]string{"check", "--no-collector.dirs", "--output=prometheus"}, healthy...),
		"check, cannot write":         append([]string{"check", "--output.file=" + filepath.Join(dir, "missing/out")}, healthy...),
		"check --ready, unknown":      append([]string{"check", "--ready"}, healthy...),
		"check --ready, not ready":    append([]string{"check", "--ready"}, unhealthy...),
		"node, cannot listen":         append([]string{"node", "--web.listen-address=127.0.0.1:x"}, healthy...),
		"cluster --once, healthy":     {"cluster", "--once", "--output=text", oneNodeCluster(t, "RUNNING")},
		"cluster --once, unhealthy":   {"cluster", "--once", "--output=json", oneNodeCluster(t, "LOST")},
		"cluster --once, unknown":     {"cluster", "--once", noConfig},
		"cluster, a value is refused": {"cluster", "--zookeeper.max-buffer=0", noConfig},
	} {
		cmd := exporter(t, args...)
		_ = cmd.Run() // the exit code is the result
		lines = append(lines, fmt.Sprintf("exit %d %s", cmd.ProcessState.ExitCode(), situation))
	}
	slices.Sort(lines)
	return lines
}

// startServing starts the exporter on a socket of the test's, and returns its URL.
func startServing(t *testing.T, args ...string) string {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	socket, err := listener.File()
	must(t, err)
	defer socket.Close()
	cmd := exporter(t, append(args, "--web.systemd-socket")...)
	cmd.ExtraFiles = []*os.File{socket}
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	return "http://" + listener.Addr().String()
}

// get waits until the URL answers 200.
func get(t *testing.T, url string) (mediaType, body string) {
	t.Helper()
	testenv.Eventually(t, url+" answers", func() bool {
		response, err := http.Get(url)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		mediaType, _, _ = strings.Cut(response.Header.Get("Content-Type"), ";")
		body = string(text)
		return response.StatusCode == http.StatusOK
	})
	return mediaType, body
}

// servedLines lists the routes of both commands, the fields of /sd, and the metrics that libraries add to a scrape.
func servedLines(t *testing.T) (lines []string) {
	_, nodeFlags := sample(t)
	urls := map[string]string{"node": startServing(t, nodeFlags...), "cluster": startServing(t, "cluster", oneNodeCluster(t, "RUNNING"), "--sd.cluster-name=c")}
	routes := []string{"/-/healthy", "/-/ready", "/metrics", "/", "/status.json", "/runbooks"}
	for _, command := range []string{"node", "cluster"} {
		if command == "cluster" {
			routes = append(routes, "/sd")
		}
		for _, route := range routes {
			mediaType, body := get(t, urls[command]+route)
			lines = append(lines, fmt.Sprintf("route %s %s %s", command, route, mediaType))
			switch route {
			case "/sd":
				for _, field := range regexp.MustCompile(`"(\w+)":`).FindAllStringSubmatch(body, -1) {
					lines = append(lines, "json sd "+field[1])
				}
			case "/metrics":
				lines = append(lines, libraryMetricLines(t, command, body)...)
			}
		}
	}
	return lines
}

func libraryMetricLines(t *testing.T, command, scrape string) (lines []string) {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(scrape))
	must(t, err)
	for name, family := range families {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			labels = append(labels, label.GetName())
		}
		if !strings.HasPrefix(name, "yarn_") {
			lines = append(lines, metricLine(command, name, family.GetType().String(), labels))
		}
	}
	slices.Sort(lines)
	return lines
}

// metricLines can trust the declarations, because the collectors' own tests fail for a metric that is never exported.
func metricLines() (lines []string) {
	for command, metrics := range map[string][]collector.Metric{"node": collector.Node().Metrics(), "cluster": collector.NewCluster().Metrics()} {
		for _, metric := range metrics {
			lines = append(lines, metricLine(command, metric.Name, metric.Type.ToDTO().String(), metric.Labels))
		}
	}
	slices.Sort(lines)
	return lines
}

func metricLine(command, name, metricType string, labels []string) string {
	return fmt.Sprintf("metric %s %s{%s} %s", command, name, strings.Join(slices.Sorted(slices.Values(labels)), ","), strings.ToLower(metricType))
}

func ruleAndBoardLines(t *testing.T) (lines []string) {
	for _, source := range []struct{ kind, files, pattern string }{
		{"alert", "../../rules/*.yml", `(?m)^ *- alert: (\w+)$`},
		{"threshold", "../../rules/*.yml", `(?m)^ *- record: (yarn:threshold:\w+)$`},
		{"board", "../../dashboards/*.json", `(?m)^  "uid": "(.+)",$`},
	} {
		files, err := filepath.Glob(source.files)
		must(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			must(t, err)
			for _, match := range regexp.MustCompile(source.pattern).FindAllStringSubmatch(string(text), -1) {
				lines = append(lines, source.kind+" "+match[1])
			}
		}
	}
	return lines
}

// jsonLines goes by the types, because no one reply has every optional field.
func jsonLines(command, path string, typ reflect.Type) (lines []string) {
	line := func(jsonType string) []string { return []string{fmt.Sprintf("json %s %s %s", command, path, jsonType)} }
	switch kind := typ.Kind(); {
	case kind == reflect.String, typ == reflect.TypeFor[time.Time]():
		return line("string")
	case kind == reflect.Bool:
		return line("boolean")
	case kind == reflect.Pointer:
		return jsonLines(command, path, typ.Elem())
	case kind == reflect.Slice:
		return jsonLines(command, path+"[]", typ.Elem())
	case kind == reflect.Map:
		return jsonLines(command, path+".*", typ.Elem())
	case kind != reflect.Struct:
		return line("number")
	}
	for field := range typ.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			lines = append(lines, jsonLines(command, path, field.Type)...)
		case name != "" && name != "-":
			lines = append(lines, jsonLines(command, path+"."+name, field.Type)...)
		}
	}
	return lines
}
