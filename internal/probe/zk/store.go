package zk

import (
	"context"
	"errors"
	"path"
	"strconv"
	"sync"

	"yarn_health_exporter/internal/auth"
)

const (
	applicationsNode = "RMAppRoot"
	maxSplitIndex    = 4
)

// RequestOverhead is room for what a write carries besides its data: paths, ACLs and the fencing lock.
const RequestOverhead = 1024

var errNoServer = errors.New("no ZooKeeper server answers")

// Store is a ResourceManager's ZKRMStateStore, seen from outside. It is safe for concurrent use.
type Store struct {
	chroot, root string
	servers      []*server
}

// NewStore connects to nothing yet. parentPath is yarn.resourcemanager.zk-state-store.parent-path.
func NewStore(address Address, parentPath string, access Access, identity *auth.Identity) *Store {
	store := &Store{chroot: address.Chroot, root: path.Join(address.Chroot, parentPath, "ZKRMStateRoot")}
	for _, name := range address.Servers {
		store.servers = append(store.servers, &server{address: name, access: access, identity: identity})
	}
	return store
}

// Close ends the sessions.
func (s *Store) Close(ctx context.Context) {
	for _, server := range s.servers {
		server.hangUp(ctx)
	}
}

// Count is a number that ZooKeeper keeps, or the reason why it could not be read.
type Count struct {
	Value int64
	Err   error
}

// Reading is what one server says.
type Reading struct {
	Server     string
	Commits    Count // writes that the store has committed; Answered(Commits.Err) says whether the server is up
	Epoch      Count // activations of a ResourceManager after the first
	Reconnects Count // sessions that any client has resumed on this server
}

// Read asks every server at once. With thorough it opens new sessions, which tests the ensemble:
// without a quorum, no server accepts a new session.
func (s *Store) Read(ctx context.Context, thorough bool) []Reading {
	readings := make([]Reading, len(s.servers))
	var group sync.WaitGroup
	for i, server := range s.servers {
		group.Go(func() { readings[i] = s.read(ctx, server, thorough) })
	}
	group.Wait()
	return readings
}

func (s *Store) read(ctx context.Context, server *server, thorough bool) Reading {
	if thorough {
		server.hangUp(ctx)
	}
	root, err := server.stat(ctx, s.root)
	if !Answered(err) {
		return Reading{server.address, Count{Err: err}, Count{Err: err}, Count{Err: err}}
	}
	// Every write creates and deletes the fencing lock below the root. The 32-bit version may have wrapped.
	reading := Reading{Server: server.address, Commits: Count{int64(uint32(root.ChildVersion) / 2), err}}
	epoch, err := server.stat(ctx, path.Join(s.root, "EpochNode"))
	reading.Epoch = Count{int64(epoch.Version), err}
	reading.Reconnects.Value, reading.Reconnects.Err = server.reconnects(ctx)
	return reading
}

func (s *Store) answeringServer() (*server, error) {
	for _, server := range s.servers {
		if server.up.Load() {
			return server, nil
		}
	}
	return nil, errNoServer
}

// Znode is the metadata of an application's or attempt's znode. Its data holds credentials, and is never read.
type Znode struct {
	Bytes   int64
	Updated bool // it was written again after its creation
}

// Znode finds an application's znode, or with an attempt that attempt's, in whichever layout it lies.
func (s *Store) Znode(ctx context.Context, application, attempt string) (Znode, error) {
	server, err := s.answeringServer()
	if err != nil {
		return Znode{}, err
	}
	for split := 0; split <= min(maxSplitIndex, len(application)); split++ {
		node := application
		if cut := len(application) - split; split > 0 {
			node = path.Join("HIERARCHIES", strconv.Itoa(split), application[:cut], application[cut:])
		}
		found, err := server.stat(ctx, path.Join(s.root, applicationsNode, node, attempt))
		if !errors.Is(err, ErrNoNode) {
			return Znode{int64(found.DataLength), found.Version > 0}, err
		}
	}
	return Znode{}, ErrNoNode
}
