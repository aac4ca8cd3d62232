package work

// FailedApplications has the user of each application that has failed in the last minutes, by its id. It may be called on nil.
func (w *Waiting) FailedApplications() map[string]string {
	if w == nil {
		return nil
	}
	users := map[string]string{}
	for _, app := range w.failures {
		if id := applicationIDs.FindString(app.ID); id != "" { // a submission that was refused at once has none
			users[id] = app.User
		}
	}
	return users
}
