//go:build e2e

package cluster_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/auth"
)

const (
	secureZooKeeper = "localhost:2281"
	storePassword   = "store password"
	commits         = "yarn_state_store_commits_total"
)

// keyStore makes a key for localhost, of the type JKS or PKCS12, and adds its certificate to the truststore if one is given.
func keyStore(t *testing.T, h lab.Hadoop, storeType, trustStore string) string {
	t.Helper()
	dir := lab.Dir(t)
	keytool := func(store string, args ...string) {
		lab.Exec(t, h.JavaHome+"/bin/keytool", append(args, "-alias", dir, "-keystore", store, "-storepass", storePassword, "-noprompt")...)
	}
	keytool(dir+"/key.jks", "-genkeypair", "-keyalg", "RSA", "-storetype", storeType, "-keypass", storePassword, "-dname", "CN=localhost")
	if trustStore != "" {
		keytool(dir+"/key.jks", "-exportcert", "-file", dir+"/certificate")
		keytool(trustStore, "-importcert", "-file", dir+"/certificate")
	}
	return dir + "/key.jks"
}

func jaasFlags(t *testing.T, kdc *lab.KDC, section, principal, keytab string) []string {
	t.Helper()
	const entry = `%s { com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true principal="%s" keyTab="%s"; };`
	file := lab.WriteFile(t, lab.Dir(t), "jaas.conf", fmt.Sprintf(entry, section, principal, keytab), 0o644)
	return []string{"-Djava.security.auth.login.config=" + file, "-Djava.security.krb5.conf=" + kdc.Config}
}

// saslFlags make a ZooKeeper know its clients by the first part of their principals, as the vendors do.
func saslFlags(t *testing.T, kdc *lab.KDC, principal string) []string {
	t.Helper()
	return append(jaasFlags(t, kdc, "Server", principal, kdc.Keytab(t, principal)),
		"-Dzookeeper.authProvider.1=org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
		"-Dzookeeper.kerberos.removeHostFromPrincipal=true", "-Dzookeeper.kerberos.removeRealmFromPrincipal=true")
}

func expectQuiet(t *testing.T, zooKeeper *lab.ZooKeeper, complaints ...string) {
	t.Helper()
	for _, complaint := range append(complaints, "old client") {
		if _, rest, found := strings.Cut(zooKeeper.Log(), complaint); found {
			t.Errorf("ZooKeeper logs %s%.300s", complaint, rest)
		}
	}
}

// securedCall sends a request to the active ResourceManager over HTTPS and with SPNEGO, and returns the reply.
func securedCall(t *testing.T, tickets *auth.Tickets, method, url, body string) []byte {
	t.Helper()
	ticket, err := tickets.Get(t.Context())
	lab.Must(t, err)
	token, err := ticket.SPNEGOToken()
	lab.Must(t, err)
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	lab.Must(t, err)
	request.Header = http.Header{"Authorization": {"Negotiate " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json"}}
	response, err := (&http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}).RoundTrip(request)
	lab.Must(t, err)
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s %.500s", method, url, response.Status, reply)
	}
	return reply
}

