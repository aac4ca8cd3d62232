package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/conf"
)

// FindingKind is the sort of a finding, fit for a label.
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
	OtherUser             FindingKind = "other_user"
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

func (r *reader) fail(err error) {
	if r.Err == nil {
		r.Err, _ = errors.AsType[*conf.Error](err)
	}
}

// refuse records a value on which the daemon would not start.
func (r *reader) refuse(value conf.Value, why string) {
	r.fail(&conf.Error{Source: value.Source, Key: value.Key, Cause: conf.BadValue, Err: errors.New(why)})
}

func (r *reader) find(kind FindingKind, value conf.Value, message string) {
	if finding := (Finding{kind, value.Key, message, value.Source}); !slices.Contains(r.Findings, finding) {
		r.Findings = append(r.Findings, finding)
	}
}

// peek is for a key that the daemon does not read, so that nothing in its value is an error.
func (r *reader) peek(key string) conf.Value {
	value, _ := r.config.Get(key)
	value.Key = key
	return value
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
