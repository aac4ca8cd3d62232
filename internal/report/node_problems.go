package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

// Problem is one failure, the setting behind it, and what to do.
type Problem struct {
	Subject string `json:"subject"`
	Cause   string `json:"cause"`
	Setting string `json:"setting,omitempty"`
	Cure    string `json:"cure"`
	// Decides is set if the verdict is unhealthy or unknown because of it.
	Decides bool `json:"decides,omitempty"`
}

// fault is a Problem, with what its card needs.
type fault struct {
	Problem
	runbook string
	// path is a directory's. fullDir is set if the problem is that it is past YARN's limit.
	path    string
	fullDir *judge.Dir
	// isOnlySum is set if it only adds up other faults, as the headline does.
	isOnlySum bool
	// isNotEnforced is set for a script that the NodeManager does not run.
	isNotEnforced bool
}

// The anchors of the alerts that the problems raise.
const (
	runbookConfig      = "yarnconfiginvalid"
	runbookMaintenance = "taking-a-node-out-and-putting-it-back"
	runbookRecovery    = "yarnnodemanagerdown"
	runbookUnhealthy   = "yarnnodeunhealthy"
	runbookUnknown     = "yarnverdictunknown"
	runbookDir         = "yarndirbad"
	runbookHazard      = "yarndirhazard"
	runbookScript      = "yarnscriptfailing"
	runbookNotEnforced = "yarnscriptnotenforced"
)

const limitsCure = "check the exporter's limits on open files, processes and memory (ulimit, or its systemd unit)"

func faultsOf(s *judge.Snapshot) []fault {
	var list []fault
	decides := func(part verdict.Verdict) bool { return part != verdict.Healthy && part == s.Decision.Verdict }
	add := func(decisive bool, more ...fault) {
		for _, one := range more {
			one.Decides = decisive
			if decisive && one.runbook == runbookDir {
				one.runbook = runbookUnhealthy
			}
			list = append(list, one)
		}
	}
	if s.Config.Err != nil {
		add(decides(verdict.Unknown), newFault(runbookConfig, "configuration", s.Config.Err.Error(), "fix the file, then send SIGHUP to the exporter if one is running"))
	}
	if s.MaintenanceErr != nil {
		add(false, newFault(runbookMaintenance, "maintenance marker", s.MaintenanceErr.Error(), "let the exporter's user look for --maintenance.file"))
	}
	for _, tally := range []verdict.Tally{s.Decision.Local, s.Decision.Log} {
		if tally.Verdict == verdict.Unhealthy {
			add(true, tooFewDirs(tally, s.Settings))
		}
	}
	for _, dir := range s.Dirs {
		add(dir.State != verdict.Good && decides(s.Decision.TallyOf(dir.Kind).Verdict), dirFaults(dir, s)...)
	}
	for _, one := range s.Scripts {
		add(one.Counted && decides(one.Verdict), scriptFaults(one, s)...)
	}
	if daemon := s.NodeManager; daemon.RecoveryDirUsable == verdict.Unhealthy {
		add(false, newFault(runbookRecovery, "recovery dir "+s.Settings.Recovery.Location, "it "+daemon.RecoveryDirFault,
			"give it room, and let the NodeManager's user write to it; the NodeManager cannot start without it"))
	}
	return list
}

func tooFewDirs(tally verdict.Tally, config *settings.Node) fault {
	cause := fmt.Sprintf("%d of %d are usable, which is too few", tally.Good, tally.Total())
	tooFew := newFault(runbookUnhealthy, string(tally.Kind)+" dirs", cause, "fix the directories below").by(config.Value(settings.KeyMinHealthy))
	switch {
	case config.Checker.MinHealthy > 1:
		tooFew.Cure = "set a fraction between 0 and 1"
	case tally.Full+tally.Errored > 0:
		tooFew.isOnlySum = true
	}
	return tooFew
}

