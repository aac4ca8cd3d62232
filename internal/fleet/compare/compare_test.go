package compare

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/condition"
	"yarn_health_exporter/internal/condition/conditiontest"
	"yarn_health_exporter/internal/fleet/digest"
	"yarn_health_exporter/internal/ledger"
	"yarn_health_exporter/internal/testenv"
)

// cluster builds workers' digests. Its clock runs on as applications are added.
type cluster struct {
	workers []Worker
	started int32
}

func epoch() time.Time { return time.Unix(1_800_000_000, 0) }

func newCluster(size int) *cluster {
	c := &cluster{workers: make([]Worker, size)}
	for i := range c.workers {
		c.workers[i] = Worker{Host: fmt.Sprint("w", i+1), Answered: epoch(), Details: &digest.Details{UpSeconds: 1e6}, Dials: []Dial{{Service: "NodeManager"}, {Service: "shuffle"}}}
	}
	return c
}

func (c *cluster) wait(d time.Duration) *cluster {
	for _, w := range c.workers {
		for i := range w.Details.Batches {
			w.Details.Batches[i].StartAge += int32(d.Seconds())
			w.Details.Batches[i].EndAge += int32(d.Seconds())
		}
		for i := range w.Details.Fetches {
			w.Details.Fetches[i].Age += int32(d.Seconds())
		}
	}
	return c
}

// batchOf is one task or container, by the letter that stands for it.
func batchOf(letter rune, application int32) digest.Batch {
	const container, am, how = digest.Containers, digest.ApplicationMasters, "died with exit code 1"
	return map[rune]digest.Batch{
		'.': {Unit: container, Good: 1, Succeeded: 1, Seconds: 3},
		's': {Unit: container, Good: 1, Succeeded: 1, Seconds: 28},
		'r': {Unit: container, Good: 1}, // it runs on
		'x': {Unit: container, Failed: 1, Kind: 1, How: how},
		'y': {Unit: container, Failed: 1, Kind: 2, How: how},
		'z': {Unit: container, Failed: 1, Kind: 100 + uint32(application), How: how}, // no two applications fail alike
		'd': {Unit: container, Failed: 1, Kind: 3, How: "failed during localization", IsDownload: true},
		'j': {Unit: container, Failed: 1, Kind: 4, How: "failed during localization", IsDownload: true, Origin: ledger.OfJob},
		'p': {Unit: container, Failed: 1, Kind: 5, How: "killed for physical memory", Origin: ledger.OwnLimit},
		't': {Unit: digest.Tasks, Good: 1, Succeeded: 1, Seconds: 1},
		'f': {Unit: digest.Tasks, Failed: 1, Kind: 6, How: "failed with IOException"},
		'A': {Unit: am, Good: 1, Succeeded: 1, Seconds: 3},
		'M': {Unit: am, Failed: 1, Kind: 1, How: how},
	}[letter]
}

// run adds an application for each user. Each worker's part has a letter of batchOf for each task or container.
func (c *cluster) run(users string, parts ...string) *cluster {
	for user := range strings.FieldsSeq(users) {
		c.started++
		c.add(c.started, user, parts...).wait(5 * time.Second)
	}
	return c
}

// add is more work of one application, which starts and ends now.
func (c *cluster) add(application int32, user string, parts ...string) *cluster {
	for i, part := range parts {
		for _, letter := range slices.Compact(slices.Sorted(slices.Values([]rune(part)))) {
			b, count := batchOf(letter, application), int32(strings.Count(part, string(letter)))
			b.Application, b.User, b.Starts = fmt.Sprint("application_1_", application), user, 1
			b.Good, b.Failed, b.Succeeded, b.Seconds = count*b.Good, count*b.Failed, count*b.Succeeded, float32(count)*b.Seconds
			c.workers[i].Details.Batches = append(c.workers[i].Details.Batches, b)
		}
	}
	return c
}

// goOn is more work of the first three applications, all at once.
func (c *cluster) goOn(parts ...string) *cluster {
	return c.add(1, "ann", parts...).add(2, "bob", parts...).add(3, "cy", parts...).wait(10 * time.Second)
}

