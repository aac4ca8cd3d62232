package script

import (
	"bytes"
	"sync"
)

const (
	// keptOutput is the start of each stream. The rest is read and dropped, but an ERROR line counts wherever it comes.
	keptOutput    = 64 << 10
	keptErrorLine = 1 << 10
	errorPrefix   = "ERROR"
)

// capture takes any amount of output. It keeps the start, and the first ERROR line wherever that comes.
type capture struct {
	mu        sync.Mutex
	head      []byte
	truncated bool
	// line is the start of the current line or, once found is set, of the ERROR line.
	line  []byte
	found bool
}

func (c *capture) Write(chunk []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := min(len(chunk), keptOutput-len(c.head))
	c.head, c.truncated = append(c.head, chunk[:kept]...), c.truncated || kept < len(chunk)
	for piece := range bytes.Lines(chunk) { // as for the NodeManager, a carriage return does not end a line
		if c.found {
			break
		}
		piece, endsLine := bytes.CutSuffix(piece, []byte("\n"))
		c.line = append(c.line, piece[:min(len(piece), keptErrorLine-len(c.line))]...)
		c.found = endsLine && bytes.HasPrefix(c.line, []byte(errorPrefix))
		if endsLine && !c.found {
			c.line = c.line[:0]
		}
	}
	return len(chunk), nil
}

// result returns the output, shortened if need be, and its first ERROR line, if it has one.
func (c *capture) result() (output, errorLine string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	output = string(c.head)
	if bytes.HasPrefix(c.line, []byte(errorPrefix)) {
		errorLine = string(c.line)
	}
	if c.truncated {
		output += "\n[output shortened]\n" + errorLine
	}
	return output, errorLine
}
