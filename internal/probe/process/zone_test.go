package process

import (
	"testing"
	"time"
)

func TestJavasOwnNamesForAZone(t *testing.T) {
	for name, want := range map[string]time.Duration{
		"GMT-5": -5 * time.Hour, "GMT+08:00": 8 * time.Hour, "GMT+545": 5*time.Hour + 45*time.Minute,
		"GMT-0330": -3*time.Hour - 30*time.Minute, "GMT-0:20": -20 * time.Minute, "GMT+10": 10 * time.Hour, "UTC": 0,
	} {
		zone := Process{Properties: map[string]string{"user.timezone": name}}.zone()
		if _, got := time.Now().In(zone).Zone(); got != int(want.Seconds()) {
			t.Errorf("%s: got %d s, want %v", name, got, want)
		}
	}
}
