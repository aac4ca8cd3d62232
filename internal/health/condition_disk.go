package health

import (
	"fmt"
	"time"
)

// CrowdedDisk is one that is past YARN's limit or heading there fast, and that has been measured.
type CrowdedDisk struct {
	MountPoint string
	// TimeToLimit is 0 once it is past the limit.
	TimeToLimit time.Duration
	// Consumers is a clause that says what fills it.
	Consumers string
}

func diskFilling(e Evidence) *Condition {
	disk := e.CrowdedDisk
	if disk == nil {
		return nil
	}
	state := "is past YARN's limit"
	if disk.TimeToLimit > 0 {
		state = fmt.Sprintf("will reach YARN's limit in %s", disk.TimeToLimit.Round(time.Second))
	}
	return &Condition{
		Name: DiskFilling, Summary: fmt.Sprintf("the disk %s %s: %s", disk.MountPoint, state, disk.Consumers), NamesConsumers: true,
		Cure: "stop what fills it, or free space; once too few directories are left, YARN kills every container here",
	}
}
