package compare

import (
	"fmt"
	"strings"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

// ballot is one key among the workers of one kind, or of all kinds.
type ballot struct {
	key      digest.Name
	kind     string
	allKinds bool
}

// votes counts the workers with each value.
type votes map[ballot]map[digest.Name]int

// settings has each key once, however often the worker has sent it.
// The exporter's own version is left out: it changes nothing for YARN, and differs in any canary.
func (w *Worker) settings() (settings []digest.Setting) {
	if w.Details == nil {
		return nil
	}
	seen := map[digest.Name]bool{}
	for _, setting := range w.Details.Settings {
		if !seen[setting.Key] && setting.Key.String() != digest.ExporterVersion {
			settings, seen[setting.Key] = append(settings, setting), true
		}
	}
	return settings
}

func (w *Worker) ballots(key digest.Name) [2]ballot {
	return [2]ballot{{key: key, kind: w.Kind}, {key: key, allKinds: true}}
}

func countVotes(workers []Worker) votes {
	counts := votes{}
	for i := range workers {
		for _, setting := range workers[i].settings() {
			for _, b := range workers[i].ballots(setting.Key) {
				if counts[b] == nil {
					counts[b] = map[digest.Name]int{}
				}
				counts[b][setting.Value]++
			}
		}
	}
	return counts
}

// usual is the value that two thirds of the worker's own kind have, or else two thirds of all. Halfway through a rollout there is none.
func (v votes) usual(w *Worker, key digest.Name) (value digest.Name, peers int) {
	for _, b := range w.ballots(key) {
		voters := 0
		peers = 0
		for candidate, count := range v[b] {
			voters += count
			if count > peers {
				value, peers = candidate, count
			}
		}
		if peers >= 2 && 3*peers >= 2*voters {
			return value, peers
		}
	}
	return digest.Name{}, 0
}

func configDiffers(f Facts) *condition.Condition {
	var keys, differences []string
	for _, own := range f.worker.settings() {
		if usual, peers := f.votes.usual(f.worker, own.Key); peers > 0 && usual != own.Value {
			keys = append(keys, own.Key.String()+"="+own.Value.String())
			differences = append(differences, fmt.Sprintf("%s is %q here, and %q on %d others", own.Key, own.Value, usual, peers))
		}
	}
	if differences == nil {
		return nil
	}
	return &condition.Condition{
		Cause: strings.Join(keys, " "), Summary: strings.Join(differences, "; "),
		Cure: "unless a rollout is under way, give it what the others have; that takes a restart of its NodeManager, which can kill its containers, so drain it first",
	}
}
