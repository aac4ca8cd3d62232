package cluster

import (
	"context"
	"fmt"
	"regexp"

	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/hadoop/api"
)

const (
	// maxFillerRequests is for one round of the workers. One job that fills every disk takes a single request.
	maxFillerRequests = 5
	maxAppName        = 100
)

var plainName = regexp.MustCompile(`^[\pL\d_.-]*$`)

// fillers asks about the applications that the workers name, as a worker sees only an id and a user. Each is asked about once.
func (p *probes) fillers(active target, workers []fleet.Worker, known map[string]string) map[string]string {
	fillers, requests := map[string]string{}, 0
	for _, worker := range workers {
		id := worker.Filler
		if _, isDone := fillers[id]; isDone || !api.IsApplicationID(id) {
			continue
		}
		fillers[id] = known[id]
		if fillers[id] != "" || requests == maxFillerRequests {
			continue
		}
		requests++
		app, err := ask(p, question{active, apiApp, id}, func(rm api.ResourceManager, ctx context.Context) (api.Identity, error) {
			return rm.AppIdentity(ctx, id)
		})
		if err == nil { // or else the worker's own words have to do
			fillers[id] = fmt.Sprintf("%s is \"%s\" of user %s in queue %s", id, appName(app.Name), appText(app.User), appText(app.Queue))
		}
	}
	return fillers
}

// appText is for what a job's owner chooses.
func appText(text string) string { return escape.Short(escape.Secrets(text), maxAppName) }

// appName keeps a plain name as it is. But Hive names an application after its query, and other tools after their command line.
func appName(name string) string {
	if plainName.MatchString(name) {
		return appText(name)
	}
	return appText(escape.JobText(name))
}
