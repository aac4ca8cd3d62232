package cluster

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/hadoop/api"
	"yarn_health_exporter/internal/hadoop/yarnlog"
)

const (
	// rejectionTime is how long a rejection counts, and maxRejections how many do.
	rejectionTime, maxRejections = 10 * time.Minute, 200
	// leastSubmissions are more than two people's tries.
	leastSubmissions = 5
	// submissionTime is far more than a submission takes to reach the scheduler.
	submissionTime = time.Minute
)

var (
	// masterFailed is how the diagnostics begin once a master has had its turn. One that could not even be launched has not.
	masterFailed = regexp.MustCompile(`^(Unmanaged a|A)pplication \S+ failed (\d+ times|due to)`)
	// usersMistake fails on a sound cluster too, and users share their recipes.
	usersMistake = regexp.MustCompile(`(?i)unknown queue|(non-|not a )leaf queue|cannot submit applications to queue|placement|maximum allowed size|illegal queue name|` +
		`invalid resource request|does not have (permission|privilege)|renewer \S+ |token .*(is expired|can't be found in cache)`)
	// deadRenewer is no user's doing.
	deadRenewer = regexp.MustCompile(`^Timer already cancelled`)
	// refusalClass is the ResourceManager's fixed words for a refusal. They say why, and have nothing that a user wrote.
	refusalClass = regexp.MustCompile(`(?i)unknown queue|(non-|not a )leaf queue|cannot submit applications to queue|rejected by (queue )?placement|exceeds the maximum allowed size|` +
		`illegal queue name|invalid resource request|does not have (permission|privilege)|is STOPPED|cannot accept submission|` +
		`Failed to renew token|Timer already cancelled|Error launching`)
	letters = regexp.MustCompile(`\pL+`)
)

// isRejection reports whether a FAILED application never got as far as a running master.
func isRejection(app api.App) bool {
	return app.Launched.IsZero() && (!masterFailed.MatchString(app.Diagnostics) || strings.Contains(app.Diagnostics, "due to Error launching"))
}

// withRejections keeps the oldest first. The failed ones were listed for the time from since to now, which dates those whose own times are hidden from us.
func withRejections(known, failed []api.App, since, now time.Time) []api.App {
	known = slices.DeleteFunc(slices.Clone(known), func(app api.App) bool { return now.Sub(app.Finished) > rejectionTime })
	for _, app := range failed {
		if isRejection(app) && !slices.ContainsFunc(known, func(old api.App) bool { return old.ID == app.ID }) {
			app.Started, app.Finished = cmp.Or(app.Started, since), cmp.Or(app.Finished, now)
			known = append(known, app)
		}
	}
	slices.SortStableFunc(known, func(a, b api.App) int { return a.Finished.Compare(b.Finished) })
	return known[max(0, len(known)-maxRejections):]
}

// rejectedAlike is the most that have one reason. A fault of the cluster goes before users' mistakes, however many those are.
func rejectedAlike(rejections []api.App) (worst []api.App) {
	groups := map[string][]api.App{}
	for _, app := range rejections {
		reason := reasonOf(app)
		groups[reason] = append(groups[reason], app)
		if group := groups[reason]; cmp.Or(rankOf(group)-rankOf(worst), len(group)-len(worst)) > 0 {
			worst = group
		}
	}
	return worst
}

// reasonOf is the start of the diagnostics, without ids, figures and the user's name.
func reasonOf(app api.App) string {
	const enoughWords = 12
	name := letters.FindAllString(app.User, -1)
	words := slices.DeleteFunc(letters.FindAllString(app.Diagnostics, -1), func(word string) bool { return slices.Contains(name, word) })
	return strings.Join(words[:min(len(words), enoughWords)], " ")
}

// rankOf is 2 for rejections that cannot be one user's or one recipe's fault, 1 for as many that can, and 0 for a few.
func rankOf(alike []api.App) int {
	switch {
	case len(alike) < leastSubmissions:
		return 0
	case deadRenewer.MatchString(alike[0].Diagnostics), len(usersOf(alike)) > 1 && !usersMistake.MatchString(alike[0].Diagnostics):
		return 2
	}
	return 1
}

func usersOf(apps []api.App) (users []string) {
	for _, app := range apps {
		users = append(users, app.User)
	}
	slices.Sort(users)
	return slices.Compact(users)
}

