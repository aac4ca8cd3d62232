//go:build e2e

// Package paging follows real faults through the shipped rules and routes to the notifications that they send.
package paging

import (
	"context"
	"testing"

	"yarn_health_exporter/e2e/lab"
	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/tools/stack"
)

func startStack(t *testing.T, opts stack.Options) *stack.Stack {
	t.Helper()
	if _, err := stack.FindPrograms(); err != nil {
		testenv.Missing(t, err.Error())
	}
	opts.Repository, opts.Dir = lab.Repository, lab.Dir(t)
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	defer cancel()
	s, err := stack.Start(ctx, opts)
	lab.Must(t, err)
	t.Cleanup(s.Stop)
	return s
}
