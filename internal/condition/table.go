package condition

import "time"

// Answer is what a check returns: holds, clear or unknown.
type Answer struct {
	// Condition is nil unless it holds.
	Condition *Condition
	// Gap is empty unless the answer is unknown. It is a sentence that names the missing evidence.
	Gap string
}

// Holds is the answer for a condition that holds. The tracker fills in its Name.
func Holds(c Condition) Answer { return Answer{Condition: &c} }

// Clear is the answer for a condition that is known not to hold.
func Clear() Answer { return Answer{} }

// CannotTell is the answer unknown.
func CannotTell(gap string) Answer { return Answer{Gap: gap} }

// ClearUnless is for a check that has found nothing. That means clear only if the gap in its evidence is empty.
func ClearUnless(gap string) Answer { return Answer{Gap: gap} }

// GapIf returns the sentence on some evidence if that is missing, and otherwise no gap.
func GapIf(isMissing bool, sentence string) string {
	if isMissing {
		return sentence
	}
	return ""
}

// Need says what becomes unknown when a row's check answers unknown.
type Need uint8

const (
	// Optional is for evidence that many sites do not give the exporter, such as /jmx or a log.
	// Its lack matters only if the condition has just been holding.
	Optional Need = iota
	// ForStatus makes the status unknown.
	ForStatus
	// ForReadiness makes both readiness and the status unknown.
	ForReadiness
)

// Row is one condition in a Table.
type Row[Facts any] struct {
	Name  Name
	Check func(Facts) Answer
	Need  Need
	// Episode is the cause of an episode that begins with it, unless Check sets another. Without one, it begins none.
	Episode EpisodeCause
	// Help is a sentence that says when it holds.
	Help string
	// Brief is set for a row that only adds a line under the headline, because it has metrics and alerts of its own.
	Brief bool
	// AlertWait is how long its alert waits while it blocks work, and Hold is how long that alert is held after a relapse.
	// Zero stands for the usual times, which also apply while it only warns.
	AlertWait, Hold time.Duration
}

// Table lists causes before their effects.
type Table[Facts any] []Row[Facts]

// Within makes a table over a part of the facts into one over all of them, so that several tables can be joined.
func Within[All, Part any](table Table[Part], pick func(All) Part) (rows Table[All]) {
	for _, row := range table {
		rows = append(rows, Row[All]{
			Name: row.Name, Need: row.Need, Episode: row.Episode, Help: row.Help, Brief: row.Brief, AlertWait: row.AlertWait, Hold: row.Hold,
			Check: func(all All) Answer { return row.Check(pick(all)) },
		})
	}
	return rows
}
