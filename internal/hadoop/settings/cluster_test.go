package settings

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/probe/zk"
	"yarn_health_exporter/internal/testenv"
)

// clusterWith writes a yarn-site.xml from words of the form KEY=VALUE, in which ~ stands for yarn.resourcemanager.
func clusterWith(t *testing.T, words string) ClusterSource {
	site := "<configuration>"
	for word := range strings.FieldsSeq(strings.ReplaceAll(words, "~", rmPrefix)) {
		key, value, _ := strings.Cut(word, "=")
		site += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", key, value)
	}
	file := testenv.WriteFile(t, filepath.Join(t.TempDir(), "yarn-site.xml"), site+"</configuration>", 0o644)
	return ClusterSource{Source: Source{Dir: filepath.Dir(file)}, MaxBuffer: 1<<20 - 1}
}

func TestResourceManagerAddresses(t *testing.T) {
	for site, want := range map[string]string{
		"":            "[{rm http://localhost:8088}]",
		"~hostname=a": "[{rm http://a:8088}]",
		"~hostname=a yarn.http.policy=HTTPS_ONLY":                                 "[{rm https://a:8090}]",
		"~webapp.address=0.0.0.0:1 ~address=a:2":                                  "[{rm http://a:1}]",
		"~ha.enabled=true ~ha.rm-ids=x ~webapp.address.x=0.0.0.0:1 ~hostname.x=a": "[{x http://a:1}]",
		"~ha.rm-ids=x,y ~webapp.address=a:1":                                      "[{rm http://a:1}]",
		"~ha.enabled=true ~ha.rm-ids=x,y,z,x ~webapp.address=n:1 ~hostname.x=a ~hostname.y=b ~webapp.address.y=c:2 ~webapp.address.z=${~hostname.x}:3": "[{x http://a:8088} {y http://c:2} {z http://a:3}]",
		"~ha.enabled=true ~ha.rm-ids=x,y ~hostname.x=a ~webapp.address.x=a:1 ~webapp.https.address.y=b:2 yarn.http.policy=HTTPS_ONLY":                  "[{x https://a:8090} {y https://b:2}]",
	} {
		cluster, status := LoadCluster(clusterWith(t, site))
		if status.Err != nil || fmt.Sprint(cluster.ResourceManagers) != want {
			t.Errorf("%s: got %v, %v; want %s", site, cluster, status.Err, want)
		}
	}
}

func TestClusterErrorsNameTheKey(t *testing.T) {
	for site, key := range map[string]string{
		"~ha.enabled=true":              "ha.rm-ids",
		"~ha.enabled=true ~ha.rm-ids=x": "ha.rm-ids",
		"~hostname=${master}":           "webapp.address",
		"~webapp.address=a:0":           "webapp.address",
		"~webapp.address=http://a:8088": "webapp.address",
		"~zk-address=a:b":               "zk-address",
		"~zk-timeout-ms=soon":           "zk-timeout-ms",
		"~zk-auth=sesame":               "zk-auth",
	} {
		cluster, status := LoadCluster(clusterWith(t, site))
		if cluster != nil || status.Err == nil || status.Err.Key != rmPrefix+key || strings.Contains(status.Err.Error(), "sesame") {
			t.Errorf("%s: got %v", site, status.Err)
		}
	}
}

func TestStateStoreSettings(t *testing.T) {
	auth := testenv.WriteFile(t, filepath.Join(t.TempDir(), "auth"), "digest:a:b\n", 0o600)
	cluster, _ := LoadCluster(clusterWith(t, "hadoop.zk.address=a:1/yarn ~zk-timeout-ms=60000 hadoop.zk.num-retries=7 hadoop.zk.auth=@"+auth+
		" ~ha.enabled=true ~ha.rm-ids=x ~hostname.x=a ~ha.automatic-failover.enabled=false"))
	want := StateStore{
		Address: zk.Address{Servers: []string{"a:1"}, Chroot: "/yarn"}, Access: zk.Access{Credentials: []zk.Credential{{Scheme: "digest", Secret: "a:b"}}},
		ParentPath: "/rmstore", KeepsEpoch: true, TimerWrites: true, SessionTimeout: time.Minute, RetryInterval: time.Second, Retries: 7,
	}
	if diff := cmp.Diff(want, cluster.Store); diff != "" {
		t.Error(diff)
	}
}