// cannotFetch has the first three applications fail to fetch. Each worker's part lists the sources.
func (c *cluster) cannotFetch(parts ...string) *cluster {
	for i, part := range parts {
		for source := range strings.FieldsSeq(part) {
			for _, number := range []string{"1", "2", "3"} {
				fetch := digest.Fetch{Application: "application_1_" + number, Source: strings.ReplaceAll(source, "#", number)}
				c.workers[i].Details.Fetches = append(c.workers[i].Details.Fetches, fetch)
			}
		}
	}
	return c
}

// times repeats the steps.
func (c *cluster) times(count int, steps func(*cluster)) *cluster {
	for range count {
		steps(c)
	}
	return c
}

func (c *cluster) set(key string, values ...string) *cluster {
	for i, value := range values {
		c.workers[i].Details.Settings = append(c.workers[i].Details.Settings, digest.Setting{Key: (key), Value: (value)})
	}
	return c
}

func (c *cluster) each(change func(w *Worker), positions ...int) *cluster {
	for _, i := range positions {
		change(&c.workers[i])
	}
	return c
}

func said(result Result) (names, sentences string) {
	var list, texts []string
	for i, outcome := range result.Workers {
		for _, cond := range outcome.Conditions {
			list, texts = append(list, fmt.Sprintf("w%d %s", i+1, cond.Name)), append(texts, cond.Sentence())
		}
	}
	if everywhere := result.Everywhere.Condition; everywhere != nil {
		list, texts = append(list, "everywhere "+everywhere.Effect()), append(texts, everywhere.Sentence())
	}
	return strings.Join(list, ", "), strings.Join(texts, "\n")
}

