// Package docs is the manual. The runbooks are built into the binary, so that an alert can link to them on any network.
package docs

import _ "embed"

// Runbooks is runbooks.md.
//
//go:embed runbooks.md
var Runbooks string

// RunbooksPage is the same as HTML, in which an alert's section has its name in lower case as an anchor, and a condition's entry has the condition's name.
// `make generate` renders it, which keeps a Markdown library out of the memory of every worker.
//
//go:embed runbooks.html
var RunbooksPage string
