// Package settings knows YARN's keys and defaults. It turns a configuration into typed settings and findings about them.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
	"yarn_health_exporter/internal/hadoop/release"
)

const (
	coreSite = "core-site.xml"
	yarnSite = "yarn-site.xml"
)

// Source says which configuration to read, and has what the daemon's JVM would use to expand ${...}.
type Source struct {
	// Dir is the configuration directory. If empty, the usual variables in Env and the usual places are tried.
	Dir string
	// WorkDir is the daemon's working directory, and is empty until its process is found.
	WorkDir string
	// Release is the newest if zero.
	Release release.Version
	// UserName and UserHome are the JVM's user.name and user.home, unless Properties has them.
	UserName, UserHome string
	Properties, Env    map[string]string
	// Overrides come from --hadoop.property, and take precedence over everything else.
	Overrides []conf.Property
	// MustExist is the Status.SiteFiles of the last good reading. If one of them is gone, loading fails with conf.Missing,
	// where it would otherwise fall back to Hadoop's defaults.
	MustExist []string
}

// Status is how the last load went.
type Status struct {
	Dir string
	// SiteFiles says which of core-site.xml and yarn-site.xml were found, by base name.
	SiteFiles []string
	Err       *conf.Error
	Findings  []Finding
}

// EnvMap turns KEY=VALUE entries into a Source's Env.
func EnvMap(entries []string) map[string]string {
	env := make(map[string]string, len(entries))
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "=")
		env[key] = value
	}
	return env
}

// ConfDir is the directory that will be read.
func (s Source) ConfDir() string {
	if dir := cmp.Or(s.Dir, s.Env["HADOOP_CONF_DIR"], s.Env["YARN_CONF_DIR"]); dir != "" {
		return dir
	}
	var places []string
	for _, home := range []string{s.Env["HADOOP_HOME"], s.Env["HADOOP_YARN_HOME"]} {
		if home != "" {
			places = append(places, filepath.Join(home, "etc/hadoop"))
		}
	}
	places = append(places, "/etc/hadoop/conf", "/etc/hadoop", "/opt/hadoop/etc/hadoop", "/usr/local/hadoop/etc/hadoop")
	return places[max(0, slices.IndexFunc(places, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, yarnSite))
		return err == nil
	}))]
}

// open reads the files in YarnConfiguration's order. The defaults stand for yarn-default.xml, which beats core-site.xml.
func (s Source) open(defaults []conf.Property, later ...conf.Layer) *reader {
	layers := slices.Concat([]conf.Layer{
		conf.Defaults("core-default.xml", conf.Property{Key: keyTmpDir, Value: "/tmp/hadoop-${user.name}"}),
		conf.File(coreSite),
		conf.File("hadoop-site.xml"),
		conf.Defaults("yarn-default.xml", defaults...),
		conf.File(yarnSite),
		conf.File("resource-types.xml"),
	}, later, []conf.Layer{conf.Overrides("--hadoop.property", s.Overrides...)})
	properties := map[string]string{"user.name": s.UserName, "user.home": s.UserHome, "java.io.tmpdir": "/tmp", "file.separator": "/"}
	if s.WorkDir != "" {
		properties["user.dir"] = s.WorkDir
	}
	maps.Copy(properties, s.Properties)
	options := conf.Options{Dir: s.ConfDir(), WorkDir: s.WorkDir, Release: cmp.Or(s.Release, release.Newest()), Properties: properties, Env: s.Env, Renamed: renamedKeys()}
	config, err := conf.Load(options, layers...)
	r := &reader{Status: Status{Dir: options.Dir}, config: config}
	r.fail(err)
	noDir := r.Err != nil && r.Err.Source.File == options.Dir
	if noDir {
		r.Err.Err = fmt.Errorf("%w; name the configuration directory with --hadoop.conf-dir", r.Err.Err)
	}
	if r.Err != nil && (!noDir || r.Err.Cause != conf.Missing) {
		return r
	}
	for _, name := range []string{coreSite, yarnSite} {
		if config != nil && slices.Contains(config.Files(), filepath.Join(r.Dir, name)) {
			r.SiteFiles = append(r.SiteFiles, name)
		} else if slices.Contains(s.MustExist, name) {
			r.config, r.Err = nil, r.missing(name, "this file is gone; the last good configuration stays until the file is restored or the exporter is restarted")
		}
	}
	return r
}

func (r *reader) missing(name, message string) *conf.Error {
	return &conf.Error{Source: conf.Source{File: filepath.Join(r.Dir, name)}, Cause: conf.Missing, Err: errors.New(message)}
}
