//go:build e2e

package nodemanager

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

const (
	hostName = "worker.lab.test"
	httpAuth = "hadoop.http.authentication."
	// challenged is what Hadoop's filter logs, at DEBUG, for each request that comes without a valid cookie.
	challenged = "triggering authentication"
	filterLog  = `log4j.logger.org.apache.hadoop.security.authentication.server.AuthenticationFilter=DEBUG,filter
log4j.additivity.org.apache.hadoop.security.authentication.server.AuthenticationFilter=false
log4j.appender.filter=org.apache.log4j.FileAppender
log4j.appender.filter.layout=org.apache.log4j.SimpleLayout
log4j.appender.filter.File=%s/filter.log
`
)

// securedConf asks for HTTPS and SPNEGO, shuffles over TLS, and opens /jmx to the user yarn alone.
func securedConf(t *testing.T, webKeytab string) string {
	conf := workerConf(t, lab.Site{"yarn.http.policy": "HTTPS_ONLY", "yarn.resourcemanager.hostname": hostName, "yarn.acl.enable": "true", "yarn.admin.acl": lab.User})
	lab.WriteSite(t, conf, "mapred-site.xml", lab.Site{"mapreduce.shuffle.ssl.enabled": "true"})
	lab.WriteSite(t, conf, "core-site.xml", lab.Site{
		"hadoop.http.filter.initializers":                "org.apache.hadoop.security.AuthenticationFilterInitializer",
		httpAuth + "type":                                "kerberos",
		httpAuth + "kerberos.principal":                  "HTTP/_HOST@" + lab.Realm,
		httpAuth + "kerberos.keytab":                     webKeytab,
		httpAuth + "kerberos.name.rules":                 "DEFAULT",
		"hadoop.security.authorization":                  "true",
		"hadoop.security.instrumentation.requires.admin": "true",
	})
	log4j, err := os.ReadFile(filepath.Join(conf, "log4j.properties"))
	lab.Must(t, err)
	lab.WriteFile(t, conf, "log4j.properties", string(log4j)+fmt.Sprintf(filterLog, conf), 0o644)
	return conf
}

