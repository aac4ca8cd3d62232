package settings

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"yarn_health_exporter/internal/hadoop/conf"
)

// HostsFiles is the names and addresses in the include and exclude files. A set is empty without its file.
type HostsFiles struct {
	Included, Excluded map[string]bool
}

// hostsFiles reads the include and exclude files. The paths in yarn-site.xml are on the ResourceManager's host,
// so it is no error if they are missing here. A file that a flag names must exist.
func (r *reader) hostsFiles(includeFile string) HostsFiles {
	include := r.get(rmPrefix + "nodes.include-path")
	if includeFile != "" {
		include = flagValue("--nodes.include-file", includeFile)
	}
	included, err := readHosts(include.Text)
	if err != nil && (includeFile != "" || !errors.Is(err, fs.ErrNotExist)) {
		r.unreadable(include, err, includeFile != "", "")
	}
	exclude := r.get(rmPrefix + "nodes.exclude-path")
	excluded, err := readHosts(exclude.Text)
	if err != nil && (len(included) > 0 || !errors.Is(err, fs.ErrNotExist)) {
		r.unreadable(exclude, err, false, "; decommissioned hosts count as expected")
	}
	return HostsFiles{included, excluded}
}

// readHosts reads a file as HostsFileReader does: XML if its name says so, else words with # comments.
func readHosts(path string) (map[string]bool, error) {
	path = strings.TrimSpace(path)
	if path == "" {
		return nil, nil
	}
	text, err := readSmallFile(path)
	if err != nil {
		return nil, err
	}
	// After a byte order mark, Hadoop takes the words of a comment for hosts. That does it no harm, but we would report them as missing.
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.EqualFold(filepath.Ext(path), ".xml") {
		var file struct {
			Names []string `xml:"host>name"`
		}
		if err := xml.Unmarshal([]byte(text), &file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		text = strings.ReplaceAll(strings.Join(file.Names, "\n"), ",", " ")
	}
	hosts := map[string]bool{}
	// Java also ends a line at a lone CR, and takes no Unicode space for a separator.
	endsLine := func(char rune) bool { return char == '\n' || char == '\r' }
	isBlank := func(char rune) bool { return char <= ' ' }
	for line := range strings.FieldsFuncSeq(text, endsLine) {
		for word := range strings.FieldsFuncSeq(line, isBlank) {
			if strings.HasPrefix(word, "#") {
				break
			}
			hosts[word] = true
		}
	}
	return hosts, nil
}

func readSmallFile(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > conf.MaxBytes {
		return "", fmt.Errorf("%s is not a regular file of at most %d bytes", path, conf.MaxBytes)
	}
	content, err := os.ReadFile(path)
	return string(content), err
}
