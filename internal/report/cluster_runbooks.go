package report

import (
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/fleet"
)

// takingOut is the entry for a node that is out of service on purpose, which raises no alert.
const takingOut = "taking-a-node-out-and-putting-it-back"

// runbookOfWorker is the anchor of its condition, or else that of the alert which it would raise. It is empty for a sound worker.
func runbookOfWorker(w fleet.Worker) string {
	switch {
	case w.Lead != nil:
		return string(w.Lead.Name)
	case w.Why == "":
		return ""
	case w.Plan == fleet.Maintenance:
		return takingOut
	case w.State != roster.Running:
		return runbookOfNode(roster.Node{State: w.State})
	case !w.HasAnswered:
		return "yarnexporterdown"
	}
	return "yarnverdictunknown"
}

// runbookOfNode is empty for a sound node.
func runbookOfNode(node roster.Node) string {
	switch node.State {
	case roster.Unhealthy:
		return "yarnnodeunhealthy"
	case roster.Lost, roster.Rebooted:
		return "yarnnodelost"
	case roster.Missing:
		return "yarnnodemissing"
	case roster.Shutdown:
		return "yarnnodemanagerdown"
	case roster.Decommissioning, roster.Decommissioned:
		return takingOut
	}
	if isSound(node) {
		return ""
	}
	return "yarndirbad" // a RUNNING node reports only directories that it can spare
}
