package follow

import (
	"cmp"
	"fmt"
	"slices"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/process"
)

// exporterIdentity is who the exporter is, and what its flags say of the NodeManager.
type exporterIdentity struct {
	uid, gid            int
	userNamed, dirNamed bool
}

const besideIt = "run the exporter beside it: in the same container, or with the same mounts at the same paths"

// afterForeign takes the NodeManagers that run but are not followed.
func (s state) afterForeign(foreign []process.Foreign) state {
	switch {
	case s.alive:
		s.foreign, s.foreignServed = nil, false
	case len(foreign) > 0:
		ofOurUser := slices.IndexFunc(foreign, func(one process.Foreign) bool { return one.UID == s.exporter.uid })
		s.foreign = &foreign[max(0, ofOurUser)]
	case !s.foreignServed:
		s.foreign = nil
	}
	return s
}

// differenceFromNodeManager says why the exporter does not see this host as the NodeManager does. The difference may rule out a verdict.
func (s state) differenceFromNodeManager() (finding *settings.Finding, noVerdict bool) {
	if path := s.inForce.notShared; path != "" && s.foreign == nil {
		return &settings.Finding{Kind: settings.OtherMounts, Key: path, Message: fmt.Sprintf(
			"the NodeManager (process %d) has other mounts, as in a container, so it sees different files at %s; %s", s.process.PID, path, besideIt)}, true
	}
	other, we := s.foreign, s.exporter
	if other == nil {
		return nil, false
	}
	name := fmt.Sprintf("a NodeManager (process %d) runs as %s", other.PID, other.User)
	// Anybody can start a process that looks like a NodeManager. If the exporter knows the real one's user, that must not suppress its verdict.
	userUnknown := s.process == nil && !we.userNamed
	believed := other.UID == we.uid || s.foreignServed || userUnknown
	switch {
	case other.OtherRoot && other.UID != we.uid:
		return &settings.Finding{Kind: settings.OtherMounts, Key: "--yarn.user", Message: fmt.Sprintf(
			"%s and has other mounts, as in a container; %s, with --yarn.user=%d", name, besideIt, other.UID)}, believed
	case other.UID != we.uid:
		return &settings.Finding{Kind: settings.OtherUser, Key: "--yarn.user", Message: fmt.Sprintf(
			"%s, but the exporter runs as another user; if that is this host's NodeManager, start the exporter as root with --yarn.user=%s, or set User=%[2]s in its unit",
			name, other.User)}, believed
	case other.GID != we.gid && !other.Readable:
		return &settings.Finding{Kind: settings.OtherGroup, Key: "Group=", Message: fmt.Sprintf(
			"%s with group %s, so Linux hides its configuration from the exporter; set Group=%[2]s in the exporter's unit, or start it again as root",
			name, other.Group)}, true
	case other.Readable:
		return &settings.Finding{Kind: settings.OtherMounts, Key: "--hadoop.conf-dir", Message: fmt.Sprintf(
			"%s with other mounts, as in a container, and does not read --hadoop.conf-dir; %s", name, besideIt)}, true
	}
	return &settings.Finding{Kind: settings.OtherUser, Key: "--hadoop.conf-dir", Message: name +
		", but the exporter may not inspect its process; give --hadoop.conf-dir, and its -D options with --jvm.property"}, !we.dirNamed
}

// firstNotShared returns a path that the verdict depends on and at which the NodeManager sees other files than we do, or "".
// It clears such paths in the optional settings, so that nothing is concluded from them. node is nil if the files could not be read.
func firstNotShared(mounts process.Mounts, confDir string, node *settings.Node, runsScripts bool) string {
	paths := []string{confDir}
	if node != nil {
		for _, dir := range node.Dirs {
			paths = append(paths, dir.Location)
		}
		for _, script := range node.Scripts {
			if runsScripts {
				paths = append(paths, script.Location)
			}
		}
		for _, optional := range []*string{&node.Recovery.Location, &node.Work.JavaHome} {
			if !mounts.Shared(*optional) {
				*optional = ""
			}
		}
	}
	return cmp.Or(slices.DeleteFunc(paths, func(path string) bool { return path == "" || mounts.Shared(path) })...)
}
