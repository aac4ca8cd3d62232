package follow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/webclient"
)

// firstRandomPort is where Linux begins to pick the ports of RPC, RMI and the timeline collector. A shuffle port is fixed, and lies below.
const firstRandomPort = 32768

// runningServices is what one start of the NodeManager has shown of its auxiliary services. A nil field is unknown.
type runningServices struct {
	// listening is the NodeManager's ports, once it has started all services. loaded is the services' names, if it uses a manifest.
	listening, loaded []string
}

// ShuffleTarget is a shuffle service, with its port corrected by the running NodeManager's sockets.
type ShuffleTarget struct {
	settings.AuxService
	// Known is the error to report instead of probing, if there is no port to probe.
	Known error
}

// shuffleTargets gives each service the port on which the NodeManager listens. otherPorts are known to serve something else.
func shuffleTargets(node *settings.Node, seen runningServices, otherPorts []string) []ShuffleTarget {
	services := node.Shuffle
	if seen.loaded != nil {
		services = node.ShuffleAmong(seen.loaded)
	}
	targets := make([]ShuffleTarget, len(services))
	for i, service := range services {
		targets[i].AuxService = service
	}
	var claimed []string
	var unplaced []*ShuffleTarget
	for origin := settings.StatedPort; origin <= settings.GuessedPort; origin++ {
		for i, service := range services {
			switch target := &targets[i]; {
			case service.Origin != origin:
			case slices.Contains(claimed, service.Port), seen.listening != nil && !slices.Contains(seen.listening, service.Port):
				unplaced = append(unplaced, target)
			default:
				claimed = append(claimed, service.Port)
				if seen.listening != nil {
					target.Origin = settings.StatedPort
				}
			}
		}
	}
	spare := slices.DeleteFunc(slices.Clone(seen.listening), func(port string) bool {
		number, _ := strconv.Atoi(port)
		return number >= firstRandomPort || slices.Contains(slices.Concat(claimed, node.Aux.OtherPorts, otherPorts), port)
	})
	placeOnSparePorts(unplaced, spare)
	return targets
}

// placeOnSparePorts handles the services that do not listen on the expected port. If one service and one port are left, they are matched.
func placeOnSparePorts(unplaced []*ShuffleTarget, spare []string) {
	movable := slices.DeleteFunc(slices.Clone(unplaced), func(target *ShuffleTarget) bool { return target.Origin == settings.StatedPort })
	for _, target := range unplaced {
		switch {
		case target.Origin == settings.StatedPort, target.Origin == settings.UsualPort && len(spare) == 0:
			target.Origin = settings.StatedPort
			target.Known = &webclient.Error{Cause: webclient.Refused, Err: fmt.Errorf("the NodeManager does not listen on port %s", target.Port)}
		case len(movable) == 1 && len(spare) == 1:
			target.Port, target.Origin = spare[0], settings.StatedPort
		default:
			target.Known = unknownPort(target.AuxService, spare)
		}
	}
}

func unknownPort(service settings.AuxService, candidates []string) error {
	why := "its port is not in any configuration file, and " + service.Port + " is only a guess"
	if len(candidates) > 0 {
		why = "its port is not in any configuration file, and may be " + strings.Join(candidates, " or ")
	}
	key := "mapreduce.shuffle.port"
	if service.Spark {
		key = "spark.shuffle.service." + service.Name + ".port"
	} else if strings.Contains(service.Name, "tez") {
		key = "tez.shuffle.port"
	}
	return &webclient.Error{Cause: webclient.UnknownPort, Err: fmt.Errorf("%s; give --hadoop.property=%s=PORT", why, key)}
}

// Result keeps a port that we only guessed from being reported as an outage.
func (t ShuffleTarget) Result(probed error) error {
	if t.Origin == settings.GuessedPort && webclient.CauseOf(probed).Down() {
		return unknownPort(t.AuxService, nil)
	}
	return probed
}
