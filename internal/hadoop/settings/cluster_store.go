package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
	"yarn_health_exporter/internal/probe/zk"
)

// The kinds of finding about a cluster.
const (
	DiagnosticsLimit FindingKind = "diagnostics_limit"
	ZnodeGuard       FindingKind = "znode_guard"
)

const (
	keyDiagnosticsLimit = "yarn.app.attempt.diagnostics.limit.kc"
	keyZnodeGuard       = rmPrefix + "zk-max-znode-size.bytes"
)

// StateStore is how the ResourceManager uses ZooKeeper.
type StateStore struct {
	// Address has no servers if the configuration names none.
	Address    zk.Address
	Access     zk.Access
	ParentPath string
	// ElectionPath holds the election's znodes. It is empty without a cluster id.
	ElectionPath string
	// CuratorElector is set if the election shares the store's connection.
	CuratorElector bool
	// KeepsEpoch is set when each activation is counted in the store.
	KeepsEpoch bool
	// TimerWrites is set under manual failover, where a timer commits to the store even during a stall.
	TimerWrites                   bool
	SessionTimeout, RetryInterval time.Duration
	Retries                       int64
}

// HasAddress reports whether there is a ZooKeeper to speak to.
func (s StateStore) HasAddress() bool { return len(s.Address.Servers) > 0 }

const zkPrefix = "hadoop.zk."

// renamedKeys are the ZooKeeper settings that have two names, of which the one loaded last wins.
// That is how Hadoop 2.10 to 3.4 treat the address. 3.5 keeps its two names apart, which we do not follow.
func renamedKeys() map[string]string {
	renamed := map[string]string{}
	for _, setting := range []string{"address", "auth", "num-retries", "retry-interval-ms", "timeout-ms"} {
		renamed[rmPrefix+"zk-"+setting] = zkPrefix + setting
	}
	return renamed
}

func (r *reader) stateStore(source ClusterSource) StateStore {
	store := StateStore{
		ParentPath:     cmp.Or(r.trimmed(rmPrefix+"zk-state-store.parent-path"), "/rmstore"),
		CuratorElector: r.boolean(rmPrefix+"ha.curator-leader-elector.enabled", false),
		KeepsEpoch:     r.boolean(rmPrefix+"work-preserving-recovery.enabled", true),
		TimerWrites:    r.boolean(rmPrefix+"ha.enabled", false) && !r.boolean(rmPrefix+"ha.automatic-failover.enabled", true),
		SessionTimeout: r.millis(zkPrefix+"timeout-ms", 10*time.Second),
		RetryInterval:  r.millis(zkPrefix+"retry-interval-ms", time.Second),
		Retries:        r.integer(zkPrefix+"num-retries", 1000),
	}
	if id := r.trimmed(rmPrefix + "cluster-id"); id != "" {
		store.ElectionPath = cmp.Or(r.trimmed(rmPrefix+"ha.automatic-failover.zk-base-path"), "/yarn-leader-election") + "/" + id
	}
	address := r.get(zkPrefix + "address")
	if source.ZooKeeperAddress != "" {
		address = flagValue("--zookeeper.address", source.ZooKeeperAddress)
	}
	if strings.TrimSpace(address.Text) != "" {
		var err error
		store.Address, err = zk.ParseAddress(address.Text)
		if err != nil {
			r.refuse(address, err.Error())
		}
	}
	store.Access = r.zkAccess(source, store.Address)
	inZooKeeper := r.boolean(rmPrefix+"recovery.enabled", false) && strings.HasSuffix(r.trimmed(rmPrefix+"store.class"), ".ZKRMStateStore")
	if inZooKeeper || source.ZooKeeperAddress != "" {
		r.lintWriteLimits(source)
	}
	return store
}

func flagValue(flag, text string) conf.Value {
	return conf.Value{Text: text, Set: true, Source: conf.Source{File: flag}}
}

