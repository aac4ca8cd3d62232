package cluster

import (
	"fmt"
	"slices"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe/zk"
)

// NoActive says why no ResourceManager takes over, although one is up.
type NoActive struct {
	Cause           string `json:"cause"` // election_lock or write_size
	ResourceManager string `json:"rm_id"`
	Evidence        string `json:"evidence"`
	NextStep        string `json:"next_step"`
}

// vacancy is what is read only while no ResourceManager is active.
type vacancy struct {
	lock  zk.ElectionLock
	pools []*api.BufferPool // by ResourceManager
}

// vacancy ignores errors: what it cannot read leaves the lack of an active unexplained, and nothing else.
func (p *probes) vacancy(electionPath string, managers []ResourceManager) (vacancy, error) {
	v := vacancy{pools: make([]*api.BufferPool, len(managers))}
	if p.store != nil && electionPath != "" {
		v.lock, _ = p.store.ElectionLock(p.ctx, electionPath)
	}
	for i, rm := range managers {
		if rm.standsBy() {
			v.pools[i], _ = ask(p, question{target{index: i}, apiJMX, "BufferPool"}, unlessRedirected(api.ResourceManager.BufferPool))
		}
	}
	return v, nil
}

func (rm ResourceManager) standsBy() bool { return rm.Info != nil && rm.Info.HAState == "STANDBY" }

// isVacant reports whether a standby is up, and none is active.
func (s *state) isVacant() bool {
	count, known := s.Active()
	return known && count == 0 && slices.ContainsFunc(s.ResourceManagers, ResourceManager.standsBy)
}

func (s *state) afterVacancy(r result[vacancy]) {
	lock := r.value.lock
	s.NoActive = nil
	if healthy := s.ensemble.healthy; healthy != nil && !*healthy {
		return
	}
	for i, rm := range s.ResourceManagers {
		switch pool := r.value.pools[i]; {
		// Only the Curator elector shares the store's connection, and so loses the election to a refused write.
		case pool != nil && stall.HoldsLargeWrite(*pool, s.Store.MaxBuffer) && (lock.Curator || s.settings.Store.CuratorElector) && s.poolShowsWrites(rm):
			s.NoActive = &NoActive{
				string(stall.WriteSize), rm.ID,
				fmt.Sprintf("ResourceManager %s holds a write larger than ZooKeeper takes. With the Curator elector that costs it the election, and it cannot finish stepping down.", rm.ID),
				findCulprit(rm.ID),
			}
			return
		// The lock of a ResourceManager that is down ends with its session.
		case rm.ID == lock.Holder && rm.standsBy():
			s.NoActive = &NoActive{
				"election_lock", rm.ID,
				fmt.Sprintf("ResourceManager %s is in standby but still holds the election lock, so no other takes over. "+
					"It was forced to standby, or is still taking over.", rm.ID),
				fmt.Sprintf("Unless its log shows that it is still recovering applications, run `yarn rmadmin -transitionToActive --forcemanual %s`, or restart it.", rm.ID),
			}
			if lock.Curator && pool == nil {
				s.NoActive.Evidence += " With the Curator elector an oversized write does the same, and its /jmx, which would show that, cannot be read."
				s.NoActive.NextStep = findCulprit(rm.ID) + " If there is no such line: " + s.NoActive.NextStep
			}
		}
	}
}

func findCulprit(id string) string {
	return fmt.Sprintf(`In the log of %s, the last application that was stored or updated before "relinquish leadership" is the culprit. `+
		"Kill its ApplicationMaster's process if it has one, then restart %[1]s.", id)
}
