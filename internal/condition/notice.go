package condition

import (
	"slices"
	"time"
)

const (
	// Each new sentence is a new series in Prometheus. So only noticeBurst of a condition's are shown in noticeMemory.
	// A further trouble has no sentence until it has stood for noticeWait.
	noticeBurst  = 6
	noticeMemory = 10 * time.Minute
	noticeWait   = time.Minute
)

// Notice is what a notification says of a condition: its root cause, and the first step of its cure.
type Notice struct {
	Condition Name
	// Text and FirstStep stay the same for as long as Trouble does.
	Trouble, Text, FirstStep string
}

// Notice has the condition's present figures.
func (c Condition) Notice() Notice {
	return Notice{Condition: c.Name, Trouble: c.noticeTrouble(), Text: c.Sentence(), FirstStep: c.FirstStep()}
}

// noticeTrouble changes with the first step too, so that no notice keeps a cure which no longer applies.
func (c Condition) noticeTrouble() string { return c.Trouble() + ": " + WithoutFigures(c.FirstStep()) }

// Notices holds the conditions' notices steady. It is a value: Next returns another.
type Notices struct {
	// recent has the notices of the last minutes, so that a trouble which comes back gets its old series.
	recent []shownNotice
	// troubleSince has the troubles of the last look.
	troubleSince map[string]time.Time
}

type shownNotice struct {
	Notice
	last time.Time
}

// Next returns the history after this look, and the notices to show, in the conditions' order.
func (h Notices) Next(conditions List, now time.Time) (next Notices, notices []Notice) {
	next.troubleSince = map[string]time.Time{}
	next.recent = slices.DeleteFunc(slices.Clone(h.recent), func(shown shownNotice) bool {
		_, stillHeld := h.troubleSince[shown.Trouble]
		return !stillHeld && now.Sub(shown.last) > noticeMemory
	})
	for _, condition := range conditions {
		trouble := condition.noticeTrouble()
		since, held := h.troubleSince[trouble]
		if !held {
			since = now
		}
		next.troubleSince[trouble] = since
		if i := slices.IndexFunc(next.recent, func(shown shownNotice) bool { return shown.Trouble == trouble }); i >= 0 {
			next.recent[i].last = now
			notices = append(notices, next.recent[i].Notice)
			continue
		}
		if next.countOf(condition.Name) >= noticeBurst && now.Sub(since) < noticeWait {
			continue // better no words than those of trouble that is over
		}
		notice := condition.Notice()
		next.recent = append(next.recent, shownNotice{notice, now})
		notices = append(notices, notice)
	}
	return next, notices
}

func (h Notices) countOf(name Name) (count int) {
	for _, shown := range h.recent {
		if shown.Condition == name {
			count++
		}
	}
	return count
}
