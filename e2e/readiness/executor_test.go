//go:build e2e

package readiness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

// standIn behaves as the real container-executor does, but changes no user. It prints its steps and its reason on stdout, and only a generic line on stderr.
// It announces the launch before it executes the script, with its streams closed, and passes the job's exit code through.
// Its %s is a fault, which may call fail with an exit code and a reason.
const standIn = `#!/bin/bash
case $1 in --*) exit 0;; esac
fail() { [ -z "$2" ] || echo "$2"; echo "Nonzero exit code=-1, error message='Unknown error code'" >&2; exit "$1"; }
makedir() { mkdir -p "$1" 2>/dev/null || fail "$2" "Can't create directory $1 - Permission denied"; }
user=$2 command=$3 application=$4 container=$5
echo "main : command provided $command"
echo "main : run as user is $1"
echo "main : requested yarn user is $user"
case $command in
  2) kill "-$5" -- "-$4" 2>/dev/null || exit 9; exit 0;;
  3) exit 0;;
esac
%s
if [ "$command" = 0 ]; then
  dir=$7/usercache/$user/appcache/$application
  makedir "$dir" 255; makedir "$8/$application/$container" 255
  cp "$6" "$dir" && cd "$dir" && exec "${@:9}"
fi
work=$6 script=$7 tokens=$8
[ "$9" = --http ] && shift
printf 'Getting exit code file...\nCreating script paths...\nWriting pid file...\nWriting to tmp file %%s.tmp\nCreating local dirs...\n' "$9"
makedir "$work" 35; makedir "${11}/$application/$container" 35
[ "$command" = 4 ] && { echo 'Launching docker container...'; fail 29 'sh: 1: /usr/bin/docker: not found'; }
cp "$tokens" "$work/container_tokens"; install -m 700 "$script" "$work/launch_container.sh"; cd "$work"
echo 'Launching container...'
[ -x launch_container.sh ] || fail 7
setsid ./launch_container.sh <&- >/dev/null 2>&1 &
echo $! >"$9"
wait $! 2>/dev/null || fail $?
`

// useExecutor runs the real LinuxContainerExecutor with the stand-in in place of its setuid binary.
func (w *worker) useExecutor(fault string) {
	w.Helper()
	path := lab.WriteFile(w, lab.Dir(w), "container-executor", fmt.Sprintf(standIn, fault), 0o755)
	w.site[nm+"container-executor.class"] = "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor"
	w.site[nm+"linux-container-executor.path"] = path
}

// runForUsers runs one application for each.
func (w *worker) runForUsers(command string, users ...string) {
	w.Helper()
	for _, user := range users {
		lab.Job{User: user, Command: command}.Run(w, 1)
	}
}

func TestExecutorIncidents(t *testing.T) {
	lab.Long(t)
	runIncidents(t, map[string]func(*worker){
		"jobs exit with the executor's codes": func(w *worker) {
			w.useExecutor("")
			w.start()
			w.job("alice", "true").Run(w, 1)
			for _, code := range []int{7, 27, 29} {
				w.runForUsers(fmt.Sprint("exit ", code), "alice", "bob", "carol")
			}
			w.expect(outcome{names: []string{"1 succeeded", "3 died with exit code 27"}})
			id := lab.Job{User: "bob", Command: "exit 22"}.Submit(w, lab.ResourceManagerURL)
			w.expect(outcome{blocks: []string{"unhealthy"}, exit: 2, names: []string{id + " of bob has exited with code 22", "unrecoverable exception"}})
		},
		"noexec": func(w *worker) {
			w.useExecutor("")
			w.start()
			exporter := lab.StartExporter(w)
			w.runForUsers("true", "alice")
			lab.Exec(w, "mount", "-o", "remount,noexec", w.localDir)
			w.runForUsers("true", "alice", "bob", "carol")
			w.expect(outcome{blocks: []string{cannotStart}, warns: []string{"noexec"}, names: []string{"noexec mount: " + w.localDir, "exit code: 7"}})
			w.awaitBlocked(exporter, cannotStart, "noexec")
			lab.Exec(w, "mount", "-o", "remount,exec", w.localDir)
			w.expectCured(exporter)
		},
		"it cannot create a directory": func(w *worker) {
			w.useExecutor("")
			w.start()
			exporter := lab.StartExporter(w)
			for _, user := range []string{"alice", "bob"} {
				lab.Must(w, os.Mkdir(filepath.Join(w.localDir, "usercache", user), 0o700))
			}
			w.runForUsers("true", "alice", "alice", "alice")
			w.expect(warned("containers_failing", "Can't create directory", "of alice"))
			w.runForUsers("true", "bob")
			w.awaitBlocked(exporter, cannotStart, "Permission denied")
			w.expect(outcome{blocks: []string{cannotStart}, names: []string{"Can't create directory " + w.localDir}, omits: []string{"Unknown error code"}})
		},
		"it finds no user": func(w *worker) {
			w.useExecutor(`fail 255 "User $user not found"`)
			w.start()
			exporter := lab.StartExporter(w)
			w.job("alice", "true").Run(w, 4)
			w.expect(warned("containers_failing", "User alice not found"))
			w.job("bob", "true").Run(w, 1)
			w.expect(blocked(cannotStart, "User bob not found"))
			w.awaitBlocked(exporter, cannotStart, "not found")
		},
		"cgroups": func(w *worker) {
			w.useExecutor(`fail 27 "Can't open file /sys/fs/cgroup/cpu/tasks as node manager - No such file or directory"`)
			w.start()
			lab.Job{User: "alice", Command: "true"}.Run(w, 12)
			w.expect(blocked(cannotStart, "12 containers in a row", "/sys/fs/cgroup/cpu/tasks"))
		},
		"Docker is missing": func(w *worker) {
			w.useExecutor("")
			w.site[nm+"runtime.linux.allowed-runtimes"], w.site[nm+"runtime.linux.docker.image-name"] = "default,docker", "centos"
			w.start()
			docker := func(user string) lab.Tasks {
				return lab.Tasks{User: user, Command: "true", Variable: "YARN_CONTAINER_RUNTIME_TYPE", Value: "docker"}
			}
			w.run(docker("alice"), docker("bob"), docker("carol"))
			w.expect(blocked(cannotStart, "/usr/bin/docker: not found"))
		},
		"its configuration is broken": func(w *worker) {
			w.useExecutor(`fail 24 'File container-executor.cfg must be owned by root'`)
			w.start()
			exporter := lab.StartExporter(w)
			w.runForUsers("true", "alice")
			const report = "Linux Container Executor reached unrecoverable exception"
			w.expect(outcome{blocks: []string{"unhealthy"}, exit: 2, names: []string{report, "must be owned by root"}, omits: []string{"has exited with code"}})
			m := w.awaitBlocked(exporter, "unhealthy", report)
			lab.Must(w, errors.Join(m.Is(0, "yarn_node_healthy"), m.Is(1, "yarn_node_unhealthy_cause", "cause", "exception")))
		},
	})
}
