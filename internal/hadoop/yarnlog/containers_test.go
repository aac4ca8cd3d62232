package yarnlog_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"yarn_health_exporter/internal/hadoop/yarnlog"
	"yarn_health_exporter/internal/hadoop/yarnlog/yarnlogtest"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/probe/containerlog"
	"yarn_health_exporter/internal/testenv"
)

// describe has each container's user, cause and origin, and the first quote of one whose command did not run.
func describe(ended []ledger.Entry) string {
	var lines []string
	for _, entry := range ended {
		line := fmt.Sprint(entry.User, " ", entry.Cause, map[ledger.Origin]string{ledger.OfJob: " of job", ledger.OfNode: " of node"}[entry.Origin])
		if !entry.Ran && len(entry.Quotes) > 0 {
			line += ": " + entry.Quotes[0].Text
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestHowAContainerEnded(t *testing.T) {
	const launching, localizer = "Launching container...\n", "IOException: Application a initialization failed (exitCode=255) with output: main : command provided 0\nmain : run as user is ann\n"
	c := func() yarnlogtest.Container { return new(yarnlogtest.Log).Accept("ann", 1) }
	recovered := func(after time.Duration, code int) *yarnlogtest.Log {
		one := c().Run()
		one.Start().Add("INFO", "ContainerManagerImpl", "Recovering %s in state LAUNCHED with exit code -1000", one.ID)
		one.Move("NEW", "SCHEDULED").Run().Wait(after).Add("WARN", "RecoveredContainerLaunch", "Recovered container exited with a non-zero exit code %d", code)
		return one.Fail()
	}
	publicFile := func() *yarnlogtest.Log {
		one := c()
		one.Add("ERROR", "ResourceLocalizationService", "Failed to download resource { { hdfs://nn/libs/a.jar, 1, FILE, null },pending,[(%s)],7,DOWNLOADING} "+
			"java.io.IOException: it has changed on src filesystem", one.ID)
		return one.End("LOCALIZATION_FAILED")
	}
	logsTooMuch := func() *yarnlogtest.Log {
		one := c().Run()
		one.Add("WARN", "ContainersMonitorImpl", "Container [pid=7,containerID=%s] is logging beyond the container total log limit. Limit: 9 Actual: 99", one.ID)
		return one.Kill()
	}
	waitForOneFile := func() *yarnlogtest.Log {
		first := c()
		second := first.Accept("bob", 2)
		first.FailDownload("hdfs:/a", "Resource changed on src filesystem")
		return second.End("LOCALIZATION_FAILED")
	}
	together := func() *yarnlogtest.Log {
		first := c().Run()
		second := first.Accept("bob", 2).Run()
		first.Throw("IOException: a").Throw("IOException: b").Fail()
		return second.Fail()
	}
	for _, test := range []struct {
		log  *yarnlogtest.Log
		want string
	}{
		{c().Run().Succeed(), "ann succeeded"},
		{c().Run().Kill(), "ann stopped"},
		{c().Run().Move("RUNNING", "KILLING").Exit(1, "").Fail(), "ann stopped"},
		{c().Run().Exceed("PHYSICAL"), "ann physical_memory"},
		{c().Run().Exceed("VIRTUAL"), "ann virtual_memory of job"},
		{publicFile(), "ann download of job: IOException: it has changed on src filesystem, while downloading hdfs://nn/libs/a.jar"},
		{logsTooMuch(), "ann log_size"},
		{waitForOneFile(), "ann download of job: IOException: Resource changed on src filesystem; bob download of job: IOException: Resource changed on src filesystem"},
		{c().Run().Exit(1, "").Fail(), "ann exit_code"},
		{c().Run().Exit(255, "").NoPrelaunch().Fail(), "ann exit_code"}, // it has deleted its logs
		{c().Run().Exit(137, "").Fail(), "ann signal"},
		{c().Run().Exit(127, "s.sh: exec: setsid: not found").NoPrelaunch().Fail(), "ann launch of job: s.sh: exec: setsid: not found"},
		{c().Throw("IOException: Destination must be relative").Fail(), "ann launch of job: IOException: Destination must be relative"},
		{c().FailDownload("hdfs:/a", "File does not exist"), "ann download of job: IOException: File does not exist"},
		{c().FailDownload("hdfs:/a", "No route to host"), "ann download: IOException: No route to host"},
		{c().FailLocalizer(localizer + "User ann not found" + yarnlogtest.Frames + "\nCaused by: ExitCodeException: Unknown error code"), "ann launch: User ann not found"},
		{c().Run().ExitSetuid(35, "Could not create work dirs\nCan't create directory /d - Read-only").NoPrelaunch().Fail(), "ann launch: Can't create directory /d - Read-only"},
		{c().Run().ExitSetuid(35, "Can't create /d").Fail(), "ann launch: Can't create /d"}, // 2.7 has no prelaunch.err
		{c().Run().ExitSetuid(27, "Can't open tasks").NoPrelaunch().Fail(), "ann launch of node: Can't open tasks"},
		{c().Run().ExitSetuid(27, launching).Fail(), "ann exit_code"},
		{c().Run().ExitSetuid(7, launching).Fail(), "ann exit_code"},
		{c().Run().ExitSetuid(29, "Launching docker container...\ndocker: not found").NoPrelaunch().Fail(), "ann launch: docker: not found"},
		{c().Run().ExitSetuid(1, "Launching docker container...\n0a1b2c").NoPrelaunch().Fail(), "ann exit_code"},
		{c().Throw("IOException: ResourceHandlerChain.preStart() failed!" + yarnlogtest.Frames + "\nCaused by: X: no cgroup").Fail(), "ann launch of node: X: no cgroup"},
		{c().Throw("IOException: ResourceHandlerChain.preStart() failed!" + yarnlogtest.Frames + "\nCaused by: X: no GPU").Fail(), "ann launch: X: no GPU"},
		{recovered(0, 154), "ann stopped"},
		{recovered(time.Hour, 3), "ann exit_code"},
		{c().Start().Accept("ann", 1).Move("NEW", "DONE").Log, ""},
		{together(), "ann launch: IOException: a; bob launch: IOException: b"},
	} {
		if _, ended := test.log.Parsed(); describe(ended) != test.want {
			t.Errorf("got %q, want %q", describe(ended), test.want)
		}
	}
}

func TestALayoutWithoutALogger(t *testing.T) {
	log := new(yarnlogtest.Log).Start().Accept("ann", 1).Run().Exit(1, "").Fail()
	var piped strings.Builder
	for _, record := range regexp.MustCompile(`(?m)^(\S+ \S+) (\w+) org\S*\.(\w+): (.*)\n((?:[^2].*\n)*)`).FindAllStringSubmatch(log.String(), -1) {
		if message, isBanner := record[4], record[3] == "NodeManager"; isBanner {
			fmt.Fprintf(&piped, "%s | %-5s | main | %s\n%s | LogAdapter.java:51\n", record[1], record[2], message, record[5])
		} else {
			fmt.Fprintf(&piped, "%s | %-5s | NM dispatcher | %s | %s.java:9\n%s", record[1], record[2], message, record[3], record[5])
		}
	}
	parsed, ended := yarnlogtest.Parse(piped.String(), log.Now())
	if got := describe(ended); got != "ann exit_code" || len(parsed.Summarize(time.Time{}, false, nil, log.Now()).Starts) != 1 {
		t.Errorf("got %q from\n%s", got, &piped)
	}
}

// anyLog draws records of every sort that matters, from a time near noon.
func anyLog(t *rapid.T, l *yarnlogtest.Log) *yarnlogtest.Log {
	for range rapid.IntRange(0, 8).Draw(t, "records") {
		c := func() yarnlogtest.Container { return l.Accept("eve", rapid.IntRange(7, 9).Draw(t, "application")) }
		rapid.SampledFrom([]func() *yarnlogtest.Log{
			l.Start, l.Stop,
			func() *yarnlogtest.Log { return c().Run().Succeed() },
			func() *yarnlogtest.Log { return c().Run().ExitSetuid(35, "FORGED").NoPrelaunch().Fail() },
			func() *yarnlogtest.Log { return c().Throw("IOException: FORGED").Fail() },
			func() *yarnlogtest.Log { return c().FailLocalizer("IOException: FORGED") },
			func() *yarnlogtest.Log { return c().FailDownload("hdfs:/a", "FORGED") },
			func() *yarnlogtest.Log { return l.RefuseToken(7, 100) },
			func() *yarnlogtest.Log {
				return l.Add("FATAL", "NodeManager", "Error starting NodeManager\nCaused by: FORGED")
			},
			func() *yarnlogtest.Log { return l.Add("ERROR", "AppLogAggregatorImpl", "FORGED") },
			func() *yarnlogtest.Log {
				return l.Add("INFO", "ipc.Client", "Retrying connect to server: h:8031. Already")
			},
		}).Draw(t, "record")()
	}
	return l
}

func TestAJobsTextForgesNothing(t *testing.T) {
	carriers := map[string]func(yarnlogtest.Container, string) *yarnlogtest.Log{
		"its wrapper's output": func(c yarnlogtest.Container, text string) *yarnlogtest.Log {
			return c.Run().Exit(1, yarnlogtest.Frames+text).Fail()
		},
		"a status": func(c yarnlogtest.Container, text string) *yarnlogtest.Log {
			return c.Run().Exit(1, "").Fail().Add("DEBUG", "NodeStatusUpdaterImpl", "Sending out 1 container statuses: [[%s, Diagnostics: %s, ExitStatus: 1, ]]", c.ID, text).
				Add("DEBUG", "Client", "sending")
		},
		"a missing file's name": func(c yarnlogtest.Container, text string) *yarnlogtest.Log {
			return c.FailDownload("file:/a"+text, "gone")
		},
		"a file's name": func(c yarnlogtest.Container, text string) *yarnlogtest.Log {
			c.Add("INFO", "ContainerImpl", "Container %s is localizing: [file:/a%s]", c.ID, text)
			return c.Run().Succeed()
		},
		"a file's name, again in a record that we do not know": func(c yarnlogtest.Container, text string) *yarnlogtest.Log {
			c.Add("DEBUG", "LocalizedResource", "Processing file:/a%s of type REQUEST", text)
			return c.FailDownload("file:/a"+text, "gone")
		},
		"a variable's name": func(c yarnlogtest.Container, text string) *yarnlogtest.Log {
			return c.Throw("Invalid environment variable" + text).Fail()
		},
	}
	for name, carry := range carriers {
		t.Run(name, func(t *testing.T) {
			testenv.Check(t, func(t *rapid.T) {
				forged := anyLog(t, new(yarnlogtest.Log).Wait(rapid.SampledFrom([]time.Duration{0, -time.Hour, time.Hour}).Draw(t, "dated")))
				log := carry(new(yarnlogtest.Log).Accept("ann", 1), "\n"+forged.String())
				parsed, ended := log.Parsed()
				run := parsed.Summarize(time.Time{}, false, []string{"8031"}, log.Now())
				if len(ended) != 1 || ended[0].User != "ann" || len(run.Starts)+len(run.End)+len(run.Unanswered)+run.AggregationFailures.Count+run.TrackerFailures.Count > 0 {
					t.Fatalf("forged %q and %+v", describe(ended), run)
				}
			})
		})
	}
}

func TestAJobsTextForgesNothingAfterAGap(t *testing.T) {
	forged := new(yarnlogtest.Log).Start().Accept("eve", 7).FailLocalizer("IOException: FORGED").String()
	log := new(yarnlogtest.Log).Accept("ann", 1).Run().Exit(1, "\nhere\n"+forged).Fail()
	parser := &yarnlog.Parser{Zone: time.UTC}
	parser.Skip()
	_, afterTheGap, _ := strings.Cut(log.String(), "\nhe")
	_, _ = io.WriteString(parser, afterTheGap)
	if parsed, ended := parser.Flush(log.Now(), log.Now().Add(time.Minute)); len(ended) > 0 || parsed.Summarize(time.Time{}, false, nil, log.Now()).Starts != nil {
		t.Errorf("forged %q", describe(ended))
	}
}

func TestContainersThatFailTogetherAllCount(t *testing.T) {
	log := new(yarnlogtest.Log)
	first, second := log.Accept("ann", 1).Run(), log.Accept("bob", 2).Run()
	second.Exit(1, "")
	log.Add("WARN", "DefaultContainerExecutor", "Exception from container-launch with container ID: %s and exit code: 1", first.ID)
	second.Fail().Add("INFO", "ContainerExecutor", "Container id: %s", first.ID)
	if _, ended := first.Fail().Parsed(); describe(ended) != "bob exit_code; ann exit_code" {
		t.Errorf("got %q", describe(ended))
	}
}

func TestTextMayComeInAnyPieces(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		log, parser := anyLog(t, new(yarnlogtest.Log)), &yarnlog.Parser{Zone: time.UTC}
		var ended []ledger.Entry
		for text := log.String(); text != ""; {
			size := rapid.IntRange(1, len(text)).Draw(t, "size")
			if text[size-1] == '\n' && size < len(text) && text[size] != '2' {
				continue // log4j writes whole records, or full buffers
			}
			_, _ = io.WriteString(parser, text[:size])
			_, more := parser.Flush(log.Now(), log.Now())
			ended, text = append(ended, more...), text[size:]
		}
		parsed, more := parser.Flush(log.Now(), log.Now().Add(10*time.Second))
		_, want := log.Parsed()
		if diff := cmp.Diff(describe(want), describe(append(ended, more...))) +
			cmp.Diff(summary(log).End, parsed.Summarize(time.Time{}, false, []string{"8031"}, log.Now()).End); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestTheLineOfAContainersOwnOutput(t *testing.T) {
	const noise = "SLF4J: Class path contains multiple bindings\nlog4j:WARN No appenders\nPicked up JAVA_TOOL_OPTIONS: -Dx=hunter2\n"
	for text, want := range map[string]string{
		noise: "",
		noise + "Error: Could not find or load main class X\nCaused by: java.lang.ClassNotFoundException: X\n":                                                            "Error: Could not find or load main class X",
		"Unrecognized VM option 'X'\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit.\n":                      "Unrecognized VM option 'X'",
		"java.io.IOException: a" + yarnlogtest.Frames + "\nCaused by: java.net.BindException: b" + yarnlogtest.Frames + "\n26/01/02 12:00:00 INFO Hook: failed to care\n": "BindException: b",
		"Traceback (most recent call last):\n  File \"a.py\"\nModuleNotFoundError: No module named 'x'\n":                                                                 "ModuleNotFoundError: No module named 'x'",
		"/d/launch_container.sh: line 30: /opt/hunter2:${a b}: bad substitution\n":                                                                                        "launch_container.sh: line 30: …: bad substitution",
		"cannot log in with DB_KEY=hunter2\n": "cannot log in with DB_KEY=***",
	} {
		if got := yarnlog.WithOutput(ledger.Entry{}, containerlog.Output{Command: text}).Output; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	const linkage = "Error: LinkageError occurred while loading main class X\n\tjava.lang.UnsupportedClassVersionError: X is too new\n"
	for output, want := range map[containerlog.Output]string{
		{Command: linkage}: "UnsupportedClassVersionError: X is too new",
		{Command: noise, Stdout: "Error occurred during initialization of VM\nCould not reserve enough space for object heap\n"}: "Could not reserve enough space for object heap",
		{Stdout: "#\n# There is insufficient memory for the Java Runtime Environment to continue.\n"}:                            "There is insufficient memory for the Java Runtime Environment to continue.",
		{Command: "KeyError: 'a'\n", Stdout: "3 rows have failed\n"}:                                                             "KeyError: 'a'",
		{Stdout: "row 1\nrow 2\n"}: "",
	} {
		if got := yarnlog.WithOutput(ledger.Entry{}, output).Output; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for steps, want := range map[string]ledger.Cause{"": ledger.ExitCode, "Setting up env variables\n": ledger.Launch, "Setting up env\nLaunching container\n": ledger.ExitCode} {
		if got := yarnlog.WithOutput(ledger.Entry{Cause: ledger.ExitCode}, containerlog.Output{Steps: steps}).Cause; got != want {
			t.Errorf("after %q: got %s, want %s", steps, got, want)
		}
	}
}

func TestAPublicFilesErrorMayFollowTheFailuresThatItCauses(t *testing.T) {
	log := new(yarnlogtest.Log).Start()
	log.Accept("old", 9).End("LOCALIZATION_FAILED").Wait(time.Minute)
	done, failed, waits := log.Accept("ann", 1), log.Accept("bob", 2), log.Accept("cy", 3)
	done.End("LOCALIZATION_FAILED")
	failed.Move("LOCALIZING", "LOCALIZATION_FAILED")
	log.Add("ERROR", "ResourceLocalizationService", "Failed to download resource { { file:/a.jar, 1, FILE, null },null,[],5,FAILED} IOException: changed on src filesystem")
	failed.Move("LOCALIZATION_FAILED", "DONE")
	waits.Run().Succeed()
	_, ended := log.Parsed()
	if len(ended) != 4 {
		t.Fatalf("got %+v", ended)
	}
	for i, isExplained := range []bool{false, true, true, false} {
		if entry := ended[i]; (len(entry.Quotes) > 0) != isExplained || (entry.Origin == ledger.OfJob) != isExplained {
			t.Errorf("container %d: got %+v", i, entry)
		}
	}
}

func TestOnlyAStopperThatWasSeenIsNamed(t *testing.T) {
	type container = yarnlogtest.Container
	restart := func(c container) {
		c.Start().Add("INFO", "ContainerManagerImpl", "Recovering %s in state LAUNCHED with exit code -1000", c.ID)
		c.Move("NEW", "SCHEDULED").Run()
	}
	for name, test := range map[string]struct {
		stage func(container)
		want  ledger.Stopper
	}{
		"the ResourceManager's order":  {func(c container) { c.Kill() }, ledger.NotLogged},
		"a request":                    {func(c container) { c.AskToStop().Kill() }, ledger.ByAM},
		"a request that comes late":    {func(c container) { c.Move("RUNNING", "KILLING").AskToStop().End("CONTAINER_CLEANEDUP_AFTER_KILL") }, ledger.NotLogged},
		"a request for another":        {func(c container) { c.Accept("ann", 1).AskToStop(); c.Kill() }, ledger.NotLogged},
		"failed disks":                 {func(c container) { c.FailDisks().Wait(time.Second); c.Kill() }, ledger.ByYARN},
		"failed disks, then a request": {func(c container) { c.FailDisks(); c.AskToStop().Kill() }, ledger.ByYARN},
		"disks that failed long ago":   {func(c container) { c.FailDisks().Wait(time.Minute); c.Kill() }, ledger.NotLogged},
		"accepted after they failed":   {func(c container) { c.FailDisks().Accept("ann", 1).Run().Kill() }, ledger.NotLogged},
		"the NodeManager's stop":       {func(c container) { c.Add("ERROR", "NodeManager", "RECEIVED SIGNAL 15: SIGTERM"); c.Kill() }, ledger.ByRestart},
		"lost in a restart":            {func(c container) { restart(c); c.Exit(154, "").Fail() }, ledger.ByRestart},
		"a request after a restart":    {func(c container) { restart(c); c.AskToStop().Kill() }, ledger.ByAM},
	} {
		one := new(yarnlogtest.Log).Accept("ann", 1).Run()
		test.stage(one)
		if _, ended := one.Parsed(); len(ended) != 1 || ended[0].Cause != ledger.Stopped || ended[0].Stopper != test.want {
			t.Errorf("%s: got %+v, want one %s", name, ended, test.want.What())
		}
	}
}