// Kerberos for RPC, HTTP and ZooKeeper, TLS for the last two, and a store that sasl ACLs close.
func TestOversizedWriteOnAFullySecuredCluster(t *testing.T) {
	lab.Long(t)
	t.Parallel()
	if release := lab.Release(); strings.HasPrefix(release, "2.") || strings.HasPrefix(release, "3.3.") {
		t.Skip("Hadoop has keys for ZooKeeper's TLS from 3.4")
	}
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		step, kdc, trustStore := steps(t), lab.StartKDC(t), lab.Dir(t)+"/trust.jks"
		serverKey, managerKey, ourKey := keyStore(t, h, "JKS", trustStore), keyStore(t, h, "PKCS12", trustStore), keyStore(t, h, "JKS", trustStore)
		zooKeeper := h.ZooKeeperWith(t, "secureClientPort=2281\n", append(saslFlags(t, kdc, "zookeeper/localhost"), lab.AllowMonitor,
			"-Dzookeeper.serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
			"-Dzookeeper.ssl.keyStore.location="+serverKey, "-Dzookeeper.ssl.keyStore.password="+storePassword,
			"-Dzookeeper.ssl.trustStore.location="+trustStore, "-Dzookeeper.ssl.trustStore.password="+storePassword)...)

		const rm = "yarn.resourcemanager."
		managerKeytab, webKeytab := kdc.Keytab(t, "rm/localhost"), kdc.Keytab(t, "HTTP/localhost")
		conf := lab.ConfDir(t, quickSessions().With(lab.Site{
			"yarn.http.policy": "HTTPS_ONLY", rm + "principal": "rm/localhost@" + lab.Realm, rm + "keytab": managerKeytab,
			rm + "ha.enabled": "true", rm + "ha.rm-ids": "rm1,rm2", rm + "ha.id": "rm1", rm + "cluster-id": lab.ClusterID,
			rm + "hostname.rm1": "localhost", rm + "hostname.rm2": "127.0.0.2", rm + "zk-address": secureZooKeeper, rm + "recovery.enabled": "true",
			rm + "store.class":                  "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",
			rm + "zk-acl":                       "sasl:rm:rwcda",
			rm + "zk-state-store.root-node.acl": "sasl:rm:rwcda,sasl:monitor:r",
		}))
		lab.WriteSite(t, conf, "core-site.xml", lab.Site{
			"hadoop.security.authentication":                "kerberos",
			"hadoop.http.filter.initializers":               "org.apache.hadoop.security.AuthenticationFilterInitializer",
			"hadoop.http.authentication.type":               "kerberos",
			"hadoop.http.authentication.kerberos.principal": "HTTP/localhost@" + lab.Realm,
			"hadoop.http.authentication.kerberos.keytab":    webKeytab,
			"hadoop.zk.ssl.enabled":                         "true",
			"hadoop.zk.ssl.keystore.location":               managerKey, "hadoop.zk.ssl.keystore.password": storePassword,
			"hadoop.zk.ssl.truststore.location": trustStore, "hadoop.zk.ssl.truststore.password": storePassword,
		})
		common := []string{"--http.ca-file=" + h.Certify(t, conf, "localhost"), "--kerberos.config=" + kdc.Config}
		h.ResourceManager(t, lab.JVM{ConfDir: conf, Flags: jaasFlags(t, kdc, "Client", "rm/localhost", managerKeytab)})

		step("the ResourceManager's own keytab reads everything, and the least right counts commits")
		full := watch(t, conf, append(common, "--kerberos.keytab="+managerKeytab)...)
		monitor := append(slices.Clone(common), "--kerberos.keytab="+kdc.Keytab(t, "monitor"))
		least := watch(t, conf, append(monitor, "--hadoop.property=hadoop.zk.ssl.keystore.location="+ourKey)...)
		awaitAll(t, full, "the whole store", func(m lab.Metrics) []error {
			_, noSize := m.Value("yarn_state_store_largest_listing_ratio")
			return []error{noSize, m.Is(1, activeCount), m.Is(0, failovers), m.Is(1, missing), m.Is(1, missing, "signal", "buffer_pool")}
		})
		awaitAll(t, least, "the root alone", func(m lab.Metrics) []error {
			return []error{m.Absent(missing, "signal", "commits"), m.Is(1, missing, "signal", "epoch", "cause", "forbidden"), m.Is(1, missing, "signal", "sizes")}
		})
		expectQuiet(t, zooKeeper, "Unsuccessful handshake", "NotSslRecord", "failed to SASL")

		step("what is refused says why, and is no outage")
		for want, flags := range map[string][]string{
			"give --kerberos.keytab":                    common,
			"does not give READ":                        append(slices.Clone(common), "--kerberos.keytab="+kdc.Keytab(t, "guest")),
			"hadoop.zk.ssl.keystore.location=FILE":      {"--hadoop.property=hadoop.zk.ssl.keystore.password=wrong"},
			"see hadoop.zk.ssl.keystore.location":       {"--hadoop.property=hadoop.zk.ssl.keystore.location=" + keyStore(t, h, "JKS", "")},
			"see hadoop.zk.ssl.truststore.location":     {"--hadoop.property=hadoop.zk.ssl.truststore.location=" + ourKey},
			"cannot validate certificate for 127.0.0.7": {"--zookeeper.address=127.0.0.7:2281"},
			"127.0.0.7:2281: up":                        {"--zookeeper.address=127.0.0.7:2281", "--jvm.property=zookeeper.ssl.hostnameVerification=false"},
			"a Kerberos ticket for zk/shared":           append(slices.Clone(monitor), "--jvm.property=zookeeper.server.principal=zk/shared@"+lab.Realm),
			"a Kerberos ticket for elsewhere/localhost": append(slices.Clone(monitor), "--hadoop.property=hadoop.zk.server.principal=elsewhere"),
		} {
			result := lab.RunExporter(t, clusterArgs(conf, append(flags, "--once")...)...)
			if !strings.Contains(result.Stdout, want) || strings.Contains(result.Stdout, secureZooKeeper+": down") || strings.Contains(result.Stdout, storePassword) {
				t.Errorf("want %q:\n%s%s", want, result.Stdout, result.Stderr)
			}
		}

		step("the oversized write")
		carl, err := auth.NewIdentity(auth.Kerberos{Keytab: kdc.Keytab(t, "carl"), Config: kdc.Config})
		lab.Must(t, err)
		const apps = "https://localhost:8090/ws/v1/cluster/apps"
		tickets := carl.Tickets("HTTP/localhost")
		before, err := least.Scrape(t).Value(commits)
		lab.Must(t, err)
		var created struct {
			ID string `json:"application-id"`
		}
		lab.Must(t, json.Unmarshal(securedCall(t, tickets, http.MethodPost, apps+"/new-application", ""), &created))
		securedCall(t, tickets, http.MethodPost, apps, fmt.Sprintf(
			`{"application-id":%q,"unmanaged-AM":true,"am-container-spec":{"commands":{"command":"true"}},"resource":{"memory":1024,"vCores":1}}`, created.ID))
		least.AwaitMetrics(t, "the writes of an application and its attempt", func(m lab.Metrics) error {
			after, err := m.Value(commits)
			if err == nil && after < before+2 {
				err = fmt.Errorf("%v commits, from %v", after, before)
			}
			return err
		})
		securedCall(t, tickets, http.MethodPut, apps+"/"+created.ID+"/state", fmt.Sprintf(`{"state":"KILLED","diagnostics":%q}`, strings.Repeat("x", lab.Oversized)))
		for _, e := range []*lab.Exporter{full, least} {
			// This ResourceManager shows no buffer pool. So the cause rests on ZooKeeper's reconnections, and may come a poll after the suspect.
			awaitAll(t, e, "the suspect and its cause", func(m lab.Metrics) []error {
				return []error{m.Is(1, suspect, "application", created.ID, "user", "carl"), m.Is(1, stallCause, "cause", "write_size")}
			})
			blamesOnly(t, e, created.ID)
		}
	})
}

