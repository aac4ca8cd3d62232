package settings

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// NodeSource is a Source with what only a NodeManager has.
type NodeSource struct {
	Source
	// ArgumentFiles and Arguments are -conf and -D after the main class.
	ArgumentFiles []string
	Arguments     []conf.Property
	// Usable says whether the NodeManager found a script executable when it started.
	Usable func(path string) bool
}

// Node is a worker's settings.
type Node struct {
	Checker  verdict.DiskChecker
	Dirs     []Dir
	Scripts  []Script
	Web      Web
	Shuffle  []AuxService
	Aux      AuxServices
	Recovery Recovery
	Tez      Tez
	Work     Work
	// Shared are the settings that should be equal on all workers, by key.
	Shared map[string]string
	// ClientOnly is set for a configuration that has no NodeManager keys and no NodeManager running on it.
	ClientOnly bool
	// Values are the health rule's keys that have a value, sorted. A script's arguments may be secret and are left out.
	Values []conf.Value
	// Files are the ones that were read, or would be if they existed.
	Files   []string
	watched map[string]conf.Value
}

// LoadNode returns no settings if the files cannot be read. With settings and an error, the NodeManager would not start.
func LoadNode(source NodeSource) (*Node, Status) {
	source.Release = cmp.Or(source.Release, release.Newest())
	r := source.openAsNodeManager()
	if r.config == nil {
		return nil, r.Status
	}
	found := source.WorkDir != ""
	if len(r.config.Files()) == 0 && !found {
		r.fail(r.missing(yarnSite, "no such file; name the configuration directory with --hadoop.conf-dir"))
		return nil, r.Status
	}
	node := &Node{
		Checker:  r.diskChecker(source),
		Dirs:     slices.Concat(r.dirs(verdict.Local, KeyLocalDirs, source.WorkDir), r.dirs(verdict.Log, KeyLogDirs, source.WorkDir)),
		Scripts:  r.scripts(source),
		Web:      r.web(),
		Recovery: r.recovery(source.Source),
		Tez:      r.tez(source.Source),
		Work:     r.work(source),
		Files:    append(r.config.Files(), filepath.Join(r.Dir, coreSite), filepath.Join(r.Dir, yarnSite)),
		watched:  map[string]conf.Value{},
	}
	node.Shuffle, node.Aux = r.auxServices(source)
	node.Shared = r.shared(source.Release)
	node.ClientOnly = !found && !slices.ContainsFunc(r.config.Keys(), isNodeManagerKey)
	if node.ClientOnly {
		r.find(ClientConfig, conf.Value{Key: KeyLocalDirs, Source: conf.Source{File: r.Dir}},
			"there are no NodeManager keys here, so this looks like a client configuration; give the NodeManager's with --hadoop.conf-dir")
	}
	read := r.knownKeys(source.Release)
	r.lintKeys(read, source.Release)

	keys := slices.AppendSeq(r.config.Keys(), maps.Keys(read))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if value := r.getUnused(key); value.Set && Watched(key) {
			node.watched[key] = value
			if read[key] && !strings.HasSuffix(key, ".opts") {
				node.Values = append(node.Values, value)
			}
		}
	}
	if isTooLarge(r.Err) || r.Err != nil && probe.OutOfResources(r.Err) {
		return nil, r.Status
	}
	return node, r.Status
}

func (s NodeSource) openAsNodeManager(later ...conf.Layer) *reader {
	for _, file := range s.ArgumentFiles {
		later = append(later, conf.File(file))
	}
	return s.open(nodeDefaults(s.Release), append(later, conf.Overrides("the NodeManager's command line", s.Arguments...))...)
}

// isNodeManagerKey leaves out the keys that clients also need, to fetch aggregated logs.
func isNodeManagerKey(key string) bool {
	return strings.HasPrefix(key, nodePrefix) && !strings.HasPrefix(key, nodePrefix+"remote-app-log-dir")
}

// Locations lists where the directories of a kind are, as far as that is known.
func (n *Node) Locations(kind verdict.Kind) (locations []string) {
	for _, dir := range n.Dirs {
		if dir.Kind == kind && dir.Location != "" {
			locations = append(locations, dir.Location)
		}
	}
	return locations
}

// Value returns a health key's value, which is unset if it has none.
func (n *Node) Value(key string) conf.Value {
	value := n.watched[key]
	value.Key = key
	return value
}

// SiteValues are the watched keys that the site's files set.
func (n *Node) SiteValues() map[string]string {
	values := map[string]string{}
	for key, value := range n.watched {
		if value.Source.Line > 0 {
			values[key] = value.Text
		}
	}
	return values
}

// Drift lists the keys in which the files differ from the site values that a NodeManager runs with.
func (n *Node) Drift(running map[string]string) []string {
	onDisk := n.SiteValues()
	all := maps.Clone(onDisk)
	maps.Copy(all, running)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(key string) bool {
		value := n.watched[key]
		overridden := value.Set && value.Source.Line == 0 && !strings.HasSuffix(value.Source.File, "-default.xml")
		return overridden || value.Unresolved != "" || onDisk[key] == running[key]
	})
}
