package api

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// maxConfBytes bounds a reply from /conf, as conf.MaxBytes does the files.
const maxConfBytes = 8 << 20

// SiteValues reads from /conf the values that the NodeManager took from the site's files when it started.
// The reply holds passwords, so only the wanted keys are kept.
func (n NodeManager) SiteValues(ctx context.Context, wanted func(key string) bool) (map[string]string, error) {
	var reply struct {
		Properties []struct{ Key, Value, Resource string }
	}
	// Hadoop 2.7 goes by the parameter, later releases by the Accept header.
	err := n.Client.Get(ctx, n.Endpoint, "/conf?format=json", maxConfBytes, func(body io.Reader) error {
		if json.NewDecoder(body).Decode(&reply) != nil || len(reply.Properties) == 0 {
			return errors.New("no properties")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, property := range reply.Properties {
		if wanted(property.Key) && !strings.HasSuffix(property.Resource, "-default.xml") {
			values[property.Key] = property.Value
		}
	}
	return values, nil
}
