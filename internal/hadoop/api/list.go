package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"yarn_health_exporter/internal/webclient"
)

// The limits of a list. A node takes about 2 KB.
const (
	maxListBytes  = 256 << 20 // as sent
	maxListItems  = 100_000
	maxItemBytes  = 4 << 20 // after its strings are shortened
	maxStringSize = 4 << 10 // the rest of a longer string is dropped
)

// list streams a reply of the form {"nodes":{"node":[...]}}, one entry in memory at a time.
// An empty list is {"nodes":null} in 2.x and {"nodes":{}} in 3.x.
func list[Entry, Item any](ctx context.Context, client *webclient.Client, endpoint webclient.Endpoint, path, outer, inner string, convert func(Entry) (Item, error)) ([]Item, error) {
	var items []Item
	err := client.Get(ctx, endpoint, path, maxListBytes, func(body io.Reader) error {
		clipped := &stringShortener{reader: body}
		decoder := json.NewDecoder(clipped)
		if listed, err := enterList(decoder, outer, inner); err != nil || !listed {
			return err
		}
		for decoder.More() {
			if len(items) == maxListItems {
				return fmt.Errorf("more than %d entries", maxListItems)
			}
			var entry Entry
			if err := decoder.Decode(&entry); err != nil {
				return err
			}
			item, err := convert(entry)
			if err != nil {
				return err
			}
			items = append(items, item)
			clipped.itemBytes = 0
		}
		return expect(decoder, json.Delim(']'), json.Delim('}'), json.Delim('}'))
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// enterList reads up to the first entry, or to the end of an empty reply.
func enterList(decoder *json.Decoder, outer, inner string) (listed bool, err error) {
	if err := expect(decoder, json.Delim('{'), outer); err != nil {
		return false, err
	}
	switch token, err := decoder.Token(); {
	case err != nil:
		return false, err
	case token == nil:
		return false, expect(decoder, json.Delim('}'))
	case token != json.Delim('{'):
		return false, fmt.Errorf("%s is not an object", outer)
	case !decoder.More():
		return false, expect(decoder, json.Delim('}'), json.Delim('}'))
	}
	return true, expect(decoder, inner, json.Delim('['))
}

func expect(decoder *json.Decoder, tokens ...json.Token) error {
	for _, want := range tokens {
		if got, err := decoder.Token(); err != nil {
			return err
		} else if got != want {
			return fmt.Errorf("expected %v in the JSON", want)
		}
	}
	return nil
}

// stringShortener shortens the strings of a JSON stream. No query parameter leaves out an application's diagnostics,
// and they are largest when the state store is stalled.
type stringShortener struct {
	reader      io.Reader
	itemBytes   int
	inString    bool
	stringBytes int  // kept of the current string
	dropping    bool // the current string is past its limit
	escape      int  // bytes left of an escape sequence; -1 right after the backslash
}

func (c *stringShortener) Read(p []byte) (int, error) {
	if c.itemBytes > maxItemBytes {
		return 0, fmt.Errorf("an entry is over %d bytes", maxItemBytes)
	}
	n, err := c.reader.Read(p)
	kept := 0
	for _, b := range p[:n] {
		if c.keep(b) {
			p[kept] = b
			kept++
		}
	}
	c.itemBytes += kept
	return kept, err
}

func (c *stringShortener) keep(b byte) bool {
	switch {
	case c.escape < 0 && b == 'u':
		c.escape = 4
	case c.escape != 0:
		c.escape = max(0, c.escape-1)
	case b == '"':
		c.inString, c.stringBytes, c.dropping = !c.inString, 0, false
		return true
	case !c.inString:
		return true
	default:
		c.dropping = c.stringBytes >= maxStringSize // decided only between escape sequences
		if b == '\\' {
			c.escape = -1
		}
	}
	if !c.dropping {
		c.stringBytes++
	}
	return !c.dropping
}
