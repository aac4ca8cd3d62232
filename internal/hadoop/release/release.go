// Package release holds the differences between Hadoop releases in one table,
// so that no other package compares version numbers.
package release

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
)

// Version is an Apache Hadoop release.
type Version struct {
	Major, Minor, Patch int
}

// Newest is the release that is followed when the node's own is not known.
func Newest() Version { return Version{3, 5, 0} }

var versionPrefix = regexp.MustCompile(`^(\d{1,3})\.(\d{1,3})(?:\.(\d{1,3}))?(?:$|[.\-+_])`)

// Parse reads X.Y or X.Y.Z and drops a vendor's suffix, as in 2.7.3.2.6.5.0-292 or 3.0.0-cdh6.3.2.
func Parse(text string) (Version, error) {
	parts := versionPrefix.FindStringSubmatch(text)
	if parts == nil {
		return Version{}, fmt.Errorf("%q is not a Hadoop version such as 3.4.2", text)
	}
	var numbers [3]int
	for i := range numbers {
		numbers[i], _ = strconv.Atoi(parts[i+1]) // digits, or an absent patch level that is 0
	}
	return Version{numbers[0], numbers[1], numbers[2]}, nil
}

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// Feature is a behaviour that only some releases have.
type Feature int

// The features. Has says which releases have each.
const (
	// StreamingXMLParser matches elements at any depth and reads the attribute form of a property.
	StreamingXMLParser Feature = iota
	// LosesCDATA drops the text of CDATA sections.
	LosesCDATA
	// EnvVariables expands ${env.NAME}.
	EnvVariables
	// SelfReferenceGuard leaves a value that refers to itself unexpanded instead of failing.
	SelfReferenceGuard
	// NewlineSeparatesLists splits a list on newlines as well as commas.
	NewlineSeparatesLists
	// UtilizationWatermark has a separate utilisation limit for a failed directory to recover.
	UtilizationWatermark
	// FreeSpaceWatermark has a separate free-space limit for a failed directory to recover.
	FreeSpaceWatermark
	// ThresholdSwitches can turn the utilisation and free-space limits off.
	ThresholdSwitches
	// DiskValidators reads yarn.nodemanager.disk-validator.
	DiskValidators
	// TestDirectory creates a subdirectory in each directory on every check.
	TestDirectory
	// ContentCheck can walk each directory for unreadable content.
	ContentCheck
	// DetailedReport gives each failed directory's cause and skips the report's empty parts.
	DetailedReport
	// NamedScripts has a list of scripts, and reports disks before the script.
	NamedScripts
	// RunBeforeStartup can run the script before the NodeManager registers.
	RunBeforeStartup
	// Unregisters tells the ResourceManager of a clean stop, unless recovery is supervised.
	Unregisters
	// StateSizeLimits caps an attempt's diagnostics and a submission's size before they reach the state store.
	StateSizeLimits
	// AuxManifest can take the auxiliary services from a manifest.
	AuxManifest
	// SmallZooKeeperReplies ships a ZooKeeper client that takes replies of 1 MiB, not 4.
	SmallZooKeeperReplies
	// MemoryLeftToCgroups kills no container for its memory while resource.memory.enforced is set, even without cgroups.
	MemoryLeftToCgroups
)

// Has reports whether the release has the feature.
func (v Version) Has(feature Feature) bool {
	table := [...]bool{
		StreamingXMLParser:    v.since(Version{2, 9, 0}),
		LosesCDATA:            v.since(Version{2, 9, 0}) && !v.since(Version{2, 10, 1}, Version{3, 1, 4}, Version{3, 2, 2}),
		EnvVariables:          v.since(Version{3, 0, 0}),
		SelfReferenceGuard:    v.since(Version{3, 0, 0}),
		NewlineSeparatesLists: v.since(Version{2, 8, 0}),
		UtilizationWatermark:  v.since(Version{2, 8, 0}),
		FreeSpaceWatermark:    v.since(Version{2, 10, 1}, Version{3, 1, 4}, Version{3, 2, 2}),
		ThresholdSwitches:     v.since(Version{3, 2, 3}, Version{3, 3, 1}),
		DiskValidators:        v.since(Version{2, 9, 0}),
		TestDirectory:         !v.since(Version{3, 2, 0}),
		ContentCheck:          v.since(Version{3, 5, 0}),
		DetailedReport:        v.since(Version{2, 9, 0}),
		NamedScripts:          v.since(Version{3, 3, 0}),
		RunBeforeStartup:      v.since(Version{3, 2, 2}, Version{3, 3, 1}),
		StateSizeLimits:       v.since(Version{2, 9, 0}),
		AuxManifest:           v.since(Version{3, 3, 0}),
		SmallZooKeeperReplies: v.since(Version{3, 3, 6}),
		MemoryLeftToCgroups:   v.since(Version{3, 2, 0}),
		Unregisters:           v.since(Version{2, 8, 0}),
	}
	return table[feature]
}

// since reports whether v has a change. It takes the first release with the change in each minor line, oldest first.
// All later lines have it too.
func (v Version) since(firsts ...Version) bool {
	for _, first := range firsts {
		if v.Major == first.Major && v.Minor == first.Minor {
			return v.Patch >= first.Patch
		}
	}
	last := firsts[len(firsts)-1]
	return cmp.Or(v.Major-last.Major, v.Minor-last.Minor) > 0
}
