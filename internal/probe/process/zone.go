package process

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// customZone is Java's name for a fixed offset: GMT-5, GMT+0530 or GMT+5:30. Unlike in POSIX, plus is east.
var customZone = regexp.MustCompile(`^GMT([+-])(\d\d??):?(\d\d)?$`)

// zone is ours unless the process names one that we know. The log's parser corrects a wrong one by the file's time.
func (p Process) zone() *time.Location {
	name := cmp.Or(p.Properties["user.timezone"], strings.TrimPrefix(p.getenv("TZ"), ":"))
	if match := customZone.FindStringSubmatch(name); match != nil {
		hours, _ := strconv.Atoi(match[1] + match[2])
		minutes, _ := strconv.Atoi(match[1] + match[3]) // 0 without any
		return time.FixedZone(name, 3600*hours+60*minutes)
	}
	if zone, err := time.LoadLocation(name); name != "" && err == nil {
		return zone
	}
	return time.Local
}
