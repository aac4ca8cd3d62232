package escape

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yarn_health_exporter/internal/escape/secrettest"
	"yarn_health_exporter/internal/testenv"
)

func TestJobTextLeavesOutSecretsOfAnyForm(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		for _, leak := range rapid.SliceOfN(secrettest.Leaks(), 50, 50).Draw(t, "leaks") {
			// The exporter keeps a line with its plainest secrets masked, and masks that again.
			for _, line := range []string{leak.Line, Variables(Secrets(leak.Line))} {
				if got := JobText(line) + " | " + ErrorClass(line); leak.ShownIn(got) {
					t.Fatalf("%s became %s", line, got)
				}
			}
		}
	})
}

func TestJobTextKeepsErrorMessages(t *testing.T) {
	for line := range strings.Lines(`libsnappy.so.1: cannot open shared object file
tool: error while loading shared libraries: libsnappy.so.1: cannot open shared object file: No such file or directory
UnsatisfiedLinkError: /usr/lib/hadoop/lib/native/libhadoop.so.1.0.0: libsnappy.so.1: cannot open shared object file
/bin/bash: line 1: ffmpeg: command not found
/usr/bin/env: python3: No such file or directory
/bin/bash: /usr/lib/jvm/java-8-openjdk-amd64/bin/java: No such file or directory
ModuleNotFoundError: No module named 'numpy'
FileNotFoundError: [Errno 2] No such file or directory: '/opt/etl/conf.yml'
IOException: Cannot run program "ffmpeg": error=2, No such file or directory
Error: Could not find or load main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster
NoClassDefFoundError: org/apache/hadoop/fs/s3a/S3AFileSystem
UnsupportedClassVersionError: Main has been compiled by a more recent version of the Java Runtime (class file version 61.0)
OutOfMemoryError: Java heap space
Unrecognized VM option 'UseConcMarkSweepGC'
Invalid maximum heap size: -Xmx4096g
UnknownHostException: nameservice1
ConnectException: Call From w1/10.0.0.1 to nn.example.com:8020 failed on connection exception: Connection refused
File hdfs://nn:8020/apps/tez/tez.tar.gz does not exist
Can't create directory /data1/usercache/ann/appcache/application_1798274410655_0010 - Permission denied
GSSException: No valid credentials provided
token can't be found in cache
ImportError: /opt/lib/libfoo.so: undefined symbol: inflate`) {
		if line = strings.TrimSpace(line); JobText(line) != line {
			t.Errorf("%s\nbecame %s", line, JobText(line))
		}
	}
}

func TestJobTextKeepsTheReasonBehindWhatItMasks(t *testing.T) {
	for line, want := range map[string]string{
		"CalledProcessError: Command '['sqoop', '--password', 'X']' returned non-zero exit status 1.": "CalledProcessError: Command *** returned non-zero exit status 1.",
		"SQLException: cannot reach jdbc:oracle:thin:scott/X@db: Connection refused":                  "SQLException: cannot reach *** Connection refused",
		"HTTPError: 403 for https://api.example.com/v1/X?a=b":                                         "HTTPError: 403 for https://api.example.com/***",
	} {
		if got := JobText(line); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestErrorClass(t *testing.T) {
	for line, want := range map[string]string{
		"subprocess.CalledProcessError: Command '['load', 'FakeError:']' failed": "CalledProcessError",
		`Exception in thread "main" java.io.IOException: /x: Permission denied`:  "IOException: Permission denied",
		"/bin/bash: payroll-export: command not found":                           "command not found",
		"Unrecognized VM option 'NoSuchFlag'":                                    "Unrecognized VM option",
		"customer 4711 has no account":                                           "",
	} {
		if got := ErrorClass(line); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
