package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/common/config"
	"github.com/prometheus/common/version"

	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/webclient"
)

const (
	// workerTimeout leaves an exporter its usual 5 s, which a hung NodeManager makes it use.
	workerTimeout = 7 * time.Second
	maxHostName   = 253
)

var (
	errStranger = errors.New("its reply is not that of a worker's exporter")
	// errOtherVersion is also for a route that is not found, as the first release has none.
	errOtherVersion = errors.New("its exporter is of another version")
)

// Client is safe for concurrent use.
type Client struct {
	http   *http.Client
	scheme string
	port   uint16
}

// NewClient takes a file in the form of Prometheus's http_config, or none. An empty scheme is https if that has a tls_config.
func NewClient(configFile, scheme string, port uint16) (*Client, error) {
	settings := &config.HTTPClientConfig{}
	if configFile != "" {
		text, err := os.ReadFile(configFile)
		if err == nil {
			settings, err = config.LoadHTTPConfig(string(text))
		}
		if err != nil {
			return nil, err
		}
		settings.SetDirectory(filepath.Dir(configFile))
	}
	if scheme == "" && !reflect.ValueOf(settings.TLSConfig).IsZero() {
		scheme = "https"
	}
	settings.FollowRedirects = false // the credentials are for the listed hosts alone
	client, err := config.NewClientFromConfig(*settings, "workers", config.WithKeepAlivesDisabled())
	return &Client{client, cmp.Or(scheme, "http"), port}, err
}

// A node chooses its own name, so nothing but a name or an address may pass for one.
var hostName = regexp.MustCompile(`^[\w.:-]+$`)

func isHostName(host string) bool { return len(host) <= maxHostName && hostName.MatchString(host) }

// url is empty for a host whose name is none.
func (c *Client) url(host, path string) string {
	if !isHostName(host) {
		return ""
	}
	address := url.URL{Scheme: c.scheme, Host: net.JoinHostPort(host, strconv.Itoa(int(c.port))), Path: path}
	return address.String()
}

func (c *Client) ask(ctx context.Context, host string) (*digest.Digest, error) {
	if !isHostName(host) {
		return nil, errors.New("that is no host name")
	}
	ctx, cancel := probe.WithTimeout(ctx, workerTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url(host, digest.Path), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, inBrief(ctx, err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; code {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, errOtherVersion
	case http.StatusUnauthorized, http.StatusBadRequest: // the second is how an HTTPS server answers plain HTTP
		return nil, fmt.Errorf("%d %s; --workers.http-config gives credentials and TLS settings", code, http.StatusText(code))
	default:
		return nil, fmt.Errorf("%d %s", code, http.StatusText(code))
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, digest.MaxBytes))
	if err != nil {
		return nil, inBrief(ctx, err)
	}
	return readDigest(body)
}

// readDigest looks at the version first. Unmarshal fills that in even if another version's fields have other types.
func readDigest(body []byte) (*digest.Digest, error) {
	var reply digest.Digest
	err := json.Unmarshal(body, &reply)
	switch {
	case reply.Headline != "" && reply.Version != version.Version:
		return nil, errOtherVersion
	case reply.Headline == "" || err != nil:
		return nil, errStranger
	}
	if err := reply.Details.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", errStranger, err)
	}
	return &reply, nil
}

// inBrief returns a *webclient.Error if the text may name the host, so that workers with the same trouble can still share a line.
func inBrief(ctx context.Context, err error) error {
	if limit, overran := errors.AsType[*http.MaxBytesError](err); overran {
		return fmt.Errorf("its reply is over %d bytes", limit.Limit)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("silent for %v", workerTimeout)
	}
	if withURL, found := errors.AsType[*url.Error](err); found {
		err = withURL.Err
	}
	return &webclient.Error{Cause: webclient.CauseOf(err), Err: err}
}