func TestWhatTheFleetSees(t *testing.T) {
	const ok, bad, failHere, three, six = "....", "xxxx", "w3 containers_fail_here", "ann bob cy", "ann bob cy ann bob cy"
	long, oneInFive := strings.Repeat(".", 20), strings.Repeat("....x", 4)
	quoting := func(w *Worker) {
		w.Own = condition.List{{Name: "containers_failing", Quotes: []condition.Quote{{Text: "Unrecognized VM option"}}}}
	}
	restarted := func(w *Worker) { w.Details.UpSeconds, w.Details.Proven = 300, new(0) }
	silent := func(service int) func(*Worker) { return func(w *Worker) { w.Dials[service].Fault = "gives no answer" } }
	large := func(w *Worker) { w.Kind = "large" }
	gpu := func(w *Worker) { w.Partition = "gpu" }
	// The ApplicationMasters of these users start on the workers in turn.
	inTurn := func(users string, letters ...string) func(*cluster) {
		return func(c *cluster) {
			for user := range strings.FieldsSeq(users) {
				for i, letter := range letters {
					c.run(user, append(make([]string, i), letter)...).wait(10 * time.Second)
				}
			}
		}
	}
	named := func(hosts ...int) string {
		var names []string
		for _, host := range hosts {
			names = append(names, fmt.Sprintf("w%d containers_fail_here", host))
		}
		return strings.Join(names, ", ")
	}
	liar := strings.Repeat(".", 50_000)
	for name, test := range map[string]struct {
		*cluster
		want, says string
	}{
		"all fail on one":                      {newCluster(3).run(three, ok, ok, bad).each(quoting, 2), failHere, "12 of 12 containers of 3 applications failed here, against 0% on other workers; the last died with exit code 1: Unrecognized VM option"},
		"the first of each is an AM":           {newCluster(3).run(three, ok, ok, "xxx"), failHere, ""},
		"or that of a witness":                 {newCluster(3).run(three, "...", ok, bad), failHere, ""},
		"its NodeManager is stopped":           {newCluster(3).run(three, ok, ok, bad).each(func(w *Worker) { w.Own = condition.List{{Name: "nodemanager_down"}} }, 2), "", ""},
		"YARN finds it unhealthy":              {newCluster(3).run(three, ok, ok, bad).each(func(w *Worker) { w.Own = condition.List{{Name: "unhealthy", Blocks: true}} }, 2), "", ""},
		"only a script that YARN ignores does": {newCluster(3).run(three, ok, ok, bad).each(func(w *Worker) { w.Own = condition.List{{Name: "unhealthy"}} }, 2), failHere, ""},
		"after a good past":                    {newCluster(3).run(six+" "+six, ok, ok, ok).wait(time.Minute).run(three, ok, ok, bad), failHere, ""},
		"just after a good one":                {newCluster(3).run("dan", "..", "..", "..").run(three, ok, ok, bad), failHere, "12 of 12 containers of 3 applications"},
		"one in five":                          {newCluster(3).run("ann ann ann", long, long, oneInFive), failHere, "12 of 60"},
		"only some jobs meet it":               {newCluster(3).run("a", ok, ok, bad).run("b", ok, ok, ok).run("a", ok, ok, bad).run("b", ok, ok, ok).run("a a", ok, ok, bad), failHere, ""},
		"beside a broken job":                  {newCluster(3).run("dan dan", bad, bad, bad).run(three, ok, ok, bad), failHere, ""},
		"two of six":                           {newCluster(6).run(six, ok, ok, bad, bad, ok, ok), failHere + ", w4 containers_fail_here", ""},
		"it is mended":                         {newCluster(3).run(six, ok, ok, bad).run(three, ok, ok, ok), "", ""},
		"it gets no more work":                 {newCluster(3).run(three, ok, ok, bad).wait(16 * time.Minute), "", ""},
		"two applications, however large":      {newCluster(3).run("ann bob", long, long, strings.Repeat("x", 500)), "", ""},
		"one bad task each":                    {newCluster(3).run(three, ok, ok, "...x"), "", ""},
		"AMs of broken jobs":                   {newCluster(3).run(six, ok, ok, "M"), "", ""},
		"flaky jobs, and bad luck":             {newCluster(3).run(three, "x.x.", ".x..", "xx.x"), "", ""},
		"jobs that ran only there":             {newCluster(3).run("dan dan dan", ok, ok).run(three, "", "", bad), "", ""},
		"one witness":                          {newCluster(3).run(three, ok, "", bad), "", ""},
		"a witness that lies":                  {newCluster(3).run(three, liar, bad, bad), "", ""},
		"a witness that lies on time":          {newCluster(3).run(three, liar, "ssss", "ssss"), "", ""},

		"tasks fail, and their containers exit 0": {newCluster(3).run(three, "rtttt", "rtttt", "rffff"), failHere, "12 of 12 tasks of 3 applications failed here, against 0% on other workers; the last failed with IOException"},
		"executors that go on":                    {newCluster(3).times(30, func(c *cluster) { c.goOn("tttt", "tttt", "tttt") }).times(3, func(c *cluster) { c.goOn("tttt", "tttt", "ffffffff") }), failHere, ""},
		"and then work again":                     {newCluster(3).goOn("tttt", "tttt", "ffff").goOn("tttt", "tttt", "tttt"), "", ""},
		"two executors each":                      {newCluster(4).run("ann bob", "tttt", "", "ffff").run("cy dan", "", "tttt", "ffff"), failHere, ""},
		"two of four":                             {newCluster(4).run(three, ok, ok, bad, bad), named(3, 4), "against 0%"},
		"two of four, on a quiet day":             {newCluster(4).times(3, func(c *cluster) { c.wait(4*time.Minute).run("ann", ok, ok, bad, bad) }), named(3, 4), ""},
		"three of five":                           {newCluster(5).run(six, ok, ok, bad, bad, bad), named(3, 4, 5), ""},
		"half lack what some jobs need":           {newCluster(4).times(6, func(c *cluster) { c.run("a", ok, ok, bad, bad).run("b c", ok, ok, ok, ok) }), named(3, 4), ""},
		"each with an error of its own":           {newCluster(3).run(six, ok, ok, "zzzz"), failHere, ""},
		"AMs die":                                 {newCluster(3).times(5, inTurn(three, "A", "A", "M")), failHere, "15 of 15 ApplicationMasters of 15 applications"},
		"the only user's AMs die":                 {newCluster(3).times(15, inTurn("ann", "A", "A", "M")), failHere, ""},
		"AMs die on two of four":                  {newCluster(4).times(5, inTurn(three, "A", "A", "M", "M")), named(3, 4), ""},
		"one user's AMs, and no other's":          {newCluster(3).times(8, func(c *cluster) { c.run("bob", "A", "A").run("eve", "", "", "M") }), "", ""},
		"it cannot reach HDFS":                    {newCluster(3).run(three, ok, ok, "dddd"), failHere, "failed during localization"},
		"the NameNode is away for a moment":       {newCluster(3).goOn(ok, ok).goOn("", "", bad).goOn(ok, ok), "", ""},
		"and others have their files already":     {newCluster(3).goOn(ok, ok).goOn(ok, ok, "dddd").goOn(ok, ok), "", ""},
		"a shared jar is replaced":                {newCluster(3).run(three, ok, ok, "jjjj"), "", ""},
		"tasks are over their memory":             {newCluster(3).run(six, ok, ok, "pppp"), "", ""},
		"one bad task, again and again":           {newCluster(3).run(strings.Repeat("ann ", 20), long, long, "...x"), "", ""},
		"a bug in the stage for GPUs":             {newCluster(6).run("ann ann ann ann", ok, ok, ok, ok, bad, bad).each(gpu, 4, 5), "", ""},
		"a broken node with GPUs":                 {newCluster(5).run(three, ok, ok, bad, ok, ok).each(gpu, 2, 3, 4), failHere, ""},
		"a later stage fails":                     {newCluster(3).goOn(ok, ok).wait(3*time.Minute).goOn("", "", bad), "", ""},

		"the only user's, beside an old container":          {newCluster(3).run("bob", "r").run(strings.Repeat("ann ", 12), bad, bad, bad), "everywhere warning", "12 of 13 applications, all of ann"},
		"no container starts, and old executors work":       {newCluster(3).run(three, bad, bad, bad).wait(time.Minute).run(three, bad, bad, bad).add(90, "dan", "tt", "tt", "tt").add(91, "eve", "tt", "tt", "tt"), "everywhere blocks work", ""},
		"all tasks fail, and their containers exit 0":       {newCluster(3).run(six, "rff", "rff", "rff"), "everywhere blocks work", ""},
		"two bugs, and a third user's jobs":                 {newCluster(3).times(3, func(c *cluster) { c.run("ann", bad, bad, bad).run("bob", "yy", "yy", "yy") }).run("cy", ok, ok, ok), "", ""},
		"two bugs that look alike, and a third user's jobs": {newCluster(3).run("ann bob ann bob ann bob", bad, bad, bad).run("cy", ok, ok, ok), "", ""},
		"two bugs, and no other jobs":                       {newCluster(3).times(3, func(c *cluster) { c.run("ann", bad, bad, bad).run("bob", "yy", "yy", "yy") }), "everywhere warning", "of 2 users"},
		"the other user's last success is old":              {newCluster(3).run("bob", ok, ok, ok).wait(5*time.Minute).run(strings.Repeat("ann ", 20), bad, bad, bad), "everywhere warning", "all of ann"},
		"one user of six is spared":                         {newCluster(3).times(2, func(c *cluster) { c.run("a b c d e", bad, bad, bad).run("f", ok, ok, ok).wait(20 * time.Second) }), "everywhere blocks work", "of 5 users"},
		"a service restarts, and other work goes on":        {newCluster(3).run(six, bad, bad, bad).add(90, "dan", "tt", "tt", "tt"), "", ""},
		"all fail, just after one node did":                 {newCluster(3).run(three, ok, ok, bad).run(six, "yy", "yy", "yy"), "everywhere blocks work", ""},
		"all fail everywhere":                               {newCluster(3).run(six, bad, bad, bad).each(quoting, 0, 1), "everywhere blocks work", "6 of 6 applications, of 3 users, on 3 workers: Unrecognized VM option"},
		"since a restart":                                   {newCluster(3).run(six, bad, bad, bad).each(restarted, 0, 1, 2), "everywhere blocks work", "since the NodeManagers' restart"},
		"on two of three":                                   {newCluster(3).run(six, ok, bad, bad), "everywhere blocks work", "on 2 workers"},
		"no AM starts":                                      {newCluster(3).run(three, "M", "M").run("ann", "", "", "M").run("bob cy", "", "M", "M"), "everywhere blocks work", ""},
		"the only user's jobs":                              {newCluster(3).run(strings.Repeat("ann ", 6), bad, bad, bad), "everywhere warning", "all of ann"},
		"one user's of two":                                 {newCluster(3).run("bob", ok, ok, ok).run(strings.Repeat("ann ", 20), bad, bad, bad), "", ""},
		"two users of four":                                 {newCluster(3).run("cy dan", ok, ok, ok).run("ann bob ann bob ann bob", bad, bad, bad), "", ""},
		"made-up applications":                              {newCluster(3).run("ann", "", ok, ok).run(six+" "+six, bad), "", ""},
		"made-up users":                                     {newCluster(3).run("bob", ok, ok, ok).run("ann ann ann ann ann", bad, bad, bad).run("x y z", bad), "", ""},
		"it works again":                                    {newCluster(3).run(six, bad, bad, bad).wait(3*time.Minute).run("ann bob cy ann", ok, ok, ok), "", ""},

		"slow":             {newCluster(3).run(three, "ssss", ok, ok), "w1 slow", "28 s against 3 s"},
		"quick again":      {newCluster(3).run(six, "ssss", ok, ok).run(three, ok, ok, ok), "", ""},
		"two slow jobs":    {newCluster(3).run("ann bob", "ssss", ok, ok), "", ""},
		"stragglers":       {newCluster(3).run("a", "s", ok, ok).run("b", ok, "s", ok).run("c", "s", ok, ok).run("d", ok, ok, "s").run("e", "s", ok, ok), "", ""},
		"long ago":         {newCluster(3).run(three, "ssss", ok, ok).wait(17 * time.Minute), "", ""},
		"a missed push":    {newCluster(4).set("pmem", "true", "true", "false", "true"), "w3 config_differs", `pmem is "false" here, and "true" on 3 others`},
		"half a rollout":   {newCluster(4).set("java", "11", "11", "17", "17"), "", ""},
		"another hardware": {newCluster(8).set("executor", "a", "a", "a", "a", "a", "a", "b", "b").each(large, 6, 7), "", ""},
		"one of that kind": {newCluster(8).set("executor", "a", "a", "a", "a", "a", "a", "b", "b").each(large, 5, 6, 7), "w6 config_differs", ""},
		"two workers":      {newCluster(2).set("pmem", "true", "false"), "", ""},

		"fetches fail":                  {newCluster(3).goOn("t", "t", "t").cannotFetch("w3:13562"), "w3 unreachable", "tasks of 3 applications cannot fetch shuffle output from w3 on port 13562"},
		"and have stopped":              {newCluster(3).goOn("t", "t", "t").cannotFetch("w3:13562").wait(3 * time.Minute), "", ""},
		"a restart has lost the output": {newCluster(3).goOn("t", "t").cannotFetch("w3:13562", "w3:13562"), "", ""},
		"executors have died":           {newCluster(3).goOn("t", "t", "t").cannotFetch("w3:4000#", "w3:4000#"), "", ""},
		"one reader is cut off":         {newCluster(4).goOn("t", "t", "t", "t").cannotFetch("w3:13562 w2:13562"), "", ""},
		"no fetch works":                {newCluster(3).goOn("t", "t", "t").cannotFetch("w2:1 w3:1", "w1:1 w3:1", "w1:1 w2:1"), "", ""},

		"one port is closed":     {newCluster(3).each(silent(1), 2), "w3 unreachable", "the shuffle on w3 gives no answer"},
		"a firewall around all":  {newCluster(3).each(silent(1), 0, 1, 2), "", ""},
		"and a dead host beside": {newCluster(3).each(silent(1), 0, 1, 2).each(silent(0), 0), "w1 unreachable", "the NodeManager on w1"},
		"most are out of reach":  {newCluster(3).each(silent(0), 0, 1), "", ""},
		"the only worker":        {newCluster(1).each(silent(0), 0), "", ""},
	} {
		if got, sentences := said(Fleet(test.workers, epoch())); got != test.want || !strings.Contains(sentences, test.says) {
			t.Errorf("%s: got %q, want %q: %s", name, got, test.want, sentences)
		}
	}
}

