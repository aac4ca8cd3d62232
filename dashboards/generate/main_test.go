package main

import (
	"os"
	"testing"
)

func TestCommittedBoardsAreCurrent(t *testing.T) {
	for _, b := range boards() {
		want, err := b.render()
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile("../" + b.uid + ".json"); err != nil || string(got) != string(want) {
			t.Errorf("%s.json is stale or unreadable (%v): run go generate ./dashboards", b.uid, err)
		}
	}
}

func TestPanelsAreDescribedAndFillTheGrid(t *testing.T) {
	const gridWidth = 24
	for _, b := range boards() {
		titles := map[string]bool{}
		for _, r := range b.rows {
			var x, height uint32
			for _, p := range r.panels {
				if p.help == "" || titles[p.title] {
					t.Errorf("%s: %q lacks a description, or shares its title", b.uid, p.title)
				}
				if x+p.width > gridWidth || (x > 0 && p.height != height) {
					t.Errorf("%s: %q does not fit beside its neighbour", b.uid, p.title)
				}
				titles[p.title], x, height = true, (x+p.width)%gridWidth, p.height
			}
			if x != 0 {
				t.Errorf("%s: %q ends in a gap", b.uid, r.title)
			}
		}
	}
}