func TestSecured(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		// The usual arrangement: a short host name, and the full one in the certificate and the principals.
		lab.Cover(t, "/etc/hosts", "127.0.0.1 localhost\n127.0.1.1 "+hostName+" worker\n")
		lab.Must(t, syscall.Sethostname([]byte("worker")))
		kdc := lab.StartKDC(t)
		webKeytab, yarnKeytab, guestKeytab := kdc.Keytab(t, "HTTP/"+hostName), kdc.Keytab(t, "yarn/"+hostName), kdc.Keytab(t, "guest")
		conf := securedConf(t, webKeytab)
		trust, kerberos := "--http.ca-file="+h.Certify(t, conf, hostName), "--kerberos.config="+kdc.Config
		asYarn := []string{trust, kerberos, "--kerberos.keytab=" + yarnKeytab, "--kerberos.principal=yarn/_HOST@" + lab.Realm}
		jvm := lab.JVM{ConfDir: conf, Flags: []string{"-Djava.security.krb5.conf=" + kdc.Config}}
		resourceManager := h.ResourceManager(t, jvm)
		nodeManager := startNodeManager(t, h, jvm)
		e := lab.StartExporter(t, asYarn...)

		t.Run("keytab, one login and its cookie", func(t *testing.T) {
			expect(t, awaitAllUp(t, e, mapReduce).Is(1, "yarn_node_info", "yarn_node", hostName))
			challenges := func() int { return strings.Count(lab.Exec(t, "cat", conf+"/filter.log"), challenged) }
			before := challenges()
			expectQuietProbes(t, e, nodeManager, mapReduce)
			if logins, after := strings.Count(kdc.Log(), "for HTTP/"+hostName), challenges(); logins != 1 || before == 0 || after != before {
				t.Errorf("%d logins, and the NodeManager's challenges went from %d to %d", logins, before, after)
			}
			expectNoSecret(t, e)
		})
		t.Run("unknown certificate", func(t *testing.T) { expectRefusal(t, lab.StartExporter(t), "tls") })
		t.Run("no credentials", func(t *testing.T) { expectRefusal(t, lab.StartExporter(t, trust), "unauthorized") })
		t.Run("forbidden jmx", func(t *testing.T) {
			guest := lab.StartExporter(t, trust, kerberos, "--kerberos.keytab="+guestKeytab)
			m := guest.Await(t, 1, "yarn_nodemanager_request_error", "api", "jmx", "cause", "forbidden")
			expect(t, m.Is(1, "yarn_nodemanager_up"), m.Is(1, "yarn_nodemanager_reported_healthy"), m.Absent("yarn_nodemanager_heap_used_bytes"))
		})
		t.Run("credential cache that kinit refreshes", func(t *testing.T) {
			cache := filepath.Join(lab.Dir(t), "cache")
			kdc.Kinit(t, "-c", cache, "-l", "2s", "-k", "-t", yarnKeytab, "yarn/"+hostName)
			flags := []string{trust, kerberos, "--kerberos.ccache=" + cache}
			lab.Eventually(t, "check to say that the cache has expired", func() error {
				if result := lab.RunExporter(t, append([]string{"check"}, flags...)...); !strings.Contains(result.Stdout, "has expired") {
					return fmt.Errorf("%+v", result)
				}
				return nil
			})
			cached := lab.StartExporter(t, flags...)
			expectRefusal(t, cached, "credentials")
			kdc.Kinit(t, "-c", cache, "-k", "-t", yarnKeytab, "yarn/"+hostName)
			awaitAllUp(t, cached)
		})
		t.Run("frozen KDC", func(t *testing.T) {
			kdc.Signal(t, syscall.SIGSTOP)
			defer kdc.Signal(t, syscall.SIGCONT)
			waiting := lab.StartExporter(t, asYarn...)
			waiting.AwaitURL(t, waiting.URL+"/-/ready")
			expectRefusal(t, waiting, "credentials")
			awaitAllUp(t, e)
		})
		t.Run("cluster", func(t *testing.T) {
			resourceManager.AwaitLog(t, "started at 8090")
			command := []string{"cluster", "--hadoop.conf-dir=" + conf}
			m := lab.StartExporter(t, append(command, asYarn...)...).Await(t, 1, "yarn_cluster_node_state", "yarn_node", hostName, "state", "RUNNING")
			expect(t, m.Is(1, "yarn_resourcemanager_up"), m.Is(1, "yarn_cluster_active_resourcemanagers"), m.Absent("yarn_resourcemanager_request_error"))
			m = lab.StartExporter(t, append(command, trust)...).Await(t, 1, "yarn_resourcemanager_request_error", "api", "info", "cause", "unauthorized")
			expect(t, m.Absent("yarn_resourcemanager_up"), m.Absent("yarn_cluster_active_resourcemanagers"))
		})
		t.Run("new keys on both sides", func(t *testing.T) {
			nodeManager.Kill(t)
			expectDown(t, e.Scrape(t), "refused", mapReduce)
			kdc.Rekey(t, "HTTP/"+hostName, webKeytab)
			startNodeManager(t, h, jvm)
			expectRefusal(t, e, "unauthorized") // our ticket is for the old key
			kdc.Rekey(t, "yarn/"+hostName, yarnKeytab)
			awaitAllUp(t, e, mapReduce)
			expectNoSecret(t, e)
		})
		t.Run("user name", func(t *testing.T) {
			simple := workerConf(t, lab.Site{"yarn.resourcemanager.hostname": hostName})
			lab.WriteSite(t, simple, "core-site.xml", lab.Site{httpAuth + "simple.anonymous.allowed": "false"})
			startNodeManager(t, h, lab.JVM{ConfDir: simple})
			expectRefusal(t, lab.StartExporter(t), "unauthorized")
			awaitAllUp(t, lab.StartExporter(t, "--http.user-name=monitor"))
		})
	})
}

// expectRefusal wants the NodeManager's state unknown, never down, and all else as usual.
func expectRefusal(t *testing.T, e *lab.Exporter, cause string) {
	t.Helper()
	m := e.Await(t, 1, "yarn_nodemanager_request_error", "api", "info", "cause", cause)
	expect(t, m.Absent("yarn_nodemanager_up"), m.Absent("yarn_nodemanager_reported_healthy"),
		m.Is(1, "yarn_shuffle_up", "aux_service", mapReduce), m.Is(1, "yarn_node_healthy"))
	expectNoSecret(t, e)
}

func expectNoSecret(t *testing.T, e *lab.Exporter) {
	t.Helper()
	shown := e.Log()
	for _, path := range []string{"/", "/status.json", "/metrics"} {
		body, err := lab.Get(e.URL + path)
		lab.Must(t, err)
		shown += string(body)
	}
	// The cookie, a token in base64, and ssl-server.xml.
	for _, secret := range []string{"t=kerberos", "Negotiate YI", "keystore password"} {
		if strings.Contains(shown, secret) {
			t.Errorf("%q is in the log or on a page", secret)
		}
	}
}
