package stall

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

func (d *Detector) nameSuspect(head pending, surelyFirst bool, cause Cause) *Suspect {
	attempt := head.write.attempt
	suspect := &Suspect{Application: head.ID, Attempt: attempt.ID(head.ID), User: head.User, AMHost: attempt.Host, AMContainer: attempt.Container}
	now := d.last.Started
	retrying := d.retries.steady(now, d.Policy)
	// Retries that began before this write was queued belong to a write that we cannot see, or to another client.
	retriesBeganEarlier := retrying && d.retries.first.Add(clockError).Before(head.earliest)
	nearLimit := d.queue.otherNearLimit(head.ID)
	d.suspect = oldestWriter{head.ID, surelyFirst && !retriesBeganEarlier && nearLimit == ""}
	switch {
	case d.retries.ruledOut(now, d.Policy):
		suspect.Reason = "its write is the oldest, but ZooKeeper shows no retries"
	case nearLimit != "":
		suspect.Reason = "its write looks the oldest, but the state of " + nearLimit + " is so large that an update of it may be ahead"
	case d.earlierSuspect.application == head.ID && (d.earlierSuspect.certain || d.suspect.certain):
		suspect.Confirmed, suspect.Reason = true, "its write is the oldest again after a failover"
	case !d.suspect.certain:
		suspect.Reason = "its write looks the oldest, but another may be ahead of it"
	case retrying && cause == WriteSize:
		suspect.Confirmed, suspect.Reason = true, "its write is the oldest, and ZooKeeper drops the connection at each retry"
	default:
		suspect.Reason = "its write is the oldest, but neither ZooKeeper's retries nor a failover has confirmed it yet"
	}
	return suspect
}
