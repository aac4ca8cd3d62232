package report

import (
	"cmp"
	"io"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/journal"
	"yarn_health_exporter/internal/node/diskuse"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/probe/disk"
	"yarn_health_exporter/internal/probe/script"
	"yarn_health_exporter/internal/verdict"
)

// Node is a worker's snapshot as every format shows it. Its JSON names are a promise to users,
// and the JSON holds everything, so that a report can be read back and shown elsewhere.
type Node struct {
	Healthy         *bool `json:"healthy"`
	EnforcedHealthy *bool `json:"enforced_healthy"`
	Ready           *bool `json:"ready"`
	// Status is the worse of the two answers, Headline is the same in words, and HeadlineReason says why. Summary is about the verdict alone.
	Status         condition.Status `json:"status"`
	Headline       string           `json:"headline"`
	HeadlineReason string           `json:"headline_reason"`
	Summary        string           `json:"summary"`
	// ReadyUnknownReason is set while Ready is null.
	ReadyUnknownReason     string                `json:"ready_unknown_reason,omitempty"`
	Conditions             []condition.Condition `json:"conditions"`
	Report                 string                `json:"report"`
	Host                   string                `json:"host"`
	Time                   time.Time             `json:"time"`
	HadoopVersion          string                `json:"hadoop_version"`
	ScriptsPolicy          judge.Policy          `json:"scripts_policy"`
	Maintenance            time.Time             `json:"maintenance_since,omitzero"`
	Problems               []Problem             `json:"problems"`
	DirsSummary            []string              `json:"dirs_summary,omitempty"`
	Dirs                   []Dir                 `json:"dirs"`
	Scripts                []Script              `json:"scripts"`
	NodeManager            NodeManager           `json:"nodemanager"`
	Containers             *Containers           `json:"containers,omitempty"`
	Shuffle                []Shuffle             `json:"shuffle"`
	Config                 Config                `json:"config"`
	Settings               []Setting             `json:"settings"`
	Findings               []Finding             `json:"findings"`
	TimeToUnhealthySeconds float64               `json:"time_to_unhealthy_seconds,omitempty"`
	// Cards are the Problems as the page groups them. ConditionsInCards get no card of their own, as these say the same.
	Cards             []ProblemCard    `json:"cards,omitempty"`
	ConditionsInCards []condition.Name `json:"conditions_in_cards,omitempty"`
	// A single check has no Changes or Episodes, and Usage only on request.
	Episodes []judge.Episode  `json:"episodes,omitzero"`
	Changes  []journal.Change `json:"changes,omitempty"`
	Usage    []diskuse.Usage  `json:"usage,omitzero"`
}

// Dir is one directory. Its figures are absent when it did not answer.
type Dir struct {
	Kind       verdict.Kind  `json:"kind"`
	Path       string        `json:"path"`
	State      verdict.State `json:"state"`
	Cause      verdict.Cause `json:"cause,omitempty"`
	Message    string        `json:"message,omitempty"`
	MountPoint string        `json:"mount_point,omitempty"`
	Hazards    []disk.Hazard `json:"hazards"`
	*Space
}

// Space is a directory's filesystem. LimitPercent is where the stricter of the two limits lies.
type Space struct {
	SizeBytes          int64   `json:"size_bytes"`
	HeadroomBytes      int64   `json:"headroom_bytes"`
	UsedPercent        float32 `json:"used_percent"`
	LimitPercent       float32 `json:"limit_percent"`
	TimeToLimitSeconds float64 `json:"time_to_limit_seconds,omitempty"`
}

// Script is one health script.
type Script struct {
	Name            string           `json:"name"`
	Path            string           `json:"path"`
	Healthy         *bool            `json:"healthy"`
	Enforced        bool             `json:"enforced"`
	Result          script.Outcome   `json:"result,omitempty"`
	ExitCode        *int             `json:"exit_code,omitempty"`
	LastRun         time.Time        `json:"last_run,omitzero"`
	DurationSeconds float64          `json:"duration_seconds"`
	Output          string           `json:"output"`
	Stderr          string           `json:"stderr"`
	Recent          []script.Outcome `json:"recent,omitempty"`
	// Relayed is set if Healthy is from the NodeManager's report. NotRunReason says why the exporter has no result of its own.
	Relayed      bool   `json:"relayed,omitempty"`
	NotRunReason string `json:"not_run_reason,omitempty"`
}

// NodeManager is the daemon's own view.
type NodeManager struct {
	Up             *bool            `json:"up"`
	Healthy        *bool            `json:"healthy"`
	Report         string           `json:"report"`
	PID            int              `json:"pid,omitempty"`
	Version        string           `json:"version,omitempty"`
	Started        time.Time        `json:"started,omitzero"`
	LastCheck      time.Time        `json:"last_check,omitzero"`
	Error          string           `json:"error,omitempty"`
	LogFile        string           `json:"log_file,omitempty"`
	Mismatch       verdict.Mismatch `json:"mismatch,omitempty"`
	MismatchReason string           `json:"mismatch_reason,omitempty"`
	// Mended is set if it reports a fault that is gone.
	Mended bool `json:"mended,omitempty"`
	// Summary is its state in sentences.
	Summary []string `json:"summary,omitempty"`
}

// Shuffle is one shuffle service.
type Shuffle struct {
	AuxService string `json:"aux_service"`
	Port       string `json:"port"`
	Up         *bool  `json:"up"`
	Error      string `json:"error,omitempty"`
}

