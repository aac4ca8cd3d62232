// Package recording is the format of fixtures/incidents: what real Hadoop daemons had written and would answer at one moment.
// tools/capture writes it, and tools/replay plays it back.
//
// A recording is a .tar.gz with a directory for each daemon. Workers are w1, w2 and so on, and ResourceManagers rm1 and rm2.
//
//	time                       the moment of the capture
//	w1/conf/                   the configuration and the health scripts
//	w1/log/                    the daemon's .log and .out
//	w1/userlogs/               the stderr of its containers
//	w1/http/                   its replies, with status line and headers; a dead daemon has none
//	w1/shuffle                 the shuffle handler's reply
package recording

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// Root stands in a recording's text for the directory that holds the daemons' directories.
	Root = "/srv/hadoop"
	// Domain follows a worker's name to make its host name.
	Domain = ".lab.test"

	timeFile = "time"
)

// Recording is one incident.
type Recording struct {
	Time time.Time
	// Files are keyed by their path in the archive.
	Files map[string]File
}

// File is a daemon's file, or one of its replies.
type File struct {
	Text     string
	Mode     fs.FileMode
	Modified time.Time
}

// ReplyPath is where a recording keeps a daemon's reply to a request. Of the query, only that of /jmx picks a reply.
func ReplyPath(daemon string, request *url.URL) string {
	path := daemon + "/http" + request.Path
	if request.Path == "/jmx" {
		path += "/" + request.Query().Get("qry")
	}
	// Without the ending, /apps would be both a file and a directory.
	return strings.TrimSuffix(path, "/") + ".http"
}

// Daemons lists the names that have the prefix, in order.
func (r Recording) Daemons(prefix string) (names []string) {
	for path := range r.Files {
		if name, _, _ := strings.Cut(path, "/"); strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Write replaces the archive at path.
func (r Recording) Write(path string) error {
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if err != nil {
		return err
	}
	archive, files := tar.NewWriter(compressor), maps.Clone(r.Files)
	files[timeFile] = File{Text: r.Time.UTC().Format(time.RFC3339Nano), Mode: 0o644, Modified: r.Time}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		header := tar.Header{Name: name, Size: int64(len(file.Text)), Mode: int64(file.Mode), ModTime: file.Modified}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := io.WriteString(archive, file.Text); err != nil {
			return err
		}
	}
	if err := errors.Join(archive.Close(), compressor.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}

// Read loads the archive at path.
func Read(path string) (Recording, error) {
	files, err := unpack(path)
	if err != nil {
		return Recording{}, fmt.Errorf("reading %s: %w", path, err)
	}
	captured, err := time.Parse(time.RFC3339Nano, files[timeFile].Text)
	delete(files, timeFile)
	return Recording{Time: captured, Files: files}, err
}

func unpack(path string) (map[string]File, error) {
	packed, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	archive, files := tar.NewReader(unpacked), map[string]File{}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		text, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[header.Name] = File{Text: string(text), Mode: header.FileInfo().Mode(), Modified: header.ModTime}
	}
}
