package api

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"
)

const (
	// logEndBytes is enough for the stack traces of several failed transitions to active.
	logEndBytes   = 256 << 10
	maxStackBytes = 8 << 20
)

// Heartbeats returns how many NodeManagers' heartbeats have arrived, or nil if no bean counts them.
func (r ResourceManager) Heartbeats(ctx context.Context) (*int64, error) {
	type bean struct{ NodeHeartbeatNumOps *int64 }
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, "Hadoop:service=ResourceManager,name=RpcDetailedActivityForPort*")
	for _, b := range beans {
		if b.NodeHeartbeatNumOps != nil && *b.NodeHeartbeatNumOps > 0 {
			return b.NodeHeartbeatNumOps, nil
		}
	}
	return nil, err
}

// SchedulerBeans returns the bean names to try with NodeUpdates. The first matches the CapacityScheduler, and any scheduler from Hadoop 3.4.
// The second matches the FairScheduler.
func SchedulerBeans() []string { return []string{"*Scheduler*", "FSOpDurations"} }

// NodeUpdates returns how many heartbeats the scheduler has handled, or nil if no bean of that name counts them.
// If several counters match, it returns their mean.
func (r ResourceManager) NodeUpdates(ctx context.Context, name string) (*int64, error) {
	type bean struct {
		Capacity *int64 `json:"NodeUpdateNumOps"`
		Fair     *int64 `json:"NodeUpdateCallNumOps"`
		Any      *int64 `json:"NODE_UPDATE_event_count"`
	}
	beans, err := queryBeans[bean](ctx, r.Client, r.Endpoint, "Hadoop:service=ResourceManager,name="+name)
	var sum, counters int64
	for _, b := range beans {
		for _, count := range []*int64{b.Capacity, b.Fair, b.Any} {
			if count != nil {
				sum, counters = sum+*count, counters+1
			}
		}
	}
	if counters == 0 {
		return nil, err
	}
	return new(sum / counters), nil
}

// Thread is one thread in a stack dump. Frames has the innermost frame first.
type Thread struct {
	Name, State string
	Frames      []string
}

var threadHeader = regexp.MustCompile(`^Thread \d+ \((.*)\):$`)

// Threads reads /stacks. The ResourceManager also writes the whole dump to its log.
func (r ResourceManager) Threads(ctx context.Context) (threads []Thread, err error) {
	err = r.Client.Get(ctx, r.Endpoint, "/stacks", maxStackBytes, func(body io.Reader) error {
		lines := bufio.NewScanner(body)
		for lines.Scan() {
			line, last := lines.Text(), len(threads)-1
			if match := threadHeader.FindStringSubmatch(line); match != nil {
				threads = append(threads, Thread{Name: match[1]})
			} else if state, isState := strings.CutPrefix(line, "  State: "); isState && last >= 0 {
				threads[last].State = state
			} else if frame, isFrame := strings.CutPrefix(line, "    "); isFrame && last >= 0 {
				threads[last].Frames = append(threads[last].Frames, frame)
			}
		}
		if len(threads) == 0 {
			return errors.New("it lists no thread")
		}
		return lines.Err()
	})
	return threads, err
}

var logLink = regexp.MustCompile(`(?i)href="/logs/([\w.-]*resourcemanager[\w.-]*\.log(?:\.out)?)"`)

// LogName finds the ResourceManager's log file in the listing of /logs. Before Hadoop 3, a standby does not show its system properties.
func (r ResourceManager) LogName(ctx context.Context) (name string, err error) {
	err = r.Client.Get(ctx, r.Endpoint, "/logs/", maxSmallReplyBytes, func(body io.Reader) error {
		listing, err := io.ReadAll(body)
		for _, link := range logLink.FindAllStringSubmatch(string(listing), -1) {
			if !strings.Contains(link[1], "audit") {
				name = link[1]
				return nil
			}
		}
		return cmp.Or(err, errors.New("it lists no ResourceManager log file"))
	})
	return name, err
}

// LogEnd reads the end of a file in /logs.
func (r ResourceManager) LogEnd(ctx context.Context, name string) (text string, err error) {
	err = r.Client.GetEnd(ctx, r.Endpoint, "/logs/"+url.PathEscape(name), logEndBytes, func(body io.Reader) error {
		read, err := io.ReadAll(body)
		text = string(read)
		return err
	})
	return text, err
}
