//go:build e2e

package lab

import (
	_ "embed" // for Master.java
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Oversized is a number of characters that ZooKeeper refuses by default.
const Oversized = 2_200_000

//go:embed java/Master.java
var masterSource string

func (ha *HA) activeURL(t testing.TB) string {
	t.Helper()
	active, _ := ha.Active(t)
	return HAURL(active)
}

func (ha *HA) submit(t testing.TB, user, command string, unmanaged bool) string {
	t.Helper()
	return Job{User: user, Command: command, unmanaged: unmanaged}.Submit(t, ha.activeURL(t))
}

// Submit adds an application that runs nothing and stays ACCEPTED, or NEW_SAVING in a stall. It returns the id.
func (ha *HA) Submit(t testing.TB, user string) string {
	t.Helper()
	return ha.submit(t, user, "true", true)
}

// SubmitOversized stalls the store with a submission that passes the ResourceManager's guard but not ZooKeeper's limit.
// That gap is a few hundred bytes by default, so run ZooKeeper with a -Djute.maxbuffer well below size, and size below 1 MB.
func (ha *HA) SubmitOversized(t testing.TB, user string, size int) string {
	t.Helper()
	return ha.submit(t, user, strings.Repeat("x", size), true)
}

// Kill asks for an application's end. A message of Oversized characters stalls the store until the next failover,
// with no NodeManager or ApplicationMaster needed.
func (ha *HA) Kill(t testing.TB, id, user string, messageSize int) {
	t.Helper()
	send(t, http.MethodPut, ha.activeURL(t), "/"+id+"/state", user, fmt.Appendf(nil, `{"state":"KILLED","diagnostics":%q}`, strings.Repeat("x", messageSize)))
}

// AwaitState waits until an application has the internal state.
func (ha *HA) AwaitState(t testing.TB, id, state string) {
	t.Helper()
	Eventually(t, id+" to be "+state, func() error {
		reply, err := GetJSON[struct{ State string }](ha.activeURL(t) + "/ws/v1/cluster/apps/" + id + "/state")
		if err == nil && reply.State != state {
			err = fmt.Errorf("it is %s", reply.State)
		}
		return err
	})
}

// Master is a running ApplicationMaster of the user User.
type Master struct {
	Application string
	dir         string
}

// ManagedMaster runs an ApplicationMaster in a container, which needs a NodeManager, and waits until it has registered.
func (ha *HA) ManagedMaster(t testing.TB) *Master {
	t.Helper()
	m, h := &Master{dir: ha.Hadoop.compile(t, "Master", masterSource)}, ha.Hadoop
	m.Application = ha.submit(t, User, fmt.Sprintf("%s/bin/java %s -cp '%s:%s:%s' Master %[4]s >%[4]s/output.log 2>&1",
		h.JavaHome, strings.Join(h.JVMFlags(), " "), ha.ConfDir, m.dir, h.Classpath()), false)
	ha.AwaitState(t, m.Application, "RUNNING")
	return m
}

// UnmanagedMaster runs an ApplicationMaster outside the cluster, after some bystanders that stay RUNNING, and waits until it has registered.
func (ha *HA) UnmanagedMaster(t testing.TB, bystanders int) *Master {
	t.Helper()
	m := &Master{dir: ha.Hadoop.compile(t, "Master", masterSource)}
	process := ha.Hadoop.Java(t, "Master", JVM{ConfDir: ha.ConfDir, Classpath: []string{m.dir}, Args: []string{m.dir, strconv.Itoa(bystanders)}})
	process.Until(t, "the ApplicationMaster to register", func() error {
		id, err := os.ReadFile(filepath.Join(m.dir, "registered"))
		m.Application = string(id)
		return err
	})
	ha.AwaitState(t, m.Application, "RUNNING")
	return m
}

// Finish makes the ApplicationMaster unregister with so many characters of state. Oversized stalls the store,
// and a managed one does so again after each failover.
func (m *Master) Finish(t testing.TB, size int) {
	t.Helper()
	WriteFile(t, m.dir, "finish.new", strconv.Itoa(size), 0o644)
	Must(t, os.Rename(filepath.Join(m.dir, "finish.new"), filepath.Join(m.dir, "finish")))
}

// Kill ends the ApplicationMaster's process without a word to the ResourceManager.
func (m *Master) Kill(t testing.TB) {
	t.Helper()
	WriteFile(t, m.dir, "halt", "", 0o644)
}
