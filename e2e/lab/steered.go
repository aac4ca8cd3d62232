//go:build e2e

package lab

import (
	_ "embed" // for Steered.java
	"errors"
	"os"
	"path/filepath"
	"testing"
)

//go:embed java/Steered.java
var steeredSource string

// StartSteeredHA is StartHA with ResourceManagers that take orders. See Order.
func (h Hadoop) StartSteeredHA(t testing.TB, more Site) *HA {
	t.Helper()
	return h.startHA(t, more, h.compileSteered(t))
}

func (h Hadoop) compileSteered(t testing.TB) string {
	t.Helper()
	classes := h.compile(t, "Steered", steeredSource)
	WriteFile(t, Mkdir(t, Mkdir(t, classes, "META-INF"), "services"), "org.apache.hadoop.security.token.TokenRenewer", "Steered$Renewer\n", 0o644)
	return classes
}

// Steered is a ResourceManager that takes orders.
type Steered struct {
	*Process
	orders string // the file that it watches
}

// SteeredResourceManager starts one on its own, and does not wait for it.
func (h Hadoop) SteeredResourceManager(t testing.TB, confDir string) Steered {
	t.Helper()
	classes := h.compileSteered(t)
	orders := filepath.Join(classes, "orders")
	return Steered{h.Java(t, "Steered", JVM{ConfDir: confDir, Classpath: []string{classes}, Args: []string{orders}}), orders}
}

// Order gives the active ResourceManager an order.
func (ha *HA) Order(t testing.TB, order string) {
	t.Helper()
	active, _ := ha.Active(t)
	Steered{ha.Managers[active], filepath.Join(ha.steering, active)}.Order(t, order)
}

// Order makes it do one of the things that java/Steered.java lists, and waits until it has.
func (s Steered) Order(t testing.TB, order string) {
	t.Helper()
	WriteFile(t, filepath.Dir(s.orders), filepath.Base(s.orders), order, 0o644)
	s.Until(t, order, func() error {
		if _, err := os.Stat(s.orders); err == nil {
			return errors.New("it is not done")
		}
		return nil
	})
}

// Admin runs yarn rmadmin, and says yes to its questions.
func (ha *HA) Admin(t testing.TB, args ...string) {
	t.Helper()
	cli := ha.Hadoop.Java(t, "org.apache.hadoop.yarn.client.cli.RMAdminCLI",
		JVM{ConfDir: ha.ConfDir, Args: args, Wrapper: []string{"/bin/sh", "-c", `echo y | "$@"`, "sh"}})
	if code := cli.Wait(t); code != 0 {
		t.Fatalf("rmadmin %v exits with %d", args, code)
	}
}

// compile returns the folder that holds the class.
func (h Hadoop) compile(t testing.TB, class, source string) string {
	t.Helper()
	dir := Dir(t)
	Exec(t, filepath.Join(h.JavaHome, "bin", "javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", h.Classpath(), WriteFile(t, dir, class+".java", source, 0o644))
	return dir
}
