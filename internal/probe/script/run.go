// Package script runs health scripts on their schedule, judges them as the NodeManager does, and leaves nothing of a run behind.
package script

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"yarn_health_exporter/internal/probe"
	"yarn_health_exporter/internal/verdict"
)

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	ErrorLine   Outcome = "error_line"
	TimedOut    Outcome = "timeout"
	StartFailed Outcome = "start_failed"
	ExitNonZero Outcome = "exit_nonzero"
	// ErrorIgnored is an ERROR line that a non-zero exit or a signal cancels.
	ErrorIgnored Outcome = "error_ignored"
	Killed       Outcome = "killed"
	// ExporterError is a failure of our own, which says nothing about the node.
	ExporterError Outcome = "exporter_error"
)

// Outcomes lists them all.
func Outcomes() []Outcome {
	return []Outcome{OK, ErrorLine, TimedOut, StartFailed, ExitNonZero, ErrorIgnored, Killed, ExporterError}
}

// Verdict is what the NodeManager makes of the outcome. It is unknown before the first run.
func (o Outcome) Verdict() verdict.Verdict {
	switch o {
	case ErrorLine, TimedOut, StartFailed:
		return verdict.Unhealthy
	case OK, ExitNonZero, ErrorIgnored, Killed:
		return verdict.Healthy
	}
	return verdict.Unknown
}

// Command is a script and its schedule.
type Command struct {
	Path, Dir string
	Args, Env []string
	// Timeout is 0 for none.
	Interval, Timeout time.Duration
}

// Result is one run.
type Result struct {
	Outcome Outcome
	// ExitCode is nil if the script did not start or end. A signal gives 128 and its number.
	ExitCode *int
	Ended    time.Time
	Duration time.Duration
	// Report is the script's part of the health report, and Summary one line on what happened.
	Report, Summary string
	Stdout, Stderr  string
}

// run publishes the result as soon as it is known, but returns only when every process of the run has gone.
// It publishes nothing once the context has ended, nor for a run that ended past its timeout only because the exporter was paused:
// whether the script itself was late is then unknown.
func (c Command) run(ctx context.Context, publish func(Result)) {
	started := time.Now()
	var stdout, stderr capture
	finish := func(result Result) {
		result.Stdout, _ = stdout.result()
		result.Stderr, _ = stderr.result()
		result.Ended, result.Duration = time.Now(), time.Since(started)
		publish(result)
	}
	supervisor, err := c.startSupervisor(&stdout, &stderr)
	if err != nil {
		finish(Result{Outcome: ExporterError, Summary: "the exporter cannot start the script's supervisor: " + err.Error()})
		return
	}
	defer supervisor.stop()

	limit, due := ctx, time.Now().Add(c.Timeout)
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limit, cancel = probe.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	result := Result{Outcome: TimedOut, Report: verdict.TimedOutReport, Summary: fmt.Sprintf("still running after %s", c.Timeout)}
	select {
	case end, reported := <-supervisor.ended:
		if c.Timeout > 0 && time.Now().After(due) {
			return
		}
		result = Result{Outcome: ExporterError, Summary: "the script's supervisor was stopped during the run"}
		if reported {
			// A background child may hold the output open. Its lines count, and waiting for it is no timeout.
			select {
			case <-supervisor.drained:
			case <-limit.Done():
			}
			// The error stream is only shown, so a child that holds it open must not hold up the verdict.
			select {
			case <-supervisor.errorsDrained:
			case <-time.After(200 * time.Millisecond):
			}
			result = c.judge(end, &stdout)
		}
	case <-limit.Done():
	}
	if ctx.Err() == nil {
		finish(result)
	}
}

func (c Command) judge(end ending, stdout *capture) Result {
	if probe.OutOfResources(end.StartError) {
		return Result{Outcome: ExporterError, Summary: "the exporter cannot start the script: " + end.StartError.Error()}
	}
	if end.StartError != 0 {
		cause := end.StartError.Error()
		return Result{
			Outcome: StartFailed, Summary: "cannot be started: " + cause,
			Report: fmt.Sprintf(`%s"%s": error=%d, %s`, verdict.StartFailurePrefix, c.Path, end.StartError, strings.ToUpper(cause[:1])+cause[1:]),
		}
	}
	code := end.Status.ExitStatus()
	if end.Status.Signaled() {
		code = 128 + int(end.Status.Signal())
	}
	output, errorLine := stdout.result()
	result := Result{Outcome: OK, ExitCode: &code, Summary: errorLine}
	switch {
	case code == 0 && errorLine != "":
		result.Outcome, result.Report = ErrorLine, output
	case errorLine != "":
		result.Outcome = ErrorIgnored
	case end.Status.Signaled():
		result.Outcome, result.Summary = Killed, "ended by signal: "+end.Status.Signal().String()
	case code != 0:
		result.Outcome, result.Summary = ExitNonZero, fmt.Sprintf("exit code %d", code)
	}
	return result
}

// supervisor is the exporter's side of a supervisor process.
type supervisor struct {
	ended                  chan ending
	drained, errorsDrained chan struct{}
	stop                   func()
}

func (c Command) startSupervisor(stdout, stderr io.Writer) (*supervisor, error) {
	endings, endingsEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer endingsEnd.Close()
	process := &exec.Cmd{
		Path:        "/proc/self/exe", // still there after an upgrade has replaced the file
		Args:        slices.Concat([]string{supervisorName, c.Dir, c.Path}, c.Args),
		Env:         append(slices.Clone(c.Env), "YARN_HEALTH_EXPORTER=1"),
		ExtraFiles:  []*os.File{endingsEnd},
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true}, // out of reach of Ctrl-C, so that it can clean up
	}
	lifeline, err := process.StdinPipe()
	var output, errorOutput io.Reader
	if err == nil {
		output, err = process.StdoutPipe()
	}
	if err == nil {
		errorOutput, err = process.StderrPipe()
	}
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		_ = endings.Close()
		return nil, err
	}
	s := &supervisor{ended: make(chan ending, 1), drained: make(chan struct{}), errorsDrained: make(chan struct{})}
	s.stop = func() {
		_ = lifeline.Close()
		_ = process.Wait() // its exit code says nothing about the script
	}
	drain := func(to io.Writer, from io.Reader, done chan struct{}) {
		defer close(done)
		_, _ = io.Copy(to, from) // fails only once the run is over
	}
	go drain(stdout, output, s.drained)
	go drain(stderr, errorOutput, s.errorsDrained)
	go func() {
		defer endings.Close()
		defer close(s.ended)
		var scriptPID int
		var end ending
		if messages := json.NewDecoder(endings); messages.Decode(&scriptPID) == nil && messages.Decode(&end) == nil {
			s.ended <- end
		} else if scriptPID > 0 { // after SIGKILL the supervisor could not clean up
			_ = syscall.Kill(-scriptPID, syscall.SIGKILL)
		}
	}()
	return s, nil
}
