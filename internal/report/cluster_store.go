package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"yarn_health_exporter/internal/cluster/ha"
	"yarn_health_exporter/internal/cluster/stall"
)

// Suspect is nil unless the store is stalled, or was when the last ResourceManager stepped down.
func (c Cluster) Suspect() *stall.Suspect { return c.Store.Suspect() }

// SuspectTitle says which of the two it is.
func (c Cluster) SuspectTitle() string {
	if c.Store.Writes == nil {
		return "Suspect of the last stall"
	}
	return "Suspect"
}

// Confirmation says how far the suspect can be trusted.
func (c Cluster) Confirmation() string {
	if c.Suspect().Confirmed {
		return "confirmed"
	}
	return "NOT confirmed"
}

func (t *text) suspect(c Cluster) {
	if suspect := c.Suspect(); suspect != nil {
		t.heading(c.SuspectTitle())
		t.linef("  %s of user %s, %s: %s", suspect.Application, suspect.User, c.Confirmation(), suspect.Reason)
		t.linef("  attempt %s, ApplicationMaster host %s, container %s",
			cmp.Or(suspect.Attempt, "none"), cmp.Or(suspect.AMHost, "none"), cmp.Or(suspect.AMContainer, "none"))
	}
}

// hasStore goes by the ResourceManagers that answer. Without one, it goes by whether there is a ZooKeeper to hold a store.
func (c Cluster) hasStore() bool {
	answering, _ := split(c.ResourceManagers, func(rm ha.ResourceManager) bool { return rm.Info != nil })
	if len(answering) == 0 {
		return len(c.ZooKeeper) > 0
	}
	return slices.ContainsFunc(answering, func(rm ha.ResourceManager) bool { return rm.Info.StateStore != "NullRMStateStore" })
}

// StoreLines puts the state store in words, if there is one.
func (c Cluster) StoreLines() (lines []string) {
	if !c.hasStore() {
		return nil
	}
	linef := func(format string, args ...any) {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
	store := c.Store
	switch writes := store.Writes; {
	case writes != nil && writes.OldestPendingSeconds > 0:
		linef("The oldest pending write has waited %.0f s.", writes.OldestPendingSeconds)
		if writes.Unchecked > 0 {
			linef("Unfinished applications not asked about since the store fell quiet: %d.", writes.Unchecked)
		}
	case writes != nil:
		linef("No write is seen waiting.")
	}
	if store.NewSaving != nil && *store.NewSaving > 0 {
		linef("Applications in NEW_SAVING: %d", *store.NewSaving)
	}
	if largest := store.Largest; largest != nil {
		linef("Largest application znode: %s of %s %s", bytesText(largest.Znode.Bytes), bytesText(store.MaxBuffer), parenthesised(largest.Znode.Path))
		linef("Largest listing: %s of %s %s", bytesText(largest.Listing.Bytes), bytesText(store.ListingLimit), parenthesised(largest.Listing.Path))
	}
	var missing []string
	for _, signal := range store.Missing {
		if signal.Cause != "other_store" { // ZooKeeper's signals are not missed for a store that is elsewhere
			missing = append(missing, signal.Signal+" "+parenthesised(signal.Cause))
		}
	}
	if len(missing) > 0 {
		linef("Missing signals: %s", strings.Join(missing, ", "))
	}
	return lines
}

// ZooKeeperLines stand apart from the store's, as the election needs ZooKeeper without one.
func (c Cluster) ZooKeeperLines() (lines []string) {
	for _, server := range c.ZooKeeper {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s: %s %s", server.Address, either(server.Up, "up", "down", "unknown"), parenthesised(server.Error))))
	}
	return lines
}
