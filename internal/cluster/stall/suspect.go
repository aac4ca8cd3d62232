package stall

import (
	"cmp"
	"strings"

	"yarn_health_exporter/internal/hadoop/api"
)

// maxNamed bounds the applications in a sentence or a metric.
const maxNamed = 10

// Suspect is the application whose write is at the head of a stalled queue.
type Suspect struct {
	Application string `json:"application"`
	Attempt     string `json:"attempt"`
	User        string `json:"user"`
	AMHost      string `json:"am_host"`
	AMContainer string `json:"am_container"`
	Confirmed   bool   `json:"confirmed"`
	Reason      string `json:"reason"` // why it is confirmed, or why not
}

type oldestWriter struct {
	application string
	certain     bool // no other write could have been ahead of its write
}

const (
	cure = "Kill its ApplicationMaster's process if it has one, restart the active ResourceManager, then kill the application."
	// A failover queues every write again in a new order, so an innocent application is unlikely to be first twice.
	confirm = "Kill nothing yet. " + lookForRefusal + "Then restart the active ResourceManager: the suspect is confirmed if it stalls the store again."
)

// nameSuspect is called once the other applications have been checked. It returns no suspect if the oldest write is more likely a victim.
func (d *Detector) nameSuspect(head pending, surelyFirst bool, why explanation) (explanation, *Suspect) {
	retrying := d.retries.steady(d.last.Started, d.Policy)
	doubt := d.doubt(head, surelyFirst, retrying)
	d.suspect = oldestWriter{head.ID, doubt == ""}
	wasOldestBefore := d.earlierSuspect.application == head.ID && (d.earlierSuspect.certain || d.suspect.certain) && d.queue.otherNearLimit(head.ID) == ""
	if wasOldestBefore && why.cause != WriteSize {
		why = explanation{cause: WriteSize, evidence: "The same application has stalled the store before and after a failover."}
	}
	// Whatever stalls the store, the next submission has to wait, so a waiting submission is no evidence against its application.
	// And Hadoop 2.7 has no finishedTime, so there a failed attempt's write may be ahead unseen.
	if head.State == api.NewSaving && (why.cause != WriteSize || d.gaps.NoFinishedTime) {
		why.nextStep = cmp.Or(why.nextStep, lookForRefusal+"The last application that the ResourceManager's log stored or updated before the first such line is the culprit.")
		return why, nil
	}
	attempt := head.write.attempt
	suspect := &Suspect{Application: head.ID, Attempt: attempt.ID(head.ID), User: head.User, AMHost: attempt.Host, AMContainer: attempt.Container}
	switch {
	case wasOldestBefore:
		suspect.Confirmed, suspect.Reason = true, "its write is the oldest again after a failover"
	case doubt != "":
		suspect.Reason = "its write looks the oldest, but " + doubt
	case why.cause != WriteSize:
		suspect.Reason = "its write is the oldest, but nothing shows that it is too large"
	case retrying && d.grewWith(head):
		suspect.Confirmed, suspect.Reason = true, "its write is the oldest and too large, and ZooKeeper drops the connection at each retry"
	default:
		suspect.Reason = "its write is the oldest and looks too large, but no failover has confirmed it yet"
	}
	why.nextStep = cmp.Or(why.nextStep, confirm)
	if suspect.Confirmed {
		why.nextStep = cure
	}
	return why, suspect
}

// doubt returns why another write may be older than head, or "" if none can be.
// Faults other than a write's size stall the store too, and then whoever is first in line is innocent.
func (d *Detector) doubt(head pending, surelyFirst, retrying bool) string {
	nearLimit, unreadable := d.queue.otherNearLimit(head.ID), d.queue.unreadable()
	switch {
	case nearLimit != "":
		return "the state of " + nearLimit + " is so large that an update to it may be blocking the store instead"
	case len(unreadable) > 0:
		return "the attempts of " + strings.Join(unreadable[:min(len(unreadable), maxNamed)], ", ") + " could not be read, so the age of their writes is unknown"
	// Retries that began before this write was queued belong to a write that we cannot see, or to another client.
	case !surelyFirst, d.gaps.NoFinishedTime, retrying && d.retries.beganBefore(d.queue.notBefore(head)):
		return "another write may be older"
	}
	return ""
}
