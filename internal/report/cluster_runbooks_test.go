package report

import (
	"regexp"
	"strings"
	"testing"

	"yarn_health_exporter/docs"
	"yarn_health_exporter/internal/cluster/clustertest"
	"yarn_health_exporter/internal/cluster/roster"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/fleet"
	"yarn_health_exporter/internal/fleet/compare"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/node/judge"
	"yarn_health_exporter/internal/verdict"
)

func TestEachCardLinksToAnEntryOfTheRunbooks(t *testing.T) {
	s := clustertest.Troubled()
	add := func(w fleet.Worker) {
		w.Host = loopback(len(s.Fleet.Workers))
		w.Explain(w.Host) // for a card of its own
		s.Fleet.Workers = append(s.Fleet.Workers, w)
	}
	leading := func(name condition.Name) fleet.Worker {
		return fleet.Worker{Lead: &digest.Condition{Condition: condition.Condition{Name: name}}}
	}
	for _, row := range judge.Conditions() {
		add(leading(row.Name))
	}
	for _, row := range compare.Conditions() {
		add(leading(row.Name))
	}
	for _, state := range roster.States() {
		s.Nodes = append(s.Nodes, roster.Node{Host: string(state), State: state, Report: "ERROR", ReportClass: verdict.ClassScript})
		add(fleet.Worker{State: state})
		add(fleet.Worker{State: state, HasAnswered: true})
		add(fleet.Worker{State: state, Plan: fleet.Maintenance})
	}

	cards, link := strings.Split(written(t, OfCluster(s).WritePage), `<div class="card`)[1:], regexp.MustCompile(`href="runbooks#([^"]+)"`)
	if len(cards) < len(s.Fleet.Workers)+len(roster.States()) {
		t.Fatalf("there are only %d cards", len(cards))
	}
	for _, card := range cards {
		if anchor := link.FindStringSubmatch(card); anchor == nil || !strings.Contains(docs.RunbooksPage, `id="`+anchor[1]+`"`) {
			t.Errorf("%q is no entry, in:\n%s", anchor, card)
		}
	}
}
