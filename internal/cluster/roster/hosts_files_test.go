package roster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/internal/hadoop/settings"
)

func files(included, excluded string) settings.HostsFiles {
	set := func(words string) map[string]bool {
		hosts := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			hosts[word] = true
		}
		return hosts
	}
	return settings.HostsFiles{Included: set(included), Excluded: set(excluded)}
}

func TestHostsFiles(t *testing.T) {
	const list = "a.lab:1 RUNNING 8042, b.lab:1 LOST"
	addresses := map[string]string{"a.lab": "10.0.0.1", "b.lab": "10.0.0.2", "c.lab": "10.0.0.3"}
	for name, test := range map[string]struct {
		earlierIncluded, included, excluded string
		unresolved                          bool
		want                                string // the states of a and b, the hosts never listed, and how many are wanted
	}{
		"no files":                           {want: "RUNNING LOST [] 0"},
		"one never registers":                {included: "a.lab b.lab c.lab", want: "RUNNING LOST [c.lab] 3"},
		"every host under three names":       {included: "a a.lab 10.0.0.1 b b.lab 10.0.0.2 c c.lab 10.0.0.3", want: "RUNNING LOST [c.lab] 3"},
		"addresses only":                     {included: "10.0.0.1 10.0.0.2 10.0.0.4", want: "RUNNING LOST [10.0.0.4] 3"},
		"addresses, and no name server":      {included: "10.0.0.1 10.0.0.2", unresolved: true, want: "RUNNING LOST [] 2"},
		"a lost one is excluded":             {excluded: "b.lab", want: "RUNNING DECOMMISSIONED [] 0"},
		"by its address":                     {included: "a.lab b.lab c.lab", excluded: "10.0.0.2 c.lab", want: "RUNNING DECOMMISSIONED [] 1"},
		"by a name that YARN does not match": {excluded: "b", want: "RUNNING LOST [] 0"},
		"excluded, but not refreshed yet":    {excluded: "a.lab", want: "RUNNING LOST [] 0"},
		"taken out of the include file":      {earlierIncluded: "a.lab b.lab", included: "a.lab", want: "RUNNING DECOMMISSIONED [] 1"},
		"never in the include file":          {included: "a.lab", want: "RUNNING LOST [] 1"},
		"the include file is emptied":        {earlierIncluded: "a.lab b.lab", want: "RUNNING LOST [] 0"},
	} {
		var r Roster
		var got string
		for _, included := range []string{test.earlierIncluded, test.included, test.included} {
			f := HostsFiles{files(included, test.excluded), addresses}
			if test.unresolved {
				f.Addresses = nil
			}
			r = r.Next(at(0), entries(list), 0)
			nodes, neverListed, wanted := r.Against(f)
			var hosts []string
			for _, node := range neverListed {
				hosts = append(hosts, node.Host)
			}
			got = fmt.Sprintf("%s %s %v %d", nodes[0].State, nodes[1].State, hosts, wanted)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestNamesAreResolvedOnlyForFilesWithAddresses(t *testing.T) {
	if names := NamesToResolve(files("a b", "c"), []string{"a"}); names != nil {
		t.Errorf("got %v", names)
	}
	if names := NamesToResolve(files("b", "10.0.0.1"), []string{"a"}); !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("got %v", names)
	}
}