// lintWriteLimits finds the limits that let an application's state grow past what ZooKeeper takes.
func (r *reader) lintWriteLimits(source ClusterSource) {
	room := source.MaxBuffer - zk.RequestOverhead
	if !cmp.Or(source.Release, release.Newest()).Has(release.StateSizeLimits) {
		r.find(DiagnosticsLimit, r.get(keyDiagnosticsLimit), fmt.Sprintf(
			"Hadoop %s has no limit on an attempt's diagnostics, so any application can stall the state store", source.Release))
		return
	}
	if limit := r.integer(keyDiagnosticsLimit, 64); limit > room/1024 {
		r.find(DiagnosticsLimit, r.get(keyDiagnosticsLimit), fmt.Sprintf(
			"diagnostics of %d x 1024 characters do not fit in jute.maxbuffer (%d bytes), so one application can stall the state store; set at most %d",
			limit, source.MaxBuffer, room/1024/3)) // a character takes up to 3 bytes
	}
	if guard := r.integer(keyZnodeGuard, 1<<20); guard > room {
		r.find(ZnodeGuard, r.get(keyZnodeGuard), fmt.Sprintf(
			"a submission of %d bytes is within this limit but does not fit in jute.maxbuffer (%d bytes), and stalls the state store; set at most %d",
			guard, source.MaxBuffer, room))
	}
}

// zkAccess reads Hadoop's keys, and else the JVM flags by which ZooKeeper's own client is set up.
func (r *reader) zkAccess(source ClusterSource, address zk.Address) zk.Access {
	jvm := func(name string) string { return source.Properties["zookeeper."+name] }
	store := func(hadoopName, jvmName string) auth.KeyStore {
		key := zkPrefix + "ssl." + hadoopName
		return auth.KeyStore{
			Key:      key + ".location",
			Path:     cmp.Or(r.trimmed(key+".location"), jvm("ssl."+jvmName+".location")),
			Password: cmp.Or(r.getUnused(key+".password").Text, jvm("ssl."+jvmName+".password")),
		}
	}
	access := zk.Access{Credentials: r.zkCredentials(source.ZooKeeperAuthFile), TLS: r.zkUsesTLS(source, address) || strings.EqualFold(jvm("client.secure"), "true")}
	access.ServiceName, _, _ = strings.Cut(cmp.Or(r.trimmed(zkPrefix+"server.principal"), jvm("sasl.client.username")), "/")
	access.Principal, _, _ = strings.Cut(jvm("server.principal"), "@") // the realm is found as for any service
	if access.TLS {
		access.AnyHostName = strings.EqualFold(jvm("ssl.hostnameVerification"), "false")
		access.TrustStore, access.KeyStore = store("truststore", "trustStore"), store("keystore", "keyStore")
	}
	return access
}

// zkUsesTLS reports whether to connect with TLS. --zookeeper.address may name the plain port of servers that the ResourceManager reaches by TLS,
// so the files' TLS setting applies only to the ports that the files name.
func (r *reader) zkUsesTLS(source ClusterSource, address zk.Address) bool {
	key := zkPrefix + "ssl.enabled"
	if r.trimmed(key) == "" {
		key = rmPrefix + "zk-client-ssl.enabled"
	}
	configured, err := zk.ParseAddress(r.get(zkPrefix + "address").Text)
	samePort := source.ZooKeeperAddress == "" || err != nil || slices.ContainsFunc(address.Ports(), func(port string) bool { return slices.Contains(configured.Ports(), port) })
	return r.boolean(key, false) && (samePort || r.get(key).Source.Line == 0)
}

// zkCredentials reads the digest credentials. The exporter usually may not read the ResourceManager's own file, and then has none.
func (r *reader) zkCredentials(authFile string) []zk.Credential {
	value := r.get(zkPrefix + "auth")
	if authFile != "" {
		value = flagValue("--zookeeper.auth-file", "@"+authFile)
	}
	text := value.Text
	if file, indirect := strings.CutPrefix(strings.TrimSpace(text), "@"); indirect {
		var err error
		text, err = readSmallFile(strings.TrimSpace(file))
		if err != nil {
			r.unreadable(value, err, authFile != "", "; --zookeeper.auth-file can give the credentials instead")
		}
	}
	credentials, err := zk.ParseCredentials(text)
	if err != nil {
		r.refuse(value, err.Error())
	}
	return credentials
}
