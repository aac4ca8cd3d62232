package conf

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// form is a way to write a file, with what Hadoop 3.4.2 makes of k, and 2.7.3 where that differs.
type form struct {
	name         string
	files        files
	want, want27 string
}

func forms() []form {
	included := configuration(k("included"))
	return []form{
		{"last duplicate", site(k("a"), k("b")), "b", ""},
		{"final", site(k("a", final), k("b")), "a", ""},
		{"final is not trimmed", site(k("a", "<final> true</final>"), k("b")), "b", ""},
		{"final without a value", site(k("a"), k("", final), k("b")), "a", ""},
		{"empty value", site(k("a"), k("")), "a", ""},
		{"blank value", site(k("a"), k(" ")), " ", ""},
		{"name is trimmed", site(property("\n k\n", " a ")), " a ", ""},
		{"attributes", site(`<property name="k" value="a" final="true"/>`, k("b")), "a", "b"},
		{"empty attribute", site(k("a"), `<property name="k" value=""/>`), "", "a"},
		{"line break in an attribute", site("<property name='k' value='a\nb&#10;c'/>"), "a b\nc", unset},
		{"nested configuration", site(configuration(k("a"))), "a", ""},
		{"unknown wrapper", site("<group>" + k("a") + "</group>"), "a", unset},
		{"misspelt property", site("<prop><name>k</name><value>a</value></prop>"), unset, "a"},
		{"comment in a value", site(k("a<!-- x -->b")), "ab", ""},
		{"CDATA after text", site(k("a<![CDATA[<b>]]>c")), "a<b>c", "a"},
		{"CDATA first", site(k("<![CDATA[<b>]]>c")), "<b>c", "<b>"},
		{"element after text", site(k("a<b>c</b>d")), "acd", "a"},
		{"element first", site(k("<b>c</b>d")), "cd", "malformed"},
		{"character references", site(k("&#65;&#x42;&amp;")), "AB&", ""},
		{"Windows and Mac line ends", site(k("a\r\nb\rc")), "a\nb\nc", ""},

		{"entities", withDTD(`<!-- it's --><!ENTITY a "x&b;"><!ENTITY b 'y&#x41;>'><!ENTITY a "late">`, k("1&a;2")), "1xyA>2", ""},
		{"entity with markup", withDTD(`<!ENTITY a "`+k("a")+`">`, "&a;"), "a", ""},
		{"entity in an attribute", withDTD(`<!ENTITY a "it's">`, `<property name='k' value='&a;'/>`), "it's", unset},
		{"external entity", withDTD(`<!ENTITY a SYSTEM "p.xml">`, "&a;").with("p.xml", `<?xml encoding="UTF-8"?>`+k("a")), "a", ""},
		{"missing external entity", withDTD(`<!ENTITY a SYSTEM "p.xml">`, "&a;"), "missing", ""},
		{"parameter entity", withDTD(`<!ENTITY % p SYSTEM "c.dtd">%p;`, k("&a;")).with("c.dtd", `<!ENTITY a "a">`), "a", ""},
		{"external DTD", files{siteFile: `<!DOCTYPE c SYSTEM "c.dtd">` + configuration(k("&a;")), "c.dtd": `<!ENTITY a "a">`}, "a", ""},

		{"include wins", site(k("a"), include("i.xml")).with("i.xml", included), "included", ""},
		{"include loses", site(include("i.xml"), k("a")).with("i.xml", included), "a", ""},
		{"final before an include", site(k("a", final), include("i.xml")).with("i.xml", included), "a", ""},
		{"include of one property", site(include("i.xml")).with("i.xml", k("a")), "a", ""},
		{"absolute include", site(include("DIR/i.xml")).with("i.xml", included), "included", ""},
		{"file URI", site(include("file://DIR/i%20j.xml")).with("i j.xml", included), "included", ""},
		{"missing include", site(include("no.xml")), "missing", ""},
		{"fallback", site(include("no.xml", k("a"))), "a", ""},
		{"empty fallback", site(include("no.xml", ""), k("a")), "a", ""},
		{"unused fallback", site(include("i.xml", k("a"))).with("i.xml", included), "included", ""},
		{"include in a fallback", site(include("no.xml", include("i.xml"))).with("i.xml", included), "included", ""},
		{"no fallback for bad XML", site(include("i.xml", "")).with("i.xml", "<a"), "malformed", ""},
		{"include without a namespace", site(`<include href="i.xml"/>`).with("i.xml", included), "included", unset},
		{"include from a subdirectory", site(include("s/i.xml")).with("s/i.xml", configuration(include("j.xml"))).
			with("s/j.xml", k("beside")).with("j.xml", k("top")), "top", "beside"},
	}
}

func TestForms(t *testing.T) {
	for _, f := range forms() {
		t.Run(f.name, func(t *testing.T) {
			for version, want := range map[string]string{"3.4.2": f.want, "2.7.3": cmp.Or(f.want27, f.want)} {
				if got := outcome(t, f.files.options(t, version)); got != want {
					t.Errorf("%s: got %q, want %q", version, got, want)
				}
			}
		})
	}
}

func TestReleasesThatLoseCDATA(t *testing.T) {
	if got := outcome(t, site(k("a<![CDATA[b]]>c")).options(t, "3.0.3")); got != "ac" {
		t.Errorf("got %q, want ac", got)
	}
}

