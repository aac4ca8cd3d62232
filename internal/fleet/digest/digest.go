// Package digest is what a worker's exporter tells `cluster --workers`: its answers, and a bounded extract of its ledger.
// Only exporters of the same version exchange it.
package digest

import (
	"errors"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"

	"yarn_health_exporter/internal/escape"
	"yarn_health_exporter/internal/incident"
)

const (
	// Path is the worker's route.
	Path = "/fleet.json"
	// MaxBytes is far more than a digest within the other bounds takes.
	MaxBytes = 256 << 10
	// MaxBatches is the latest ones. 10,000 workers' worth must fit in the memory of `cluster`.
	MaxBatches = 150
	// maxName and maxSentence are in characters.
	maxName, maxSentence = 200, 300
	// Proof is how many applications must have succeeded on a node for it to be proven.
	Proof = 2

	maxConditions, maxSettings, maxPorts, maxFetches = 20, 50, 8, 30
)

var yarnID = regexp.MustCompile(`^(application|container)_[e\d_]{1,60}$`)

// Name masks the secrets in an id or a value, and cuts it short.
func Name(text string) string {
	if yarnID.MatchString(text) { // most are, and masking is slow
		return text
	}
	return escape.Short(escape.Secrets(text), maxName)
}

// Sentence does the same for a sentence. Both sides call it, because what a worker sends is outside text to `cluster`.
func Sentence(text string) string { return escape.Short(escape.Secrets(text), maxSentence) }

// Digest has the names of /status.json for what both have.
type Digest struct {
	// Version is the exporter's.
	Version        string `json:"version"`
	Healthy        *bool  `json:"healthy"`
	Ready          *bool  `json:"ready"`
	Headline       string `json:"headline"`
	HeadlineReason string `json:"headline_reason"`
	// Cause is the same for workers whose status is unknown for the same reason.
	Cause       string      `json:"cause"`
	Maintenance time.Time   `json:"maintenance_since,omitzero"`
	Conditions  []Condition `json:"conditions"`
	Details     Details     `json:"details"`
}

// Details is what workers are compared by. Its times are ages, so that a worker's clock does not matter.
type Details struct {
	// UpSeconds is the time since the NodeManager's start.
	UpSeconds int32 `json:"up_seconds"`
	// Proven counts the applications whose work has succeeded since then, up to Proof. It is nil without a ledger.
	Proven  *int    `json:"proven"`
	Batches []Batch `json:"batches"`
	Fetches []Fetch `json:"fetches,omitempty"`
	// Failures are what an incident is charged with.
	Failures []incident.Failures `json:"failures,omitempty"`
	// Settings are keys and versions that workers should have alike.
	Settings []Setting `json:"settings"`
	// Filler is the id of the application that fills a disk which is past YARN's limit or heading there.
	Filler string `json:"filler,omitempty"`
	// Port is the one at which ApplicationMasters start containers, and ShufflePorts those of the services that answer the worker itself.
	Port         uint16   `json:"port"`
	ShufflePorts []uint16 `json:"shuffle_ports"`
}

// Setting is a key of yarn-site.xml, or the name of a version.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Check refuses what no exporter sends. It also keeps in memory only once each name that thousands of workers repeat.
func (d *Details) Check() error {
	switch {
	case len(d.Batches) > MaxBatches, len(d.Fetches) > maxFetches, len(d.Settings) > maxSettings, len(d.ShufflePorts) > maxPorts, len(d.Failures) > incident.MaxMinutes:
		return errors.New("a list is too long")
	case slices.ContainsFunc(d.Batches, Batch.isAbsurd), slices.ContainsFunc(d.Failures, incident.Failures.IsAbsurd), d.Proven != nil && *d.Proven < 0:
		return errors.New("its figures on containers make no sense")
	}
	names := []*string{&d.Filler}
	for i := range d.Batches {
		names = append(names, &d.Batches[i].Application, &d.Batches[i].User, &d.Batches[i].How, &d.Batches[i].Container)
	}
	for i := range d.Fetches {
		names = append(names, &d.Fetches[i].Application, &d.Fetches[i].Source)
	}
	for i := range d.Settings {
		names = append(names, &d.Settings[i].Key, &d.Settings[i].Value)
	}
	for _, name := range names {
		if utf8.RuneCountInString(*name) > maxName {
			return errors.New("a name is too long")
		}
		*name = once(*name)
	}
	return nil
}
