package conf

import (
	"strings"
	"testing"
)

// expand reads a value beside a fixed set of keys, properties and environment variables.
func expand(t testing.TB, opts Options, text string) (Value, error) {
	opts.Properties = map[string]string{"both": "jvm", "k": "jvm"}
	opts.Env = map[string]string{"SET": "env", "EMPTY": ""}
	return mustLoad(t, opts, Defaults("defaults",
		Property{"x", "1"}, Property{"x1", "inner"}, Property{"both", "file"}, Property{"self", "a${self}"},
		Property{"ping", "hunter2${pong}"}, Property{"pong", "${ping}"}, Property{"env.KEY", "file"},
		Property{"large", strings.Repeat("a", MaxBytes/8)}, Property{"k", text},
	)).Get("k")
}

func TestExpansion(t *testing.T) {
	for _, c := range []struct{ version, text, want, unresolved string }{
		{"3.4.2", "${x}/${both}", "1/jvm", ""},
		{"3.4.2", "${x${x}}", "inner", ""},
		{"3.4.2", "${x}/${no}/${x}", "1/${no}/${x}", "no"},
		{"3.4.2", "${} ${ x} $${x} ${x", "${} ${ x} $1 ${x", ""},
		{"3.4.2", strings.Repeat("${x}", 19), strings.Repeat("1", 19), ""},
		{"3.4.2", "${x}${self}", "${x}${self}", "self"},
		{"3.4.2", "${env.SET},${env.KEY},${env.NO}", "env,file,${env.NO}", "env.NO"},
		{"3.4.2", "${env.EMPTY:-d},${env.EMPTY-d},${env.NO-d:-e},${env.SET:-d}", "d,,d:-e,env", ""},
		{"3.4.2", "${env.NO:-a b}", "${env.NO:-a b}", ""},
		{"2.10.2", "${env.SET}", "${env.SET}", "env.SET"},
	} {
		v, err := expand(t, files{}.options(t, c.version), c.text)
		if err != nil || v.Text != c.want || v.Unresolved != c.unresolved {
			t.Errorf("%s on %s: got %+v, %v; want %q, unresolved %q", c.text, c.version, v, err, c.want, c.unresolved)
		}
	}
}

func TestExpansionFailures(t *testing.T) {
	for _, c := range []struct {
		version, text string
		want          Cause
	}{
		{"3.4.2", strings.Repeat("${x}", 20), BadValue},
		{"3.4.2", "${ping}", BadValue},
		{"2.10.2", "${self}", BadValue},
		{"3.4.2", strings.Repeat("${large}", 9), TooLarge},
	} {
		_, err := expand(t, files{}.options(t, c.version), c.text)
		if e := asError(t, err); e.Cause != c.want || !strings.HasPrefix(e.Error(), "defaults: k: ") || strings.Contains(e.Error(), "hunter2") {
			t.Errorf("%s on %s: got %s %q, want %s", c.text, c.version, e.Cause, e, c.want)
		}
	}
}

func FuzzExpansion(f *testing.F) {
	for _, seed := range []string{"${x${x}}", "${env.NO:-${both}}", "${self}", "${ping}", "$${} ${x"} {
		f.Add(seed)
	}
	opts := files{}.options(f, "3.4.2")
	f.Fuzz(func(t *testing.T, text string) {
		v, err := expand(t, opts, text)
		if err != nil {
			if e := asError(t, err); e.Key != "k" {
				t.Errorf("%q does not name its key", e)
			}
			return
		}
		if left := variablePattern.MatchString(v.Text); left != (v.Unresolved != "") {
			t.Errorf("%+v: a reference is left: %v", v, left)
		}
		if !strings.Contains(text, "${") && v.Text != text {
			t.Errorf("%q became %q", text, v.Text)
		}
	})
}