// merged says once what holds for several subjects, such as the local and the log directory on one full disk.
func merged(faults []fault) []Problem {
	list, positions := []Problem{}, map[Problem]int{}
	for _, one := range faults {
		problem, key := one.Problem, one.Problem
		key.Subject, key.Decides = "", false
		if i, seen := positions[key]; seen {
			list[i].Subject += ", " + problem.Subject
			list[i].Decides = list[i].Decides || problem.Decides
		} else {
			positions[key], list = len(list), append(list, problem)
		}
	}
	return list
}

func newFault(runbook, subject, cause, cure string) fault {
	return fault{Problem: Problem{Subject: subject, Cause: cause, Cure: cure}, runbook: runbook}
}

// by adds the setting behind it.
func (f fault) by(value conf.Value) fault {
	f.Setting = fmt.Sprintf("%s = %.200s (%s)", value.Key, strings.Join(strings.Fields(value.Text), " "), value.Source)
	return f
}

// unlocated is for a path that only the NodeManager's process could complete.
func unlocated(subject, path string) fault {
	if _, rest, unresolved := strings.Cut(path, "${"); unresolved {
		name, _, _ := strings.Cut(rest, "}")
		return newFault(runbookUnknown, subject, "it is not checked: only the NodeManager's process knows ${"+name+"}, and none was found",
			"start the NodeManager, or give --jvm.property="+name+"=VALUE")
	}
	return newFault(runbookUnknown, subject, "it is not checked: the path is relative, and no NodeManager process was found", "start the NodeManager, or make the path absolute")
}

func dirFaults(dir judge.Dir, s *judge.Snapshot) []fault {
	config := s.Settings
	subject, key := "local dir "+dir.Path, settings.KeyLocalDirs
	if dir.Kind == verdict.Log {
		subject, key = "log dir "+dir.Path, settings.KeyLogDirs
	}
	var list []fault
	if dir.Location == "" {
		list = append(list, unlocated(subject, dir.Path).by(config.Value(key)))
	}
	if dir.Err != nil {
		list = append(list, newFault(runbookUnknown, subject, "the exporter could not finish its check: "+dir.Err.Error(), limitsCure))
	}
	if dir.State.Failed() {
		deciding, cure := dirCure(dir, config.Checker.Limits, s.Usage)
		failed := newFault(runbookDir, subject, dir.Fault.Message, cure).by(config.Value(cmp.Or(deciding, key)))
		failed.path = dir.Path
		if dir.State == verdict.Full {
			failed.fullDir = &dir
		}
		list = append(list, failed)
	}
	for _, hazard := range dir.Hazards {
		list = append(list, newFault(runbookHazard, subject, fmt.Sprintf("hazard %s: %s", hazard.Kind, hazard.Detail), hazardCure(hazard.Kind)))
	}
	return list
}

// dirCure also returns the key that decided, unless that is only the list of directories.
func dirCure(dir judge.Dir, limits verdict.Limits, measured []diskuse.Usage) (key, cure string) {
	free := fmt.Sprintf("free %s on %s", bytesText(dir.ToRecover), cmp.Or(dir.MountPoint, dir.Path))
	if !slices.ContainsFunc(measured, func(usage diskuse.Usage) bool { return usage.MountPoint == dir.MountPoint }) {
		free += "; check --usage shows what fills it"
	}
	switch dir.Fault.Cause {
	case verdict.Utilization:
		if dir.Recovering && limits.Recover.MaxUsedPercent < limits.Fail.MaxUsedPercent {
			return settings.KeyRecoverUtilization, free
		}
		return settings.KeyMaxUtilization, free
	case verdict.FreeSpace:
		if dir.Recovering && limits.Recover.MinFreeMB > limits.Fail.MinFreeMB {
			return settings.KeyRecoverFree, free
		}
		return settings.KeyMinFree, free
	case verdict.CannotCreate:
		return "", "check that the disk is mounted and has free inodes, and create the directory for the NodeManager's user"
	case verdict.NotDirectory:
		return "", "move the file away, and put a directory in its place"
	case verdict.ReadWriteCheck:
		return settings.KeyValidator, "make sure that the directory exists, and that the NodeManager's user can write a file in it"
	case verdict.Content:
		return settings.KeyContentCheck, "give the NodeManager's user access to that path, or remove it"
	}
	return "", "give the NodeManager's user read, write and execute access; if the disk has turned read-only, read the kernel's log"
}