// ZooKeeper here takes no session without a login, where it can be told so, and is named by its address.
func TestZooKeeperThatDemandsSASL(t *testing.T) {
	t.Parallel()
	lab.Run(t, lab.Needs{Hadoop: lab.Release()}, func(h lab.Hadoop) {
		kdc := lab.StartKDC(t)
		zooKeeper := h.ZooKeeper(t, append(saslFlags(t, kdc, "zk/localhost"), "-Dzookeeper.sessionRequireClientSASLAuth=true")...)
		conf := lab.ConfDir(t, quickSessions().With(lab.Site{
			"yarn.resourcemanager.recovery.enabled": "true",
			"yarn.resourcemanager.store.class":      "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",
			"yarn.resourcemanager.zk-address":       lab.ZooKeeperAddress,
			"yarn.resourcemanager.zk-acl":           "sasl:rm:rwcda",
		}))
		const serviceName = "zookeeper.sasl.client.username=zk"
		keytab := kdc.Keytab(t, "rm/localhost")
		h.ResourceManager(t, lab.JVM{ConfDir: conf, Flags: append(jaasFlags(t, kdc, "Client", "rm/localhost", keytab), "-D"+serviceName)}).
			AwaitURL(t, lab.ResourceManagerURL+"/ws/v1/cluster/info")
		rm := &lab.HA{Hadoop: h, ConfDir: conf}
		rm.AwaitState(t, rm.Submit(t, "ann"), "ACCEPTED")

		e := watch(t, conf, "--kerberos.config="+kdc.Config, "--kerberos.keytab="+keytab, "--jvm.property="+serviceName)
		awaitStore := func() {
			t.Helper()
			awaitAll(t, e, "the store to be read", func(m lab.Metrics) []error {
				_, noSize := m.Value("yarn_state_store_largest_znode_ratio")
				return []error{noSize, m.Is(1, "yarn_zookeeper_up"), m.Absent(missing, "signal", "commits"), m.Absent(missing, "signal", "epoch")}
			})
		}
		awaitStore()
		expectQuiet(t, zooKeeper, "failed to SASL")

		// A KDC that is down is no ZooKeeper outage, and takes nothing from a session that has logged in.
		kdc.Kill(t)
		lab.Must(t, watch(t, conf, "--kerberos.config="+kdc.Config, "--kerberos.keytab="+keytab).
			Await(t, 1, missing, "signal", "sizes", "cause", "forbidden").Is(1, "yarn_zookeeper_up"))
		awaitStore()
	})
}
