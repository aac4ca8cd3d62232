package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/probe"
)

// FindingKind is the kind of a finding. It is used as a label value.
type FindingKind string

// The kinds of finding.
const (
	UnknownKey            FindingKind = "unknown_key"
	UnresolvedVariable    FindingKind = "unresolved_variable"
	ClampedValue          FindingKind = "clamped_value"
	ImpossibleValue       FindingKind = "impossible_value"
	IgnoredKey            FindingKind = "ignored_key"
	DuplicateKey          FindingKind = "duplicate_key"
	ClientConfig          FindingKind = "client_config"
	UnreadableFile        FindingKind = "unreadable_file"
	RecoveryEphemeralPort FindingKind = "recovery_ephemeral_port"
	RecoveryUnsupervised  FindingKind = "recovery_unsupervised"
	MemoryNotEnforced     FindingKind = "memory_not_enforced"
	OtherUser             FindingKind = "other_user"
	OtherGroup            FindingKind = "other_group"
	OtherMounts           FindingKind = "other_mounts"
)

// Finding is something in the set-up that probably does not do what its author meant.
type Finding struct {
	Kind    FindingKind
	Key     string
	Message string
	Source  conf.Source
}

// reader reads typed values and keeps the first error, so that settings can be read in a straight line.
// Its config is nil if the files could not be read; every key is then unset.
type reader struct {
	Status
	config *conf.Config
}

// fail keeps the first error. A "too large" error replaces it, because then some settings were not read at all.
func (r *reader) fail(err error) {
	if confErr, _ := errors.AsType[*conf.Error](err); r.Err == nil || isTooLarge(confErr) && !isTooLarge(r.Err) {
		r.Err = confErr
	}
}

func isTooLarge(err *conf.Error) bool { return err != nil && err.Cause == conf.TooLarge }

// refuse records a value on which the daemon would not start.
func (r *reader) refuse(value conf.Value, why string) {
	r.fail(&conf.Error{Source: value.Source, Key: value.Key, Cause: conf.BadValue, Err: errors.New(why)})
}

func (r *reader) find(kind FindingKind, value conf.Value, message string) {
	if finding := (Finding{kind, value.Key, message, value.Source}); !slices.Contains(r.Findings, finding) {
		r.Findings = append(r.Findings, finding)
	}
}

// getUnused is for a key that the daemon does not read, so a bad value in it is no error.
func (r *reader) getUnused(key string) conf.Value {
	value, err := r.config.Get(key)
	if confErr, _ := errors.AsType[*conf.Error](err); isTooLarge(confErr) {
		r.fail(err)
	}
	value.Key = key
	return value
}

// keys are sorted. There are none if the files could not be read.
func (r *reader) keys() []string {
	if r.config == nil {
		return nil
	}
	return r.config.Keys()
}

func (r *reader) list(value conf.Value) []string {
	items := value.TrimmedStrings()
	if len(items) > conf.MaxListItems {
		r.fail(&conf.Error{Source: value.Source, Key: value.Key, Cause: conf.TooLarge, Err: fmt.Errorf("the list is past the limit of %d entries", conf.MaxListItems)})
		return nil
	}
	return items
}

// mergeAsFindings is merge for settings that the verdict does not depend on: the other reader's error becomes a finding.
func (r *reader) mergeAsFindings(other *reader) {
	r.Findings = append(r.Findings, other.Findings...)
	switch err := other.Err; {
	case err == nil:
	case probe.OutOfResources(err):
		r.fail(err)
	case other.config == nil:
		r.Findings = append(r.Findings, Finding{UnreadableFile, err.Key, err.Err.Error(), err.Source})
	default:
		r.Findings = append(r.Findings, Finding{ImpossibleValue, err.Key, err.Err.Error(), err.Source})
	}
}

// merge adds another reader's findings and error.
func (r *reader) merge(other *reader) {
	r.Findings = append(r.Findings, other.Findings...)
	if other.Err != nil {
		r.fail(other.Err)
	}
}

// unreadable records a file that cannot be read. If a flag named it, that is an error.
// If a key did, it is a finding, whose message says how we go on without it.
func (r *reader) unreadable(value conf.Value, err error, required bool, consequence string) {
	if required || probe.OutOfResources(err) {
		r.fail(&conf.Error{Source: value.Source, Key: value.Key, Cause: conf.BadValue, Err: err})
	} else {
		r.find(UnreadableFile, value, err.Error()+consequence)
	}
}

func (r *reader) get(key string) conf.Value {
	if r.config == nil {
		return conf.Value{Key: key}
	}
	value, err := r.config.Get(key)
	r.fail(err)
	if value.Unresolved != "" {
		r.find(UnresolvedVariable, value, fmt.Sprintf(
			"${%[1]s} has no value; if the daemon's JVM has one, give it with --jvm.property=%[1]s=VALUE", value.Unresolved))
	}
	return value
}

func (r *reader) integer(key string, fallback int64) int64 {
	number, err := r.get(key).Int(fallback)
	r.fail(err)
	return number
}

func (r *reader) millis(key string, fallback time.Duration) time.Duration {
	const longest = int64(math.MaxInt64 / time.Millisecond)
	return time.Duration(max(-longest, min(longest, r.integer(key, fallback.Milliseconds())))) * time.Millisecond
}

func (r *reader) float(key string, fallback float32) float32 {
	number, err := r.get(key).Float(fallback)
	r.fail(err)
	return number
}

func (r *reader) boolean(key string, fallback bool) bool {
	value := r.get(key)
	result, recognised := value.Bool(fallback)
	if !recognised {
		r.find(ImpossibleValue, value, fmt.Sprintf("%.80q is neither true nor false, so the default, %t, applies", value.Text, fallback))
	}
	return result
}
