package follow

import (
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/hadoop/settings"
	"yarn_health_exporter/internal/probe/process"
)

// Config describes the NodeManager that the exporter monitors, and the settings that it runs with. It is immutable.
type Config struct {
	MachineName string
	Release     release.Version
	// Settings are those in force, or nil if none could be read. Valid is set if a NodeManager would start on them.
	Settings *settings.Node
	Valid    bool
	// Status has the findings of the settings in force, and the error of the files as they are now.
	Status settings.Status
	// Drift is the keys that have changed on disk since the NodeManager started.
	Drift []string
	// ScriptDrift is how the script that the NodeManager runs may differ from Settings.
	ScriptDrift settings.ScriptDrift
	// CannotJudge says why the exporter does not see what the NodeManager sees, and so gives no verdict. It is usually nil.
	CannotJudge *settings.Finding
	Shuffle     []ShuffleTarget

	// Process stays set after the NodeManager exits. Alive is then false.
	Process *process.Process
	Alive   bool
	// OwnProcesses and OtherProcesses count the NodeManagers of our user and of others. They are nil if /proc does not say.
	OwnProcesses, OtherProcesses *int
	// Starts counts the NodeManager's starts, and StartTimes has the latest whose time is known.
	Starts     int
	StartTimes []time.Time
	// FirstReply is zero until this start of the NodeManager has answered.
	FirstReply api.NodeInfo
}

// HasOwnSettings reports whether the settings are the NodeManager's own, so that conclusions may be drawn from them.
func (c Config) HasOwnSettings() bool {
	return c.Settings != nil && !c.Settings.ClientOnly && c.CannotJudge == nil
}

func (s state) config() Config {
	config := Config{
		Release: s.inForce.release, Settings: s.inForce.node, Valid: s.inForce.valid(), Status: s.status(),
		Process: s.process, Alive: s.alive, Starts: s.starts, StartTimes: s.startTimes, FirstReply: s.info,
	}
	if finding, noVerdict := s.differenceFromNodeManager(); noVerdict {
		config.CannotJudge = finding
	}
	if s.startedWith != nil && s.onDisk.node != nil {
		config.Drift = s.onDisk.node.Drift(s.startedWith)
	}
	if s.alive && s.startedWith != nil && s.inForce.node != nil {
		config.ScriptDrift = s.inForce.node.ScriptDrift(s.startedWith)
		config.ScriptDrift.Interval = config.ScriptDrift.Interval || s.startedWithIsDoubtful
	}
	if s.found != nil && s.found.OwnErr == nil {
		config.OwnProcesses = new(len(s.found.Own))
	}
	if s.found != nil && !s.found.OthersHidden {
		isOurUsers := func(one process.Foreign) bool { return one.UID == s.exporter.uid }
		config.OtherProcesses = new(len(slices.DeleteFunc(slices.Clone(s.found.Foreign), isOurUsers)))
	}
	return config
}

// status has the findings of the settings in force, and the error of the files as they are now.
func (s state) status() settings.Status {
	status := s.inForce.status
	status.Err = s.onDisk.status.Err
	finding, _ := s.differenceFromNodeManager()
	if finding == nil && !s.alive && s.found != nil && s.found.OwnErr != nil {
		finding = &settings.Finding{Kind: settings.OtherUser, Key: "--yarn.user", Message: s.found.OwnErr.Error()}
	}
	if finding != nil {
		status.Findings = append(slices.Clip(status.Findings), *finding)
	}
	return status
}
