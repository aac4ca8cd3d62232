package fleet

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/compare"
)

// mostAtOnce is enough for the silent workers of a large cluster not to hold up the others.
const mostAtOnce = 200

// Round is one look at all workers.
type Round struct {
	// Nodes are in the roster's order.
	Nodes []roster.Node
	// Before is the last round's result, or nil.
	Before *View
	// HeldBy lists the applications that a draining node waits for, or nothing if it does not say.
	HeldBy func(context.Context, roster.Node) []string
	// Progress is called after each worker, one call at a time. It may be nil.
	Progress func(done, total int)
}

// Run asks the workers, and compares them.
func (c *Client) Run(ctx context.Context, round Round) *View {
	began, nodes := time.Now(), hostsOf(round.Nodes)
	workers, seen := make([]Worker, len(nodes)), make([]compare.Worker, len(nodes))
	queue, answered := make(chan int, len(nodes)), make(chan struct{}, len(nodes))
	for i := range nodes {
		queue <- i
	}
	close(queue)
	var asking sync.WaitGroup
	for range min(atOnce(), len(nodes)) {
		asking.Go(func() {
			for i := range queue {
				workers[i], seen[i] = c.visit(ctx, nodes[i], round)
				answered <- struct{}{}
			}
		})
	}
	for done := range nodes {
		if <-answered; round.Progress != nil {
			round.Progress(done+1, len(nodes))
		}
	}
	asking.Wait()
	before := round.Before.WithFindings()
	for i := range workers {
		earlier := before[workers[i].Host]
		seen[i].Before, workers[i].Notices = earlier.Findings, earlier.Notices
	}
	return newView(began, workers, compare.Fleet(seen, began))
}

// atOnce leaves half of the descriptors to the rest of the exporter. Each worker takes up to two, for its two kinds of address.
func atOnce() int {
	descriptors := unix.Rlimit{Cur: 4 * mostAtOnce}
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &descriptors) // the usual limit stands if this fails
	return int(max(1, min(mostAtOnce, descriptors.Cur/4)))
}

// WithFindings has those workers by host. The view may be nil.
func (v *View) WithFindings() map[string]Worker {
	byHost := map[string]Worker{}
	for _, worker := range cmp.Or(v, &View{}).Workers {
		if worker.Findings != nil {
			byHost[worker.Host] = worker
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
	worker := Worker{Host: node.Host, Rack: node.Rack, State: node.State, URL: c.url(node.Host, "/"), Judged: condition.Unknown}
	seen := compare.Worker{Kind: fmt.Sprint(node.Partition, node.Size)}
	reply, err := c.ask(ctx, node.Host)
	switch {
	case err == nil:
		seen.Answered, seen.Details, seen.Own = time.Now(), reply.Details, reply.describe(&worker)
	case node.State == roster.Shutdown:
		worker.Status, worker.Why = Stopped, "it was shut down, and its exporter gives no answer"
	default:
		worker.Why = shortText("its exporter gives no answer: " + err.Error())
	}
	if isHostName(node.Host) {
		seen.Dials = dialServices(ctx, node, seen, worker.Judged)
	}
	if node.State == roster.Decommissioning && isHostName(node.Host) {
		worker.HeldBy = round.HeldBy(ctx, node)
	}
	return worker, seen
}
