package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"yarn_health_exporter/internal/hadoop/release"
)

// shared returns the settings that should be equal on all workers, so that comparing them shows a missed configuration push.
// The values leave the worker, so no key here may hold a secret.
// Memory, cores and directories are left out, as they follow the hardware.
func (r *reader) shared(version release.Version) map[string]string {
	const checker = "disk-health-checker."
	defaults := map[string]string{
		"aux-services":             "",
		"container-executor.class": "org.apache.hadoop.yarn.server.nodemanager.DefaultContainerExecutor",
		"pmem-check-enabled":       "true",
		"vmem-check-enabled":       "true",
		"vmem-pmem-ratio":          "2.1",
		"resource.memory.enabled":  "false",
		"recovery.enabled":         "false",
		"recovery.supervised":      "false",

		"runtime.linux.allowed-runtimes":                      "default",
		"linux-container-executor.nonsecure-mode.limit-users": "true",
		checker + "enable":                                    "true",
		checker + "min-healthy-disks":                         "0.25",
		checker + "max-disk-utilization-per-disk-percentage":  "90",
	}
	if version.Has(release.MemoryLeftToCgroups) {
		defaults["resource.memory.enforced"] = "true"
	}
	values := map[string]string{}
	add := func(key, fallback string) {
		if r.getUnused(key).Unresolved == "" {
			values[key] = canonical(cmp.Or(r.text(key), fallback))
		}
	}
	for name, fallback := range defaults {
		add(nodePrefix+name, fallback)
	}
	add("yarn.log-aggregation-enable", "false")
	return values
}

// canonical gives one spelling to values that Hadoop reads alike.
func canonical(text string) string {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	if lower := strings.ToLower(text); lower == "true" || lower == "false" {
		return lower
	}
	items := strings.Fields(strings.ReplaceAll(text, ",", " "))
	slices.Sort(items)
	return strings.Join(slices.Compact(items), ",")
}