func whose(apps []api.App) string {
	if users := usersOf(apps); len(users) > 2 {
		return fmt.Sprintf("of %d users", len(users))
	}
	return "of " + strings.Join(usersOf(apps), " and ")
}

// unscheduled has those that have not reached the scheduler in time, the oldest first. NEW_SAVING is the state store's matter.
func (w *Waiting) unscheduled() []api.App {
	return slices.DeleteFunc(slices.Clone(w.sample), func(app api.App) bool {
		return app.State == api.Accepted || app.State == api.NewSaving || app.Age() < submissionTime
	})
}

// lastFew has the latest submissions that are enough for a proof.
func lastFew(apps []api.App) []api.App { return apps[max(0, len(apps)-leastSubmissions):] }

func submissionsRejected(f Facts) *condition.Condition {
	if f.Waiting == nil {
		return nil
	}
	alike := rejectedAlike(f.Waiting.rejections)
	rank := rankOf(alike)
	// One user's mistakes are no news while others' work gets through.
	if rank == 0 || rank == 1 && f.Waiting.acceptedSinceRejections {
		return nil
	}
	latest := alike[len(alike)-1]
	cond := &condition.Condition{
		Blocks: rank == 2 && !f.Waiting.acceptedSinceRejections, Since: alike[0].Finished, Cause: whose(alike),
		Summary: fmt.Sprintf("%d submissions %s have failed before a master ran", len(alike), whose(alike)),
		Quotes:  quoteRejections(alike, f.activeManager().log),
		Cure:    "fix what is quoted; this clears when another application is accepted, or after 10 minutes without such a failure",
	}
	switch {
	case rank == 1:
		cond.Cure = "submit a job that is known to work, as it may be these submissions' own fault; if that fails too, " + cond.Cure
	case deadRenewer.MatchString(latest.Diagnostics):
		cond.Cure = "the token renewer's timer has died, and only a restart of the active ResourceManager brings it back"
	}
	if rank == 2 && !cond.Blocks {
		cond.Summary += ", while others are accepted"
		cond.Cause += " and others"
	}
	return cond
}

// quoteRejections has the latest one's diagnostics, and what the log says is behind them. Others may read those only if two users' are alike.
func quoteRejections(alike []api.App, log logReading) []condition.Quote {
	latest := alike[len(alike)-1]
	diagnostics := yarnlog.QuoteDiagnostics(latest.Finished, latest.Diagnostics)
	causes := log.CauseOf(latest.Diagnostics)
	ofOthers := slices.DeleteFunc(slices.Clone(alike), func(app api.App) bool { return app.User == latest.User })
	forOthers := condition.Quote.Masked
	if len(ofOthers) > 0 {
		other := ofOthers[len(ofOthers)-1]
		diagnostics = diagnostics.SharedWith(yarnlog.QuoteDiagnostics(other.Finished, other.Diagnostics).Text)
	} else {
		forOthers = condition.Quote.OfOneUser
		diagnostics = diagnostics.OfOneUser()
		diagnostics.Text = cmp.Or(refusalClass.FindString(latest.Diagnostics), diagnostics.Text)
	}
	quotes := []condition.Quote{diagnostics}
	for _, cause := range causes {
		quotes = append(quotes, forOthers(cause))
	}
	return append(quotes, log.ThreadDeath()...)
}

func submissionsWait(f Facts) *condition.Condition {
	if f.Waiting == nil || f.storeIsStalled() || schedulerStuck(f) != nil {
		return nil
	}
	waiting := f.Waiting.unscheduled()
	if len(waiting) == 0 {
		return nil
	}
	oldest := waiting[0]
	cure := "save the active ResourceManager's /stacks page, then restart it"
	if oldest.State == api.New {
		cure = "an application is NEW while its tokens are renewed: check that the ResourceManager reaches the NameNode, KMS or timeline server that issued them; " +
			"if they are sound, " + cure
	}
	return &condition.Condition{
		Blocks: rankOf(waiting) == 2 && !f.Waiting.acceptedSinceWaiting, Since: oldest.Started, Cause: oldest.State + " " + whose(waiting), Cure: cure,
		Summary: fmt.Sprintf("submissions %s do not reach the scheduler: %d wait, and %s has been %s for %s",
			whose(waiting), len(waiting), oldest.ID, oldest.State, oldest.Age().Round(time.Second)),
	}
}