// On busy workers, JVMs that were launched together begin their tasks many seconds apart.
func TestTasksThatStartApartFromTheirPeers(t *testing.T) {
	const ok, bad, apart = "tttt", "fff", 10 * time.Second
	users := map[int32]string{1: "ann", 2: "bob", 3: "cy"}
	startFirstOnW3 := func(c *cluster, applications ...int32) *cluster {
		for _, task := range bad {
			for _, application := range applications {
				c.add(application, users[application], "", "", string(task))
			}
			c.wait(time.Second)
		}
		c.wait(apart)
		for _, application := range applications {
			c.add(application, users[application], ok, ok)
		}
		return c.wait(apart)
	}
	for name, test := range map[string]struct {
		*cluster
		want string
	}{
		"one job of three":                    {startFirstOnW3(newCluster(3).run("ann bob", ok, ok, bad).wait(apart), 3), "w3 containers_fail_here"},
		"each job in its turn":                {startFirstOnW3(startFirstOnW3(startFirstOnW3(newCluster(3), 1), 2), 3), "w3 containers_fail_here"},
		"two outages, which hit one job each": {startFirstOnW3(startFirstOnW3(newCluster(3), 1), 2), ""},
		"one outage hits two jobs of three":   {startFirstOnW3(newCluster(3).run("ann", ok, ok, bad).wait(apart), 2, 3), ""},
		"one outage hits all three":           {startFirstOnW3(newCluster(3), 1, 2, 3), ""},
	} {
		if got, _ := said(Fleet(test.workers, epoch())); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAWorkerThatIsAskedLateDoesNotStandOutInAnOutage(t *testing.T) {
	c := newCluster(3).goOn("....", "....", "xxxx")
	if got, _ := said(Fleet(c.workers, epoch())); got == "" {
		t.Fatal("the same failures before the round accuse nobody")
	}
	c.workers[2].Answered = epoch().Add(30 * time.Second)
	if got, _ := said(Fleet(c.workers, epoch())); got != "" {
		t.Errorf("got %s", got)
	}
}

func TestApplicationsThatStopARollout(t *testing.T) {
	const ok, bad = "....", "xxxx"
	for name, test := range map[string]struct {
		*cluster
		want int
	}{
		"they work elsewhere":        {newCluster(3).run("ann bob", bad, ok, ok), 2},
		"it is yet to start again":   {newCluster(3).run("ann bob", bad, ok, ok).each(stopped, 0), 0},
		"they ran nowhere else":      {newCluster(3).run("ann bob", "M"), 2},
		"but others work there":      {newCluster(3).run("ann bob", "M").run("cy", ok), 0},
		"they fail elsewhere too":    {newCluster(3).run("ann bob", bad, bad, bad), 0},
		"as all work does":           {newCluster(3).run("ann bob cy ann bob cy", bad, bad, bad), 6},
		"two of 162 tasks did":       {newCluster(3).run("cy dan", strings.Repeat("t", 80)).run("ann bob", "f", "t", "t"), 0},
		"their AMs exit 0":           {newCluster(3).run("ann bob", "Arffff", "tt", "tt"), 2},
		"they are over their memory": {newCluster(3).run("ann bob", "pppp", ok, ok), 0},
		"a few of their tasks did":   {newCluster(3).run("ann bob", "...x", ok, ok), 0},
	} {
		if got := Fleet(test.workers, epoch()).Workers[0].FailedApplications; got != test.want {
			t.Errorf("%s: got %d", name, got)
		}
	}
}

func TestNoDigestAccusesWorkersThatFareAlike(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		c, part := newCluster(rapid.IntRange(3, 6).Draw(t, "workers")), rapid.StringMatching(`[x.s]{1,12}`)
		for range rapid.IntRange(1, 12).Draw(t, "applications") {
			parts := slices.Repeat([]string{part.Draw(t, "honest")}, len(c.workers))
			parts[0] = strings.Repeat(rapid.SampledFrom([]string{"", ".", "x", "s", "M"}).Draw(t, "lie"), rapid.SampledFrom([]int{1, 9999}).Draw(t, "size"))
			c.run("ann", parts...).wait(time.Duration(rapid.IntRange(0, 90).Draw(t, "pause")) * time.Second)
		}
		for i, outcome := range Fleet(c.workers, epoch()).Workers[1:] {
			if outcome.Conditions != nil {
				t.Fatalf("w%d: %+v", i+2, outcome.Conditions)
			}
		}
	})
}

