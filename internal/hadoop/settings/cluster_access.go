package settings

import (
	"cmp"
	"slices"
	"strings"

	"yarn_health_exporter/internal/auth"
	"yarn_health_exporter/internal/probe/zk"
)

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

// zkUsesTLS allows for a --zookeeper.address that names the plain port of servers that the ResourceManager reaches by TLS.
// What the files say holds only for the ports in the files.
func (r *reader) zkUsesTLS(source ClusterSource, address zk.Address) bool {
	key := zkPrefix + "ssl.enabled"
	if r.trimmed(key) == "" {
		key = rmPrefix + "zk-client-ssl.enabled"
	}
	configured, err := zk.ParseAddress(r.get(zkPrefix + "address").Text)
	samePort := source.ZooKeeperAddress == "" || err != nil || slices.ContainsFunc(address.Ports(), func(port string) bool { return slices.Contains(configured.Ports(), port) })
	return r.boolean(key, false) && (samePort || r.get(key).Source.Line == 0)
}

// zkCredentials reads the digest credentials. The ResourceManager's own file is usually closed to us, and then there are none.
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
