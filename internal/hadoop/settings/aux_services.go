package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
)

const keyAuxManifestFile = keyAuxServices + ".manifest"

// AuxServices is how to tell which shuffle services a running NodeManager has, and where.
type AuxServices struct {
	// Manifest is set if a manifest replaces yarn.nodemanager.aux-services. The list can then change while it runs.
	Manifest bool
	// OtherPorts are the NodeManager's ports that are not shuffle ports.
	OtherPorts []string
	// byName has the defaults for services of which only the name is known, as when the manifest is in HDFS.
	byName []AuxService
}

// listedService is one auxiliary service, of any kind.
type listedService struct {
	name, class string
	properties  []conf.Property
}

func (r *reader) auxServices(source NodeSource) ([]AuxService, AuxServices) {
	aux := AuxServices{Manifest: r.usesManifest(source), OtherPorts: []string{"8040", "8042", "8044", "8048", "8049"}}
	for _, key := range r.keys() {
		if strings.HasPrefix(key, nodePrefix) && strings.HasSuffix(key, "address") {
			if _, port, err := net.SplitHostPort(r.text(key)); err == nil {
				aux.OtherPorts = append(aux.OtherPorts, port)
			}
		}
	}
	if aux.Manifest {
		aux.byName = (&reader{config: r.config, Status: Status{Dir: r.Dir}}).shuffleServices(source, []listedService{
			{name: sparkShuffleName, class: sparkShuffleClass}, {name: "tez_shuffle", class: tezShuffleClass}, {name: "mapreduce_shuffle", class: mapReduceShuffleClass},
		})
		return r.shuffleServices(source, r.manifest()), aux
	}
	r.checkAuxServices(source)
	var listed []listedService
	for _, name := range r.list(r.get(keyAuxServices)) {
		listed = append(listed, listedService{name: name, class: r.trimmed(keyAuxServices + "." + name + ".class")})
	}
	return r.shuffleServices(source, listed), aux
}

func (r *reader) usesManifest(source NodeSource) bool {
	return source.Release.Has(release.AuxManifest) && r.boolean(keyAuxManifest, false)
}

// manifest returns the manifest's services, or none if the file is not on this host or is invalid. The NodeManager's REST API then lists them.
func (r *reader) manifest() (listed []listedService) {
	var manifest struct {
		Services []struct {
			Name          string
			Configuration struct{ Properties map[string]string }
		}
	}
	path, local := localPath(r.trimmed(keyAuxManifestFile))
	if !local {
		return nil
	}
	text, _ := readSmallFile(path)
	_ = json.Unmarshal([]byte(text), &manifest)
	for _, service := range manifest.Services[:min(len(manifest.Services), conf.MaxListItems)] {
		properties := service.Configuration.Properties
		one := listedService{name: service.Name, class: properties["class.name"]}
		for _, key := range slices.Sorted(maps.Keys(properties)) {
			one.properties = append(one.properties, conf.Property{Key: key, Value: properties[key]})
		}
		listed = append(listed, one)
	}
	return listed
}

// ShuffleAmong returns the shuffle services among those that the NodeManager says that it has loaded from its manifest.
// The NodeManager may have reloaded the manifest since we read it, so no port is certain.
func (n *Node) ShuffleAmong(loaded []string) (services []AuxService) {
	for _, name := range loaded {
		candidates := slices.Concat(n.Shuffle, n.Aux.byName)
		i := slices.IndexFunc(candidates, func(known AuxService) bool { return known.Name == name })
		origin := UsualPort
		if i < 0 && strings.Contains(name, "shuffle") {
			candidates, origin = n.Aux.byName, GuessedPort
			i = slices.IndexFunc(candidates, func(known AuxService) bool { return strings.Contains(name, strings.TrimSuffix(known.Name, "_shuffle")) })
		}
		if i >= 0 {
			service := candidates[i]
			service.Name, service.Origin = name, max(service.Origin, origin)
			services = append(services, service)
		}
	}
	return services
}

var auxServiceName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// checkAuxServices reports a list that the NodeManager would refuse. The NodeManager does not trim spaces from the names.
func (r *reader) checkAuxServices(source NodeSource) {
	list := r.get(keyAuxServices)
	if list.Unresolved != "" {
		return
	}
	names := list.Strings()
	if i := slices.IndexFunc(names, func(name string) bool { return !auxServiceName.MatchString(name) }); i >= 0 {
		r.refuse(list, fmt.Sprintf("the NodeManager does not start with a service named %.80q: "+
			"a name has only letters, digits and _, as in mapreduce_shuffle, and no space around it", names[i]))
	}
	// A vendor's build may have a default class that we do not know. So with a running NodeManager, this is only a finding.
	classKey := func(name string) string { return keyAuxServices + "." + name + ".class" }
	if i := slices.IndexFunc(names, func(name string) bool { return !r.get(classKey(name)).Set }); i >= 0 {
		if why := fmt.Sprintf("the NodeManager does not start unless %.200s is set", classKey(names[i])); source.WorkDir == "" {
			r.refuse(list, why)
		} else {
			r.find(ImpossibleValue, list, why)
		}
	}
}
