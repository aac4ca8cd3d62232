// Package tasks follows the logs of a worker's containers, and adds what they show to what the NodeManager's log has said.
package tasks

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"yarn_health_exporter/internal/hadoop/tasklog"
	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/probe/containerlog"
)

const (
	// maxContainers is how many are followed at once, and how many ended ones are read at a time.
	maxContainers = 500
	// readInterval is the least time between two reads of the running containers, and readBudget the bytes that they share in each.
	readInterval, readBudget = 1500 * time.Millisecond, 4 << 20
	// searchInterval is the time between two searches for containers that the NodeManager's log does not show.
	searchInterval = time.Minute
)

// Dirs are the NodeManager's.
type Dirs struct{ Local, Log []string }

// Work is a worker's containers and tasks: those that have ended since the last call, and those that run.
type Work struct {
	Ended   []ledger.Entry
	Running ledger.Entries
}

// Follower is not safe for concurrent use. Any call can hang on a dead disk, so call it through a gate.
type Follower struct {
	formats    tasklog.Formats
	reader     containerlog.Reader
	containers map[containerlog.Container]*container
	failed     tasklog.FailedTasks
	lastRead   time.Time

	// search has its own gate, so that a local disk which hangs does not stop the reading of logs.
	search probe.Gate[map[containerlog.Container]string]
	// users is the result of the search that ended at searched.
	users    map[containerlog.Container]string
	searched time.Time
}

type container struct {
	files containerlog.Files
	log   *tasklog.Container
	// lastBytes is the size of the last read.
	lastBytes int
	// countsFrom is set for one that may have been followed before, so that its tasks are not counted twice.
	countsFrom time.Time
}

// New follows no container yet.
func New() *Follower {
	formats := tasklog.NewFormats()
	return &Follower{
		formats: formats, reader: containerlog.Reader{Wants: formats.Wants},
		containers: map[containerlog.Container]*container{}, failed: tasklog.FailedTasks{},
	}
}

// Unread is the work as it must be taken if the containers' files cannot be read: any of them may have run tasks that failed.
func (w Work) Unread() Work {
	w.Ended = slices.Clone(w.Ended)
	for i := range w.Ended {
		w.Ended[i].Inconclusive = !w.Ended[i].Cause.IsFailure()
	}
	return w
}

// Read takes the containers from the NodeManager's log. It returns them with what their own files add, and with their tasks.
func (f *Follower) Read(logged Work, dirs Dirs, now time.Time) Work {
	for _, entry := range logged.Running {
		f.follow(*entry)
	}
	f.takeSearch(logged, dirs, now)
	work := logged.Unread()
	budget, left := readBudget, min(len(logged.Ended), maxContainers)
	for i, entry := range slices.Backward(logged.Ended) {
		c := f.containers[idOf(entry)]
		staysInLedger := logged.Ended[len(logged.Ended)-1].Last.Sub(entry.Last) < ledger.Window
		if c == nil && entry.Ran && left > 0 && staysInLedger {
			c = f.newContainer(entry)
		}
		if c == nil {
			continue
		}
		f.describe(c, entry)
		budget -= f.reader.Read(&c.files, dirs.Log, budget/max(1, left), c.log.Read)
		left--
		work.Ended = append(work.Ended, f.endedTasks(c)...)
		work.Ended[i] = endOf(c, dirs)
		f.forget(c)
	}
	if now.Sub(f.lastRead) >= readInterval || now.Before(f.lastRead) {
		f.lastRead = now
		work.Ended = append(work.Ended, f.readRunning(dirs)...)
	}
	work.Running = nil
	for _, entry := range logged.Running {
		if c := f.containers[idOf(*entry)]; c != nil {
			entry = new(c.log.Described())
		}
		work.Running = append(work.Running, entry)
	}
	for _, c := range f.containers {
		work.Running = append(work.Running, c.log.Running(now)...)
	}
	return work
}