// Config says where the settings came from.
type Config struct {
	Dir   string   `json:"dir"`
	Error string   `json:"error,omitempty"`
	Drift []string `json:"drift"`
}

// Setting is one key of the health rule.
type Setting struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Source string `json:"source"`
}

// OfNode prepares a snapshot for the status page.
func OfNode(s *judge.Snapshot) Node { return nodeFor(anybody, s) }

// OfCheck is OfNode for the check command. It has the jobs' and the scripts' own lines.
func OfCheck(s *judge.Snapshot) Node { return nodeFor(localUser, s) }

func nodeFor(to reader, s *judge.Snapshot) Node {
	faults := faultsOf(s)
	view := Node{
		Healthy: s.Decision.Verdict.IsHealthy(), EnforcedHealthy: s.Decision.Enforced.IsHealthy(),
		Ready: s.Ready(), ReadyUnknownReason: s.Doubt, Conditions: to.conditions(s.Conditions),
		Status: s.Status, Headline: s.Status.Words(), HeadlineReason: statusReason(s),
		Summary: summary(s), Report: s.Decision.Report, Host: s.Host, Time: s.Time,
		HadoopVersion: s.Release.String(), ScriptsPolicy: s.Policy, Maintenance: s.Maintenance,
		Problems: merged(faults), Cards: cardsOf(faults, s), ConditionsInCards: conditionsInCards(s),
		DirsSummary: dirsSummary(s), NodeManager: nodeManagerOf(s), Containers: containersOf(s, to),
		Config:   Config{Dir: s.Config.Dir, Drift: append([]string{}, s.Drift...)},
		Findings: findings(s.Config), Changes: s.Changes, Usage: s.Usage, TimeToUnhealthySeconds: s.TimeToUnhealthy.Seconds(),
		Dirs: []Dir{}, Scripts: []Script{}, Shuffle: []Shuffle{}, Settings: []Setting{},
	}
	if s.Episodes != nil {
		view.Episodes = listed(s.Episodes.Recent)
	}
	if s.Config.Err != nil {
		view.Config.Error = s.Config.Err.Error()
	}
	for _, dir := range s.Dirs {
		view.Dirs = append(view.Dirs, dirOf(dir))
	}
	for _, one := range s.Scripts {
		stdout, stderr := to.scriptOutput(one.Last)
		view.Scripts = append(view.Scripts, Script{
			Name: one.Name, Path: one.Path.Text, Healthy: one.Verdict.IsHealthy(), Enforced: one.Enforced,
			Result: one.Last.Outcome, ExitCode: one.Last.ExitCode, LastRun: one.Last.Ended, DurationSeconds: one.Last.Duration.Seconds(),
			Output: cmp.Or(stdout, one.Report), Stderr: stderr, Recent: one.Recent,
			Relayed: one.IsRelayed(), NotRunReason: one.NotRunReason,
		})
	}
	for _, service := range s.Shuffle {
		view.Shuffle = append(view.Shuffle, Shuffle{service.Name, service.Port, service.Liveness.IsUp(), errorText(service.Err)})
	}
	if s.Settings != nil {
		for _, value := range s.Settings.Values {
			view.Settings = append(view.Settings, Setting{value.Key, value.Text, value.Source.String()})
		}
	}
	return view
}

func dirOf(dir judge.Dir) Dir {
	view := Dir{
		Kind: dir.Kind, Path: dir.Path, State: dir.State, Cause: dir.Fault.Cause, Message: dir.Fault.Message,
		MountPoint: dir.MountPoint, Hazards: append([]disk.Hazard{}, dir.Hazards...),
	}
	if dir.Space.Total > 0 {
		atLimit := verdict.Space{Total: dir.Space.Total, Usable: dir.Space.Usable - dir.Headroom}
		view.Space = &Space{dir.Space.Total, dir.Headroom, dir.Space.UsedPercent(), max(0, atLimit.UsedPercent()), dir.TimeToLimit.Seconds()}
	}
	return view
}

func nodeManagerOf(s *judge.Snapshot) NodeManager {
	daemon := s.NodeManager
	view := NodeManager{
		Up: daemon.Liveness.IsUp(), PID: daemon.PID, Error: errorText(daemon.InfoErr), LogFile: daemon.LogFile,
		Mismatch: daemon.Mismatch, MismatchReason: mismatchReason(s), Mended: s.IsMended(), Summary: daemonSummary(s),
	}
	if info := daemon.Info; info != nil {
		view.Healthy, view.Report, view.Version = &info.Healthy, info.Report, info.Version
		view.Started, view.LastCheck = info.Started, info.LastCheck
	}
	return view
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Verdict is Healthy in words.
func (n Node) Verdict() verdict.Verdict { return verdict.IfKnown(n.Healthy) }

// Verdict is Healthy in words.
func (s Script) Verdict() verdict.Verdict { return verdict.IfKnown(s.Healthy) }

// Source says where the result is from. It is empty for the exporter's own run.
func (s Script) Source() string {
	switch {
	case s.Relayed:
		return "The result of " + s.Name + " is from the NodeManager's report. The exporter has not run it, because " + s.NotRunReason + "."
	case s.NotRunReason != "":
		return "The exporter has not run " + s.Name + ", because " + s.NotRunReason + "."
	}
	return ""
}

// WriteJSON writes the report for a script.
func (n Node) WriteJSON(w io.Writer) error { return writeJSON(w, n) }

// WritePage writes the status page.
func (n Node) WritePage(w io.Writer) error { return writePage(w, "node.html", n.Time, n) }
