package stack

import (
	"errors"
	"os/exec"
)

// Programs holds the paths of the two servers that Start runs.
type Programs struct {
	Prometheus, Alertmanager string
}

// FindPrograms looks for both on PATH.
func FindPrograms() (Programs, error) {
	prometheus, prometheusErr := exec.LookPath("prometheus")
	alertmanager, alertmanagerErr := exec.LookPath("alertmanager")
	if alertmanagerErr != nil {
		// Debian installs it under this name.
		if path, err := exec.LookPath("prometheus-alertmanager"); err == nil {
			alertmanager, alertmanagerErr = path, nil
		}
	}
	return Programs{prometheus, alertmanager}, errors.Join(prometheusErr, alertmanagerErr)
}
