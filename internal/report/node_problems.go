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

const limitsCure = "check the exporter's limits on open files, processes and memory (ulimit, or its systemd unit)"

func problems(s *judge.Snapshot) []Problem {
	var list []Problem
	decides := func(part verdict.Verdict) bool { return part != verdict.Healthy && part == s.Decision.Verdict }
	add := func(decisive bool, more ...Problem) {
		for _, problem := range more {
			problem.Decides = decisive
			list = append(list, problem)
		}
	}
	if s.Config.Err != nil {
		add(decides(verdict.Unknown), Problem{Subject: "configuration", Cause: s.Config.Err.Error(), Cure: "fix the file, then send SIGHUP to the exporter if one is running"})
	}
	if s.MaintenanceErr != nil {
		add(false, Problem{Subject: "maintenance marker", Cause: s.MaintenanceErr.Error(), Cure: "let the exporter's user look for --maintenance.file"})
	}
	for _, tally := range []verdict.Tally{s.Decision.Local, s.Decision.Log} {
		if tally.Verdict == verdict.Unhealthy {
			problem := Problem{
				Subject: string(tally.Kind) + " dirs", Cause: fmt.Sprintf("%d of %d are usable, which is too few", tally.Good, tally.Total()),
				Setting: setting(s.Settings.Value(settings.KeyMinHealthy)), Cure: "fix the directories below",
			}
			if s.Settings.Checker.MinHealthy > 1 {
				problem.Cure = "set a fraction between 0 and 1"
			}
			add(true, problem)
		}
	}
	for _, dir := range s.Dirs {
		add(dir.State != verdict.Good && decides(s.Decision.TallyOf(dir.Kind).Verdict), dirProblems(dir, s)...)
	}
	for _, one := range s.Scripts {
		add(one.Counted && decides(one.Verdict), scriptProblems(one, s)...)
	}
	if daemon := s.NodeManager; daemon.RecoveryDirUsable == verdict.Unhealthy {
		add(false, Problem{
			Subject: "recovery dir " + s.Settings.Recovery.Location, Cause: "it " + daemon.RecoveryDirFault,
			Cure: "give it room, and let the NodeManager's user write to it; the NodeManager cannot start without it",
		})
	}
	return merged(list)
}

// merged says once what holds for several subjects, such as the local and the log directory on one full disk.
func merged(problems []Problem) []Problem {
	list, positions := []Problem{}, map[Problem]int{}
	for _, problem := range problems {
		key := problem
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

func setting(value conf.Value) string {
	return fmt.Sprintf("%s = %.200s (%s)", value.Key, strings.Join(strings.Fields(value.Text), " "), value.Source)
}

func problemOf(subject, cause string, value conf.Value, cure string) Problem {
	return Problem{Subject: subject, Cause: cause, Setting: setting(value), Cure: cure}
}

// unlocated is for a path that only the NodeManager's process could complete.
func unlocated(subject, path string, value conf.Value) Problem {
	if _, rest, unresolved := strings.Cut(path, "${"); unresolved {
		name, _, _ := strings.Cut(rest, "}")
		return problemOf(subject, "it is not checked: only the NodeManager's process knows ${"+name+"}, and none was found", value,
			"start the NodeManager, or give --jvm.property="+name+"=VALUE")
	}
	return problemOf(subject, "it is not checked: the path is relative, and no NodeManager process was found", value, "start the NodeManager, or make the path absolute")
}

func dirProblems(dir judge.Dir, s *judge.Snapshot) []Problem {
	config := s.Settings
	subject, key := "local dir "+dir.Path, settings.KeyLocalDirs
	if dir.Kind == verdict.Log {
		subject, key = "log dir "+dir.Path, settings.KeyLogDirs
	}
	var list []Problem
	if dir.Location == "" {
		list = append(list, unlocated(subject, dir.Path, config.Value(key)))
	}
	if dir.Err != nil {
		list = append(list, Problem{Subject: subject, Cause: "the exporter could not finish its check: " + dir.Err.Error(), Cure: limitsCure})
	}
	if dir.State.Failed() {
		deciding, cure := dirCure(dir, config.Checker.Limits, s.Usage)
		list = append(list, problemOf(subject, dir.Fault.Message, config.Value(cmp.Or(deciding, key)), cure))
	}
	for _, hazard := range dir.Hazards {
		list = append(list, Problem{Subject: subject, Cause: fmt.Sprintf("hazard %s: %s", hazard.Kind, hazard.Detail), Cure: hazardCure(hazard.Kind)})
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

func scriptProblems(one judge.Script, s *judge.Snapshot) []Problem {
	config := s.Settings
	var list []Problem
	add := func(value conf.Value, cause, cure string) {
		list = append(list, problemOf("script "+one.Name, cause, value, cure))
	}
	switch outcome := one.Last.Outcome; {
	case one.Location == "":
		list = append(list, unlocated("script "+one.Name, one.Path.Text, one.Path))
	case outcome == script.TimedOut:
		add(config.Value(one.TimeoutKey), "timed out: "+one.Last.Summary, "run it by hand as the NodeManager's user to see where it hangs")
	case outcome == script.StartFailed:
		add(one.Path, one.Last.Summary, "make it exist and be executable, with an installed interpreter and no CRLF after #!")
	case outcome == script.ExporterError:
		add(one.Path, one.Last.Summary, limitsCure)
	case one.NotRunReason != "" && one.Verdict == verdict.Unknown:
		add(one.Path, "it has no result: the exporter has not run it, because "+one.NotRunReason, noResultCure(s))
	case one.Verdict == verdict.Unhealthy:
		add(one.Path, fmt.Sprintf("%.500s", cmp.Or(one.Last.Summary, one.Report)), "fix what it reports; the node recovers when the script next passes")
	}
	for _, cause := range one.Ineffective() {
		switch cause {
		case string(settings.NotFirst):
			add(one.Path, "the NodeManager runs only the first usable script", "call this script from the first one, and take it off the list")
		case string(settings.UnusableAtStart):
			add(one.Path, "the NodeManager skips a script that is missing or not executable when it starts", "fix the file, then restart the NodeManager")
		case string(settings.NotListed):
			add(one.Path, "the NodeManager ignores the key that lists it", "list it in yarn.nodemanager.health-checker.scripts")
		case string(script.ErrorIgnored):
			add(one.Path, fmt.Sprintf("it prints %.200q but does not exit 0, so YARN counts it as healthy", one.Last.Summary), "exit 0 after printing ERROR")
		case judge.AlwaysCrashes:
			add(one.Path, "it crashes ("+one.Last.Summary+"), which YARN counts as healthy", "fix the script; to mark the node unhealthy it must print ERROR and exit 0")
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
