package zk

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	rmIDField      = 2  // of ActiveRMInfoProto
	sequenceDigits = 10 // that ZooKeeper appends to a sequential znode's name
	maxRMIDBytes   = 256
)

// ElectionLock says who has won the election of the active ResourceManager.
type ElectionLock struct {
	Holder  string // a ResourceManager's id; empty if nobody holds the lock
	Curator bool   // it is the Curator elector's
	// Changes counts how often a lock was taken or given up. It is 0 if that is unknown.
	Changes int32
}

// ElectionLock reads the lock below the cluster's election path, for either of YARN's electors.
func (s *Store) ElectionLock(ctx context.Context, electionPath string) (lock ElectionLock, err error) {
	server, err := s.answeringServer()
	if err != nil {
		return lock, err
	}
	dir := path.Join(s.chroot, electionPath)
	err = server.do(ctx, func(session *session) error {
		election, err := session.stat(ctx, dir)
		if err != nil {
			return err
		}
		lock.Changes = election.ChildVersion
		names, _, err := session.children(ctx, dir)
		if err != nil {
			return err
		}
		name := lockAmong(names)
		if name == "" {
			return nil
		}
		data, err := session.data(ctx, path.Join(dir, name))
		lock.Curator = name != hadoopLock
		if !lock.Curator {
			data = protoField(data, rmIDField)
		}
		lock.Holder = string(data[:min(len(data), maxRMIDBytes)])
		return err
	})
	if errors.Is(err, ErrNoNode) {
		return ElectionLock{Changes: lock.Changes}, nil
	}
	return lock, err
}

const hadoopLock = "ActiveStandbyElectorLock"

// lockAmong picks Hadoop's own lock, or else the first in Curator's line of candidates.
func lockAmong(names []string) string {
	if slices.Contains(names, hadoopLock) {
		return hadoopLock
	}
	candidates := slices.DeleteFunc(names, func(name string) bool {
		isLatch, _ := path.Match("*latch-??????????", name) // the pattern is valid
		return !isLatch
	})
	if len(candidates) == 0 {
		return ""
	}
	return slices.MinFunc(candidates, func(a, b string) int { return cmp.Compare(a[len(a)-sequenceDigits:], b[len(b)-sequenceDigits:]) })
}

// protoField returns nil unless the message has such a field of bytes.
func protoField(message []byte, want protowire.Number) []byte {
	for {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return nil
		}
		if number == want && kind == protowire.BytesType {
			value, _ := protowire.ConsumeBytes(message[protowire.SizeTag(number):])
			return value
		}
		message = message[length:]
	}
}
