//go:build e2e

package lab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"
)

// Job is an application whose only container, its ApplicationMaster, runs a shell command once.
type Job struct {
	User, Command string
	// File is a local file for the NodeManager to fetch first. It need not exist.
	File string
	// AuxService is one that the container asks for.
	AuxService string
	// Partition is the label of the nodes that it asks for.
	Partition string
	// Queue is the default one if empty, and MemoryMB is 128 if 0.
	Queue    string
	MemoryMB int
	// Attempts is 1 if 0.
	Attempts  int
	unmanaged bool
}

type entry[Value any] struct {
	Key   string `json:"key"`
	Value Value  `json:"value"`
}

type entries[Value any] struct {
	Entry []entry[Value] `json:"entry"`
}

type localResource struct {
	URL        string `json:"resource"`
	Type       string `json:"type"`
	Visibility string `json:"visibility"`
	Size       int64  `json:"size"`
	Timestamp  int64  `json:"timestamp"`
}

type submission struct {
	ID        string `json:"application-id"`
	Unmanaged bool   `json:"unmanaged-AM"`
	Partition string `json:"am-container-node-label-expression,omitempty"`
	Queue     string `json:"queue,omitempty"`
	Attempts  int    `json:"max-app-attempts"`
	Resource  struct {
		Memory int `json:"memory"`
		VCores int `json:"vCores"`
	} `json:"resource"`
	Container struct {
		Commands struct {
			Command string `json:"command"`
		} `json:"commands"`
		Resources   entries[localResource] `json:"local-resources,omitzero"`
		ServiceData entries[string]        `json:"service-data,omitzero"`
	} `json:"am-container-spec"`
}

// Submit hands the job to the ResourceManager at url, and returns the application's id.
func (j Job) Submit(t testing.TB, url string) string {
	t.Helper()
	id, err := j.Try(t, url)
	Must(t, err)
	return id
}

// Try is Submit for a job that the ResourceManager may refuse at once.
func (j Job) Try(t testing.TB, url string) (id string, refusal error) {
	t.Helper()
	app := submission{Unmanaged: j.unmanaged, Partition: j.Partition, Queue: j.Queue, Attempts: max(1, j.Attempts)}
	Must(t, json.Unmarshal(send(t, http.MethodPost, url, "/new-application", j.User, nil), &app))
	app.Resource.Memory, app.Resource.VCores, app.Container.Commands.Command = max(128, j.MemoryMB), 1, j.Command
	if j.File != "" {
		file := localResource{URL: "file://" + j.File, Type: "FILE", Visibility: "APPLICATION", Size: 1, Timestamp: 1}
		if info, err := os.Stat(j.File); err == nil {
			file.Size, file.Timestamp = info.Size(), info.ModTime().UnixMilli()
		}
		app.Container.Resources.Entry = []entry[localResource]{{"file", file}}
	}
	if j.AuxService != "" {
		app.Container.ServiceData.Entry = []entry[string]{{j.AuxService, "AAAA"}}
	}
	body, err := json.Marshal(app)
	Must(t, err)
	_, refusal = call(t, http.MethodPost, url, "", j.User, body)
	return app.ID, refusal
}

// Run submits the job so many times to the ResourceManager at ResourceManagerURL, and waits until each has ended.
// As none registers as an ApplicationMaster, each ends as FAILED, even if its container exits 0.
func (j Job) Run(t testing.TB, times int) {
	t.Helper()
	var ids []string
	for range times {
		ids = append(ids, j.Submit(t, ResourceManagerURL))
	}
	for _, id := range ids {
		Eventually(t, id+" to end", func() error {
			reply, err := GetJSON[struct{ State string }](ResourceManagerURL + "/ws/v1/cluster/apps/" + id + "/state")
			if err == nil && reply.State != "FAILED" {
				err = fmt.Errorf("it is %s", reply.State)
			}
			return err
		})
	}
}

func send(t testing.TB, method, url, path, user string, body []byte) []byte {
	t.Helper()
	reply, err := call(t, method, url, path, user, body)
	Must(t, err)
	return reply
}

func call(t testing.TB, method, url, path, user string, body []byte) ([]byte, error) {
	t.Helper()
	return SendJSON(t, method, url+"/ws/v1/cluster/apps"+path+"?user.name="+user, body)
}

// SendJSON makes one request and returns the reply's body. A status other than 2xx is an error.
func SendJSON(t testing.TB, method, url string, body []byte) ([]byte, error) {
	t.Helper()
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Close = true
	response, err := (&http.Client{Timeout: Patience}).Do(request)
	Must(t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s %s: %s: %.500s", method, request.URL, response.Status, reply)
	}
	return reply, err
}
