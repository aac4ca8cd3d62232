package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/kingpin/v2"

	"yarn_health_exporter/collector"
	"yarn_health_exporter/internal/cluster"
	"yarn_health_exporter/internal/report"
	"yarn_health_exporter/internal/server"
)

const (
	maxRequestsPerSecond = 10
	minPollInterval      = 100 * time.Millisecond
)

type clusterFlags struct {
	shared    *sharedFlags
	web       webFlags
	workers   workerFlags
	options   cluster.Options
	addresses addressFlags
	logFiles  []string
	once      bool
	output    string
}

func addCluster(app *kingpin.Application, shared *sharedFlags) command {
	cmd := app.Command("cluster", "Watch the ResourceManagers, their node list and their state store in ZooKeeper.")
	f := &clusterFlags{shared: shared, web: addWebFlags(cmd, shared, ":10888")}
	source := &f.options.Source
	cmd.Flag("once", "Print the state of the cluster and exit: 0 healthy, 2 unhealthy, 3 cannot tell.").BoolVar(&f.once)
	cmd.Flag("output", "Format for --once: text or json.").Default("text").EnumVar(&f.output, "text", "json")
	f.workers.add(cmd)
	f.addresses.add(cmd)
	cmd.Flag("resourcemanager.log-file", "A ResourceManager's log, where that is on this host. Repeatable; without an id, it is that of each. "+
		"Default: read through /logs, or found if it runs here.").PlaceHolder("[ID=]FILE").StringsVar(&f.logFiles)
	cmd.Flag("resourcemanager.poll-interval", "Time between two polls of the ResourceManagers and ZooKeeper.").Default("5s").DurationVar(&f.options.Interval)
	cmd.Flag("resourcemanager.requests-per-second", "Most requests a second to all ResourceManagers together; 10 at most.").
		Default("10").Float64Var(&f.options.RequestsPerSecond)
	cmd.Flag("zookeeper.address", "ZooKeeper's servers and chroot, instead of those in the configuration.").
		PlaceHolder("HOST:PORT,...[/CHROOT]").StringVar(&source.ZooKeeperAddress)
	cmd.Flag("zookeeper.auth-file", "File that holds digest:USER:PASSWORD. Default: the credentials in hadoop.zk.auth.").
		PlaceHolder("FILE").StringVar(&source.ZooKeeperAuthFile)
	cmd.Flag("zookeeper.max-buffer", "The ZooKeeper servers' jute.maxbuffer in bytes, which they do not tell their clients.").Default("1048575").Int64Var(&source.MaxBuffer)
	cmd.Flag("nodes.expected", "How many NodeManagers should be registered. Default: the include file's hosts, else at least one.").
		PlaceHolder("COUNT").IsSetByUser(&f.options.ExpectedNodesGiven).IntVar(&f.options.ExpectedNodes)
	cmd.Flag("nodes.include-file", "File of the hosts that should be registered. Default: yarn.resourcemanager.nodes.include-path, if it is on this host.").
		PlaceHolder("FILE").StringVar(&source.IncludeFile)
	cmd.Flag("nodes.forget-after", "Makes the cluster elastic, for autoscaled and spot workers: it may be empty, and a departed host is dropped after this long. Default: never.").
		PlaceHolder("DURATION").DurationVar(&f.options.ForgetAfter)
	cmd.Flag("sd.cluster-name", "The label yarn_cluster in /sd. Default: yarn.resourcemanager.cluster-id.").PlaceHolder("NAME").StringVar(&f.options.Name)
	return f.run
}

func (f *clusterFlags) run(ctx context.Context) (int, error) {
	monitor, err := f.newMonitor()
	switch {
	case err != nil && f.once:
		return exitUnknown, err
	case err != nil:
		return exitFailure, err
	case f.once:
		return f.printOnce(ctx, monitor)
	}
	setGCPercent(50) // a large node list is most of the heap, and by default the garbage beside it may grow as large
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	polling.Go(func() { monitor.Run(ctx) })

	site := server.Site[cluster.Snapshot]{
		Snapshot: monitor.Snapshot, Ready: monitor.Ready, Gather: collector.NewCluster().Gather,
		Pages: []server.Page[cluster.Snapshot]{{Path: "/sd", ContentType: "application/json", Render: func(w io.Writer, s cluster.Snapshot, _ url.Values) error {
			return report.WriteTargets(w, s, f.options.Name, f.addresses.nodePort)
		}}},
	}
	show := func(s cluster.Snapshot, query url.Values) report.Cluster {
		return report.OfCluster(s).WithSearch(query.Get("host"))
	}
	return serve(ctx, f.web, site, show, func() {}, f.options.Logger) // the configuration is read again at every poll
}

func (f *clusterFlags) printOnce(ctx context.Context, monitor *cluster.Monitor) (int, error) {
	gate := f.workers.gate()
	snapshot := monitor.Once(ctx, f.workers.endOfWait(gate))
	if ctx.Err() != nil {
		return exitUnknown, errInterrupted
	}
	if unlisted := gate.Unlisted(snapshot.Nodes); len(unlisted) > 0 {
		return exitFailure, fmt.Errorf("--workers.only: the ResourceManager does not list %s; give the names that `yarn node -list -all` shows", strings.Join(unlisted, ", "))
	}
	view := report.OfClusterOnce(snapshot)
	if f.workers.isGate() {
		view = view.WithGate(gate, snapshot.Gate(gate))
	}
	write := view.WriteText
	if f.output == "json" {
		write = view.WriteJSON
	}
	if err := write(os.Stdout); err != nil {
		return exitFailure, err
	}
	if bug := snapshot.Panic; bug != nil {
		return exitUnknown, panicError(bug)
	}
	return exitCodeOf(view.Status.IsHealthy()), nil
}

func (f *clusterFlags) newMonitor() (*cluster.Monitor, error) {
	options := &f.options
	switch {
	case !(options.RequestsPerSecond >= 1 && options.RequestsPerSecond <= maxRequestsPerSecond):
		return nil, fmt.Errorf("--resourcemanager.requests-per-second must be from 1 to %d", maxRequestsPerSecond)
	case options.Interval < minPollInterval:
		return nil, fmt.Errorf("--resourcemanager.poll-interval must be at least %v", minPollInterval)
	case options.Source.MaxBuffer <= 0:
		return nil, errors.New("--zookeeper.max-buffer must be above 0")
	case options.ExpectedNodes < 0 || options.ForgetAfter < 0:
		return nil, errors.New("--nodes.expected and --nodes.forget-after cannot be negative")
	}
	options.Hostname, _ = os.Hostname() // without it, a cluster on this host goes by its address
	options.LogFiles = parseLogFiles(f.logFiles)
	if err := f.addresses.connect(options, f.shared, &f.workers, f.once); err != nil {
		return nil, err
	}
	if f.once {
		options.Logger = slog.New(slog.DiscardHandler) // the report says it all
		options.Progress = showProgress
	}
	return cluster.New(*options), nil
}

func parseLogFiles(values []string) map[string]string {
	byID := map[string]string{}
	for _, value := range values {
		id, file, named := strings.Cut(value, "=")
		if !named || strings.Contains(id, "/") {
			id, file = "", value
		}
		byID[id] = file
	}
	return byID
}
