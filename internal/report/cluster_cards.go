package report

import (
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/condition"
)

const (
	// maxCards keeps the page readable when each of thousands of hosts has a cause of its own.
	maxCards = 200
	// namedHosts is how many of a card's hosts a row of the text names.
	namedHosts = 3
)

// Host is a worker's name, and its own page if it has one.
type Host struct{ Name, URL string }

// Hosts are those with one cause.
type Hosts []Host

// brief names the first few.
func (h Hosts) brief() string {
	var names []string
	for _, host := range h[:min(len(h), namedHosts)] {
		names = append(names, host.Name)
	}
	if more := len(h) - namedHosts; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ","), more)
	}
	return strings.Join(names, ",")
}

// Card is the hosts that have one cause, by their exporters' word or by the ResourceManager's.
type Card struct {
	Hosts Hosts
	// Title is the only host, or how many they are.
	Title string
	// Class and TagClass are those of layout.html.
	Class, Tag, TagClass string
	// Lead is the condition that they share, or nil. Remark is what no condition says, and Report is a NodeManager's health report.
	Lead           *condition.Condition
	Remark, Report string
	// Varies is set if those are the first host's, and the others' differ in names and figures.
	Varies bool
	// Others are their other conditions. MoreOthers counts those that do not fit.
	Others     []OtherCondition
	MoreOthers int
	SharedRack string
	HeldBy     []Application
	// Facts are the card's small print.
	Facts []string
	// Runbook is an anchor of the runbooks.
	Runbook string
}

// Application is an id, and its page on the ResourceManager.
type Application struct{ ID, URL string }

// OtherCondition is one that some of a card's hosts have beside its Lead, as the first of them has it.
type OtherCondition struct {
	condition.Condition
	Hosts Hosts
}

// Sentence is the first thing that a card says.
func (c Card) Sentence() string {
	sentence := c.Remark
	if c.Lead != nil {
		sentence = c.Lead.Summary
	}
	if c.Varies && sentence != "" {
		return "on " + c.Hosts[0].Name + ", and alike on the others: " + sentence
	}
	return sentence
}

// Cards is those that fit on a page, and the hosts of the rest.
type Cards struct {
	Shown        []Card
	Rest         Hosts
	CausesOfRest int
}

func fitted(cards []Card) Cards {
	shown := min(len(cards), maxCards)
	fit := Cards{Shown: cards[:shown], CausesOfRest: len(cards) - shown}
	for _, card := range cards[shown:] {
		fit.Rest = append(fit.Rest, card.Hosts...)
	}
	return fit
}

// cards follows a table with what its rows have no room for: the quotes, the cures and every host.
func (t *text) cards(cards []Card) {
	for _, card := range cards {
		if card.Lead == nil && card.Others == nil && len(card.Hosts) == 1 {
			continue
		}
		if card.Lead == nil {
			t.heading(card.Hosts.brief() + ": " + card.Tag)
		} else {
			t.heading(card.Hosts.brief() + ": " + string(card.Lead.Name))
			t.quoteAndCure(*card.Lead)
		}
		for _, other := range card.Others {
			t.linef("  also:    %s on %s: %s", other.Name, other.Hosts.brief(), other.Summary)
			t.quoteAndCure(other.Condition)
		}
		if card.MoreOthers > 0 {
			t.linef("  also:    %d more, which --output=json has", card.MoreOthers)
		}
		if len(card.Hosts) > 1 {
			t.linef("  hosts:")
			for _, host := range card.Hosts {
				t.linef("    %s", host.Name)
			}
		}
	}
}

func (t *text) quoteAndCure(c condition.Condition) {
	for _, quote := range c.Quotes {
		t.linef("  log:     %s  %s", clock(quote.Time), quote.Text)
	}
	if c.Cure != "" {
		t.linef("  cure:    %s", c.Cure)
	}
}

// distinct has each value once, in the order in which they first come.
func distinct[Item any](items []Item, value func(Item) string) (values []string) {
	for _, item := range items {
		if v := value(item); !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// withoutEmpty is for parts of which any may be missing.
func withoutEmpty(parts ...string) []string {
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}
