package digest

import (
	"strings"
	"testing"
	"time"

	"yarn_health_exporter/internal/condition"
)

func quoting(lines ...string) condition.Condition {
	c := condition.Condition{Name: "nodemanager_down", Blocks: true, Cure: "fix it; the log is /var/log/nm.log"}
	for _, line := range lines {
		c.Quotes = append(c.Quotes, condition.Quote{Text: line})
	}
	return c
}

// The first text of each pair is from alpha.example.com, and the second from bravo.example.com.
func TestWhichErrorsAreOneGroup(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"BindException: Problem binding to [alpha.example.com:8040]", "BindException: Problem binding to [0.0.0.0:45454]"}:              true,
		{"UnknownHostException: alpha: Name or service not known", "UnknownHostException: BRAVO.example.com: Name or service not known"}: true,
		{"Call From alpha/10.0.0.1 to east:8020 failed", "Call From bravo.example.com/10.0.12.200 to west.corp:9000 failed"}:             true,
		{"No route to gamma.example.com.", "No route to delta.example.com."}:                                                             true,
		{"cannot bind [::1]:80", "cannot bind [fe80::2]:8042"}:                                                                           true,
		{"cannot create /d/usercache/ann/appcache/application_1_0001", "cannot create /e/usercache/bob/appcache/application_1_0200"}:     true,
		{"container_e3_1_0005_01_000005 is lost", "container_1_0006_02_000001 is lost"}:                                                  true,
		{"expired at Thu Dec 31 23:59:59 UTC 2026", "expired at Fri Jan 01 00:00:07 UTC 2027"}:                                           true,
		{"at 2026-03-01 12:00:00,001 after 9.5 s", "at 2026-03-02 02:10:00,300 after 12 s"}:                                              true,
		{"session 0x1af 3f2a9c1e-abcd-4e1f-9c1e-0123456789ab ended", "session 0xb 77aa00ff-1b2c-4eee-beef-aaaaaaaaaaaa ended"}:           true,
		{"Lock@6d06d69c is held", "Lock@7852e922 is held"}:                                                                               true,

		{"BindException: Address already in use", "BindException: Cannot assign requested address"}: false,
		{"RECEIVED SIGNAL 15: SIGTERM", "BindException: Address already in use"}:                    false,
		{"exited with code 1", "exited with code 137"}:                                              false,
		{"HTTP response code: 401", "HTTP response code: 503"}:                                      false,
		{"python3: not found", "bzip2: not found"}:                                                  false,
		{"libgomp.so.1: cannot open", "libsnappy.so.1: cannot open"}:                                false,
		{"yarn.nodemanager.address is invalid", "yarn.nodemanager.log-dirs is invalid"}:             false,
		{"/etc/krb5.keytab: Permission denied", "/var/run/yarn: Permission denied"}:                 false,
	} {
		if got := GroupOf(quoting(pair[0]), "alpha.example.com") == GroupOf(quoting(pair[1]), "bravo.example.com"); got != want {
			t.Errorf("%q: one group is %v, want %v", pair, got, want)
		}
	}
}

func TestAHostMayBeAnAddress(t *testing.T) {
	one, other := quoting("Call From w/10.0.0.1 failed at 12:10:00 with code 10"), quoting("Call From w/172.16.0.2 failed at 12:11:30 with code 10")
	if GroupOf(one, "10.0.0.1") != GroupOf(other, "172.16.0.2") {
		t.Error("they are two groups")
	}
}

func TestOneErrorWithTwoCuresIsTwoGroups(t *testing.T) {
	one, other, elsewhere := quoting("SIGTERM"), quoting("SIGTERM"), quoting("SIGTERM")
	other.Cure, elsewhere.Cure = "do not start it", "fix it; the log is /logs/yarn.log"
	if GroupOf(one, "w1") == GroupOf(other, "w2") || GroupOf(one, "w1") != GroupOf(elsewhere, "w2") {
		t.Error("the groups do not follow the first step of the cure")
	}
}

func TestAConditionHasWhatANotificationHas(t *testing.T) {
	c := quoting("BindException: Address already in use", "Problem binding to [w1:8040] password=hunter2 BindException: Address already in use", "a third line")
	c.Since, c.SinceAtLeast = time.Unix(5, 0), true
	got := Conditions(condition.List{c}, "w1")[0]
	const quote = "Problem binding to [w1:8040] password=*** BindException: Address already in use"
	if len(got.Quotes) != 1 || got.Quotes[0].Text != quote || got.Cure != "fix it" || !got.SinceAtLeast || got.Group == "" {
		t.Errorf("got %+v", got)
	}
}

func TestWhatAWorkerSendsIsBounded(t *testing.T) {
	long := strings.Repeat("word ", 2000)
	sent := make([]Condition, 3*maxConditions)
	sent[0] = Condition{quoting(long, long), long}
	sent[0].Summary, sent[0].Cure = long, long
	kept := Bounded(sent)
	for _, text := range []string{kept[0].Summary, kept[0].Cure, kept[0].Quotes[0].Text, kept[0].Group} {
		if length := len([]rune(text)); length > maxSentence || len(kept) != maxConditions {
			t.Errorf("%d conditions are kept, and a text of %d characters", len(kept), length)
		}
	}
}