func idOf(entry ledger.Entry) containerlog.Container {
	return containerlog.Container{Application: entry.Application, ID: entry.Container}
}

func (f *Follower) newContainer(entry ledger.Entry) *container {
	return &container{files: containerlog.Files{Container: idOf(entry)}, log: f.formats.NewContainer()}
}

// follow returns nil if too many are followed already.
func (f *Follower) follow(entry ledger.Entry) *container {
	c := f.containers[idOf(entry)]
	if c == nil && len(f.containers) >= maxContainers {
		return nil
	}
	if c == nil {
		c = f.newContainer(entry)
		f.containers[idOf(entry)] = c
	}
	f.describe(c, entry)
	return c
}

// describe also names the user, which under the LinuxContainerExecutor the NodeManager's log does only at a container's end.
func (f *Follower) describe(c *container, entry ledger.Entry) {
	entry.User = cmp.Or(entry.User, f.users[idOf(entry)])
	c.log.Entry = entry
}

func (f *Follower) forget(c *container) {
	f.reader.Close(&c.files)
	delete(f.containers, c.files.Container)
}

// takeSearch follows the containers that only their working directories show, and forgets those whose end the log has not shown.
func (f *Follower) takeSearch(logged Work, dirs Dirs, now time.Time) {
	const patience = 500 * time.Millisecond
	isFirst := f.searched.IsZero()
	if isFirst || time.Since(f.searched) >= searchInterval {
		search := func() map[containerlog.Container]string { return containerlog.WithWorkDirs(dirs.Local) }
		f.search.Start(patience, search).Wait(context.Background())
	}
	found := f.search.Last()
	if found.Value == nil || found.Ended.Equal(f.searched) {
		return
	}
	f.users, f.searched = *found.Value, found.Ended
	inLog := map[containerlog.Container]bool{}
	for _, entry := range logged.Running {
		inLog[idOf(*entry)] = true
	}
	for _, entry := range logged.Ended {
		inLog[idOf(entry)] = true
	}
	for id, c := range f.containers {
		if _, hasDir := f.users[id]; !hasDir && !inLog[id] {
			f.forget(c)
		}
	}
	for id := range f.users {
		// Half of the places are kept for new containers, as a NodeManager can be set to keep the directories of old ones.
		if inLog[id] || f.containers[id] != nil || len(f.containers) >= maxContainers/2 {
			continue
		}
		c := f.follow(ledger.Entry{Application: id.Application, Container: id.ID, IsAM: ledger.IsFirstContainer(id.ID)})
		if !f.lastRead.IsZero() {
			c.countsFrom = now
		}
	}
}

// readRunning begins with the containers that write least, and shares what they leave of the budget among the others. So a flood starves no other.
func (f *Follower) readRunning(dirs Dirs) (ended []ledger.Entry) {
	budget := readBudget
	quietestFirst := slices.SortedFunc(maps.Values(f.containers), func(a, b *container) int { return a.lastBytes - b.lastBytes })
	for i, c := range quietestFirst {
		c.lastBytes = f.reader.Read(&c.files, dirs.Log, budget/(len(quietestFirst)-i), c.log.Read)
		budget -= c.lastBytes
		ended = append(ended, f.endedTasks(c)...)
	}
	return ended
}

func (f *Follower) endedTasks(c *container) (ended []ledger.Entry) {
	for _, task := range c.log.Ended() {
		if task.Last.Before(c.countsFrom) {
			continue
		}
		if f.failed.IsRetry(task) {
			task.Retries = 1
		}
		ended = append(ended, task.Entry)
	}
	return ended
}

func endOf(c *container, dirs Dirs) ledger.Entry {
	entry := c.log.Described()
	switch {
	case entry.Cause == ledger.ExitCode, entry.Cause == ledger.Signal:
		return yarnlog.WithOutput(entry, containerlog.ReadOutput(dirs.Log, c.files.Container))
	case !entry.Cause.IsFailure() && !c.files.Found:
		entry.Inconclusive = true
	}
	return entry
}
