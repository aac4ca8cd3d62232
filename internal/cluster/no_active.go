package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/cluster/stall"
	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/probe/zk"
)

// NoActive says why no ResourceManager takes over, although one is up.
type NoActive struct {
	Cause           string `json:"cause"` // takeover_fails, election_lock or write_size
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

// vacancyHistory is what the polls have seen since the last active.
type vacancyHistory struct {
	polls int
	last  vacancy
	// started is each standby's start time, which a takeover resets if it gets as far as the store.
	started map[string]time.Time
	// tries counts the takeovers since the last steady poll.
	tries int
	// isSteady is set if neither the lock nor a start time has moved since the poll before.
	isSteady, zooKeeperIsDown bool
}

func (s *state) afterVacancy(r result[vacancy]) {
	before, healthy := s.vacancy, s.ensemble.healthy
	next := vacancyHistory{polls: before.polls + 1, last: r.value, started: map[string]time.Time{}, tries: before.tries, zooKeeperIsDown: healthy != nil && !*healthy}
	for _, rm := range s.ResourceManagers {
		if !rm.standsBy() {
			continue
		}
		next.started[rm.ID] = rm.Info.Started
		if started, stoodBy := before.started[rm.ID]; stoodBy && !started.Equal(rm.Info.Started) {
			next.tries++
		}
	}
	if from, to := before.last.lock.Changes, r.value.lock.Changes; from > 0 && to > from { // each try takes the lock and gives it up
		next.tries = max(next.tries, before.tries+int(to-from)/2)
	}
	next.isSteady = before.polls > 0 && next.tries == before.tries && before.last.lock == r.value.lock
	if next.isSteady {
		next.tries = 0
	}
	s.vacancy = next
}

// explainVacancy finds the standby that is in the way.
func (s *state) explainVacancy() {
	s.NoActive = nil
	if s.vacancy.polls == 0 || s.vacancy.zooKeeperIsDown {
		return
	}
	lock := s.vacancy.last.lock
	var failing *NoActive
	for i, rm := range s.ResourceManagers {
		switch pool := s.vacancy.last.pools[i]; {
		// Only the Curator elector shares the store's connection, and so loses the election to a refused write.
		case pool != nil && stall.HoldsLargeWrite(*pool, s.Store.MaxBuffer) && (lock.Curator || s.settings.Store.CuratorElector) && s.poolShowsWrites(rm):
			s.NoActive = &NoActive{
				string(stall.WriteSize), rm.ID,
				fmt.Sprintf("ResourceManager %s holds a write larger than ZooKeeper takes. With the Curator elector that costs it the election, and it cannot finish stepping down.", rm.ID),
				findCulprit(rm.ID),
			}
			return
		// A takeover that succeeds looks like a try too, and so does a restart.
		case rm.standsBy() && (rm.log.FailedTakeover() != nil || failing == nil && s.vacancy.tries > 2):
			failing = &NoActive{
				takeoverFails, rm.ID, "Every takeover fails.",
				"Fix what the ResourceManagers' logs quote, on both hosts. A bad edit lies unread until the next election, so it may be an old one. Forcing one to active will not help.",
			}
		// The lock of a ResourceManager that is down ends with its session.
		case rm.ID == lock.Holder && rm.standsBy() && s.vacancy.isSteady:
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
	s.NoActive = cmp.Or(failing, s.NoActive)
}

const takeoverFails = "takeover_fails"

func noneActive(f Facts) *condition.Condition {
	if count, known := f.Active(); count > 0 || !known {
		return nil
	}
	cond := &condition.Condition{Blocks: true, Summary: "no ResourceManager is active", Cure: "read the ResourceManagers' logs for a failed start or takeover"}
	// One that is in the way says most, and then one that has died.
	for _, rm := range f.ResourceManagers {
		isInTheWay := f.NoActive != nil && f.NoActive.ResourceManager == rm.ID
		if quotes := rm.log.failure(); quotes != nil && (cond.Quotes == nil || isInTheWay) {
			cond.Quotes = quotes
		}
	}
	switch why := f.NoActive; {
	case why != nil && why.Cause == takeoverFails:
		cond.Summary, cond.Cure = cond.Summary+", as every takeover fails", why.NextStep
	case why != nil:
		cond.Summary, cond.Cure = cond.Summary+". "+strings.TrimSuffix(why.Evidence, "."), why.NextStep
	case f.vacancy.zooKeeperIsDown:
		cond.Summary, cond.Cure = cond.Summary+", as ZooKeeper grants no session", "restore ZooKeeper's quorum; a ResourceManager then takes over within seconds"
	case !slices.ContainsFunc(f.ResourceManagers, func(rm ResourceManager) bool { return !rm.isDown() }):
		cond.Summary, cond.Cure = "no ResourceManager answers", "fix what its log quotes, and start it; if it runs, this host is cut off from it"
	}
	return cond
}

func findCulprit(id string) string {
	return fmt.Sprintf(`In the log of %s, the last application that was stored or updated before "relinquish leadership" is the culprit. `+
		"Kill its ApplicationMaster's process if it has one, then restart %[1]s.", id)
}
