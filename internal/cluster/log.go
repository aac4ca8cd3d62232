package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/logfile"
	"yarn_health_exporter/internal/webclient"
)

// pollsBetweenLogs spaces the readings of a log while the trouble lasts: 30 s by default.
const pollsBetweenLogs = 6

// logReading is the end of one ResourceManager's log.
type logReading struct {
	yarnlog.ResourceManagerLog
	// output is from the .out file, where a JVM that cannot start says why.
	output []condition.Quote
	err    error
	time   time.Time
}

// failure is why the ResourceManager has not started, has stepped down or has ended.
func (l logReading) failure() []condition.Quote {
	if l.output != nil {
		return l.output
	}
	return l.Failure()
}

// needsLog reports whether that ResourceManager has a trouble which its log may explain. No log is read otherwise.
func (s Snapshot) needsLog(rm ResourceManager) bool {
	holds := func(name condition.Name) bool { return s.Conditions.Named(name) != nil }
	if rm.isActive() {
		return holds(StoreStalled) || holds(WritesGivenUp) || holds(SubmissionsRejected)
	}
	return rm.isDown() || holds(NoneActive)
}

// dueLogs has nil for each ResourceManager whose log is not to be read now.
func (s *state) dueLogs(now time.Time) (due []*ResourceManager, isAnyDue bool) {
	for _, rm := range s.ResourceManagers {
		due = append(due, nil)
		if s.needsLog(rm) && now.Sub(rm.log.time) > pollsBetweenLogs*s.options.Interval-s.options.Interval/2 {
			due[len(due)-1], isAnyDue = &rm, true
		}
	}
	return due, isAnyDue
}

func (s *state) afterLogs(r result[[]logReading]) {
	s.ResourceManagers = slices.Clone(s.ResourceManagers)
	for i, reading := range r.value {
		if !reading.time.IsZero() {
			s.ResourceManagers[i].log = reading
		}
	}
	s.explainVacancy()
}

func (p *probes) logs(managers []*ResourceManager) []logReading {
	readings := make([]logReading, len(managers))
	var group sync.WaitGroup
	for i, rm := range managers {
		if rm != nil {
			group.Go(func() {
				asked := time.Now()
				readings[i] = p.log(i, *rm)
				readings[i].time = asked
			})
		}
	}
	group.Wait()
	return readings
}

// log takes the operator's file first. A dead ResourceManager leaves only its file, and so does one whose /logs is closed.
func (p *probes) log(index int, rm ResourceManager) logReading {
	clues := logfile.Clues{Daemon: "resourcemanager", File: cmp.Or(p.options.LogFiles[rm.ID], p.options.LogFiles[""])}
	if clues.File != "" {
		return p.logFile(index, clues, rm)
	}
	overHTTP := errors.New("it is down")
	if !rm.isDown() {
		var text string
		if text, overHTTP = p.logOverHTTP(index, rm.process.LogName); overHTTP == nil {
			return logReading{ResourceManagerLog: yarnlog.ReadResourceManager(text)}
		}
	}
	onThisHost := errors.New("name its file with --resourcemanager.log-file, if that is on this host")
	if p.isOnThisHost(rm) {
		clues.Host, _ = os.Hostname() // without it, a directory that hosts share is not searched
		clues.ConfDir, clues.Env, clues.Properties = p.options.Source.Dir, p.options.Source.Env, p.options.Source.Properties
		if rm.process.LogName != "" && filepath.IsAbs(rm.process.LogDir) {
			clues.File = filepath.Join(rm.process.LogDir, rm.process.LogName)
		}
		reading := p.logFile(index, clues, rm)
		if reading.err == nil {
			return reading
		} else if !errors.Is(reading.err, logfile.ErrNotFound) {
			onThisHost = reading.err
		}
	}
	return logReading{err: fmt.Errorf("%w; %w", lackingRight(overHTTP), onThisHost)}
}

func (p *probes) logOverHTTP(index int, name string) (_ string, err error) {
	q := question{to: target{index: index}, kind: apiLogs}
	if name == "" {
		if name, err = ask(p, q, api.ResourceManager.LogName); err != nil {
			return "", err
		}
	}
	return ask(p, q, func(rm api.ResourceManager, ctx context.Context) (string, error) { return rm.LogEnd(ctx, name) })
}

// lackingRight is for /logs and /stacks.
func lackingRight(err error) error {
	if cause := webclient.CauseOf(err); cause == webclient.Forbidden || cause == webclient.Unauthorized {
		return errors.New("it shows that only to administrators: put --http.user-name or our principal in yarn.admin.acl")
	}
	return err
}

func (p *probes) isOnThisHost(rm ResourceManager) bool {
	address, err := url.Parse(rm.URL)
	if err != nil {
		return false
	}
	ctx, cancel := probe.WithTimeout(p.ctx, lookupTime)
	defer cancel()
	ips, _ := net.DefaultResolver.LookupIP(ctx, "ip", address.Hostname()) // a name that does not resolve is not ours
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, isIP := a.(*net.IPNet)
		return isIP && slices.ContainsFunc(ips, network.IP.Equal)
	})
}

// logText collects what a Tail copies. The reader takes a gap for a part of the record before it.
type logText struct{ bytes.Buffer }

func (*logText) Skip() {}

func (p *probes) logFile(index int, clues logfile.Clues, rm ResourceManager) logReading {
	outcome := p.logGates[index].Start(requestTimeout, func() logReading { return readLogFile(clues, rm.isDown()) }).Wait(p.ctx)
	if !outcome.Current {
		return logReading{err: errors.New("its file does not answer")}
	}
	return *outcome.Value
}

func readLogFile(clues logfile.Clues, isDown bool) logReading {
	const staleAfter = 10 * time.Minute
	files, err := logfile.Find(clues)
	if err != nil {
		return logReading{err: err}
	}
	var text logText
	modified, err := (&logfile.Tail{Path: files.Log}).CopyNew(&text)
	if err != nil || !isDown && time.Since(modified) > staleAfter { // that is an earlier process's file, or has no news
		return logReading{err: err}
	}
	reading := logReading{ResourceManagerLog: yarnlog.ReadResourceManager(text.String())}
	output := logfile.ReadOutput(files.Output)
	if isLastWord := !output.Modified.Before(modified) && (files.Output != files.Log || !reading.HasRecords); isDown && isLastWord {
		reading.output = yarnlog.QuoteOutput(output.Text, output.Modified)
	}
	return reading
}
