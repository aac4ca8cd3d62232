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
	"time"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/logfile"
	"yarn_health_exporter/internal/webclient"
)

// logs reads those of the ResourceManagers that are due. The others' are zero.
func (p *probes) logs(managers ha.ResourceManagers, isDue []bool) []ha.Log {
	logs := make([]ha.Log, len(managers))
	inParallel(len(managers), func(i int) {
		if isDue[i] {
			asked := time.Now()
			logs[i] = p.log(i, managers[i])
			logs[i].Time = asked
		}
	})
	return logs
}

// log takes the operator's file first. A dead ResourceManager leaves only its file, and so does one whose /logs is closed.
func (p *probes) log(index int, rm ha.ResourceManager) ha.Log {
	clues := logfile.Clues{Daemon: "resourcemanager", File: cmp.Or(p.options.LogFiles[rm.ID], p.options.LogFiles[""])}
	if clues.File != "" {
		return p.logFile(index, clues, rm)
	}
	var overHTTP error
	if !rm.IsDown() {
		text, err := p.logOverHTTP(index, rm.Process.LogName)
		if err == nil {
			return ha.Log{ResourceManagerLog: yarnlog.ReadResourceManager(text)}
		}
		overHTTP = err
	}
	onThisHost := errors.New("name its file with --resourcemanager.log-file, if that is on this host")
	if p.isOnThisHost(rm) {
		clues.Host, _ = os.Hostname() // without it, a directory that hosts share is not searched
		clues.ConfDir, clues.Env, clues.Properties = p.options.Source.Dir, p.options.Source.Env, p.options.Source.Properties
		if rm.Process.LogName != "" && filepath.IsAbs(rm.Process.LogDir) {
			clues.File = filepath.Join(rm.Process.LogDir, rm.Process.LogName)
		}
		reading := p.logFile(index, clues, rm)
		if reading.Err == nil {
			return reading
		} else if !errors.Is(reading.Err, logfile.ErrNotFound) {
			onThisHost = reading.Err
		}
	}
	if overHTTP == nil { // it is down, which its condition says
		return ha.Log{Err: onThisHost}
	}
	return ha.Log{Err: fmt.Errorf("%w; %w", lackingRight(overHTTP), onThisHost)}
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

func isClosedToUs(err error) bool {
	cause := webclient.CauseOf(err)
	return cause == webclient.Forbidden || cause == webclient.Unauthorized
}

// lackingRight explains a refusal of /logs or /stacks.
func lackingRight(err error) error {
	if isClosedToUs(err) {
		return errors.New("it shows that only to administrators: put --http.user-name or our principal in yarn.admin.acl")
	}
	return err
}

func (p *probes) isOnThisHost(rm ha.ResourceManager) bool {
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

func (p *probes) logFile(index int, clues logfile.Clues, rm ha.ResourceManager) ha.Log {
	outcome := p.logGates[index].Start(requestTimeout, func() ha.Log { return readLogFile(clues, rm.IsDown()) }).Wait(p.ctx)
	if !outcome.Current {
		return ha.Log{Err: errors.New("its file does not answer")}
	}
	return *outcome.Value
}

func readLogFile(clues logfile.Clues, isDown bool) ha.Log {
	const staleAfter = 10 * time.Minute
	files, err := logfile.Find(clues)
	if err != nil {
		return ha.Log{Err: err}
	}
	var text logText
	modified, err := (&logfile.Tail{Path: files.Log}).CopyNew(&text)
	if err != nil || !isDown && time.Since(modified) > staleAfter { // that is an earlier process's file, or has no news
		return ha.Log{Err: err}
	}
	reading := ha.Log{ResourceManagerLog: yarnlog.ReadResourceManager(text.String())}
	output := logfile.ReadOutput(files.Output)
	if isLastWord := !output.Modified.Before(modified) && (files.Output != files.Log || !reading.HasRecords); isDown && isLastWord {
		reading.Output = yarnlog.QuoteOutput(output.Text, output.Modified)
	}
	return reading
}
