// Package digest is what a worker's exporter tells `cluster --workers`: its answers, and a bounded extract of its ledger.
// Exporters of different releases exchange it, so a field may be added but never changed.
package digest

import (
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/condition"
)

const (
	// Path is the worker's route.
	Path = "/fleet.json"
	// MaxBytes is far more than a digest within the other bounds takes.
	MaxBytes = 256 << 10
	// MaxBatches is the latest ones. 10,000 workers' worth must fit in the memory of `cluster`.
	MaxBatches = 150
	// MaxValue is the length of a setting's value.
	MaxValue = 200
	// Proof is how many applications must have succeeded on a node for it to be proven.
	Proof = 2
	// ExporterVersion is the key of the one setting that is not the NodeManager's.
	ExporterVersion = "the version of the exporter"

	maxSettings, maxPorts = 50, 8
)

var errTooLong = errors.New("a list is too long")

// Digest has the names of /status.json for what both have.
type Digest struct {
	Healthy        *bool          `json:"healthy"`
	Ready          *bool          `json:"ready"`
	Headline       string         `json:"headline"`
	HeadlineReason string         `json:"headline_reason"`
	Maintenance    time.Time      `json:"maintenance_since,omitzero"`
	Conditions     condition.List `json:"conditions"`
	// Details is nil from an exporter that has no such route.
	Details *Details `json:"details"`
}

// Details is what workers are compared by. Its times are ages, so that a worker's clock does not matter.
type Details struct {
	// UpSeconds is the time since the NodeManager's start.
	UpSeconds int32 `json:"up_seconds"`
	// Proven counts the applications of which a container has succeeded since then, up to Proof. It is nil without a ledger.
	Proven  *int `json:"proven"`
	Batches Rows `json:"batches"`
	// Settings are keys and versions that workers should have alike.
	Settings []Setting `json:"settings"`
	// Filler is the id of the application that fills a disk which is past YARN's limit or heading there.
	Filler Name `json:"filler,omitzero"`
	// Port is the one at which masters start containers, and ShufflePorts those of the services that answer the worker itself.
	Port         uint16   `json:"port"`
	ShufflePorts []uint16 `json:"shuffle_ports"`
}

// Setting is a key of yarn-site.xml, or the name of a version.
type Setting struct {
	Key   Name `json:"key"`
	Value Name `json:"value"`
}

// Validate refuses what no exporter sends.
func (d *Details) Validate() error {
	switch {
	case len(d.Settings) > maxSettings, len(d.ShufflePorts) > maxPorts:
		return errTooLong
	case slices.ContainsFunc(d.Batches, Batch.isAbsurd), d.Proven != nil && *d.Proven < 0:
		return errors.New("its figures on containers make no sense")
	}
	return nil
}
