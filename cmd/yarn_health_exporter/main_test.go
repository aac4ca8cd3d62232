package main

import (
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"yarn_health_exporter/internal/testenv"
)

// The tests run this test binary as the program.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_EXPORTER") != "" {
		main()
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample copies the sample worker, and returns its folder and the flags that run on it.
func sample(t *testing.T) (dir string, flags []string) {
	dir = t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../../fixtures/sample")))
	return dir, []string{
		"--hadoop.conf-dir=" + dir, "--jvm.property=sample.dir=" + dir, "--no-collector.nodemanager", "--no-collector.shuffle",
		"--yarn.user=" + strconv.Itoa(os.Geteuid()), "--hadoop.property=yarn.nodemanager.disk-health-checker.disk-utilization-threshold.enabled=false",
	}
}

// exporter starts through a shell, which is the only way to know the pid that socket activation asks for.
func exporter(t *testing.T, args ...string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-c", `LISTEN_PID=$$ exec "$0" "$@"`, self}, args...)...)
	cmd.Env = append(os.Environ(), "RUN_AS_EXPORTER=1", "LISTEN_FDS=1", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func expectRun(t *testing.T, code int, says string, args ...string) {
	t.Helper()
	cmd := exporter(t, args...)
	if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(output), says) {
		t.Errorf("%v: want exit code %d and %q, got %d:\n%s", args, code, says, cmd.ProcessState.ExitCode(), output)
	}
}

func TestCheck(t *testing.T) {
	dir, flags := sample(t)
	check := func(code int, says string, args ...string) {
		t.Helper()
		expectRun(t, code, says, append(append([]string{"check"}, flags...), args...)...)
	}
	check(exitOK, "HEALTHY: ")
	check(exitUnknown, `"healthy": null`, "--output=json", "--no-collector.dirs")
	check(exitUnknown, "min-healthy-disks: \"a:b\" is not a number", "--hadoop.property=yarn.nodemanager.disk-health-checker.min-healthy-disks=a:b")
	check(exitUnknown, "--hadoop.version", "--hadoop.version=latest")
	check(exitUnknown, "--no-collector.nodemanager", "--scripts.policy=relay")
	check(exitFailure, "unknown long flag", "--web.listen-address=:1")

	testenv.WriteFile(t, filepath.Join(dir, "unhealthy"), "", 0o644)
	check(exitUnhealthy, "ERROR: the sample node was told to fail")
	textfile := filepath.Join(dir, "yarn.prom")
	check(exitUnhealthy, "", "--output=prometheus", "--output.file="+textfile)
	if text, _ := os.ReadFile(textfile); !strings.Contains(string(text), "\nyarn_node_healthy 0\n") || strings.Contains(string(text), "\nprocess_") {
		t.Errorf("the textfile holds:\n%s", text)
	}
	expectRun(t, exitOK, program+", version", "--version")
}

func TestServesWithTLSAndAPasswordOnAnInheritedSocket(t *testing.T) {
	dir, flags := sample(t)
	issuer := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	must(t, err)
	hash, err := bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost)
	must(t, err)
	testenv.WriteFile(t, filepath.Join(dir, "cert.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})), 0o600)
	testenv.WriteFile(t, filepath.Join(dir, "key.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})), 0o600)
	webConfig := testenv.WriteFile(t, filepath.Join(dir, "web.yml"),
		"tls_server_config: {cert_file: cert.pem, key_file: key.pem}\nbasic_auth_users: {prometheus: '"+string(hash)+"'}\n", 0o600)

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	socket, err := listener.File()
	must(t, err)
	defer socket.Close()
	cmd := exporter(t, append(flags, "--web.systemd-socket", "--web.config.file="+webConfig)...)
	cmd.ExtraFiles, cmd.Stderr = []*os.File{socket}, t.Output()
	must(t, cmd.Start())

	await := func(credentials, path string, status int, says string) {
		t.Helper()
		testenv.Eventually(t, path+" says "+says, func() bool {
			response, err := issuer.Client().Get("https://" + credentials + listener.Addr().String() + path)
			must(t, err)
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			return response.StatusCode == status && strings.Contains(string(body), says)
		})
	}
	const user = "prometheus:secret@"
	await("", "/metrics", http.StatusUnauthorized, "")
	await(user, "/-/ready", http.StatusOK, "Ready")
	await(user, "/metrics", http.StatusOK, "\nyarn_node_healthy 1\n")
	await(user, "/", http.StatusOK, "disk1/local")

	testenv.WriteSite(t, filepath.Join(dir, "yarn-site.xml"), "yarn.nodemanager.local-dirs="+webConfig)
	must(t, cmd.Process.Signal(syscall.SIGHUP))
	await(user, "/status.json", http.StatusOK, `"cause": "not_directory"`)

	must(t, cmd.Process.Signal(syscall.SIGTERM))
	must(t, cmd.Wait())
}
