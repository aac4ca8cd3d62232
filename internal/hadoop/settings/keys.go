package settings

import (
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
)

const (
	nodePrefix   = "yarn.nodemanager."
	diskPrefix   = nodePrefix + "disk-health-checker."
	scriptPrefix = nodePrefix + "health-checker."
)

// The keys that a report names when it explains a failed directory.
const (
	KeyLocalDirs          = nodePrefix + "local-dirs"
	KeyLogDirs            = nodePrefix + "log-dirs"
	KeyValidator          = nodePrefix + "disk-validator"
	KeyMinHealthy         = diskPrefix + "min-healthy-disks"
	KeyMaxUtilization     = diskPrefix + "max-disk-utilization-per-disk-percentage"
	KeyRecoverUtilization = diskPrefix + "disk-utilization-watermark-low-per-disk-percentage"
	KeyMinFree            = diskPrefix + "min-free-space-per-disk-mb"
	KeyRecoverFree        = diskPrefix + "min-free-space-per-disk-watermark-high-mb"
	KeyContentCheck       = diskPrefix + "working-dir-content-accessibility-validation.enabled"
)

const (
	keyTmpDir           = "hadoop.tmp.dir"
	keyDiskEnable       = diskPrefix + "enable"
	keyDiskInterval     = diskPrefix + "interval-ms"
	keyCheckUtilization = diskPrefix + "disk-utilization-threshold.enabled"
	keyCheckFreeSpace   = diskPrefix + "disk-free-space-threshold.enabled"

	keyScripts           = scriptPrefix + "scripts"
	keyDocumentedScripts = scriptPrefix + "script"
	keyScriptInterval    = scriptPrefix + "interval-ms"
	keyScriptTimeout     = scriptPrefix + "timeout-ms"
	keyRunBeforeStartup  = scriptPrefix + "run-before-startup"

	keyHostName    = nodePrefix + "hostname"
	keyBindHost    = nodePrefix + "bind-host"
	keyAddress     = nodePrefix + "address"
	keyWebAddress  = nodePrefix + "webapp.address"
	keyTLSAddress  = nodePrefix + "webapp.https.address"
	keyAuxServices = nodePrefix + "aux-services"
	keyAuxManifest = keyAuxServices + ".manifest.enabled"
	keyHTTPPolicy  = "yarn.http.policy"
	keyExpiry      = "yarn.nm.liveness-monitor.expiry-interval-ms"

	recoveryPrefix        = nodePrefix + "recovery."
	keyRecoveryEnabled    = recoveryPrefix + "enabled"
	keyRecoveryDir        = recoveryPrefix + "dir"
	keyRecoverySupervised = recoveryPrefix + "supervised"
)

// healthKey is a key of the health rule, with the value that yarn-default.xml gives it.
type healthKey struct {
	name, fallback string
	// read says whether the release reads the key.
	read bool
}

// healthKeys lists every key of the health rule, except those whose name depends on a script's name.
func healthKeys(version release.Version) []healthKey {
	named := version.Has(release.NamedScripts)
	keys := []healthKey{
		{KeyLocalDirs, "${hadoop.tmp.dir}/nm-local-dir", true},
		{KeyLogDirs, "${yarn.log.dir}/userlogs", true},
		{KeyValidator, "basic", version.Has(release.DiskValidators)},
		{keyDiskEnable, "true", true},
		{keyDiskInterval, "120000", true},
		{KeyMinHealthy, "0.25", true},
		{KeyMaxUtilization, "90.0", true},
		{KeyRecoverUtilization, "", version.Has(release.UtilizationWatermark)},
		{KeyMinFree, "0", true},
		{KeyRecoverFree, "0", version.Has(release.FreeSpaceWatermark)},
		{keyCheckUtilization, "true", version.Has(release.ThresholdSwitches)},
		{keyCheckFreeSpace, "true", version.Has(release.ThresholdSwitches)},
		{KeyContentCheck, "false", version.Has(release.ContentCheck)},
		{keyScripts, defaultScriptName, named},
		{keyScriptInterval, "600000", true},
		{keyScriptTimeout, "1200000", named},
		{keyRunBeforeStartup, "false", version.Has(release.RunBeforeStartup)},
	}
	if !named {
		keys = append(keys, healthKey{scriptKey(defaultScriptName, "timeout-ms"), "1200000", true})
	}
	return keys
}

func scriptKey(name, setting string) string { return scriptPrefix + name + "." + setting }

func nodeDefaults(version release.Version) []conf.Property {
	defaults := []conf.Property{
		{Key: keyHostName, Value: "0.0.0.0"},
		{Key: keyRMHostName, Value: "0.0.0.0"},
		{Key: keyTracker, Value: "${yarn.resourcemanager.hostname}:8031"},
		{Key: keyAddress, Value: "${yarn.nodemanager.hostname}:0"},
		{Key: keyWebAddress, Value: "${yarn.nodemanager.hostname}:8042"},
		{Key: keyTLSAddress, Value: "0.0.0.0:8044"},
		{Key: keyHTTPPolicy, Value: "HTTP_ONLY"},
		{Key: keyExpiry, Value: "600000"},
		{Key: keyRecoveryEnabled, Value: "false"},
		{Key: keyRecoverySupervised, Value: "false"},
		{Key: keyRecoveryDir, Value: "${hadoop.tmp.dir}/yarn-nm-recovery"},
		{Key: keyAuxServices + ".mapreduce_shuffle.class", Value: mapReduceShuffleClass},
	}
	for _, key := range healthKeys(version) {
		if key.read && key.fallback != "" {
			defaults = append(defaults, conf.Property{Key: key.name, Value: key.fallback})
		}
	}
	return defaults
}

func underHealthPrefix(key string) bool {
	return strings.HasPrefix(key, diskPrefix) || strings.HasPrefix(key, scriptPrefix)
}

// AffectsVerdict reports whether the key is part of the health rule.
func AffectsVerdict(key string) bool {
	return underHealthPrefix(key) || key == KeyLocalDirs || key == KeyLogDirs || key == KeyValidator || key == keyTmpDir
}

// Watched reports whether editing the key while the NodeManager runs counts as configuration drift.
func Watched(key string) bool {
	return AffectsVerdict(key) || strings.HasPrefix(key, recoveryPrefix) || key == keyAuxServices
}
