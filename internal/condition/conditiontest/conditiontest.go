// Package conditiontest has the test that every table of conditions must pass.
package conditiontest

import (
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
)

// Cases are the three sets of facts that one row needs.
type Cases[Facts any] struct {
	// Raising makes the condition hold, and Status is what that row alone then makes of the status.
	Raising Facts
	Status  condition.Status
	// Innocent looks much like Raising, but is clear. Unknown lacks the evidence to tell.
	Innocent, Unknown Facts
}

// Cover fails unless every row has its cases, answers them rightly, and is not cleared by the unknown one.
func Cover[Facts any](t *testing.T, table condition.Table[Facts], cases map[condition.Name]Cases[Facts]) {
	t.Helper()
	if len(cases) != len(table) {
		t.Errorf("%d rows have %d sets of cases", len(table), len(cases))
	}
	for _, row := range table {
		t.Run(string(row.Name), func(t *testing.T) {
			given, found := cases[row.Name]
			if !found {
				t.Fatal("it needs a raising, an innocent and an unknown case")
			}
			checkAnswers(t, row, given)
			if !t.Failed() {
				checkLife(t, row, given)
			}
		})
	}
}

func checkAnswers[Facts any](t *testing.T, row condition.Row[Facts], given Cases[Facts]) {
	switch raised := row.Check(given.Raising).Condition; {
	case raised == nil:
		t.Error("the raising case does not hold")
	case raised.Summary == "" || !row.Brief && (raised.Cure == "" || row.Help == "" || raised.Blocks && row.Episode == ""):
		t.Errorf("%+v lacks a summary, a cure, a help text or an episode cause", raised)
	}
	if answer := row.Check(given.Innocent); answer != condition.Clear() {
		t.Errorf("the innocent case is not clear: %+v %s", answer.Condition, answer.Gap)
	}
	if answer := row.Check(given.Unknown); answer.Condition != nil || answer.Gap == "" {
		t.Errorf("the unknown case is not unknown: %+v", answer.Condition)
	}
}

func checkLife[Facts any](t *testing.T, row condition.Row[Facts], given Cases[Facts]) {
	var tracker condition.Tracker
	now := time.Unix(2e9, 0)
	track := func(facts Facts) (result condition.Result) {
		now = now.Add(time.Minute)
		tracker, result = condition.Table[Facts]{row}.Track(tracker, facts, condition.Observation{Time: now})
		return result
	}
	if got := track(given.Raising).Status; got != given.Status {
		t.Errorf("it makes the status %s, want %s", got, given.Status)
	}
	unknown := track(given.Unknown)
	if !row.Brief && (unknown.Conditions.Named(row.Name) == nil || given.Status.InTrouble() && unknown.Status != condition.Unknown) {
		t.Errorf("an unknown answer has cleared it, or left the status %s", unknown.Status)
	}
	if cleared := track(given.Innocent); cleared.Status != condition.Healthy || cleared.Conditions != nil {
		t.Errorf("it does not clear: %+v", cleared)
	}
}
