package journal

import "yarn_health_exporter/internal/condition"

// Conditions notes each condition that has begun, changed its effect or cleared. The prefix begins each subject.
func (j *Journal) Conditions(prefix string, before, now condition.List) {
	for _, c := range before {
		if now.Named(c.Name) == nil {
			j.Fine(prefix+string(c.Name), "no longer seen")
		}
	}
	for _, c := range now {
		j.TroubleOf(&c, prefix+string(c.Name), c.Effect(), c.Sentence())
	}
}

// Panic logs the stack once, however often the same panic comes back. It takes nil when there is none.
func (j *Journal) Panic(bug *condition.Panic) {
	const subject = "bug in the exporter"
	if bug == nil {
		j.Fine(subject, "over")
	} else if j.Trouble(subject, "panic", bug.Message) {
		j.logger.Error("A check has panicked, so the status is unknown; please report this", "panic", bug.Message, "stack", bug.Stack)
	}
}
