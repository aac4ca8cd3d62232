package judge

import (
	"fmt"
	"strings"

	"yarn_health_exporter/internal/condition"
)

func orphanedContainers(f Facts) *condition.Condition {
	orphans := f.NodeManager.Orphans
	if len(orphans) == 0 {
		return nil
	}
	const maxListed = 10
	var listed []string
	for _, orphan := range orphans[:min(len(orphans), maxListed)] {
		owner := ""
		if orphan.User != "" {
			owner = " of " + orphan.User
		}
		listed = append(listed, fmt.Sprintf("%s%s (process %d)", orphan.Container, owner, orphan.PID))
	}
	return &condition.Condition{
		Since: f.NodeManager.Started, Cause: "a restart",
		Summary: fmt.Sprintf("containers from before the NodeManager's restart, %d in all, run on unknown to YARN: %s", len(orphans), strings.Join(listed, ", ")),
		Cure:    "end each with pkill -s and its process, as YARN gives their memory and cores to others; with yarn.nodemanager.recovery.enabled a restart keeps them",
	}
}
