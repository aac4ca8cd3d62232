package cluster

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"yarn_health_exporter/internal/testenv"
	"yarn_health_exporter/internal/webclient"
)

func TestNothingIsPiledBehindAnUnansweredRequest(t *testing.T) {
	t.Parallel()
	var waiting, polls atomic.Int64
	lock, unlock := context.WithCancel(t.Context())
	defer unlock()
	m, _ := start(t, optionsFor(t, serve(t, map[string]http.HandlerFunc{
		"info": func(w http.ResponseWriter, r *http.Request) {
			polls.Add(1)
			reply(`{"clusterInfo":{"haState":"ACTIVE","startedOn":1}}`)(w, r)
		},
		"appstatistics": func(w http.ResponseWriter, r *http.Request) {
			waiting.Add(1)
			<-lock.Done() // as a web thread does, whether or not the client is still there
			reply(`{"appStatInfo":{"statItem":[{"state":"RUNNING","count":0}]}}`)(w, r)
		},
	})))
	testenv.Eventually(t, "polls have gone on", func() bool { return polls.Load() > 20 })
	s := m.Snapshot(t.Context())
	if failures := s.ResourceManagers[0].Failures; waiting.Load() != 1 || len(failures) != 1 || failures[0].Cause != string(webclient.Timeout) || s.Store.Writes != nil {
		t.Errorf("%d requests wait; failures %v; writes %v", waiting.Load(), failures, s.Store.Writes)
	}
	unlock()
	testenv.Eventually(t, "the store is judged again", func() bool { return m.Snapshot(t.Context()).Store.Writes != nil })
}

func TestBackOff(t *testing.T) {
	r := newBackOff()
	about := func(app string) question { return question{kind: apiAttempts, subject: app} }
	admitted := func(q question) bool {
		_, _, err := r.admit(q)
		return err == nil
	}
	asked := time.Now().Add(-time.Minute)
	if r.markOverdue(about("a"), asked); admitted(about("a")) || !admitted(about("b")) {
		t.Error("one application that hangs must hold up only the requests about it")
	}
	if r.markOverdue(about("b"), asked); admitted(about("c")) || !admitted(question{kind: apiNodes}) {
		t.Error("two that hang must hold up their kind, and no other")
	}
	r.end(about("a"), asked, context.DeadlineExceeded)
	if rest, patience, err := r.admit(about("a")); err != nil || rest < requestTimeout || patience != 4*time.Minute {
		t.Errorf("after we gave up: rest %v, patience %v, %v", rest, patience, err)
	}
}
