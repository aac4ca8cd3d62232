package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

// ProblemCard is the problems that have one cure, as the page and the text show them.
type ProblemCard struct {
	Title    string   `json:"title"`
	Effect   string   `json:"effect"`
	Causes   []string `json:"causes"`
	Cure     string   `json:"cure"`
	Settings []string `json:"settings,omitempty"`
	// Runbook is an anchor in /runbooks.
	Runbook string `json:"runbook"`
	// Decides is set if the verdict is unhealthy or unknown because of it.
	Decides bool `json:"decides,omitempty"`
}

// cardsOf has one card for all the full disks, as one job usually fills them together, and one for each other cure.
func cardsOf(faults []fault, s *judge.Snapshot) (cards []ProblemCard) {
	full, others := split(faults, func(f fault) bool { return f.fullDir != nil })
	if len(full) > 0 {
		cards = append(cards, fullDisksCard(full, s))
	}
	others = slices.DeleteFunc(others, func(f fault) bool { return f.isOnlySum })
	for _, alike := range grouped(others, func(f fault) string { return f.Cure }) {
		cards = append(cards, newCard(alike, s))
	}
	return cards
}

func newCard(faults []fault, s *judge.Snapshot) ProblemCard {
	worst := faults[max(0, slices.IndexFunc(faults, func(f fault) bool { return f.Decides }))]
	withSetting, _ := split(faults, func(f fault) bool { return f.Setting != "" })
	settings := distinct(withSetting, func(f fault) string { return f.Setting })
	return ProblemCard{
		Title: condition.Listed(subjectsOf(faults)), Effect: effectOf(faults, s), Causes: causesOf(faults), Cure: worst.Cure,
		Settings: settings, Runbook: worst.runbook, Decides: worst.Decides,
	}
}

func effectOf(faults []fault, s *judge.Snapshot) string {
	switch {
	case s.Decision.Verdict == verdict.Unknown && slices.ContainsFunc(faults, func(f fault) bool { return f.Decides }):
		return "makes the verdict unknown"
	case slices.ContainsFunc(faults, func(f fault) bool { return f.Decides && !f.isNotEnforced }):
		return "blocks work"
	}
	return "warning"
}

// causesOf says whose each cause is, unless the card's title or the cause itself does.
func causesOf(faults []fault) (causes []string) {
	for _, alike := range grouped(faults, func(f fault) string { return f.Cause }) {
		cause, subjects := alike[0].Cause, strings.Join(subjectsOf(alike), ", ")
		isInCause := alike[0].path != "" && strings.HasSuffix(cause, alike[0].path)
		if !isInCause && subjects != condition.Listed(subjectsOf(faults)) {
			cause = subjects + ": " + cause
		}
		causes = append(causes, cause)
	}
	return causes
}

func fullDisksCard(faults []fault, s *judge.Snapshot) ProblemCard {
	diskOf := func(f fault) string { return cmp.Or(f.fullDir.MountPoint, f.path) }
	card, disks := newCard(faults, s), distinct(faults, diskOf)
	card.Title = "the disk " + disks[0] + " is full"
	if len(disks) > 1 {
		card.Title = fmt.Sprintf("%d disks are full: %s", len(disks), condition.Listed(disks))
	}
	var causes, steps, amounts []string
	for _, onDisk := range grouped(faults, diskOf) {
		disk := diskOf(onDisk[0])
		fullest := slices.MaxFunc(onDisk, func(a, b fault) int { return cmp.Compare(a.fullDir.ToRecover, b.fullDir.ToRecover) })
		amounts = append(amounts, bytesText(fullest.fullDir.ToRecover)+" on "+disk)
		usage := s.UsageOfFull(disk)
		if usage == nil {
			continue
		}
		cause := usage.Clause()
		if len(disks) > 1 {
			cause = disk + ": " + cause
		}
		causes = append(causes, cause)
		if usage.Filler != nil && !slices.Contains(steps, s.FillerCure(*usage.Filler)) {
			steps = append(steps, s.FillerCure(*usage.Filler))
		}
	}
	steps = append(steps, "free "+strings.Join(amounts, ", "))
	if len(causes) < len(disks) && s.Usage == nil {
		steps = append(steps, "check --usage shows what takes the space")
	}
	if card.Decides {
		steps = append(steps, judge.ThenWait)
	} else {
		steps = append(steps, judge.OrElseKills)
	}
	// The table of directories says which of them are on these disks.
	card.Causes = slices.Concat(causes, distinct(faults, func(f fault) string { return f.Cause }))
	card.Cure = strings.Join(steps, "; ")
	return card
}

// conditionsInCards are those whose own cards would only repeat the others.
func conditionsInCards(s *judge.Snapshot) (names []condition.Name) {
	if s.Decision.Verdict == verdict.Unhealthy && !slices.Contains(s.Decision.Reasons, verdict.ReasonException) {
		names = append(names, judge.NodeUnhealthy)
	}
	if s.WarnsOfFullDisk() {
		names = append(names, judge.DiskFilling)
	}
	return names
}

func subjectsOf(faults []fault) []string {
	return distinct(faults, func(f fault) string { return f.Subject })
}

// grouped keeps the order in which each key first comes.
func grouped(faults []fault, key func(fault) string) (groups [][]fault) {
	for len(faults) > 0 {
		first := key(faults[0])
		alike, rest := split(faults, func(f fault) bool { return key(f) == first })
		groups, faults = append(groups, alike), rest
	}
	return groups
}
