package verdict

import (
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/release"
)

// The NodeManager's words for a script that did not run to its end.
const (
	TimedOutReport     = "Node health script timed out"
	StartFailurePrefix = "java.io.IOException: Cannot run program "
)

const fullHeading = "usable space is below configured utilization percentage/no more usable space"

// report writes the health report as the release does, with directories in configured order.
func (c DiskChecker) report(node Node, dirs []Dir, scripts []ScriptVerdict) string {
	var parts []string
	for _, script := range scripts {
		if script.Verdict == Unhealthy {
			parts = append(parts, script.Report)
		}
	}
	var disks string
	if c.Enabled {
		disks = c.kindReport(node.Local, dirs) + c.kindReport(node.Log, dirs)
	}
	switch {
	case disks == "" && c.Release.Has(release.DetailedReport):
	case c.Release.Has(release.NamedScripts):
		parts = slices.Insert(parts, 0, disks)
	default:
		parts = append(parts, disks)
	}
	return strings.Join(parts, ";")
}

func (c DiskChecker) kindReport(tally Tally, dirs []Dir) string {
	detailed := c.Release.Has(release.DetailedReport)
	list := func(state State) (items []string) {
		for _, dir := range dirs {
			switch {
			case dir.Kind != tally.Kind || dir.State != state:
			case detailed:
				items = append(items, dir.Path+" : "+dir.Fault.Message)
			default:
				items = append(items, dir.Path)
			}
		}
		return items
	}
	group := func(items []string, format, separator string) string {
		if len(items) == 0 {
			return ""
		}
		return fmt.Sprintf("%d/%d %s-dirs "+format, len(items), tally.Total(), tally.Kind, strings.Join(items, separator))
	}
	end := ""
	if tally.Kind == Local {
		end = "; "
	}
	if !detailed {
		return group(append(list(Errored), list(Full)...), "are bad: %s"+end, ",")
	}
	return group(list(Errored), "have errors:  [ %s ] ", " , ") + group(list(Full), fullHeading+" [ %s ] "+end, " , ")
}
