package zk

import (
	"context"
	"errors"
	"path"
	"strings"

	"golang.org/x/time/rate"
)

const (
	// walkRequestsPerSecond keeps a walk from being a load on ZooKeeper.
	walkRequestsPerSecond = 200
	listingEntryBytes     = 34 // an application id and its length
	maxDepth              = 6  // RMAppRoot/HIERARCHIES/k/head/tail/attempt
)

// Largest is the biggest thing of a kind in the store.
type Largest struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// Sizes holds the znode and the listing that come closest to jute.maxbuffer.
type Sizes struct {
	Znode   Largest `json:"znode"`   // an application's or attempt's data
	Listing Largest `json:"listing"` // the reply that names a znode's children
}

// Walk measures the whole store at a gentle pace.
func (s *Store) Walk(ctx context.Context) (Sizes, error) {
	w := walk{store: s, pace: rate.NewLimiter(walkRequestsPerSecond, 1)}
	err := w.visit(ctx, s.root, 0)
	return w.sizes, err
}

type walk struct {
	store *Store
	pace  *rate.Limiter
	sizes Sizes
}

func (w *walk) request(ctx context.Context, request func(*session) error) error {
	if err := w.pace.Wait(ctx); err != nil {
		return err
	}
	server, err := w.store.answeringServer()
	if err != nil {
		return err
	}
	return server.do(ctx, request)
}

func (w *walk) visit(ctx context.Context, node string, depth int) error {
	var found stat
	if err := w.request(ctx, func(s *session) (err error) {
		found, err = s.stat(ctx, node)
		return err
	}); err != nil {
		return err
	}
	if strings.HasPrefix(node, path.Join(w.store.root, applicationsNode)+"/") {
		w.sizes.Znode.consider(node, int64(found.DataLength))
	}
	if found.NumChildren == 0 || depth == maxDepth {
		return nil
	}
	// A listing too large to fetch is far past any usual jute.maxbuffer, so an estimate of its size is enough.
	if estimate := int64(found.NumChildren) * listingEntryBytes; estimate > maxReplyBytes/2 {
		w.sizes.Listing.consider(node, estimate)
		return nil
	}
	var names []string
	var replyBytes int64
	if err := w.request(ctx, func(s *session) (err error) {
		names, replyBytes, err = s.children(ctx, node)
		return err
	}); err != nil {
		return err
	}
	w.sizes.Listing.consider(node, replyBytes)
	for _, name := range names {
		if strings.HasPrefix(name, "RMDelegationToken_") || strings.HasPrefix(name, "DelegationKey_") {
			continue // there are many of these, and none is large
		}
		if err := w.visit(ctx, node+"/"+name, depth+1); err != nil && !errors.Is(err, ErrNoNode) {
			return err
		}
	}
	return nil
}

func (l *Largest) consider(node string, size int64) {
	if size > l.Bytes {
		*l = Largest{node, size}
	}
}
