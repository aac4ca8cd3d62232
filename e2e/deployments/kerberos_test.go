//go:build e2e

package deployments

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
)

const (
	httpAuth = "hadoop.http.authentication."
	realms   = "[realms]\n LAB.TEST = {\n  kdc = 127.0.0.1:8800\n }\n"
)

// stockConfigs has krb5.conf files in the manner of each distribution.
func stockConfigs(t *testing.T) map[string]string {
	included := lab.Dir(t)
	lab.WriteFile(t, included, "crypto-policies", "[libdefaults]\npermitted_enctypes = aes256-cts-hmac-sha384-192 aes256-cts-hmac-sha1-96 camellia256-cts-cmac\n", 0o644)
	lab.WriteFile(t, included, "lab.conf", realms, 0o644)
	lab.WriteFile(t, included, "lab.conf.rpmsave", "include /absent\n", 0o644)
	return map[string]string{
		"RHEL 9":                  "includedir " + included + "/\n[libdefaults]\n dns_canonicalize_hostname = fallback\n qualify_shortname = \"\"\n default_ccache_name = KEYRING:persistent:%{uid}\n",
		"Bigtop":                  "[libdefaults]\n udp_preference_limit = 1000000\n ticket_lifetime = 24h\n" + realms,
		"includedir at the end":   "[domain_realm]\n .lab.test = LAB.TEST\nincludedir " + included + "\n",
		"auth_to_local_names":     "[realms]\n LAB.TEST = {\n  auth_to_local_names = {\n   nm = yarn\n  }\n  auth_to_local = RULE:[2:$1](^a{2}$)s/.*/a/\n  kdc = 127.0.0.1:8800\n }\n",
		"types with commas":       "[libdefaults]\n default_tkt_enctypes = aes256-cts-hmac-sha1-96,aes128-cts-hmac-sha1-96\n default_tgs_enctypes = aes128-cts, aes256-cts\n" + realms,
		"a family of types":       "[libdefaults]\n default_tkt_enctypes = aes\n default_tgs_enctypes = DEFAULT -des3 -rc4\n" + realms,
		"CRLF and a brace below":  "[realms]\r\nLAB.TEST =\r\n{\r\n\tkdc = 127.0.0.1:8800\r\n}\r\n",
		"one realm in two blocks": "[libdefaults]\n dns_lookup_kdc = off\n" + realms + "[realms]\n LAB.TEST = {\n  admin_server = 127.0.0.1\n }\n",
	}
}

