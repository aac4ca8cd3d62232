// Package store follows the ResourceManager's state store and the ZooKeeper that holds it. It does no I/O and reads no clock.
// Package stall has the search for a write that is stuck.
package store

import "yarn_health_exporter/internal/cluster/stall"

// Store is the state store as last seen. A nil field is unknown.
type Store struct {
	NewSaving    *int            `json:"new_saving"`
	Commits      *int64          `json:"commits"` // since we started
	Writes       *stall.Writes   `json:"writes"`
	LastSuspect  *stall.Suspect  `json:"last_suspect,omitempty"` // that of the last active ResourceManager, until there is another
	Largest      *Sizes          `json:"largest"`
	MaxBuffer    int64           `json:"max_buffer_bytes"`
	ListingLimit int64           `json:"listing_limit_bytes"` // jute.maxbuffer in the ResourceManager's own client
	Missing      []MissingSignal `json:"missing_signals"`
}

// Sizes holds what comes closest to jute.maxbuffer: an application's or attempt's data, and the reply that names a znode's children.
type Sizes struct {
	Znode   Largest `json:"znode"`
	Listing Largest `json:"listing"`
}

// Largest is the largest of its kind.
type Largest struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// MissingSignal is an input that the search for a stall could not get.
type MissingSignal struct {
	Signal string `json:"signal"`
	Cause  string `json:"cause"`
}

// IsStalled is false while that is unknown.
func (s Store) IsStalled() bool { return s.Writes != nil && s.Writes.Stalled }

// Suspect is that of the stall, or else LastSuspect.
func (s Store) Suspect() *stall.Suspect {
	if s.Writes != nil {
		return s.Writes.Suspect
	}
	return s.LastSuspect
}
