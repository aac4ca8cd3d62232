package compare

import (
	"fmt"

	"yarn_health_exporter/internal/condition"
)

// Dial is a try to connect to one of a worker's services.
type Dial struct {
	Service string
	// Fault goes on from "its Service". It is empty if the connection was made.
	Fault string
}

func countDials(workers []Worker) map[string]poll {
	answered := map[string]poll{}
	for _, w := range workers {
		answers := map[string]bool{}
		for _, dial := range w.Dials {
			answers[dial.Service] = answers[dial.Service] || dial.Fault == ""
		}
		for service, yes := range answers {
			answered[service] = answered[service].with(yes)
		}
	}
	return answered
}

// unreachable says nothing if most others give no answer either. The fault is then on our side, such as a firewall around the workers.
func unreachable(f Facts) *condition.Condition {
	for _, dial := range f.worker.Dials {
		all := f.answered[dial.Service]
		if others := (poll{all.yes, all.of - 1}); dial.Fault == "" || others.of == 0 || !others.most() {
			continue
		}
		cond := &condition.Condition{
			Blocks: true, Cause: dial.Service + " " + condition.WithoutFigures(dial.Fault),
			Summary: fmt.Sprintf("from the cluster's exporter, its %s %s, unlike most others'", dial.Service, dial.Fault),
			Cure:    "check its firewall, its DNS record and the address that the service listens on",
		}
		if f.worker.Answered.IsZero() {
			cond.Summary += "; its exporter is silent too, so the host may be dead"
			cond.Cure = "bring the host back, or decommission it; YARN calls it RUNNING for ten minutes, and jobs wait for its shuffle"
		}
		return cond
	}
	return nil
}