func hazardCure(kind disk.HazardKind) string {
	switch kind {
	case disk.Unresponsive:
		return "look for a hung mount or device in the kernel's log; the NodeManager's own check waits too, so its verdict may be out of date"
	case disk.NoInodes:
		return "delete files, however small; the disk is out of inodes, not bytes"
	case disk.FilesystemError:
		return "read the kernel's log, then unmount and repair the filesystem, or replace the disk"
	case disk.Unmounted:
		return "mount the disk again before YARN fills the filesystem below it"
	}
	return "read the kernel's log; the disk refuses writes although it looks fine"
}

func scriptFaults(one judge.Script, s *judge.Snapshot) []fault {
	config := s.Settings
	var list []fault
	add := func(runbook string, value conf.Value, cause, cure string) {
		found := newFault(runbook, "script "+one.Name, cause, cure).by(value)
		found.isNotEnforced = !one.Enforced
		list = append(list, found)
	}
	switch outcome := one.Last.Outcome; {
	case one.Location == "":
		list = append(list, unlocated("script "+one.Name, one.Path.Text).by(one.Path))
	case outcome == script.TimedOut:
		add(runbookScript, config.Value(one.TimeoutKey), "timed out: "+one.Last.Summary, "run it by hand as the NodeManager's user to see where it hangs")
	case outcome == script.StartFailed:
		add(runbookScript, one.Path, one.Last.Summary, "make it exist and be executable, with an installed interpreter and no CRLF after #!")
	case outcome == script.ExporterError:
		add(runbookUnknown, one.Path, one.Last.Summary, limitsCure)
	case one.NotRunReason != "" && one.Verdict == verdict.Unknown:
		add(runbookUnknown, one.Path, "it has no result: the exporter has not run it, because "+one.NotRunReason, noResultCure(s))
	case one.Verdict == verdict.Unhealthy:
		add(runbookScript, one.Path, fmt.Sprintf("%.500s", cmp.Or(one.Last.Summary, one.Report)), "fix what it reports; the node recovers when the script next passes")
	}
	for _, cause := range one.Ineffective() {
		switch cause {
		case string(settings.NotFirst):
			add(runbookNotEnforced, one.Path, "the NodeManager runs only the first usable script", "call this script from the first one, and take it off the list")
		case string(settings.UnusableAtStart):
			add(runbookNotEnforced, one.Path, "the NodeManager skips a script that is missing or not executable when it starts", "fix the file, then restart the NodeManager")
		case string(settings.NotListed):
			add(runbookNotEnforced, one.Path, "the NodeManager ignores the key that lists it", "list it in yarn.nodemanager.health-checker.scripts")
		case string(script.ErrorIgnored):
			add(runbookNotEnforced, one.Path, fmt.Sprintf("it prints %.200q but does not exit 0, so YARN counts it as healthy", one.Last.Summary), "exit 0 after printing ERROR")
		case judge.AlwaysCrashes:
			add(runbookNotEnforced, one.Path, "it crashes ("+one.Last.Summary+"), which YARN counts as healthy", "fix the script; to mark the node unhealthy it must print ERROR and exit 0")
		}
	}
	return list
}

// noResultCure is for a script whose result would come from the NodeManager's report.
func noResultCure(s *judge.Snapshot) string {
	switch daemon := s.NodeManager; {
	case !s.Enabled.NodeManager:
		return "drop --no-collector.nodemanager, so that the exporter can take the result from the NodeManager's report"
	case daemon.InfoErr != nil && daemon.Liveness != judge.Down:
		return "let the exporter read the NodeManager's report, which has the result: " + daemon.InfoErr.Error()
	}
	return "wait until the NodeManager has run it and reports the result"
}
