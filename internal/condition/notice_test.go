package condition

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/testenv"
)

func TestANoticeIsShortAndTrue(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var history NoticeHistory
		now := time.Unix(1e9, 0)
		for range 40 {
			now = now.Add(time.Duration(rapid.IntRange(1, 400).Draw(t, "seconds")) * time.Second)
			cause, text := rapid.StringMatching(`[a-j]`).Draw(t, "cause"), strings.Repeat(rapid.String().Draw(t, "text"), 20)
			quotes := rapid.SampledFrom([][]Quote{nil, {{Text: text}}}).Draw(t, "quotes")
			var notices []Notice
			history, notices = history.next(List{{Name: "nodemanager_down", Cause: cause, Summary: cause + " " + text, Quotes: quotes}}, now)
			for _, notice := range notices {
				if !strings.HasPrefix(notice.Text, cause) || utf8.RuneCountInString(notice.Text) > sentenceLength {
					t.Fatalf("got %+v for the cause %s", notice, cause)
				}
			}
		}
	})
}

func TestEachConditionHasANoticeOfItsOwn(t *testing.T) {
	steady := Condition{Name: "noexec", Summary: "/d1 is mounted noexec", Cure: "remount it; or move the directory"}
	var history NoticeHistory
	var notices []Notice
	for i := range 2 * noticeBurst {
		churning := Condition{Name: "unhealthy", Cause: string(rune('a' + i)), Summary: "a script fails"}
		history, notices = history.next(List{churning, steady}, time.Unix(int64(i), 0))
	}
	if len(notices) != 1 || notices[0].Text != steady.Summary || notices[0].FirstStep != "remount it" {
		t.Errorf("another condition's churn left %+v", notices)
	}
	steady.Cure = "restart it"
	if _, notices = history.next(List{steady}, time.Unix(60, 0)); notices[0].FirstStep != "restart it" {
		t.Errorf("the step is stale: %+v", notices)
	}
}

func TestASentenceKeepsWhatItsCauseIsAbout(t *testing.T) {
	const summary = "3 containers in a row could not start, of application_1790000000000_0001 and application_1790000000000_0002 of ann and bob"
	padding := strings.Repeat("and then some more words ", 8)
	for _, c := range []struct {
		summary string
		quotes  []string
		want    []string
	}{
		{summary, []string{"{ http://repo:8081/libs/udf.jar, 1790000000000, FILE, null } failed for container_1790000000000_0001_01_000002 : ConnectException: Connection refused"},
			[]string{"http://repo:8081/libs/udf.jar", "Connection refused"}},
		{summary, []string{"ConnectException: Connection refused", "ConnectException: Call From w1/10.0.0.1 to namenode:8020 failed on connection exception: ConnectException: Connection refused"},
			[]string{"namenode:8020", "Connection refused"}},
		{summary, []string{"IOException: No such file or directory", padding + "while opening /etc/hadoop/conf/ssl-client.xml " + padding},
			[]string{"/etc/hadoop/conf/ssl-client.xml", "No such file"}},
		{"the NodeManager is down", []string{"NumberFormatException: For input string: \"8g\"", padding + "reading yarn.nodemanager.resource.memory-mb " + padding},
			[]string{"yarn.nodemanager.resource.memory-mb", "8g"}},
		{padding + "the NodeManager cannot write to /data/1/usercache", []string{padding + "Permission denied"}, []string{"/data/1/usercache", "Permission denied"}},
	} {
		condition := Condition{Summary: c.summary}
		for _, text := range c.quotes {
			condition.Quotes = append(condition.Quotes, Quote{Text: text})
		}
		for _, want := range c.want {
			if got := condition.Sentence(); !strings.Contains(got, want) || utf8.RuneCountInString(got) > sentenceLength {
				t.Errorf("%q lacks %q, or is too long", got, want)
			}
		}
	}
}

func TestALaterQuoteWithoutASubjectStaysOut(t *testing.T) {
	quotes := []Quote{{Text: "OutOfMemoryError: Java heap space"}, {Text: "Thread[main,5,main] of org.apache.hadoop.yarn.NodeManager threw an Error at A.run(A.java:12) at 12:30:01 on an input/output path"}}
	if got := (Condition{Summary: "it is down", Quotes: quotes}).Sentence(); got != "it is down: OutOfMemoryError: Java heap space" {
		t.Errorf("got %q", got)
	}
}
