package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
)

// maxKeyFindings bounds the work on a generated file with thousands of stray keys.
const maxKeyFindings = 200

// lintKeys finds the keys that have no effect.
func (r *reader) lintKeys(read map[string]bool, version release.Version) {
	for _, key := range r.config.Keys() {
		isRead, known := read[key]
		if isRead || !known && !underHealthPrefix(key) || len(r.Findings) >= maxKeyFindings {
			continue
		}
		switch value := r.getUnused(key); {
		case key == keyDocumentedScripts:
			r.find(IgnoredKey, value, "Hadoop's documentation names this key, but the NodeManager reads only "+keyScripts)
		case known:
			r.find(IgnoredKey, value, fmt.Sprintf("Hadoop %s ignores this key", version))
		default:
			r.find(UnknownKey, value, "no Hadoop release reads this key"+suggestion(key, slices.Sorted(maps.Keys(read))))
		}
	}
	shadowed := r.config.Shadowed()
	for _, lost := range shadowed[:min(len(shadowed), maxKeyFindings)] {
		value := conf.Value{Key: lost.Key, Source: lost.Lost}
		if lost.Won.Line == 0 {
			r.find(IgnoredKey, value, fmt.Sprintf("%s is read later and wins; move the key to yarn-site.xml", lost.Won))
		} else {
			r.find(DuplicateKey, value, fmt.Sprintf("the key is set again at %s, and that value wins", lost.Won))
		}
	}
}

// knownKeys maps each key that some release reads to whether this one does.
func (r *reader) knownKeys(version release.Version) map[string]bool {
	read := map[string]bool{keyDocumentedScripts: false}
	for _, key := range healthKeys(version) {
		read[key.name] = key.read
	}
	named := version.Has(release.NamedScripts)
	names := slices.Concat(r.list(r.getUnused(keyScripts)), r.list(r.getUnused(keyDocumentedScripts)))
	if !named {
		names = append(names, defaultScriptName)
	}
	for _, name := range names {
		for _, setting := range []string{"path", "opts", "timeout-ms", "interval-ms"} {
			read[scriptKey(name, setting)] = named || name == defaultScriptName && setting != "interval-ms"
		}
	}
	return read
}

func suggestion(key string, known []string) string {
	for _, setting := range []string{"path", "opts", "timeout-ms", "interval-ms"} {
		name, isSetting := strings.CutSuffix(key, "."+setting)
		if name, isScript := strings.CutPrefix(name, scriptPrefix); isSetting && isScript {
			return fmt.Sprintf(" unless %s lists %.80q; the nearest real key is %s", keyScripts, name, nearest(key, known))
		}
	}
	return "; the nearest real key is " + nearest(key, known)
}

// nearest finds the real key that a wrong one was meant to be. People shorten keys or put them under the wrong prefix,
// and edit distance alone would miss those.
func nearest(key string, known []string) string {
	key = key[:min(len(key), 200)]
	words := func(key string) []string {
		setting := strings.TrimPrefix(strings.TrimPrefix(key, diskPrefix), scriptPrefix)
		return strings.FieldsFunc(strings.ToLower(setting), func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	}
	unmatchedWords := func(candidate string) (count int) {
		candidateWords := words(candidate)
		for _, word := range words(key) {
			if !slices.ContainsFunc(candidateWords, func(other string) bool { return levenshtein.ComputeDistance(word, other) <= len(word)/3 }) {
				count++
			}
		}
		return count
	}
	return slices.MinFunc(known, func(a, b string) int {
		return cmp.Or(unmatchedWords(a)-unmatchedWords(b), levenshtein.ComputeDistance(key, a)-levenshtein.ComputeDistance(key, b))
	})
}
