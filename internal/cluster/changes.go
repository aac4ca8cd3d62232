package cluster

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/journal"
)

// recordChanges tells the journal the state of everything. The journal logs what is new.
func recordChanges(j *journal.Journal, logger *slog.Logger, before, now Snapshot) {
	j.Panic(now.Panic)
	if err := now.Config.Err; err != nil {
		j.Trouble("configuration", "invalid", err.Error())
	} else {
		j.Fine("configuration", "valid")
	}
	recordResourceManagers(j, now)
	if added := now.Failovers - before.Failovers; added > 0 {
		logger.Warn("Failover", "count", added, "from", now.RecentFailovers[0].From, "to", now.RecentFailovers[0].To, "cause", now.RecentFailovers[0].Cause)
	}
	if why := now.NoActive(); why != nil {
		j.Trouble("election", why.Cause+" on "+why.ResourceManager, why.Evidence)
	} else {
		j.Fine("election", "open")
	}
	for _, server := range now.ZooKeeper {
		switch subject := "ZooKeeper " + server.Address; {
		case server.Error == "":
			j.Fine(subject, "up")
		case server.Up != nil && *server.Up:
			j.Trouble(subject, "closed to us", server.Error)
		default:
			j.Trouble(subject, "not answering", server.Error)
		}
	}
	if now.Store.Writes != nil {
		recordWrites(j, *now.Store.Writes)
	}
	j.Conditions("", before.Conditions, now.Conditions)
	if now.Fleet != before.Fleet {
		recordFleet(j, before, now)
	}
	if !SameList(before.LastNodes, now.LastNodes) {
		recordNodes(j, before.LastNodes, now.LastNodes)
	}
	if now.complete() && now.LastNodes != nil {
		j.CaughtUp()
	}
}

func recordResourceManagers(j *journal.Journal, now Snapshot) {
	count, _ := now.ResourceManagers.CountActive()
	for _, rm := range now.ResourceManagers {
		if count == 1 && rm.IsActive() {
			j.Fine("active ResourceManager", rm.ID)
		}
		for _, kind := range []string{apiInfo, apiJMX, apiNodes, apiStatistics, apiMetrics, apiApps, apiAttempts, apiState} {
			subject := "ResourceManager " + rm.ID + " " + kind
			if i := slices.IndexFunc(rm.Failures, func(f ha.Failure) bool { return f.API == kind }); i >= 0 {
				j.Trouble(subject, rm.Failures[i].Cause, rm.Failures[i].Message)
			} else {
				j.Fine(subject, "cleared")
			}
		}
	}
}

func recordWrites(j *journal.Journal, writes stall.Writes) {
	// A new term begins without a stall, but only a commit or an empty queue shows that the last one is over.
	if !writes.Stalled && !writes.Settled {
		return
	}
	if writes.Stalled {
		j.Trouble("state store", "stalled, likely cause "+string(writes.Cause), fmt.Sprintf("a write has waited %.0f s. %s", writes.OldestPendingSeconds, writes.Evidence))
	} else {
		j.Fine("state store", "not stalled")
	}
	if s := writes.Suspect; s != nil {
		j.Trouble("suspect", fmt.Sprintf("%s confirmed=%t", s.Application, s.Confirmed),
			fmt.Sprintf("attempt=%s user=%s am_host=%s am_container=%s: %s", s.Attempt, s.User, s.AMHost, s.AMContainer, s.Reason))
	} else {
		j.Fine("suspect", "none")
	}
}

// recordFleet has only what the comparison finds. Each worker logs its own conditions.
func recordFleet(j *journal.Journal, before, now Snapshot) {
	earlier := before.Fleet.ByHost()
	for _, worker := range now.Fleet.Workers {
		j.Conditions("worker "+worker.Host+" ", cmp.Or(earlier[worker.Host], &fleet.Worker{}).Findings, worker.Findings)
	}
}

func recordNodes(j *journal.Journal, before, now []roster.Node) {
	subject := func(node roster.Node) string { return "node " + node.Host + ":" + node.NodeManager }
	for _, node := range now {
		if node.State == roster.Running {
			j.Fine(subject(node), string(node.State))
		} else {
			j.Trouble(subject(node), string(node.State), node.Report)
		}
	}
	for _, node := range before {
		if _, listed := slices.BinarySearchFunc(now, node, roster.Compare); !listed {
			j.Fine(subject(node), "replaced or forgotten")
		}
	}
}
