package compare

import (
	"cmp"
	"slices"
)

const maxFailing = 10

// Application is one whose containers fail.
type Application struct {
	ID, User string
	// How is what has happened to one of those that failed.
	How                string
	Failed, Containers int
	// Reached counts the workers that have run it. FailsOn has the positions of those with a failure, the most first.
	Reached int
	FailsOn []int
}

func (f *fleet) failingApplications() []Application {
	var worst []*application
	for _, app := range f.applications {
		if app.all.failed > 0 {
			worst = append(worst, app)
		}
	}
	slices.SortFunc(worst, func(a, b *application) int {
		return cmp.Or(cmp.Compare(b.all.failed, a.all.failed), cmp.Compare(a.id, b.id))
	})
	var list []Application
	for _, app := range worst[:min(len(worst), maxFailing)] {
		list = append(list, f.describe(app))
	}
	return list
}

func (f *fleet) describe(app *application) Application {
	listed := Application{ID: app.id, User: app.user, Failed: app.all.failed, Containers: app.all.total()}
	failedOn := map[int]int{}
	for i := range f.workers {
		var here tally
		for b := range f.batches(&f.workers[i]) {
			if b.Application != app.id {
				continue
			}
			here.add(b)
			if b.How != "" {
				listed.How = b.How
			}
		}
		listed.Reached += min(1, here.total())
		if here.failed > 0 {
			listed.FailsOn, failedOn[i] = append(listed.FailsOn, i), here.failed
		}
	}
	slices.SortStableFunc(listed.FailsOn, func(a, b int) int { return cmp.Compare(failedOn[b], failedOn[a]) })
	return listed
}
