package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/common/version"
	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/webclient"
)

// mostAtOnce is enough for the silent workers of a large cluster not to hold up the others.
const mostAtOnce = 200

// Round is one pass over all workers.
type Round struct {
	// Nodes are in the roster's order. Listed is when the ResourceManager gave them.
	Nodes  []roster.Node
	Listed time.Time
	// IsElastic is set if hosts vanish without that being a fault.
	IsElastic bool
	// Before is the last round's result, or nil.
	Before *View
	// HeldBy lists the applications that a draining node waits for, or nothing if it does not say.
	HeldBy func(context.Context, roster.Node) []string
	// Trace is the id of an application to follow across the workers, or empty.
	Trace string
	// Progress is called after each worker, one call at a time. It may be nil.
	Progress func(done, total int)
}

// Run asks the workers, and compares them.
func (c *Client) Run(ctx context.Context, round Round) *View {
	began, nodes := time.Now(), hostsOf(round.Nodes)
	workers, seen := make([]Worker, len(nodes)), make([]compare.Worker, len(nodes))
	bugs := make([]*condition.Panic, len(nodes))
	queue, answered := make(chan int, len(nodes)), make(chan struct{}, len(nodes))
	for i := range nodes {
		queue <- i
	}
	close(queue)
	var asking sync.WaitGroup
	for range min(atOnce(), len(nodes)) {
		asking.Go(func() {
			for i := range queue {
				bugs[i] = condition.Guard(func() { workers[i], seen[i] = c.visit(ctx, nodes[i], round) })
				answered <- struct{}{}
			}
		})
	}
	for done := range nodes {
		<-answered
		if round.Progress != nil {
			round.Progress(done+1, len(nodes))
		}
	}
	asking.Wait()
	if bug := cmp.Or(bugs...); bug != nil {
		panic(bug) // for the caller's guard
	}
	before := round.Before.ByHost()
	for i := range seen {
		if earlier := before[seen[i].Host]; earlier != nil {
			seen[i].Tracker = earlier.Tracker
		}
	}
	view := newView(began, workers, compare.Fleet(seen, began))
	view.followIncidents(seen, before)
	view.keepDecommissioned(round.Nodes, before)
	view.Listed = round.Listed
	if round.Trace != "" {
		view.Traced = new(compare.TraceOf(round.Trace, seen, began))
	}
	return view
}

// atOnce leaves half of the descriptors to the rest of the exporter. Each worker takes up to two, for its two kinds of address.
func atOnce() int {
	descriptors := unix.Rlimit{Cur: 4 * mostAtOnce}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) // the usual limit stands if this fails
	return int(max(1, min(mostAtOnce, descriptors.Cur/4)))
}

// ByHost may be called on nil.
func (v *View) ByHost() map[string]*Worker {
	byHost := map[string]*Worker{}
	v = cmp.Or(v, &View{})
	for _, workers := range [][]Worker{v.Workers, v.Decommissioned} {
		for i := range workers {
			byHost[workers[i].Host] = &workers[i]
		}
	}
	return byHost
}

// hostsOf has the worst NodeManager of each host. It leaves out those that were removed, and those that only a hosts file names.
func hostsOf(nodes []roster.Node) (hosts []roster.Node) {
	for _, node := range nodes {
		switch last := len(hosts) - 1; {
		case node.State == roster.Decommissioned, node.NeverListed:
		case last < 0 || hosts[last].Host != node.Host:
			hosts = append(hosts, node)
		case severity(node.State) > severity(hosts[last].State):
			hosts[last] = node
		}
	}
	return hosts
}

func (c *Client) visit(ctx context.Context, node roster.Node, round Round) (Worker, compare.Worker) {
	worker := Worker{Host: node.Host, Rack: node.Rack, State: node.State, URL: c.url(node.Host, "/")}
	seen := compare.Worker{Host: node.Host, Kind: fmt.Sprint(node.Partition, node.Size), Partition: node.Partition, Status: condition.Unknown}
	seen.IsDraining = node.State == roster.Decommissioning
	reply, err := c.ask(ctx, node.Host)
	isOtherVersion := errors.Is(err, errOtherVersion)
	switch {
	case err == nil:
		seen.Answered, worker.HasAnswered = time.Now(), true
		worker.addOwnAnswers(reply, &seen)
	case isOtherVersion:
		worker.remarkCause = err.Error()
		worker.Remark = fmt.Sprintf("%v, so it is not compared; upgrade whichever is older: the cluster's exporter is %s", err, version.Version)
	case node.State == roster.Shutdown:
		worker.Plan, worker.Remark = Stopped, "it was shut down, and its exporter gives no answer"
	case round.IsElastic && node.State.Vanished():
		worker.Plan, worker.Remark = Stopped, "it has left this elastic cluster, and its exporter gives no answer"
	default:
		worker.remarkCause, worker.Remark = err.Error(), digest.Sentence("its exporter gives no answer: "+err.Error())
		if failure, namesHost := errors.AsType[*webclient.Error](err); namesHost {
			worker.remarkCause = string(failure.Cause)
		}
	}
	// A node that has left says why itself, if it can. Of one that cannot, we keep asking whether its host is dead.
	hasLeft := !node.State.Present() && (worker.Plan == Stopped || err == nil || isOtherVersion)
	seen.IsAway = hasLeft || seen.Own.Named("nodemanager_down") != nil || seen.Own.Named("restart_loop") != nil
	if isHostName(node.Host) && !seen.IsAway && !isOtherVersion {
		seen.Dials = dialServices(ctx, node, seen)
	}
	if isHostName(node.Host) && node.State == roster.Decommissioning {
		worker.HeldBy = round.HeldBy(ctx, node)
	}
	return worker, seen
}
