package settings

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/verdict"
)

// Dir is one configured directory.
type Dir struct {
	Kind verdict.Kind
	// Path is as the NodeManager names it. Location is where that is, or empty while this cannot be known.
	Path, Location string
	Copies         int
}

func (r *reader) diskChecker(source NodeSource) verdict.DiskChecker {
	checker := verdict.DiskChecker{
		Enabled:    r.boolean(keyDiskEnable, true),
		Interval:   r.millis(keyDiskInterval, 0),
		MinHealthy: r.float(KeyMinHealthy, 0),
		Limits:     r.limits(source.Release),
		Release:    source.Release,
	}
	if checker.Enabled && checker.Interval <= 0 {
		r.refuse(r.get(keyDiskInterval), "must be positive, or the NodeManager does not start")
	}
	switch share := checker.MinHealthy; {
	case share > 1:
		r.find(ImpossibleValue, r.get(KeyMinHealthy), "this is a fraction, not a percentage: above 1 the node is always unhealthy")
	case share < 0 || math.IsNaN(float64(share)):
		r.find(ImpossibleValue, r.get(KeyMinHealthy), "this is not between 0 and 1, so no failed directory ever makes the node unhealthy")
	}

	// The NodeManager reads the remaining keys from a new Configuration, so -D on its command line does not set them.
	files := r
	if len(source.Arguments)+len(source.ArgumentFiles) > 0 {
		files = source.open(nodeDefaults(source.Release))
		defer r.merge(files)
	}
	if source.Release.Has(release.ThresholdSwitches) {
		checker.Limits.CheckUtilization = files.boolean(keyCheckUtilization, true)
		checker.Limits.CheckFreeSpace = files.boolean(keyCheckFreeSpace, true)
	}
	checker.ContentCheck = source.Release.Has(release.ContentCheck) && files.boolean(KeyContentCheck, false)
	checker.ReadWrite = source.Release.Has(release.DiskValidators) && files.readWriteValidator()
	if checker.ReadWrite && source.Release.Has(release.TestDirectory) {
		r.find(ImpossibleValue, files.get(KeyValidator), fmt.Sprintf("in Hadoop %s this validator fails every directory", source.Release))
	}
	return checker
}

func (r *reader) readWriteValidator() bool {
	value := r.get(KeyValidator)
	if strings.EqualFold(value.Text, "read-write") || value.Text == "org.apache.hadoop.util.ReadWriteDiskValidator" {
		return true
	}
	if !strings.EqualFold(value.Text, "basic") && value.Text != "org.apache.hadoop.util.BasicDiskValidator" {
		r.refuse(value, fmt.Sprintf("%.80q is neither basic nor read-write: the NodeManager does not start unless it has such a class, "+
			"and the exporter cannot reproduce a custom validator's checks", value.Text))
	}
	return false
}

func (r *reader) limits(version release.Version) verdict.Limits {
	percent := func(key string, fallback, highest float32) float32 {
		given := r.float(key, fallback)
		clamped := max(0, min(given, highest)) // NaN survives, as in Java
		if math.IsNaN(float64(given)) && r.get(key).Set {
			r.find(ImpossibleValue, r.get(key), "NaN turns this limit off")
		} else if given < clamped || given > clamped {
			r.find(ClampedValue, r.get(key), fmt.Sprintf("%s is out of range; %s applies", verdict.JavaFloat(given), verdict.JavaFloat(clamped)))
		}
		return clamped
	}
	megabytes := func(key string, lowest int64) int64 {
		given := r.integer(key, 0)
		if given < lowest && given != 0 {
			r.find(ClampedValue, r.get(key), fmt.Sprintf("%d is too low; %d applies", given, lowest))
		}
		return max(given, lowest)
	}
	fail := verdict.Mark{MaxUsedPercent: percent(KeyMaxUtilization, 0, 100), MinFreeMB: megabytes(KeyMinFree, 0)}
	if fail.MaxUsedPercent <= 1 {
		r.find(ImpossibleValue, r.get(KeyMaxUtilization), "this is a percentage, not a fraction: nearly any disk counts as full")
	}
	limits := verdict.Limits{CheckUtilization: true, CheckFreeSpace: true, Fail: fail, Recover: fail}
	if version.Has(release.UtilizationWatermark) {
		limits.Recover.MaxUsedPercent = percent(KeyRecoverUtilization, fail.MaxUsedPercent, fail.MaxUsedPercent)
	}
	if version.Has(release.FreeSpaceWatermark) {
		limits.Recover.MinFreeMB = megabytes(KeyRecoverFree, fail.MinFreeMB)
	}
	return limits
}

func (r *reader) dirs(kind verdict.Kind, key, workDir string) []Dir {
	value := r.get(key)
	entries := r.list(value)
	if len(entries) == 0 {
		r.find(ImpossibleValue, value, "the list is empty: YARN calls that healthy, but cannot run a container")
	}
	var dirs []Dir
	for _, entry := range entries {
		name, valid := localPath(entry)
		if !valid {
			r.refuse(value, fmt.Sprintf("%.200q is not a local path, so the NodeManager does not start", entry))
		} else if i := slices.IndexFunc(dirs, func(dir Dir) bool { return dir.Path == name }); i >= 0 {
			dirs[i].Copies++
			r.find(ImpossibleValue, value, fmt.Sprintf("%.200q is listed more than once, which skews the share of good directories", name))
		} else {
			dirs = append(dirs, Dir{Kind: kind, Path: name, Location: locate(name, workDir), Copies: 1})
		}
	}
	return dirs
}

// localPath reads a list entry as Hadoop's Path does: an optional file scheme and host, no percent-decoding.
func localPath(entry string) (name string, valid bool) {
	scheme, rest, hasScheme := strings.Cut(entry, ":")
	if !hasScheme || strings.Contains(scheme, "/") {
		rest = entry
	} else if scheme != "file" || !strings.HasPrefix(rest, "/") {
		return "", false
	}
	if afterSlashes, hasHost := strings.CutPrefix(rest, "//"); hasHost && afterSlashes != "" {
		slash := strings.Index(afterSlashes, "/")
		if slash < 0 {
			return "", false
		}
		rest = afterSlashes[slash:]
	}
	name = path.Clean(rest)
	return name, name != "."
}

// locate says where the NodeManager finds a path. Until its process is found, a relative or unresolved one could be anywhere.
func locate(name, workDir string) string {
	switch {
	case workDir == "" && (!path.IsAbs(name) || strings.Contains(name, "${")):
		return ""
	case path.IsAbs(name):
		return name
	}
	return path.Join(workDir, name)
}