// The NodeManager is behind Knox's single sign-on, so each login here also shows that we are not taken for a browser.
func TestKerberosAsSitesHaveIt(t *testing.T) {
	inCluster(t, func(h lab.Hadoop) {
		kdc := lab.StartKDC(t)
		conf := workerConf(t, lab.Site{"yarn.nodemanager.hostname": "localhost"})
		certificate, err := os.ReadFile(h.Certify(t, conf, "localhost"))
		lab.Must(t, err)
		core := lab.Site{
			"hadoop.http.filter.initializers":        "org.apache.hadoop.security.AuthenticationFilterInitializer",
			httpAuth + "type":                        "org.apache.hadoop.security.authentication.server.JWTRedirectAuthenticationHandler",
			httpAuth + "authentication.provider.url": "http://localhost:1/gateway/knoxsso/api/v1/websso",
			httpAuth + "public.key.pem":              strings.TrimSpace(strings.Split(string(certificate), "-----")[2]),
			httpAuth + "kerberos.principal":          "HTTP/localhost@" + lab.Realm,
			httpAuth + "kerberos.keytab":             kdc.Keytab(t, "HTTP/localhost"),
			httpAuth + "kerberos.name.rules":         "DEFAULT",
		}
		lab.WriteSite(t, conf, "core-site.xml", core)
		jvm := lab.JVM{ConfDir: conf, Flags: []string{"-Djava.security.krb5.conf=" + kdc.Config}}
		nodeManager := startNodeManager(t, h, jvm)
		flags := func(config, keytab string) []string {
			return []string{"--kerberos.config=" + config, "--kerberos.keytab=" + keytab}
		}
		expectLogin := func(t *testing.T, config, keytab, principal string) {
			kinit := lab.Command(t, "/usr/bin/kinit", "-c", lab.Dir(t)+"/cache", "-k", "-t", keytab, principal+"@"+lab.Realm)
			kinit.Env = append(kinit.Env, "KRB5_CONFIG="+config)
			expectCheck(t, kinit, 0)
			expectCheck(t, exporter(t, nil, conf, append([]string{"check", "--ready"}, flags(config, keytab)...)...), 0)
		}

		keytab := kdc.Keytab(t, "monitor")
		for name, text := range stockConfigs(t) {
			t.Run(name, func(t *testing.T) {
				expectLogin(t, lab.WriteFile(t, lab.Dir(t), "krb5.conf", text, 0o644), keytab, "monitor")
			})
		}
		for _, kind := range []string{"aes128-cts", "aes128-sha2", "aes256-sha2"} {
			t.Run("a principal with only "+kind, func(t *testing.T) { expectLogin(t, kdc.Config, kdc.Keytab(t, kind, "-e", kind), kind) })
		}
		t.Run("a keytab with one of the principal's keys, under another version", func(t *testing.T) {
			kdc.Admin(t, "addprinc", "-pw", "secret", "+requires_preauth", "partial")
			partial := lab.Dir(t) + "/keytab"
			ktutil := lab.Command(t, "/usr/bin/ktutil")
			ktutil.Stdin = strings.NewReader("addent -password -p partial@LAB.TEST -k 7 -e aes128-cts\nsecret\nwkt " + partial + "\n")
			expectCheck(t, ktutil, 0)
			expectLogin(t, kdc.Config, partial, "partial")
			expectLogin(t, kdc.NamingKeyVersion(t, 3), partial, "partial")
		})

		kdc.Admin(t, "addpol", "-maxfailure", "2", "strict")
		t.Run("a keytab that comes late, and a wrong one", func(t *testing.T) {
			late := filepath.Join(lab.Dir(t), "late.keytab")
			expectCheck(t, exporter(t, nil, conf, append([]string{"check"}, flags("/absent", late)...)...), 0, "--kerberos.keytab", late)
			e := lab.Serve(t, exporter(t, nil, conf, flags(kdc.Config, late)...))
			m := e.Await(t, 1, "yarn_nodemanager_request_error", "api", "info", "cause", "credentials")
			expect(t, m.Is(1, healthy), m.Absent(nodeManagerUp))

			stale, fresh := kdc.Keytab(t, "late"), lab.Dir(t)+"/keytab"
			kdc.Admin(t, "modprinc", "-policy", "strict", "late")
			kdc.Rekey(t, "late", fresh)
			for range 5 { // as configuration management does, again and again
				lab.Exec(t, "install", "-o", lab.User, stale, late)
				e.Until(t, "the key to be refused", func() error {
					if page, err := lab.Get(e.URL + "/status.json"); !strings.Contains(string(page), "the KDC refuses the key") {
						return fmt.Errorf("%s %w", page, err)
					}
					return nil
				})
			}
			if account := kdc.Admin(t, "getprinc", "late"); !strings.Contains(account, "Failed password attempts: 1") {
				t.Errorf("want one failed login:\n%s", account)
			}
			lab.Exec(t, "install", "-o", lab.User, fresh, late)
			e.Await(t, 1, ready)
		})

		t.Run("a wrong keytab in textfile mode", func(t *testing.T) {
			keytab, fresh, textfile := kdc.Keytab(t, "timer"), lab.Dir(t)+"/keytab", lab.Dir(t)+"/yarn.prom"
			kdc.Admin(t, "modprinc", "-policy", "strict", "timer")
			kdc.Rekey(t, "timer", fresh)
			tick := func() lab.Metrics {
				expectCheck(t, exporter(t, nil, conf, append([]string{"check", "--output=prometheus", "--output.file=" + textfile}, flags(kdc.Config, keytab)...)...), 0)
				return lab.ParseMetrics(t, lab.Exec(t, "cat", textfile))
			}
			for range 5 {
				expect(t, tick().Is(1, "yarn_nodemanager_request_error", "api", "info", "cause", "credentials"))
			}
			if account := kdc.Admin(t, "getprinc", "timer"); !strings.Contains(account, "Failed password attempts: 1") {
				t.Errorf("want one failed login:\n%s", account)
			}
			lab.Exec(t, "install", "-o", lab.User, fresh, keytab)
			expect(t, tick().Is(1, ready))
		})

		t.Run("single sign-on that takes curl for a browser", func(t *testing.T) {
			nodeManager.Kill(t)
			lab.WriteSite(t, conf, "core-site.xml", core.With(lab.Site{httpAuth + "alt-kerberos.non-browser.user-agents": "java"}))
			startNodeManager(t, h, jvm)
			expectCheck(t, exporter(t, nil, conf, append([]string{"check", "--ready"}, flags(kdc.Config, keytab)...)...), 3, "single sign-on", "non-browser.user-agents")
		})
	})
}
