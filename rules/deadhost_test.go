package rules_test

import (
	"testing"
	"time"
)

// A dead host can raise four alerts. It is one ticket if YarnNodeUnreachable fires once and lasts until the cure,
// and the others fire only while Alertmanager holds them back for it.
func TestOneDeadHostIsOneTicket(t *testing.T) {
	t.Parallel()
	const (
		lost, back  = 14 * minute, 34 * minute
		unreachable = `ALERTS{alertname="YarnNodeUnreachable", alertstate="firing"}`
		notHeldBack = `ALERTS{alertname=~"YarnNode(Lost|Missing)", alertstate="firing"} unless on (yarn_cluster, yarn_node) ` + unreachable
		endsEarly   = unreachable + " offset 30s unless " + unreachable + " and on () vector(time()) < 34 * 60"
	)
	away := []spell{{minute, back}}
	// The comparison exports its finding until a time. From `lost` on, the ResourceManager has the host in the state.
	dies := func(hasExporter bool, exportedUntil time.Duration, state string) func(*scenario) {
		return func(s *scenario) {
			s.never, s.quiet = []string{notHeldBack, endsEarly}, []time.Duration{back + 90*time.Second}
			if hasExporter {
				s.workers("a", 3, first(1, func(w *target) { w.up = flips(away, "0", "1") }))
			}
			r := comparing(3, 1, "unreachable", during(minute, exportedUntil, "1", ""), leave(0, 0, ""))
			if state != "RUNNING" {
				r.set(during(lost, back+minute, "1", ""), `yarn_cluster_node_state{yarn_node="w0",state="`+state+`"}`)
				r.set(during(lost, back+minute, "", "1"), `yarn_cluster_node_state{yarn_node="w0",state="RUNNING"}`)
			}
			s.scrape(r)
		}
	}
	ticket, heldBack := fired{"YarnNodeUnreachable", 1, 3 * minute}, fired{alert: "YarnNodeLost", count: 1}
	play(t, "the finding stays, although the peers have left", 38*minute, dies(true, back, "LOST"), ticket, heldBack)
	play(t, "the finding ends once the host is lost", 38*minute, dies(true, lost, "LOST"), ticket, heldBack)
	play(t, "the host has no exporter", 38*minute, dies(false, lost, "LOST"), ticket, heldBack)
	play(t, "a failover makes it missing", 38*minute, dies(true, lost, "MISSING"), ticket, fired{alert: "YarnNodeMissing", count: 1})
	play(t, "it still heartbeats behind a firewall", 38*minute, dies(true, back, "RUNNING"), ticket)

	play(t, "a host was briefly unreachable, and later its NodeManager is killed", 30*minute, func(s *scenario) {
		s.workers("a", 3, first(1, killed))
		s.scrape(comparing(3, 1, "unreachable", during(minute, 2*minute, "1", ""), leave(1, fault+11*minute, "LOST")))
	}, fired{alert: "YarnNodeManagerDown", count: 1}, heldBack)
}
