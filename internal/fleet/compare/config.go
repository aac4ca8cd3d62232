package compare

import (
	"fmt"
	"strings"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet/digest"
)

// group is one key among the workers of one kind, or of all kinds.
type group struct {
	key      string
	kind     string
	allKinds bool
}

// votes counts the workers with each value.
type votes map[group]map[string]int

// settings has each key once, however often the worker has sent it.
func (w *Worker) settings() (settings []digest.Setting) {
	if w.Details == nil {
		return nil
	}
	seen := map[string]bool{}
	for _, setting := range w.Details.Settings {
		if !seen[setting.Key] {
			seen[setting.Key] = true
			settings = append(settings, setting)
		}
	}
	return settings
}

func (w *Worker) groups(key string) [2]group {
	return [2]group{{key: key, kind: w.Kind}, {key: key, allKinds: true}}
}

func countVotes(workers []Worker) votes {
	counts := votes{}
	for i := range workers {
		for _, setting := range workers[i].settings() {
			for _, g := range workers[i].groups(setting.Key) {
				if counts[g] == nil {
					counts[g] = map[string]int{}
				}
				counts[g][setting.Value]++
			}
		}
	}
	return counts
}

// usual is the value that two thirds of the worker's own kind have, or else two thirds of all. Halfway through a rollout there is none.
func (v votes) usual(w *Worker, key string) (value string, peers int) {
	for _, g := range w.groups(key) {
		voters := 0
		peers = 0
		for candidate, count := range v[g] {
			voters += count
			if count > peers {
				value, peers = candidate, count
			}
		}
		if peers >= 2 && 3*peers >= 2*voters {
			return value, peers
		}
	}
	return "", 0
}

func configDiffers(f Facts) condition.Answer {
	var keys, differences []string
	for _, own := range f.worker.settings() {
		if usual, peers := f.votes.usual(f.worker, own.Key); peers > 0 && usual != own.Value {
			keys = append(keys, own.Key+"="+own.Value)
			differences = append(differences, fmt.Sprintf("%s is %q here, and %q on %d others", own.Key, own.Value, usual, peers))
		}
	}
	if differences == nil {
		return condition.ClearUnless(f.notCompared())
	}
	return condition.Holds(condition.Condition{
		Cause: strings.Join(keys, " "), Summary: digest.Sentence(strings.Join(differences, "; ")),
		Cure: "unless a rollout is under way, give it what the others have; " +
			"that takes a restart of its NodeManager, which can kill its containers, so drain it first",
	})
}
