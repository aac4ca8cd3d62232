package node

import (
	"context"
	"errors"
	"os"
	"reflect"
	"slices"

	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/health"
	"yarn_health_exporter/internal/probe/process"
	"yarn_health_exporter/internal/probe/script"
)

// counts reports whether the policy gives the script a say in the verdict.
func (p Policy) counts(configured settings.Script) bool {
	return p == Documented || configured.SkipReason == ""
}

// runScripts returns a runner by name for each script that is to run. One whose command is unchanged keeps its schedule.
func runScripts(ctx context.Context, old map[string]*script.Runner, scripts []settings.Script, process *process.Process, options Options) map[string]*script.Runner {
	runners := map[string]*script.Runner{}
	for _, configured := range scripts {
		if !options.Enabled.Scripts || options.Policy == Relay || !options.Policy.counts(configured) || configured.Location == "" {
			continue
		}
		command := script.Command{
			Path: configured.Location, Args: configured.Args, Dir: ".", Env: os.Environ(),
			Interval: configured.Interval, Timeout: configured.Timeout,
		}
		if process != nil {
			command.Dir, command.Env = process.WorkDir, process.Env
		}
		switch previous := old[configured.Name]; {
		case previous == nil || previous.Command.Path != command.Path || !slices.Equal(previous.Command.Args, command.Args):
			runners[configured.Name] = script.Start(ctx, command, script.History{})
		case reflect.DeepEqual(previous.Command, command):
			runners[configured.Name] = previous
		default:
			runners[configured.Name] = script.Start(ctx, command, previous.History())
		}
	}
	for name, previous := range old {
		if runners[name] != previous {
			previous.Stop()
		}
	}
	return runners
}

func (m *Monitor) judgeScripts(current *plan, theirs *view) []Script {
	scripts := make([]Script, len(current.settings.Scripts))
	for i, configured := range current.settings.Scripts {
		s := Script{Script: configured, Counted: m.options.Policy.counts(configured)}
		if runner := current.runners[s.Name]; runner != nil {
			s.History = runner.History()
		}
		s.ScriptVerdict = health.ScriptVerdict{Verdict: s.Last.Outcome.Verdict(), Report: s.Last.Report, Enforced: s.SkipReason == ""}
		scripts[i] = s
	}
	if m.options.Policy == Relay && m.options.Enabled.Scripts && theirs != nil && len(scripts) > 0 {
		relay(scripts, theirs)
	}
	return scripts
}

// relay believes a reported failure even of a script that we cannot see, but not a silence that has gone stale.
func relay(scripts []Script, theirs *view) {
	s := &scripts[max(0, slices.IndexFunc(scripts, func(s Script) bool { return s.Enforced }))]
	if theirs.report.Script != "" {
		s.ScriptVerdict, s.Counted, s.SkipReason = health.ScriptVerdict{Verdict: health.Unhealthy, Report: theirs.report.Script, Enforced: true}, true, ""
	} else if s.Enforced && !theirs.stale {
		s.Verdict = health.Healthy
	}
}

func scriptsError(scripts []Script) error {
	for _, s := range scripts {
		if s.Last.Outcome == script.ExporterError {
			return errors.New(s.Last.Summary)
		}
	}
	return nil
}

func (s Script) timedOut() bool { return s.Last.Outcome == script.TimedOut }