func TestIncludeOutsideTheDirectoryIsRelativeToTheWorkingDirectory(t *testing.T) {
	opts := files{"conf/" + siteFile: configuration(include("../i.xml")), "i.xml": k("beside"), "home/i.xml": k("home")}.options(t, "3.4.2")
	root := opts.Dir
	opts.Dir = filepath.Join(root, "conf")
	if got := outcome(t, opts); got != "missing" {
		t.Errorf("without a working directory: got %q, want missing", got)
	}
	opts.WorkDir = filepath.Join(root, "home", "yarn")
	if got := outcome(t, opts); got != "home" {
		t.Errorf("got %q, want home", got)
	}
	if got := mustGet(t, mustLoad(t, opts, File(filepath.Join(opts.Dir, siteFile))), "k").Text; got != "beside" {
		t.Errorf("from a file given by its path: got %q, want beside", got)
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		declared    string
		saved       encoding.Encoding
		value, want string
	}{
		{"", unicode.UTF8BOM, "数据", "数据"},
		{"utf8", unicode.UTF8, "数据\ufffd", "数据\ufffd"},
		{"", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "数据", "数据"},
		{"UTF-16", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "数据", "数据"},
		{"UTF-32", utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "数据", "数据"},
		{"GBK", simplifiedchinese.GBK, "数据", "数据"},
		{"gb2312", simplifiedchinese.GBK, "数据", "数据"},
		{"ISO-8859-1", charmap.ISO8859_1, "é\u0080", "é\u0080"},
		{"windows-1252", charmap.Windows1252, "é€", "é€"},
		{"", simplifiedchinese.GBK, "a<!-- 数据 -->", "malformed"},
		{"UTF-8", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "a", "malformed"},
		{"UTF-16", unicode.UTF8, "a", "malformed"},
		{"US-ASCII", unicode.UTF8, "é", "malformed"},
		{"bogus", unicode.UTF8, "a", "malformed"},
	} {
		text := configuration(k(c.value))
		if c.declared != "" {
			text = `<?xml version="1.1" encoding="` + c.declared + `"?>` + text
		}
		saved, err := c.saved.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := outcome(t, files{siteFile: saved}.options(t, "3.4.2")); got != c.want {
			t.Errorf("%v declared as %q: got %q, want %q", c.saved, c.declared, got, c.want)
		}
	}
}

func TestMalformedFilesNameLineAndCauseButNoValue(t *testing.T) {
	good := configuration(k("a"))
	for _, c := range []struct{ text, want string }{
		{"", ": the file is empty"},
		{"\n<?xml version='1.0'?>" + good, ":2: the <?xml ...?> declaration"},
		{"<?xml encoding='UTF-8'?>" + good, ":1: the <?xml ...?> declaration"},
		{"<?xml\nversion='1.0'?>\r\n" + good + good, ":3: a second root"},
		{good + "\n\nhunter2", ":3: text outside"},
		{good + "\n</configuration>", ":2: a closing tag without"},
		{good + "\n\x00", ":2: a control character"},
		{"\n<configuration>\n", ":2: <configuration> is never closed"},
		{"<configuration>\n<property>\n</configuration>", ":3: this closing tag does not match <property> opened on line 2"},
		{"<configuration>\n<!-- hunter2", ":2: the file ends inside"},
		{"<configuration>" + include("i.xml", "") + "</configuration>", ":1: the prefix of <include>"},
		{configuration("<a xmlns:q='q'/><q:a/>"), ":1: the prefix of the element"},
		{configuration("<a q:b='c'/>"), ":1: the prefix of an attribute"},
		{configuration("<a b='c'd='e'/>"), ":1: no space between"},
		{configuration("<a b='c' b='e'/>"), ":1: a tag has the same attribute twice"},
		{configuration("<!-- a -- b -->"), ":1: -- inside a comment"},
		{configuration("\n", k("a\n&hunter2;")), ":3: an & that starts no known entity"},
		{configuration(k("a<hunter2>")), ":1: this closing tag does not match the element"},
		{configuration(k("a<1hunter2>")), ":1: invalid XML"},
		{configuration(k("a<!hunter2>")), ":1: <! starts neither"},
		{configuration(k("hunter2\xff")), ":1: invalid UTF-8"},
		{"<!DOCTYPE c [\n<!ENTITY a hunter2>]>" + good, ":2: an invalid or unsupported declaration"},
	} {
		_, err := Load(files{siteFile: c.text}.options(t, "3.4.2"), File(siteFile))
		if e := asError(t, err); e.Cause != Malformed || !strings.Contains(e.Error(), siteFile+c.want) || strings.Contains(e.Error(), "hunter2") {
			t.Errorf("%q: got %s %q, want %q", c.text, e.Cause, e, c.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, form := range forms() {
		f.Add(form.files[siteFile], false)
		f.Add(form.files[siteFile], true)
	}
	streaming, dom := files{"i.xml": k("included")}.options(f, "3.4.2"), files{"i.xml": k("included")}.options(f, "2.7.3")
	f.Fuzz(func(t *testing.T, text string, old bool) {
		opts := streaming
		if old {
			opts = dom
		}
		if err := os.WriteFile(filepath.Join(opts.Dir, siteFile), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		c, err := Load(opts, File(siteFile))
		if err != nil {
			if e := asError(t, err); e.Source.File == "" || e.Cause == "" {
				t.Errorf("%q lacks a file or a cause", e)
			}
			return
		}
		for _, key := range c.Keys() {
			if v, _ := c.Get(key); v.Set && (v.Source.Line < 1 || !utf8.ValidString(v.Text)) {
				t.Errorf("%+v lacks a line or is not UTF-8", v)
			}
		}
	})
}
