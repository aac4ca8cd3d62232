package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"yarn_health_exporter/internal/cluster/work"
	"yarn_health_exporter/internal/hadoop/api"
)

// waiting takes the last result, where its searches go on, and the latest poll's counts. Either may be nil.
func (p *probes) waiting(active target, last *work.Waiting, counts *api.AppCounts) (*work.Waiting, error) {
	metrics, err := ask(p, question{to: active, kind: apiMetrics}, api.ResourceManager.Metrics)
	if err != nil {
		return nil, err
	}
	byPartition, _ := ask(p, question{active, apiJMX, "PartitionQueueMetrics"}, api.ResourceManager.PendingByPartition)
	waiting := work.NewWaiting(metrics, byPartition, time.Now())
	if counts == nil { // a ResourceManager that hangs on the counts would hang on a list too
		return waiting, nil
	}
	last = cmp.Or(last, &work.Waiting{})
	waiting.NotRunning = counts[api.SavingApps] + counts[api.QueuedApps]
	var sampleErr error
	if waiting.NotRunning > 0 {
		sampleErr = p.addSample(active, waiting, cmp.Or(last.Oldest, &work.Accepted{}).Submitted)
	}
	rejectionsErr := p.addRejections(active, waiting, last)
	waiting.HasSample, waiting.HasRejections = sampleErr == nil, rejectionsErr == nil
	return waiting, errors.Join(sampleErr, rejectionsErr)
}

func (p *probes) addSample(active target, w *work.Waiting, lastOldest time.Time) error {
	page := func(submittedBy time.Time, limit int) ([]api.App, error) {
		return ask(p, question{active, apiApps, api.Accepted}, func(rm api.ResourceManager, ctx context.Context) ([]api.App, error) {
			return rm.WaitingApps(ctx, submittedBy, limit)
		})
	}
	sample, err := page(time.Time{}, work.SampleSize)
	if len(sample) >= work.SampleSize {
		var oldest *api.App
		oldest, err = work.FindOldest(lastOldest, func(by time.Time) ([]api.App, error) { return page(by, work.PageSize) })
		if oldest != nil && !slices.ContainsFunc(sample, func(app api.App) bool { return app.ID == oldest.ID }) {
			sample = append(sample, *oldest)
		}
	}
	w.SetSample(sample)
	if err != nil {
		return err
	}
	for _, queue := range w.HeldQueues() {
		running, _ := ask(p, question{active, apiApps, api.Running}, func(rm api.ResourceManager, ctx context.Context) ([]api.App, error) {
			return rm.RunningIn(ctx, queue, work.PageSize) // without them, nobody is named as holding the queue
		})
		w.Running = append(w.Running, running...)
	}
	w.AcceptedSinceWaiting, err = p.acceptedSince(active, w.UnscheduledSince())
	return err
}

// addRejections reads only what has failed since the last time, as diagnostics can be long. A new term begins afresh.
func (p *probes) addRejections(active target, w, last *work.Waiting) error {
	failed, err := ask(p, question{active, apiApps, api.Failed}, func(rm api.ResourceManager, ctx context.Context) ([]api.App, error) {
		return rm.FailedApps(ctx, active.term.Started, w.RejectionsFrom(last), work.PageSize)
	})
	w.AddRejections(last, failed)
	if err != nil {
		return err
	}
	w.AcceptedSinceRejections, err = p.acceptedSince(active, w.RejectedSince())
	return err
}

// acceptedSince asks nothing for the zero time.
func (p *probes) acceptedSince(active target, submitted time.Time) (bool, error) {
	if submitted.IsZero() {
		return false, nil
	}
	return ask(p, question{active, apiApps, "since"}, func(rm api.ResourceManager, ctx context.Context) (bool, error) {
		return rm.AcceptedAnyAfter(ctx, submitted)
	})
}

func (p *probes) heartbeats(active target) (seen work.Heartbeats, err error) {
	for _, bean := range api.SchedulerBeans() {
		seen.Handled, err = ask(p, question{active, apiJMX, bean}, func(rm api.ResourceManager, ctx context.Context) (*int64, error) {
			return rm.NodeUpdates(ctx, bean)
		})
		if seen.Handled != nil || err != nil {
			break
		}
	}
	if seen.Handled != nil {
		seen.Arrived, err = ask(p, question{active, apiJMX, "Heartbeats"}, api.ResourceManager.Heartbeats)
	}
	return seen, err
}

func (p *probes) threads(active target) ([]api.Thread, error) {
	return ask(p, question{to: active, kind: apiStacks}, api.ResourceManager.Threads)
}
