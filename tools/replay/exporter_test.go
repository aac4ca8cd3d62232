package replay_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience is long enough for a busy machine. Only a test that fails waits for all of it.
const patience = time.Minute

// exporter is the command line that runs the real binary.
type exporter []string

func buildExporter(t *testing.T) exporter {
	t.Helper()
	// go test caches a result until a file that the test has looked at changes. It cannot see what go build reads.
	for _, dir := range []string{"cmd", "collector", "internal", "go.mod"} {
		must(t, filepath.WalkDir(filepath.Join(repository, dir), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	binary := filepath.Join(t.TempDir(), "yarn_health_exporter")
	// These are the flags of make build, so the two share Go's cache.
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, repository+"/cmd/yarn_health_exporter")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}

	// The exporter looks for a NodeManager among the host's processes, and would take a real one for the recorded one.
	// Where the kernel allows it, a PID namespace hides them.
	hidden := []string{"unshare", "--map-user=1000", "--map-group=1000", "--pid", "--kill-child", "--mount-proc", binary}
	if output, err := exec.Command(hidden[0], append(hidden[1:], "--version")...).CombinedOutput(); err != nil {
		t.Logf("no NodeManager may run on this host meanwhile, as unshare fails: %v: %s", err, output)
		return exporter{binary, fmt.Sprint("--yarn.user=", os.Geteuid())}
	}
	return hidden
}

func (e exporter) command(ctx context.Context, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, e[0], slices.Concat(e[1:], args)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TZ=UTC"} // the lab's time zone
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	cmd.WaitDelay = time.Second
	return cmd
}

// start serves at the address until the test ends, and returns the URL.
func (e exporter) start(t *testing.T, address string, args []string) string {
	t.Helper()
	var log strings.Builder
	cmd := e.command(t.Context(), append(args, "--web.listen-address="+address))
	cmd.Stderr = &log
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // the test's context has killed it
		if t.Failed() {
			t.Logf("the exporter at %s has logged:\n%s", address, &log)
		}
	})
	return "http://" + address
}

// run returns the exit code and what the command has printed.
func (e exporter) run(t *testing.T, args []string) (code int, output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := e.command(ctx, args)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, hasExited := errors.AsType[*exec.ExitError](err); err != nil && !hasExited || stderr.Len() > 0 {
		t.Errorf("%v: %v: %s", args, err, &stderr)
	}
	return cmd.ProcessState.ExitCode(), withNames(stdout.String())
}

func get(ctx context.Context, url string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return withNames(string(body)), err
}

var workerAddress = regexp.MustCompile(`127\.0\.0\.1(\d)\b`)

// withNames undoes addressOf, so that expectations can say w1.
func withNames(text string) string { return workerAddress.ReplaceAllString(text, "w$1") }
