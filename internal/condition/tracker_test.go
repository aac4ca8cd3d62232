package condition

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

// tracked has one row, whose answer is a letter: B blocks, W warns, U is unhealthy, ? is unknown, ! panics and . is clear.
type tracked struct {
	row     Row[rune]
	tracker Tracker
	now     time.Time
}

func newTracked(need Need) *tracked {
	check := func(letter rune) Answer {
		switch letter {
		case '.':
			return Clear()
		case '?':
			return CannotTell("no reply")
		case '!':
			panic("a bug")
		}
		return Holds(Condition{Blocks: letter == 'B', Unhealthy: letter == 'U', Summary: "it is broken", Cure: "repair it"})
	}
	return &tracked{row: Row[rune]{Name: "broken", Check: check, Need: need, Episode: "fault"}, now: time.Unix(1e9, 0)}
}

// minutes takes a letter for each minute, and returns the last result.
func (tr *tracked) minutes(letters string) (result Result) {
	for _, letter := range letters {
		tr.now = tr.now.Add(time.Minute)
		tr.tracker, result = Table[rune]{tr.row}.Track(tr.tracker, letter, Observation{Time: tr.now})
	}
	return result
}

func readyText(r Result) string {
	if r.Ready() == nil {
		return "unknown"
	}
	return fmt.Sprint(*r.Ready())
}

func TestUnknownClearsNothing(t *testing.T) {
	long := strings.Repeat("?", 17)
	for _, test := range []struct {
		need    Need
		letters string
		want    string // the status, readiness, and the number of conditions
	}{
		{Optional, "?", "healthy true 0"},
		{ForStatus, "?", "unknown true 0"},
		{ForReadiness, "?", "unknown unknown 0"},
		{Optional, "B", "not_ready false 1"},
		{Optional, "B?", "unknown unknown 1"},
		{Optional, "U?", "unknown true 1"},
		{Optional, "W?", "healthy true 1"},
		{Optional, "B?.", "healthy true 0"},
		{Optional, "B" + long, "healthy true 0"},
		{ForReadiness, "B" + long, "unknown unknown 1"},
		{Optional, "B!", "unknown unknown 1"},
		{Optional, ".!", "unknown unknown 0"},
		{Optional, "B!B", "not_ready false 1"},
	} {
		result := newTracked(test.need).minutes(test.letters)
		if got := fmt.Sprint(result.Status, " ", readyText(result), " ", len(result.Conditions)); got != test.want {
			t.Errorf("%s with need %d: got %s, want %s", test.letters, test.need, got, test.want)
		}
	}
}

func TestAConditionKeepsItsStartAndItsEpisodeThroughAGap(t *testing.T) {
	tr := newTracked(Optional)
	first := tr.minutes("B")
	later := tr.minutes("???B")
	if !later.Conditions[0].Since.Equal(first.Conditions[0].Since) || !later.Conditions[0].IsSeen() || !slices.Equal(later.Notices, first.Notices) {
		t.Errorf("%+v became %+v", first, later)
	}
	if episodes := tr.minutes(".").Episodes; len(episodes.Recent) != 1 || episodes.Recent[0].DurationSeconds != 300 || episodes.IsOpen() {
		t.Errorf("got %+v", episodes)
	}
}

func TestOnlyARelapseThatLastsIsHeld(t *testing.T) {
	const lasting = "BBBBBB"
	pause := func(minutes int) string { return strings.Repeat(".", minutes) }
	for letters, want := range map[string][]RelapseHold{
		lasting + ".":                            nil,
		lasting + "." + "BBB.":                   nil,
		lasting + "." + lasting:                  {{"broken", true}},
		lasting + "." + lasting + pause(15):      {{"broken", true}},
		lasting + "." + lasting + pause(16):      nil,
		lasting + pause(61) + lasting + ".":      nil,
		lasting + "??" + lasting + ".":           nil,
		lasting + "." + lasting + "WWWWWW.":      {{"broken", true}},
		lasting + "." + strings.Repeat("B", 120): nil,
		"WWWWWW.WWWWWW.":                         {{"broken", false}},
	} {
		if got := newTracked(Optional).minutes(letters).Holds; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", letters, got, want)
		}
	}
	blip := newTracked(Optional)
	blip.minutes("B")
	blip.now = blip.now.Add(-45 * time.Second)
	if holds := blip.minutes("." + lasting + ".").Holds; holds != nil {
		t.Errorf("a blip of 15 s makes the next fault a relapse: %v", holds)
	}
	quick := newTracked(Optional)
	quick.row.AlertWait, quick.row.Hold = time.Minute, 2*time.Minute
	if quick.minutes("BB.BB..").Holds == nil || quick.minutes(".").Holds != nil {
		t.Error("the row's own times do not count")
	}
}

