package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestAConfigurationThatExpandsManyTimesOverIsRefused(t *testing.T) {
	large := "large=" + strings.Repeat("a", 400_000)
	many := func(format string) (settings []string) {
		for i := range 2000 {
			settings = append(settings, fmt.Sprintf(format, i))
		}
		return append(settings, large)
	}
	for name, settings := range map[string][]string{
		"one key":                        {large, KeyLocalDirs + "=" + strings.Repeat("${large}", 19)},
		"many keys that nothing reads":   many(diskPrefix + "k%d=${large}"),
		"many scripts":                   many(scriptPrefix + "s%d.path=${large}${large}"),
		"a cycle in each of many keys":   append(many(diskPrefix+"k%d=${ping}"), "ping=${large}${pong}", "pong=${ping}"),
		"a list of a million":            {"list=" + strings.Repeat("/a,", 100_000), KeyLogDirs + "=${list}${list}"},
		"a long list of script names":    {keyDocumentedScripts + "=" + strings.Repeat("a,", 100_000)},
		"after a value that is only bad": {large, keyScriptInterval + "=x", scriptKey("script", "path") + "=/bin/true", keyAuxServices + "=" + strings.Repeat("${large}", 19)},
	} {
		node, status := LoadNode(worker(t, settings...))
		if node != nil || !isTooLarge(status.Err) || status.Err.Key == "" || !strings.HasSuffix(status.Err.Source.File, yarnSite) {
			t.Errorf("%s: has settings: %t, error: %.200v", name, node != nil, status.Err)
		}
	}
}