func TestEveryRow(t *testing.T) {
	const ok, bad, three = "....", "xxxx", "ann bob cy"
	ofFirst := func(c *cluster) Facts { return Facts{newFleet(c.workers, epoch()), &c.workers[0]} }
	noDigest := func(w *Worker) { w.Details = nil }
	closed := func(w *Worker) { w.Dials[0].Fault = "does not answer" }
	conditiontest.Cover(t, Conditions(), map[condition.Name]conditiontest.Cases[Facts]{
		Unreachable: {
			Raising: ofFirst(newCluster(3).each(closed, 0)), Status: condition.NotReady,
			Innocent: ofFirst(newCluster(3).each(closed, 0, 1, 2)), Unknown: ofFirst(newCluster(3).each(func(w *Worker) { w.Dials = nil }, 0)),
		},
		FailHere: {
			Raising: ofFirst(newCluster(3).run(three, bad, ok, ok)), Status: condition.NotReady,
			Innocent: ofFirst(newCluster(3).run(three, bad, bad, bad)), Unknown: ofFirst(newCluster(3).run(three, bad, ok, ok).each(noDigest, 1)),
		},
		"slow": {
			Raising: ofFirst(newCluster(3).run(three, "ssss", ok, ok)), Status: condition.Healthy,
			Innocent: ofFirst(newCluster(3).run(three, "ssss", "ssss", "ssss")), Unknown: ofFirst(newCluster(3).each(noDigest, 0)),
		},
		"config_differs": {
			Raising: ofFirst(newCluster(4).set("java", "11", "17", "17", "17")), Status: condition.Healthy,
			Innocent: ofFirst(newCluster(4).set("java", "11", "11", "17", "17")), Unknown: ofFirst(newCluster(4).each(noDigest, 0)),
		},
	})
}

