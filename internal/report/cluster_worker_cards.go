package report

import (
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/verdict"
)

// maxOthers is how many other conditions a card of several hosts shows. A search for one host shows all of its own.
const maxOthers = 5

// WorkerCards is for the page. Workers with nothing to say get a card only in a search.
func (c Cluster) WorkerCards() Cards {
	var cards []Card
	for _, line := range fleet.Lines(c.Workers) {
		if line.Why != "" || c.Search != "" {
			cards = append(cards, c.workerCard(line))
		}
	}
	return fitted(cards)
}

func (c Cluster) workerCard(line fleet.Line) Card {
	card := Card{
		Title: line.Host, Remark: line.Remark, Varies: line.Varies, SharedRack: line.SharedRack,
		Tag:     strings.Join(distinct(line.Members, func(w *fleet.Worker) string { return w.Status }), " or "),
		Facts:   withoutEmpty(sinceText(line.Worker), c.Ages.WorkerStates.after(statesOf(line)+" in the ResourceManager's list")),
		Runbook: runbookOfWorker(line.Worker),
	}
	for _, w := range line.Members {
		card.Hosts = append(card.Hosts, Host{w.Host, w.URL})
	}
	for _, id := range line.HeldBy {
		card.HeldBy = append(card.HeldBy, Application{id, c.ApplicationURL(id)})
	}
	if line.Lead != nil {
		card.Lead = &line.Lead.Condition
	}
	if line.Why == "" {
		card.Remark = "no condition is seen"
	}
	card.Class, card.TagClass = c.classesOf(line.Worker)
	card.Others = otherConditions(line)
	if len(card.Hosts) > 1 {
		card.Title = fmt.Sprintf("%d workers", len(card.Hosts))
		card.MoreOthers = max(0, len(card.Others)-maxOthers)
		card.Others = card.Others[:len(card.Others)-card.MoreOthers]
	}
	return card
}

// classesOf has green only for a fresh answer without any condition.
func (c Cluster) classesOf(w fleet.Worker) (card, tag string) {
	switch {
	case w.IsTakenOut():
		return "warning", "unsure"
	case w.Plan != "":
		return "", ""
	case w.Judged.InTrouble():
		return "problem", "bad"
	case w.Why != "":
		return "warning", "unsure"
	case c.Ages.Workers.IsOld:
		return "", ""
	}
	return "", "good"
}

func sinceText(w fleet.Worker) string {
	switch {
	case w.Lead != nil && !w.Lead.IsSeen():
		return "cannot be checked now, last seen " + clock(w.Lead.LastSeen)
	case w.Since.IsZero():
		return ""
	}
	return sinceWords(w.SinceAtLeast) + " " + clock(w.Since)
}

func stateOf(w *fleet.Worker) string { return string(w.State) }

// statesOf has counts only if the states differ.
func statesOf(line fleet.Line) string {
	states := distinct(line.Members, stateOf)
	if len(states) == 1 {
		return states[0]
	}
	counts := map[string]int{}
	for _, w := range line.Members {
		counts[stateOf(w)]++
	}
	for i, state := range states {
		states[i] = fmt.Sprintf("%d %s", counts[state], state)
	}
	return strings.Join(states, ", ")
}

// otherConditions has those with the most hosts first.
func otherConditions(line fleet.Line) (others []OtherCondition) {
	positions := map[string]int{}
	for _, w := range line.Members {
		for _, c := range w.Others {
			if _, seen := positions[c.Group]; !seen {
				positions[c.Group], others = len(others), append(others, OtherCondition{Condition: withoutLeadsQuote(c.Condition, w)})
			}
			other := &others[positions[c.Group]]
			other.Hosts = append(other.Hosts, Host{w.Host, w.URL})
		}
	}
	slices.SortStableFunc(others, func(a, b OtherCondition) int { return len(b.Hosts) - len(a.Hosts) })
	return others
}

func withoutLeadsQuote(c condition.Condition, w *fleet.Worker) condition.Condition {
	isSame := func(a, b condition.Quote) bool { return a.Text == b.Text }
	if w.Lead != nil && slices.EqualFunc(c.Quotes, w.Lead.Quotes, isSame) {
		c.Quotes = nil
	}
	return c
}

// workers writes a row for each cause, and then what the rows have no room for.
func (t *text) workers(c Cluster) {
	rows := [][]string{{"NODE", "STATE", "VERDICT", "READY", "SINCE", "WHY"}}
	var inTrouble []Card
	for _, line := range fleet.Lines(c.Workers) {
		card, why := c.workerCard(line), ""
		if line.Why != "" {
			inTrouble, why = append(inTrouble, card), whyText(card)
		}
		column := func(value func(*fleet.Worker) string) string { return strings.Join(distinct(line.Members, value), ",") }
		rows = append(rows, []string{card.Hosts.brief(), column(stateOf), column(verdictOf), column(readinessOf), sinceColumn(line.Worker), why})
	}
	if len(c.Workers) > 0 && c.Ages.WorkerStates.IsOld {
		t.heading(fmt.Sprintf("%s. STATE is %s", c.Ages.Workers.after("Workers"), c.Ages.WorkerStates.Words()))
	}
	t.table(rows)
	t.cards(inTrouble)
}

func verdictOf(w *fleet.Worker) string { return string(verdict.IfKnown(w.Healthy)) }

func readinessOf(w *fleet.Worker) string {
	if w.Plan == fleet.Draining {
		return string(fleet.Draining)
	}
	return either(w.Ready, "yes", "NO", "unknown")
}

func sinceColumn(w fleet.Worker) string {
	if w.Since.IsZero() {
		return "-"
	}
	since := w.Since.UTC().Format("Jan 2 15:04:05 MST")
	if w.SinceAtLeast {
		return "at least " + since
	}
	return since
}

func whyText(card Card) string {
	parts := []string{card.Sentence()}
	if card.Lead != nil && !card.Lead.IsSeen() {
		parts = append(parts, "that "+card.Lead.Effect())
	}
	if card.Lead != nil {
		parts = append(parts, card.Remark)
	}
	if card.SharedRack != "" {
		parts = append(parts, "all are in rack "+card.SharedRack)
	}
	return strings.Join(withoutEmpty(parts...), "; ")
}
