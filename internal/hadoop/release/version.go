// Package release holds the differences between Hadoop releases in one table,
// so that no other package compares version numbers.
package release

import (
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
