// Package docs is the manual. The runbooks are built into the binary, so that an alert can link to them on any network.
package docs

import _ "embed"

// Runbooks is runbooks.md.
//
//go:embed runbooks.md
var Runbooks string
