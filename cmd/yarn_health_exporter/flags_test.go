package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kingpin/v2"

	"yarn_health_exporter/internal/testenv"
)

func TestFlagsPageMatchesTheBinary(t *testing.T) {
	app, _ := newApp(nil)
	var page strings.Builder
	page.WriteString("# Commands and flags\n\nA wrong flag, or a failure to start serving, exits 1. `make generate` writes this page from the binary.\n")
	table := func(title, intro string, flags []*kingpin.FlagModel) {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n| Flag | Default | Meaning |\n|---|---|---|\n", title, intro)
		for _, flag := range flags {
			name, fallback := "--"+flag.Name, strings.Join(flag.Default, ", ")
			if !flag.IsBoolFlag() {
				name += "=" + cmp.Or(flag.PlaceHolder, "...")
			} else if fallback == "true" {
				name = "--[no-]" + flag.Name
			}
			if !flag.Hidden {
				fmt.Fprintf(&page, "| `%s` | %s | %s |\n", name, fallback, flag.Help)
			}
		}
	}
	table("All commands", "[Configuration](configuration.md) says when these are needed.", app.Model().Flags)
	var nodeFlags []*kingpin.FlagModel
	for _, command := range app.Model().Commands {
		switch command.Name {
		case "node":
			nodeFlags = command.Flags
		case "check":
			command.Help += " It also takes the flags of `node`, `--web.*` aside."
			command.Flags = slices.DeleteFunc(command.Flags, func(flag *kingpin.FlagModel) bool {
				return slices.ContainsFunc(nodeFlags, func(other *kingpin.FlagModel) bool { return other.Name == flag.Name })
			})
		}
		table("`"+command.Name+"`", command.Help, command.Flags)
	}
	testenv.Golden(t, "../../docs/flags.md", page.String())
}
