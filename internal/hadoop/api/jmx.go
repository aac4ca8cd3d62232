package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/url"
	"regexp"

	"yarn_health_exporter/internal/webclient"
)

// maxJMXBytes bounds a reply from /jmx. A larger one fails with the cause too_large.
const maxJMXBytes = 1 << 20

// JVM is a daemon's memory and garbage collection. A field is nil where the reply lacks it.
type JVM struct {
	HeapUsedBytes, HeapMaxBytes, GCSeconds *float64
	InfoPauses, WarnPauses                 *float64 // pauses past Hadoop's two thresholds, 1 s and 10 s by default
	PausedSeconds                          *float64 // the sum of all pauses, however short and whatever their cause
}

// jvmBean is the bean named JvmMetrics.
type jvmBean struct {
	Name                                                   string
	MemHeapUsedM, MemHeapMaxM, GcTimeMillis                *float64
	GcNumInfoThresholdExceeded, GcNumWarnThresholdExceeded *float64
	GcTotalExtraSleepTime                                  *float64
}

func (b jvmBean) jvm() JVM {
	toBytes := func(mebibytes float64) float64 { return math.Round(mebibytes * (1 << 20)) }
	toSeconds := func(millis float64) float64 { return millis / 1000 }
	return JVM{
		HeapUsedBytes: converted(b.MemHeapUsedM, toBytes),
		HeapMaxBytes:  converted(b.MemHeapMaxM, toBytes),
		GCSeconds:     converted(b.GcTimeMillis, toSeconds),
		PausedSeconds: converted(b.GcTotalExtraSleepTime, toSeconds),
		InfoPauses:    b.GcNumInfoThresholdExceeded,
		WarnPauses:    b.GcNumWarnThresholdExceeded,
	}
}

// converted returns nil for a negative value, which the JVM gives for "undefined".
func converted(value *float64, convert func(float64) float64) *float64 {
	if value == nil || *value < 0 {
		return nil
	}
	return new(convert(*value))
}

// queryBeans asks /jmx for the beans that match an object name or pattern; the whole servlet is some hundred times larger.
// Bean is a struct with the attributes wanted. A query that matches nothing gives no beans and no error.
func queryBeans[Bean any](ctx context.Context, client *webclient.Client, endpoint webclient.Endpoint, pattern string) ([]Bean, error) {
	var reply struct{ Beans []Bean }
	err := client.Get(ctx, endpoint, "/jmx?qry="+url.QueryEscape(pattern), maxJMXBytes, func(body io.Reader) error {
		text, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		if err := json.Unmarshal(withoutNaN(text), &reply); err != nil {
			return err
		}
		if reply.Beans == nil {
			return errors.New("it has no list of JMX beans")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return reply.Beans, nil
}

var stringOrNaN = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// withoutNaN puts null for the bare NaN and Infinity that Hadoop's servlet writes, which are not JSON.
func withoutNaN(text []byte) []byte {
	if !bytes.Contains(text, []byte("NaN")) && !bytes.Contains(text, []byte("Infinity")) {
		return text
	}
	return stringOrNaN.ReplaceAllFunc(text, func(token []byte) []byte {
		if token[0] == '"' {
			return token
		}
		return []byte("null")
	})
}
