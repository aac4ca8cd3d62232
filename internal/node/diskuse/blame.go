package diskuse

import "yarn_health_exporter/internal/probe/disk"

// growth is the bytes added between two walks. One application's deletions do not offset another's writes.
type growth struct {
	total         int64
	byApplication map[string]int64
	byKind        map[disk.Kind]int64
}

func growthBetween(before, after disk.Measurement) growth {
	g := growth{byApplication: map[string]int64{}, byKind: map[disk.Kind]int64{}}
	for kind, bytes := range after.ByKind {
		g.byKind[kind] = max(0, bytes-before.ByKind[kind])
	}
	for id, holding := range after.Applications {
		g.byApplication[id] = max(0, holding.Bytes-before.Applications[id].Bytes)
		g.total += g.byApplication[id]
	}
	g.total += g.byKind[disk.FileCache] + g.byKind[disk.NotYARNs]
	return g
}

// filler returns the application that accounts for most of the growth, or nil. The last writer on a nearly full disk is not to blame,
// so the application must also hold a tenth of the used space.
func (g growth) filler(applications []Share, usedBytes int64) *Share {
	for _, app := range applications {
		if 2*g.byApplication[app.Name] > g.total && 10*app.Bytes >= usedBytes {
			return &app
		}
	}
	return nil
}

// kind returns the kind of file that accounts for most of the growth, or "".
func (g growth) kind() disk.Kind {
	for kind, bytes := range g.byKind {
		if 2*bytes > g.total {
			return kind
		}
	}
	return ""
}

// holderOfMost returns the application that holds over half of the used space, for a disk whose growth has not been measured by two walks.
// If the disk is known to have grown, another writer may be the cause. The largest is then blamed only if all else is under half of that growth.
func holderOfMost(applications []Share, usedBytes, grownBytes int64) *Share {
	if len(applications) == 0 {
		return nil
	}
	largest := applications[0]
	allElse := usedBytes - largest.Bytes
	mayBeOthers := grownBytes > 0 && 2*allElse >= grownBytes
	if largest.Bytes <= allElse || mayBeOthers {
		return nil
	}
	return &largest
}
