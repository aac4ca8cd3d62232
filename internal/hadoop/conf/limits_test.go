package conf

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// includeChain nests depth includes, each file including the next width times.
func includeChain(depth, width int) files {
	f := site(include("1.xml"))
	for i := 1; i < depth; i++ {
		f[fmt.Sprint(i, ".xml")] = configuration(strings.Repeat(include(fmt.Sprint(i+1, ".xml")), width))
	}
	return f.with(fmt.Sprint(depth, ".xml"), k("a"))
}

// entityBomb declares &e9; as a thousand million copies of text.
func entityBomb(text string) string {
	dtd := `<!ENTITY e0 "` + text + `">`
	for i := range 9 {
		dtd += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	return dtd
}

func TestLimits(t *testing.T) {
	var attributes strings.Builder
	for i := range MaxAttributes + 1 {
		fmt.Fprintf(&attributes, " a%d=''", i)
	}
	for _, c := range []struct {
		name  string
		files files
		cause Cause
		want  string
	}{
		{"sum of files", site(strings.Repeat(include("i.xml"), 20)).with("i.xml", k(strings.Repeat("a", MaxTokenBytes/2))), TooLarge, "larger than 8 MiB"},
		{"one text", site(k(strings.Repeat("a", MaxTokenBytes+1))), TooLarge, "larger than 1 MiB"},
		{"element depth", site(strings.Repeat("<a>", MaxElementDepth)), TooLarge, "more than 1000 deep"},
		{"attributes", site("<a" + attributes.String() + "/>"), TooLarge, "more than 1000 attributes"},
		{"include depth", includeChain(MaxNesting+1, 1), TooLarge, "more than 32 deep"},
		{"include bomb", includeChain(20, 10), TooLarge, "more than 1000 files"},
		{"include cycle", site(include("i.xml")).with("i.xml", configuration(include(siteFile))), Malformed, "cycle"},
		{"entity cycle", withDTD(`<!ENTITY a "&b;"><!ENTITY b "&a;">`, k("&a;")), Malformed, "cycle"},
		{"empty entity bomb", withDTD(entityBomb(""), k("&e9;")), TooLarge, "more than 100000 times"},
		{"large entity bomb", withDTD(entityBomb(strings.Repeat("a", 1<<16)), k("&e9;")), TooLarge, "larger than 8 MiB"},
		{"entity bomb in an attribute", withDTD(entityBomb(""), "<a b='&e9;'/>"), TooLarge, "more than 100000 times"},
	} {
		for _, version := range []string{"2.7.3", "3.4.2"} {
			_, err := Load(c.files.options(t, version), File(siteFile))
			if e := asError(t, err); e.Cause != c.cause || !strings.Contains(e.Error(), c.want) {
				t.Errorf("%s on %s: got %s %q, want %s %q", c.name, version, e.Cause, e, c.cause, c.want)
			}
		}
	}
	if got := outcome(t, includeChain(MaxNesting, 1).options(t, "3.4.2")); got != "a" {
		t.Errorf("includes at the limit: got %q, want a", got)
	}
}

func TestHugeFileIsNotReadWhole(t *testing.T) {
	opts := site().options(t, "3.4.2")
	if err := os.Truncate(filepath.Join(opts.Dir, siteFile), 1<<40); err != nil {
		t.Fatal(err)
	}
	if got := outcome(t, opts); got != string(TooLarge) {
		t.Errorf("got %q, want %s", got, TooLarge)
	}
}

func TestOnlyRegularLocalFilesAreRead(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched", r.URL)
	}))
	defer server.Close()
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := syscall.Mkfifo(fifo, 0o644); err != nil {
		t.Fatal(err)
	}
	host := server.Listener.Addr().String()
	for _, target := range []string{fifo, os.DevNull, "DIR", "http://user:hunter2@" + host + "/i.xml", "file://" + host + "/i.xml", "jar:" + server.URL + "!/i.xml"} {
		for _, f := range []files{
			site(include(target, "")),
			withDTD(`<!ENTITY a SYSTEM "`+target+`">`, "&a;"),
			withDTD(`<!ENTITY % a SYSTEM "` + target + `">%a;`),
			{siteFile: `<!DOCTYPE c PUBLIC "id" "` + target + `">` + configuration()},
		} {
			for _, version := range []string{"2.7.3", "3.4.2"} {
				_, err := Load(f.options(t, version), File(siteFile))
				if e := asError(t, err); e.Cause != Unreadable || strings.Contains(e.Error(), "hunter2") {
					t.Errorf("%s on %s: got %s %q, want %s", f[siteFile], version, e.Cause, e, Unreadable)
				}
			}
		}
	}
}
