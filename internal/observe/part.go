package observe

import "time"

// Part says how the gathering of one part of a snapshot went. It is exported as one collector's success and duration.
type Part struct {
	Name     string
	Duration time.Duration
	Err      error
}