func TestUnhealthyIsWorseThanNotReady(t *testing.T) {
	holds := func(c Condition) func(int) Answer { return func(int) Answer { return Holds(c) } }
	table := Table[int]{
		{Name: "lost", Check: holds(Condition{Unhealthy: true, Summary: "a node is lost"}), Brief: true},
		{Name: "stuck", Check: holds(Condition{Blocks: true, Summary: "it is stuck"})},
	}
	_, result := table.Track(Tracker{}, 0, Observation{})
	if result.Status != Worse(NotReady, Unhealthy) || *result.Ready() || !slices.Equal(result.Problems(), []string{"it is stuck", "a node is lost"}) {
		t.Errorf("got %+v", result)
	}
}

// A single check has only what the last one saved. It must still show what a service would.
func TestASavedHistoryGivesTheSameStartsSentencesAndHolds(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		service, check := newTracked(Optional), newTracked(Optional)
		for _, letter := range rapid.StringMatching(`(B{1,8}|W{1,8}|\.{1,20}){1,8}`).Draw(t, "minutes") {
			want, got := service.minutes(string(letter)), check.minutes(string(letter))
			sameStart := slices.EqualFunc(got.Conditions, want.Conditions, func(a, b Condition) bool { return a.Since.Equal(b.Since) && a.SinceAtLeast == b.SinceAtLeast })
			if !sameStart || !slices.Equal(got.Holds, want.Holds) || !slices.Equal(got.Notices, want.Notices) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
			saved, err := json.Marshal(check.tracker.History)
			check.tracker = Tracker{}
			if err != nil || json.Unmarshal(saved, &check.tracker.History) != nil {
				t.Fatalf("%s cannot be read back: %v", saved, err)
			}
		}
	})
}

func TestWhatIsSeenToBlockOutweighsADoubt(t *testing.T) {
	table := Table[rune]{newTracked(Optional).row}
	if _, result := table.Track(Tracker{}, 'B', Observation{Doubt: "a directory hangs"}); readyText(result) != "false" {
		t.Errorf("got %+v", result)
	}
}

func TestAStartThatWasNotSeenIsOnlyABound(t *testing.T) {
	for letters, want := range map[string]struct{ condition, episode bool }{
		"B":      {true, true},
		"BB?B":   {true, true},
		"??B":    {true, true},
		"!B":     {true, true},
		"WB":     {true, false}, // it was seen to begin to block
		".B":     {false, false},
		".?B":    {false, false},
		"B....B": {false, false},
	} {
		result := newTracked(Optional).minutes(letters)
		if c, e := result.Conditions[0], result.Episodes.Recent[0]; c.SinceAtLeast != want.condition || e.StartAtLeast != want.episode {
			t.Errorf("%s: got %v and %v, want %+v", letters, c.SinceAtLeast, e.StartAtLeast, want)
		}
	}
}

func TestAnEpisodeOlderThanTheExporterBeginsWithItsEvidence(t *testing.T) {
	now := time.Unix(1e9, 0)
	died := now.Add(-time.Hour)
	down := func(int) Answer { return Holds(Condition{Blocks: true, Since: died}) }
	_, result := Table[int]{{Name: "down", Check: down, Episode: "fault"}}.Track(Tracker{}, 0, Observation{Time: now})
	if episode := result.Episodes.Recent[0]; !episode.Start.Equal(died) || episode.DurationSeconds != 3600 || result.Episodes.Seconds != 0 {
		t.Errorf("got %+v", result.Episodes)
	}
}
