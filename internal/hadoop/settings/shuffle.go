package settings

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"yarn_health_exporter/internal/hadoop/conf"
)

const (
	mapReduceShuffleClass = "org.apache.hadoop.mapred.ShuffleHandler"
	tezShuffleClass       = "org.apache.tez.auxservices.ShuffleHandler"
	sparkShuffleClass     = "org.apache.spark.network.yarn.YarnShuffleService"

	sparkShuffleName = "spark_shuffle"
)

// PortOrigin says how far a service's port can be trusted.
type PortOrigin int

// The origins, the most certain first.
const (
	// StatedPort is from a key that is this service's own, or from the NodeManager's sockets.
	StatedPort PortOrigin = iota
	// UsualPort is the default port of Apache's build.
	UsualPort
	// GuessedPort is for a vendor's build, which has its default in its jar.
	GuessedPort
)

// AuxService is a shuffle service inside the NodeManager.
type AuxService struct {
	Name, Port string
	Origin     PortOrigin
	Spark, TLS bool
	// ClientCertificate is set if its TLS admits no client without one.
	ClientCertificate bool
}

// Tez says how long the shuffle service may be down before Tez's fetches fail, and then its queries. Both count from the first fetch.
// Usually Tez reruns the producer elsewhere. A query fails if each rerun lands in a reused container on the dead node,
// which takes one FetchFailure for each allowed attempt. So QueryFailure is the earliest time, and no deadline.
// Against a frozen NodeManager a fetch takes a minute longer to fail.
type Tez struct {
	FetchFailure, QueryFailure time.Duration
	// Configured is set if this host has a tez-site.xml. Without one the times are Tez's defaults, and the cluster may have no Tez.
	Configured bool
}

// shuffleServices returns the listed services that the exporter can probe.
func (r *reader) shuffleServices(source NodeSource, listed []listedService) (services []AuxService) {
	for _, one := range listed {
		var site *reader
		var service AuxService
		own := conf.Overrides(keyAuxManifestFile, one.properties...)
		switch {
		case slices.ContainsFunc(services, func(service AuxService) bool { return service.Name == one.name }):
			continue
		case one.class == mapReduceShuffleClass:
			const portKey, tlsKey = "mapreduce.shuffle.port", "mapreduce.shuffle.ssl.enabled"
			defaults := conf.Defaults("mapred-default.xml", conf.Property{Key: portKey, Value: "13562"}, conf.Property{Key: tlsKey, Value: "false"})
			site = source.openAsNodeManager(defaults, conf.File("mapred-site.xml"), own)
			service = site.httpShuffle(one.name, portKey, 13562, tlsKey)
		case one.class == tezShuffleClass:
			site = source.openAsNodeManager(own)
			service = site.httpShuffle(one.name, "tez.shuffle.port", 13563, "tez.shuffle.ssl.enabled")
		case strings.Contains(one.class, "spark") && strings.Contains(one.class, "YarnShuffleService"):
			// Each Spark service can have a spark-shuffle-site.xml of its own, on its own classpath.
			dirs := strings.FieldsFunc(r.get(keyAuxServices+"."+one.name+".classpath").Text, func(r rune) bool { return r == ':' || r == ',' })
			file, _ := firstFile("spark-shuffle-site.xml", append(dirs, r.Dir))
			site = source.openAsNodeManager(own, file)
			service = site.sparkShuffle(one)
		default:
			continue
		}
		r.mergeAsFindings(site)
		if site.Err == nil {
			services = append(services, service)
		}
	}
	// Two services cannot share a port, so one of them must get its port from a source that we have not read.
	for i, service := range services {
		if slices.ContainsFunc(services, func(other AuxService) bool {
			return other.Name != service.Name && other.Port == service.Port && other.Origin != GuessedPort && service.Name != sparkShuffleName
		}) {
			services[i].Origin = GuessedPort
		}
	}
	return services
}

func (r *reader) shufflePort(name, key string, usual int64) AuxService {
	port := r.integer(key, usual)
	if port <= 0 || port > 65535 {
		r.refuse(r.get(key), "this is not a fixed port, so "+name+" cannot be probed")
	}
	service := AuxService{Name: name, Port: strconv.FormatInt(port, 10)}
	if value := r.get(key); !value.Set || strings.HasSuffix(value.Source.File, "-default.xml") {
		service.Origin = UsualPort
	}
	return service
}

func (r *reader) httpShuffle(name, portKey string, usual int64, tlsKey string) AuxService {
	service := r.shufflePort(name, portKey, usual)
	service.TLS = r.boolean(tlsKey, false)
	service.ClientCertificate = service.TLS && r.boolean("hadoop.ssl.require.client.cert", false)
	return service
}

// sparkShuffle allows for vendors who run several Sparks side by side. They put a mark such as v355 or spark2
// in the service's class or name, and the same mark in its port's key, if it has one.
func (r *reader) sparkShuffle(listed listedService) (service AuxService) {
	const plainKey = "spark.shuffle.service.port"
	plain := strings.Split(sparkShuffleClass+"."+plainKey, ".")
	marks := slices.DeleteFunc(slices.Concat(strings.Split(listed.class, "."), strings.Split(listed.name, "_"), []string{listed.name}),
		func(word string) bool { return slices.Contains(plain, word) })
	key := plainKey
	for _, candidate := range r.keys() {
		isPortKey := strings.HasPrefix(candidate, "spark") && strings.Contains(candidate, "shuffle") && strings.HasSuffix(candidate, ".port")
		if isPortKey && slices.ContainsFunc(strings.Split(candidate, "."), func(word string) bool { return slices.Contains(marks, word) }) {
			key = candidate
		}
	}
	usual := cmp.Or(map[string]int64{"spark2_shuffle": 7447}[listed.name], 7337) // HDP's
	service = r.shufflePort(listed.name, key, usual)
	service.Spark = true
	switch isApaches := listed.class == sparkShuffleClass; {
	case key != plainKey, isApaches && listed.name == sparkShuffleName:
	case isApaches && service.Origin == StatedPort: // but the key may be meant for another of the Sparks
		service.Origin = UsualPort
	default:
		service.Origin = GuessedPort
	}
	return service
}

func (r *reader) tez(source Source) Tez {
	file, found := firstFile("tez-site.xml", []string{source.Env["TEZ_CONF_DIR"], r.Dir, "/etc/tez/conf"})
	site := source.open(nil, file)
	timeout := site.millis("tez.runtime.shuffle.connect.timeout", 3*time.Minute)
	attempts := site.integer("tez.am.task.max.failed.attempts", 4)
	r.mergeAsFindings(site)
	if site.Err != nil {
		timeout, attempts = 3*time.Minute, 4
	}
	// Tez spends its connect timeout in slices of a minute, and gives up at the start of the last.
	fetchFailure := max(0, timeout-1).Truncate(time.Minute)
	return Tez{fetchFailure, fetchFailure * time.Duration(attempts), found}
}

// firstFile is the file in the first directory that has it, as on a classpath.
func firstFile(name string, dirs []string) (_ conf.Layer, found bool) {
	for _, dir := range dirs {
		path, _ := filepath.Abs(filepath.Join(strings.TrimSpace(dir), name))
		if _, err := os.Stat(path); err == nil && dir != "" {
			return conf.File(path), true
		}
	}
	return conf.File(name), false
}
