package conf

import (
	"fmt"
	"testing"

	"yarn_health_exporter/internal/hadoop/release"
)

const refused = "refused"

// checkGetter compares a getter's results, as text, with Hadoop's.
func checkGetter[T any](t *testing.T, version release.Version, get func(Value) (T, error), want map[string]string) {
	t.Helper()
	for text, want := range want {
		result, err := get(Value{Key: "k", Text: text, Set: text != unset, release: version})
		got := fmt.Sprint(result)
		if err != nil && asError(t, err).Cause == BadValue && asError(t, err).Key == "k" {
			got = refused
		}
		if got != want {
			t.Errorf("%q on %s: got %s, want %s", text, version, got, want)
		}
	}
}

func TestInt(t *testing.T) {
	checkGetter(t, release.Newest(), func(v Value) (int64, error) { return v.Int(7) }, map[string]string{
		unset: "7", "\t020\n": "20", "+5": "5", "0x1F": "31", "-0X1f": "-31", "0x-5": "-5", "１２": "12", "2147483648": "2147483648",
		"": refused, "1_0": refused, "+0x5": refused, "2m": refused, "1.0": refused, "\u00a07": refused, "9223372036854775808": refused,
	})
}

func TestFloat(t *testing.T) {
	checkGetter(t, release.Newest(), func(v Value) (float32, error) { return v.Float(7) }, map[string]string{
		unset: "7", "\t90f\n": "90", "90D": "90", "9e1": "90", ".5": "0.5", "5.": "5", "+1": "1", "0x1.8p1f": "3",
		"-NaN": "NaN", "-Infinity": "-Inf", "1e50": "+Inf", "1e-50": "0",
		"": refused, ".": refused, "90%": refused, "0,25": refused, "nan": refused, "inf": refused, "1_0": refused, "0x10": refused,
	})
}

func TestBool(t *testing.T) {
	checkGetter(t, release.Newest(), func(v Value) (string, error) { return fmt.Sprint(v.Bool(true)), nil }, map[string]string{
		unset: "true true", "\tFALSE\n": "false true", "True": "true true", "no": "true false", "0": "true false",
	})
}

func TestLists(t *testing.T) {
	trimmed := func(v Value) (string, error) { return fmt.Sprintf("%q", v.TrimmedStrings()), nil }
	checkGetter(t, release.Newest(), trimmed, map[string]string{
		" ": `[]`, " , ,": `[]`, ",a": `["" "a"]`, "a, b ,,a,,": `["a" "b" "" "a"]`, "\n a,\n\n b\n c d\n": `["a" "b" "c d"]`, "a\n,b": `["a" "b"]`,
	})
	checkGetter(t, release.Version{Major: 2, Minor: 7}, trimmed, map[string]string{"a,\nb\nc": `["a" "b\nc"]`})
	checkGetter(t, release.Newest(), func(v Value) (string, error) { return fmt.Sprintf("%q", v.Strings()), nil }, map[string]string{
		",a b, c,,": `["a b" " c"]`,
	})
}