// nextRound hands each worker its tracker, as package fleet does.
func (c *cluster) nextRound(minute time.Duration) Outcome {
	outcomes := Fleet(c.workers, epoch().Add(minute*time.Minute)).Workers
	for i := range c.workers {
		c.workers[i].Tracker = outcomes[i].Tracker
	}
	return outcomes[0]
}

func TestADeadHostStaysUnreachableWhenItsPeersLeave(t *testing.T) {
	c := newCluster(3).each(func(w *Worker) { w.Dials[0].Fault = "does not answer" }, 0)
	first := c.nextRound(0)
	c.workers = c.workers[:1]
	if later := c.nextRound(60); later.Status != condition.NotReady || !slices.Equal(later.Notices, first.Notices) {
		t.Errorf("got %+v", later.Result)
	}
	c.workers[0].Dials[0].Fault = ""
	if back := c.nextRound(61); back.Status != condition.Healthy {
		t.Errorf("got %+v", back.Result)
	}
}

func TestABlackHoleIsAnEpisode(t *testing.T) {
	c := newCluster(3).run("ann bob cy", "xxxx", "....", "....")
	c.nextRound(0)
	c.workers[0].Details.Batches = nil // it was repaired and restarted
	if episodes := c.nextRound(3).Episodes; episodes.IsOpen() || episodes.Counts["containers"] != 1 || !strings.Contains(episodes.Recent[0].Why, "12 of 12") {
		t.Errorf("got %+v", episodes)
	}
}

func TestAnEpisodeInMaintenanceIsNotCounted(t *testing.T) {
	c := newCluster(3).run("ann bob cy", "xxxx", "....", "....").each(func(w *Worker) { w.Maintenance = epoch() }, 0)
	if episodes := c.nextRound(0).Episodes; !episodes.Recent[0].Maintenance || len(episodes.Counts) > 0 {
		t.Errorf("got %+v", episodes)
	}
}
