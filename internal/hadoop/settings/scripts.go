package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
)

const (
	defaultScriptName     = "script"
	maxScripts            = 4
	defaultScriptInterval = 10 * time.Minute
	defaultScriptTimeout  = 20 * time.Minute
)

// SkipReason is why the NodeManager does not run a script.
type SkipReason string

// The reasons. The NodeManager runs a script that has none.
const (
	NotFirst        SkipReason = "not_first"
	UnusableAtStart SkipReason = "unusable_at_start"
	NotListed       SkipReason = "not_listed"
)

// Script is one health script.
type Script struct {
	Name string
	Path conf.Value
	// Location is the file to run, or empty while this cannot be known.
	Location string
	Args     []string
	// Timeout is 0 for none.
	Interval, Timeout time.Duration
	TimeoutKey        string
	SkipReason        SkipReason
}

// scriptNames returns the scripts that the NodeManager knows of, and those listed only under the documented key, which it never reads.
func (r *reader) scriptNames(version release.Version) (listed, documented []string) {
	if !version.Has(release.NamedScripts) {
		return []string{defaultScriptName}, nil
	}
	documented = r.list(r.getUnused(keyDocumentedScripts))
	return r.list(r.get(keyScripts)), documented[:min(len(documented), maxScripts)]
}

func (r *reader) scripts(source NodeSource) []Script {
	listed, documented := r.scriptNames(source.Release)
	if len(listed) > maxScripts {
		r.refuse(r.get(keyScripts), fmt.Sprintf("with more than %d scripts the NodeManager does not start", maxScripts))
		return nil
	}
	var scripts []Script
	for _, name := range slices.Concat(listed, documented) {
		path := r.get(scriptKey(name, "path"))
		if strings.TrimSpace(path.Text) == "" {
			if name != defaultScriptName {
				r.find(ImpossibleValue, path, fmt.Sprintf("the script %.80q is listed but has no path, so nothing runs", name))
			}
			continue
		}
		if slices.ContainsFunc(scripts, func(script Script) bool { return script.Name == name }) {
			continue
		}
		if strings.TrimSpace(path.Text) != path.Text {
			r.find(ImpossibleValue, path, "the white space around this path counts as part of the file's name")
		}
		script := Script{Name: name, Path: path, Location: locate(path.Text, source.WorkDir), Args: r.get(scriptKey(name, "opts")).Strings()}
		switch {
		case !slices.Contains(listed, name):
			script.SkipReason = NotListed
		case script.Location != "" && !source.Usable(script.Location):
			script.SkipReason = UnusableAtStart
		case slices.ContainsFunc(scripts, func(script Script) bool { return script.SkipReason == "" }):
			script.SkipReason = NotFirst
		}
		r.schedule(&script, source.Release)
		scripts = append(scripts, script)
	}
	return scripts
}

// schedule reads the interval and timeout. A bad value stops the NodeManager only in a script that it runs.
func (r *reader) schedule(script *Script, version release.Version) {
	timing := &reader{config: r.config}
	intervalKey, timeoutKey := keyScriptInterval, scriptKey(script.Name, "timeout-ms")
	named := version.Has(release.NamedScripts)
	if key := scriptKey(script.Name, "interval-ms"); named && timing.millis(key, 0) != 0 {
		intervalKey = key
	}
	if named && timing.millis(timeoutKey, 0) == 0 {
		timeoutKey = keyScriptTimeout
	}
	interval, timeout := timing.millis(intervalKey, 0), timing.millis(timeoutKey, 0)
	if interval < 0 || interval == 0 && script.SkipReason == "" {
		timing.refuse(timing.get(intervalKey), "must be positive, or the NodeManager does not start with this script")
	}
	if timeout <= 0 && named {
		timing.refuse(timing.get(timeoutKey), "must be positive, or the NodeManager does not start with this script")
	}
	if timing.Err != nil && (script.SkipReason == NotListed || script.SkipReason == UnusableAtStart) {
		r.find(ImpossibleValue, timing.getUnused(timing.Err.Key), timing.Err.Err.Error())
		timing.Err, timeout = nil, defaultScriptTimeout
	}
	r.merge(timing)
	if interval <= 0 {
		interval = defaultScriptInterval
	}
	script.Interval, script.Timeout, script.TimeoutKey = interval, max(timeout, 0), timeoutKey
}

// ScriptDrift is how a running NodeManager's health script may differ from the settings.
type ScriptDrift struct {
	// Interval is set if it may run its script at another rate.
	Interval bool
	// Paths are those that it was started with, if it may have chosen another script.
	Paths []string
}

// IsScriptInterval reports whether the key says how often a health script runs.
func IsScriptInterval(key string) bool {
	return strings.HasPrefix(key, scriptPrefix) && strings.HasSuffix(key, "interval-ms")
}

// ScriptDrift takes the site values that a NodeManager runs with.
func (n *Node) ScriptDrift(running map[string]string) (drift ScriptDrift) {
	changed := n.Drift(running)
	listChanged := slices.Contains(changed, keyScripts)
	drift.Interval = slices.ContainsFunc(changed, IsScriptInterval)
	for key, value := range running {
		isPath := strings.HasPrefix(key, scriptPrefix) && strings.HasSuffix(key, ".path")
		if isPath && (listChanged || slices.Contains(changed, key)) {
			drift.Paths = append(drift.Paths, value)
		}
		// With another list, the interval of another script may be in force.
		if IsScriptInterval(key) && key != keyScriptInterval && listChanged {
			drift.Interval = true
		}
	}
	return drift
}
