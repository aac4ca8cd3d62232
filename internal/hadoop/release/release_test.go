package release

import "testing"

func TestParse(t *testing.T) {
	for text, want := range map[string]Version{
		"3.4.2": {3, 4, 2}, "2.10": {2, 10, 0}, "2.7.3.2.6.5.0-292": {2, 7, 3}, "3.0.0-cdh6.3.2": {3, 0, 0},
		"3.3.6-amzn-1": {3, 3, 6}, "3.5.0-SNAPSHOT": {3, 5, 0},
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "3", "v3.4.2", "three", "3.x"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v; want an error", text, got)
		}
	}
}

func TestBackportsReachOnlyTheirOwnLine(t *testing.T) {
	for version, want := range map[Version]bool{
		{2, 9, 2}: false, {2, 10, 0}: false, {2, 10, 1}: true, {3, 0, 3}: false, {3, 1, 3}: false,
		{3, 1, 4}: true, {3, 2, 1}: false, {3, 2, 2}: true, {3, 3, 0}: true, {4, 0, 0}: true,
	} {
		if got := version.Has(FreeSpaceWatermark); got != want {
			t.Errorf("%v has the free-space watermark: %t, want %t", version, got, want)
		}
	}
}
