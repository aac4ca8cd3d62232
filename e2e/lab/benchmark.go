//go:build e2e

package lab

import (
	"bytes"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Benchmark is Run for a benchmark. It runs body once and passes on what body gives to b.ReportMetric.
func Benchmark(b *testing.B, needs Needs, body func(Hadoop)) {
	b.Helper()
	if output, outside := enter(b, needs, body, benchmarkArgs(b.Name())...); outside {
		reportMetrics(b, output)
	}
}

func benchmarkArgs(name string) []string {
	return []string{"-test.run=^$", "-test.bench=" + runPattern(name), "-test.benchtime=1x"}
}

func reportMetrics(b *testing.B, output string) {
	b.Helper()
	result := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(b.Name()) + `(?:-\d+)? *\t +1\t(.*)$`).FindStringSubmatch(output)
	if result == nil {
		b.Fatal("the benchmark did not run in the lab")
	}
	b.ReportMetric(0, "ns/op") // hides the time that the lab took
	for pair := range slices.Chunk(strings.Fields(result[1]), 2) {
		value, err := strconv.ParseFloat(pair[0], 64)
		Must(b, err)
		b.ReportMetric(value, pair[1])
	}
}

// SubBenchmark is one of SideBySide's.
type SubBenchmark struct {
	Name string
	Body func(*testing.B, Hadoop)
}

// SideBySide is for benchmarks that mostly wait. Package testing runs one at a time, so this starts their labs ahead,
// in order and atOnce at a time. Their logs are printed as they come, and their results at the end.
func SideBySide(b *testing.B, needs Needs, atOnce int, subs []SubBenchmark) {
	b.Helper()
	if isInside() {
		for _, sub := range subs {
			b.Run(sub.Name, func(b *testing.B) { Benchmark(b, needs, func(h Hadoop) { sub.Body(b, h) }) })
		}
		return
	}
	// Starting its JVMs takes a lab far more CPU than anything later.
	const betweenStarts = 30 * time.Second
	prepare(b, needs)
	var running sync.WaitGroup
	places, nextStart := make(chan struct{}, atOnce), time.Now()
	outcomes := make([]func() outcome, len(subs))
	for i, sub := range subs {
		outcomes[i] = sync.OnceValue(func() outcome {
			return runInside(b.Context(), &linePrinter{prefix: sub.Name}, benchmarkArgs(b.Name()+"/"+sub.Name))
		})
		if !isSelected(sub.Name) {
			continue
		}
		places <- struct{}{}
		time.Sleep(time.Until(nextStart))
		nextStart = time.Now().Add(betweenStarts)
		running.Go(func() {
			outcomes[i]()
			<-places
		})
	}
	running.Wait()
	for i, sub := range subs {
		b.Run(sub.Name, func(b *testing.B) {
			reportMetrics(b, outcomes[i]().require(b))
			time.Sleep(time.Second) // or it is taken for a quick one, and repeated
		})
	}
}

// isSelected reports whether -bench asks for a sub-benchmark, which package testing tells only by running it.
func isSelected(name string) bool {
	_, pattern, _ := strings.Cut(flag.Lookup("test.bench").Value.String(), "/")
	matches, _ := regexp.MatchString(pattern, name) // one that is missed here runs in its turn
	return matches
}

// linePrinter prints whole lines behind a prefix, so that those of several labs can be told apart.
type linePrinter struct {
	prefix string
	rest   []byte
}

func (p *linePrinter) Write(text []byte) (int, error) {
	lines := bytes.Split(append(p.rest, text...), []byte("\n"))
	for _, line := range lines[:len(lines)-1] {
		fmt.Printf("%s: %s\n", p.prefix, line)
	}
	p.rest = lines[len(lines)-1]
	return len(text), nil
}
