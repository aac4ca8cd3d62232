package cluster

import (
	"context"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
)

// pausePerNode spaces the requests for a long list: 10,000 nodes are 19 MB, and are read every 30 s.
const pausePerNode = 3 * time.Millisecond

// nodeReader returns the job that keeps the roster current.
func (p *poller) nodeReader() func(context.Context) {
	var next time.Time
	return func(ctx context.Context) {
		started := time.Now()
		p.mu.Lock()
		active, before, fresh := p.active, p.roster, p.state.Nodes != nil && started.Before(next)
		p.mu.Unlock()
		if fresh {
			return
		}
		var entries []api.Node
		err := errNoActive
		if active.exists() {
			entries, err = ask(ctx, p, active, apiNodes, api.ResourceManager.Nodes)
		}
		if err != nil {
			p.publish(ctx, func(s *Snapshot) {
				s.Nodes = nil
				s.setPart(partNodes, started, err)
			})
			return
		}
		next = started.Add(time.Duration(len(entries)) * pausePerNode)
		after := before.next(time.Now(), entries, p.options.ForgetAfter)
		nodes := after.nodes()
		p.publish(ctx, func(s *Snapshot) {
			if active != p.active {
				return
			}
			p.logNodes(s.LastNodes, nodes)
			p.roster, s.Nodes = after, nodes
			if len(nodes) > 0 || s.LastNodes != nil {
				s.LastNodes = nodes
			}
			s.setPart(partNodes, started, nil)
		})
	}
}

func (p *poller) logNodes(before, after []Node) {
	subject := func(node Node) string { return "node " + node.Host + ":" + node.NodeManager }
	gone := map[string]bool{}
	for _, node := range before {
		if node.State != Running {
			gone[subject(node)] = true
		}
	}
	for _, node := range after {
		delete(gone, subject(node))
		if node.State == Running {
			p.journal.Fine(subject(node), string(Running))
		} else {
			p.journal.Trouble(subject(node), string(node.State), node.Report)
		}
	}
	for name := range gone {
		p.journal.Fine(name, "replaced or forgotten")
	}
}
