package roster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/testenv"
)

func at(seconds float64) time.Time {
	return time.Unix(1_700_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
}

// entries reads "host:port STATE [web port [second of the last health update]], ...".
func entries(text string) (list []api.Node) {
	for entry := range strings.SplitSeq(text, ",") {
		var id, state string
		var web, updated float64
		if n, _ := fmt.Sscan(entry, &id, &state, &web, &updated); n == 0 {
			continue
		}
		node := api.Node{ID: id, Host: strings.Split(id, ":")[0], State: state, LastHealthUpdate: at(updated)}
		if web != 0 {
			node.WebAddress = fmt.Sprintf("%s:%v", node.Host, web)
		}
		list = append(list, node)
	}
	return list
}

func summary(r Roster) string {
	var states []string
	for _, node := range r.Nodes() {
		states = append(states, fmt.Sprintf("%s/%s %s", node.Host, node.NodeManager, node.State))
	}
	return strings.Join(states, ", ")
}

func TestRoster(t *testing.T) {
	type step struct{ list, want string } // 20 s apart
	for name, test := range map[string]struct {
		forgetAfter time.Duration
		steps       []step
	}{
		"a crash and a restart on a new port": {0, []step{
			{"a:1 RUNNING 80 5", "a/80 RUNNING"},
			{"a:1 RUNNING 80 5, a:2 UNHEALTHY 80 0", "a/80 UNHEALTHY"},
			{"a:1 RUNNING 80 5, a:2 SHUTDOWN", "a/80 SHUTDOWN"},
			{"a:1 LOST, a:2 SHUTDOWN", "a/80 SHUTDOWN"},
		}},
		"a clock that made the predecessor look newer": {0, []step{
			{"a:1 RUNNING 80 9, a:2 RUNNING 80 0", "a/80 RUNNING"},
			{"a:1 LOST, a:2 RUNNING 80", "a/80 RUNNING"},
		}},
		"an old id comes back": {0, []step{
			{"a:1 SHUTDOWN, a:2 RUNNING 80", "a/80 RUNNING"},
			{"a:1 RUNNING 80, a:2 SHUTDOWN", "a/80 RUNNING"},
		}},
		"several on a host": {0, []step{
			{"a:1 RUNNING 80, a:2 RUNNING 81", "a/80 RUNNING, a/81 RUNNING"},
			{"a:1 RUNNING 80, a:2 LOST", "a/80 RUNNING, a/81 LOST"},
			{"a:1 SHUTDOWN, a:3 RUNNING 80, a:2 LOST", "a/80 RUNNING, a/81 LOST"},
		}},
		"history from before our start": {0, []step{
			{"a:1 LOST 0 1, a:2 SHUTDOWN 0 2, b:1 LOST, b:2 RUNNING 80", "a/unknown SHUTDOWN, b/80 RUNNING"},
			{"a:1 LOST 0 1, a:2 SHUTDOWN 0 2, a:3 RUNNING 80, b:1 LOST, b:2 RUNNING 80", "a/80 RUNNING, b/80 RUNNING"},
		}},
		"an id listed twice, and NEW": {0, []step{{"a:1 LOST, a:1 RUNNING 80, b:1 NEW 80", "a/80 RUNNING"}}},
		"a failover": {0, []step{
			{"a:1 RUNNING 80, b:1 RUNNING 80, c:1 LOST, d:1 SHUTDOWN, e:1 DECOMMISSIONED, f:1 DECOMMISSIONING 80",
				"a/80 RUNNING, b/80 RUNNING, c/unknown LOST, d/unknown SHUTDOWN, e/unknown DECOMMISSIONED, f/80 DECOMMISSIONING"},
			{"f:-1 DECOMMISSIONED", "a/80 RUNNING, b/80 RUNNING, c/unknown MISSING, d/unknown SHUTDOWN, f/80 DECOMMISSIONED"},
			{"a:1 RUNNING 80, f:-1 DECOMMISSIONED", "a/80 RUNNING, b/80 RUNNING, c/unknown MISSING, d/unknown SHUTDOWN, f/80 DECOMMISSIONED"},
			{"a:1 RUNNING 80, f:-1 DECOMMISSIONED", "a/80 RUNNING, b/80 MISSING, c/unknown MISSING, d/unknown SHUTDOWN, f/80 DECOMMISSIONED"},
		}},
		"departed hosts age out and stay out": {30 * time.Second, []step{
			{"a:1 RUNNING 80, b:1 UNHEALTHY 80, old:1 LOST 0 -900", "a/80 RUNNING, b/80 UNHEALTHY"},
			{"a:1 LOST, b:1 UNHEALTHY 80, old:1 LOST 0 -900", "a/80 LOST, b/80 UNHEALTHY"},
			{"a:1 LOST, b:1 UNHEALTHY 80", "a/80 LOST, b/80 UNHEALTHY"},
			{"a:1 LOST, b:1 UNHEALTHY 80", "b/80 UNHEALTHY"},
			{"a:1 LOST 0 80, b:1 UNHEALTHY 80", "b/80 UNHEALTHY"},
			{"a:1 RUNNING 80, b:1 UNHEALTHY 80", "a/80 RUNNING, b/80 UNHEALTHY"},
		}},
	} {
		var r Roster
		for i, step := range test.steps {
			if r = r.Next(at(float64(20*i)), entries(step.list), test.forgetAfter); summary(r) != step.want {
				t.Errorf("%s, step %d: got %s, want %s", name, i, summary(r), step.want)
			}
		}
	}
}

// isTrue lets a crashed NodeManager pass for RUNNING until the ResourceManager has noticed.
func isTrue(node Node, liveID string, stopped, noticed bool) bool {
	if liveID != "" {
		return node.State == Running && node.ID == liveID
	}
	return stopped == (node.State == Shutdown) && (!noticed || !node.State.Present())
}

// NodeManagers start, stop and crash, and the ResourceManager fails over, in any order.
func TestRosterHasOneTrueStateForEachNodeManager(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		list := map[string]api.Node{}
		live := map[string]string{"80": "a:80", "81": "a:81"} // web port to id
		register := func(web string) {
			list[live[web]] = api.Node{ID: live[web], Host: "a", State: "RUNNING", WebAddress: "a:" + web}
		}
		register("80")
		register("81")
		r := Roster{}.Next(at(0), slices.Collect(maps.Values(list)), 0)
		stopped := map[string]bool{}
		for i := range rapid.IntRange(1, 30).Draw(t, "steps") {
			web := rapid.SampledFrom([]string{"80", "81"}).Draw(t, "web")
			event := rapid.SampledFrom([]string{"restart", "stop", "crash", "expiry", "failover"}).Draw(t, "event")
			switch id := live[web]; event {
			case "restart":
				live[web], stopped[web] = fmt.Sprintf("a:%d", 1000+i), false
				register(web)
			case "stop":
				if id != "" {
					list[id], stopped[web] = api.Node{ID: id, Host: "a", State: "SHUTDOWN"}, true
				}
				delete(live, web)
			case "crash":
				delete(live, web)
			case "expiry":
				for id, node := range list {
					if node.State == "RUNNING" && id != live["80"] && id != live["81"] {
						list[id] = api.Node{ID: id, Host: "a", State: "LOST"}
					}
				}
			case "failover":
				clear(list)
				for web := range live {
					register(web)
				}
			}
			for _, second := range []int{100*i + 50, 100*i + 100} {
				r = r.Next(at(float64(second)), slices.Collect(maps.Values(list)), 0)
			}
			nodes := r.Nodes()
			if len(nodes) != 2 {
				t.Fatalf("two NodeManagers show as %s", summary(r))
			}
			for _, node := range nodes {
				if !isTrue(node, live[node.NodeManager], stopped[node.NodeManager], event == "expiry" || event == "failover") {
					t.Fatalf("live %v, stopped %v, but the roster has %+v", live, stopped, node)
				}
			}
		}
	})
}
