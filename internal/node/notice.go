package node

import (
	"time"

	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/health"
)

const (
	noticeLength = 200
	// NoticeInterval is the least time between two changes of a notice, as each makes a new series.
	NoticeInterval = 10 * time.Minute
)

// Notice is the sentence that a notification quotes: the node's worst condition, and its root cause. It is zero without one.
type Notice struct {
	Condition health.ConditionName
	Text      string
}

// noticeHistory holds a notice steady.
type noticeHistory struct {
	notice Notice
	quoted bool
	// changed is zero while the notice is the first of an episode, so that a cause that is found a moment later can follow at once.
	made, changed, lastTrouble time.Time
}

func (h noticeHistory) next(readiness health.Readiness, now time.Time) (noticeHistory, Notice) {
	if len(readiness.Conditions) == 0 {
		return h, Notice{}
	}
	worst := readiness.Conditions[0]
	wanted := noticeHistory{notice: Notice{worst.Name, noticeText(worst)}, quoted: len(worst.Quotes) > 0 || worst.NamesConsumers, made: now}
	// A change holds up the next one, so it is not spent on new figures in a warning, or on a condition that every start passes through.
	worthChanging := now.Sub(worst.Since) >= 10*time.Second
	if worst.Name == h.notice.Condition {
		worthChanging = worst.Blocks && wanted.notice != h.notice && (wanted.quoted && !h.quoted || now.Sub(h.made) >= NoticeInterval)
	}
	switch {
	case now.Sub(h.lastTrouble) >= NoticeInterval:
		h = wanted
	case worthChanging && now.Sub(h.changed) >= NoticeInterval:
		wanted.changed = now
		h = wanted
	}
	if h.lastTrouble = now; readiness.Condition(h.notice.Condition) == nil {
		return h, Notice{} // better no words than those of trouble that is over
	}
	return h, h.notice
}

func noticeText(condition health.Condition) string {
	if len(condition.Quotes) == 0 {
		return escape.Short(escape.Secrets(condition.Summary), noticeLength)
	}
	return escape.Short(escape.Short(condition.Summary, noticeLength*3/5)+": "+condition.Quotes[0].Text, noticeLength)
}
