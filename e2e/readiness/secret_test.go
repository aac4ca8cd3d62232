//go:build e2e

package readiness

import (
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

func TestAJobsPasswordIsNotServed(t *testing.T) {
	const password = "tigerlily"
	runIncidents(t, map[string]func(*worker){"of one user, and in a shared wrapper": func(w *worker) {
		w.start()
		exporter := lab.StartExporter(w)
		exporter.Await(w, 1, "yarn_node_ready")
		wrapper := lab.WriteFile(w, lab.Dir(w), "load", `#!/bin/sh
echo "subprocess.CalledProcessError: Command '['sqoop', '--connect', 'jdbc:oracle:thin:scott/`+password+`@db', '-w', '`+password+`']' returned non-zero exit status 1." >&2
exit 1`, 0o755)
		expectServed := func(quote string, omits ...string) {
			w.Helper()
			for _, route := range []string{"/", "/status.json", "/fleet.json", "/metrics"} {
				page := exporter.AwaitPage(w, route, quote)
				for _, word := range omits {
					if strings.Contains(page, word) {
						w.Errorf("%s has %q:\n%s", route, word, page)
					}
				}
			}
			if textfile := w.check("--output=prometheus").Stdout; strings.Contains(textfile, password) {
				w.Errorf("the textfile has the password:\n%s", textfile)
			}
		}

		w.job("alice", wrapper+" 2><LOG_DIR>/stderr").Run(w, 3)
		expectServed("CalledProcessError", password, "sqoop", "returned")
		w.expect(warned("containers_failing", "Command '['sqoop', '--connect'"))

		w.job("bob", wrapper+" 2><LOG_DIR>/stderr").Run(w, 1)
		expectServed("CalledProcessError: Command *** returned non-zero exit status 1", password, "scott")
	}})
}