func TestWhenZooKeeperIsReachedByTLS(t *testing.T) {
	const secure = "hadoop.zk.address=a:2281 "
	for _, test := range []struct {
		site, address string
		override      []conf.Property
		jvm           map[string]string
		want          bool
	}{
		{site: secure},
		{site: secure + "~zk-client-ssl.enabled=true", want: true},
		{site: secure + "hadoop.zk.ssl.enabled=true ~zk-client-ssl.enabled=false", want: true},
		{site: secure + "hadoop.zk.ssl.enabled=false ~zk-client-ssl.enabled=true"},
		{site: secure, jvm: map[string]string{"zookeeper.client.secure": "true"}, want: true},
		{site: secure + "hadoop.zk.ssl.enabled=true", address: "b:2281", want: true},
		{site: secure + "hadoop.zk.ssl.enabled=true", address: "a:2181"},
		{site: secure, address: "a:2381", override: []conf.Property{{Key: "hadoop.zk.ssl.enabled", Value: "true"}}, want: true},
	} {
		source := clusterWith(t, test.site)
		source.ZooKeeperAddress, source.Overrides, source.Properties = test.address, test.override, test.jvm
		if cluster, status := LoadCluster(source); status.Err != nil || cluster.Store.Access.TLS != test.want {
			t.Errorf("%+v: %+v, %v", test, cluster, status.Err)
		}
	}
}

func TestFindingsThatAllowTheIncident(t *testing.T) {
	const store = "~recovery.enabled=true ~store.class=a.ZKRMStateStore "
	for _, test := range []struct {
		site    string
		release release.Version
		want    []FindingKind
	}{
		{site: keyDiagnosticsLimit + "=4096"},
		{site: store, want: []FindingKind{ZnodeGuard}},
		{site: store + keyZnodeGuard + "=1047551"},
		{site: store + keyZnodeGuard + "=1 " + keyDiagnosticsLimit + "=1024", want: []FindingKind{DiagnosticsLimit}},
		{site: store, release: release.Version{Major: 2, Minor: 7}, want: []FindingKind{DiagnosticsLimit}},
		{site: "~zk-auth=@/nonexistent", want: []FindingKind{UnreadableFile}},
	} {
		source := clusterWith(t, test.site)
		source.Release = test.release
		_, status := LoadCluster(source)
		var got []FindingKind
		for _, finding := range status.Findings {
			got = append(got, finding.Kind)
		}
		if !cmp.Equal(test.want, got) || status.Err != nil {
			t.Errorf("%s: got %v, %v; want %v", test.site, got, status.Err, test.want)
		}
	}
}

func TestHostsFiles(t *testing.T) {
	dir := t.TempDir()
	include := testenv.WriteFile(t, filepath.Join(dir, "include"), "a b\tc # d\n#e\nf\r\na\n", 0o644)
	exclude := testenv.WriteFile(t, filepath.Join(dir, "exclude.xml"), "<hosts><host><name>b, z</name><timeout>1</timeout></host></hosts>", 0o644)
	for site, want := range map[string]string{
		"~nodes.include-path=" + include:                                     "[a b c f] []",
		"~nodes.include-path=" + include + " ~nodes.exclude-path=" + exclude: "[a b c f] [b z]",
		"~nodes.exclude-path=" + exclude:                                     "[] [b z]",
		"~nodes.include-path=/nonexistent ~nodes.exclude-path=/nonexistent":  "[] []",
	} {
		cluster, status := LoadCluster(clusterWith(t, site))
		got := fmt.Sprint(slices.Sorted(maps.Keys(cluster.Hosts.Included)), slices.Sorted(maps.Keys(cluster.Hosts.Excluded)))
		if got != want || len(status.Findings) > 0 {
			t.Errorf("%s: got %s and %v, want %s", site, got, status.Findings, want)
		}
	}
	source := clusterWith(t, "")
	source.IncludeFile = dir
	if _, status := LoadCluster(source); status.Err == nil {
		t.Error("a directory passes for --nodes.include-file")
	}
}

func TestAHostsFileIsCutAsJavaCutsIt(t *testing.T) {
	for text, want := range map[string]string{
		"# workers\ra\rb # old\rc": "[a b c]", "# workers\r\na\r\n\r\nb\r\n": "[a b]", "a\fb\n\t#c\n": "[a b]", "a\u00a0b\n": "[a\u00a0b]",
		"\ufeff# our workers\r\na\r\n": "[a]",
	} {
		hosts, err := readHosts(testenv.WriteFile(t, filepath.Join(t.TempDir(), "include"), text, 0o644))
		if got := fmt.Sprint(slices.Sorted(maps.Keys(hosts))); got != want || err != nil {
			t.Errorf("%q: got %s and %v, want %s", text, got, err, want)
		}
	}
}

func TestTheLaterNameOfAZooKeeperSettingWins(t *testing.T) {
	for _, site := range []string{"~zk-num-retries=1 hadoop.zk.num-retries=2", "hadoop.zk.num-retries=1 ~zk-num-retries=2"} {
		if cluster, status := LoadCluster(clusterWith(t, site)); status.Err != nil || cluster.Store.Retries != 2 {
			t.Errorf("%s: got %+v, %v; want 2 retries", site, cluster, status.Err)
		}
	}
}
