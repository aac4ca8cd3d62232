// Package secrettest makes up the lines with which a failing job gives a secret away.
package secrettest

import (
	"strings"

	"pgregory.net/rapid"
)

// Leak is a line, and the parts of it that nobody else may read.
type Leak struct {
	Line    string
	Secrets []string
}

// ShownIn reports whether the text has a part of the secret.
func (l Leak) ShownIn(text string) bool {
	for _, secret := range l.Secrets {
		if strings.Contains(text, secret) {
			return true
		}
	}
	return false
}

// In these forms, % is the secret and NAME says nothing of what it is. Those of the first list can hold a secret with spaces.
const (
	quotedForms = `Command '['sqoop', 'import', '--NAME', '%']' returned non-zero exit status 1.
Command 'beeline -n ann -p "%"' returned non-zero exit status 2
["mysql", "%"]
args ('scott', '%')
connect(user="scott", NAME="%") failed
{"NAME": "%", "host": "db"}
{'NAME': '%'}
<NAME>%</NAME>
<property><name>NAME</name><value>%</value></property>
CREATE USER scott IDENTIFIED BY '%'
invalid literal for int() with base 10: '%'
'%'
export NAME="%"
Map(NAME -> "%", user -> scott)
NAME => "%"
bad value '%`
	plainForms = `sqoop import --NAME % --table t
sqoop import --NAME=% --table t
mysql -u root -p% failed
curl -u scott:% https://db.example.com
curl -H X-NAME:% failed
sshpass -p % ssh db
java -DNAME=% Main
Command failed: ./load.sh prod scott %
Command failed: kinit scott %
cannot run: echo % | kinit scott
+ login scott %
fs.s3a.secret.key %
/opt/etl/run.sh scott % exited
jdbc:oracle:thin:scott/%@db
jdbc:oracle:thin:scott/%@//db.example.com:1521/orcl
jdbc:sqlserver://db;user=sa;NAME=%;encrypt=true
jdbc:postgresql://db/x?user=a&NAME=%
sqlplus scott/%@db
cannot reach scott:%@db.example.com:5432
mongodb://scott:%@db.example.com/admin
redis://:%@cache:6379
s3a://AKID:%@bucket/key
https://hooks.example.com/services/%
https://api.example.com/v1?NAME=%
Max retries exceeded with url: /hook/% (Caused by timeout)
host=db NAME=% user=scott
NAME = %
NAME: %
NAME: %, user: scott
NAME:%
Config(user=scott, NAME=%)
[scott, %]
Authorization: Bearer %
Authorization: Basic %
Cookie: NAME=%
wrong password % for scott
the password is %
login as scott with token % was refused`
	// Here only the secret's own shape gives it away.
	bareForms = `cannot log in with %
% was refused
as scott with %: Connection refused
scott % db`
)

// Leaks generates them.
func Leaks() *rapid.Generator[Leak] {
	// Every secret has zq in it, so that none is a part of the line's other words by chance.
	letters := rapid.StringMatching(`[a-z]{2,5}zq[a-z]{2,5}`)
	mixed := rapid.OneOf(
		rapid.StringMatching(`[a-z]{3}zq[a-z]{2}[0-9]{1,4}`),
		rapid.StringMatching(`[A-Z][a-z]{2}zq[0-9][a-zA-Z0-9]{2,8}[!#$%&*+^~]?`),
		rapid.StringMatching(`[A-Za-z0-9]{4,12}zq[0-9][A-Z][A-Za-z0-9+/]{8,30}={0,2}`),
		rapid.StringMatching(`(ghp_|xoxb-|sk-live-|eyJ)zq[0-9][A-Z][A-Za-z0-9]{10,30}`),
		rapid.StringMatching(`[a-z]{2}zq[0-9][!#$%&*@;,'"()\[\]{}<>]zq[a-z]{2}[0-9]`),
	)
	return rapid.Custom(func(t *rapid.T) Leak {
		var forms string
		var secrets []string
		switch rapid.IntRange(0, 4).Draw(t, "kind") {
		case 0:
			forms, secrets = bareForms, []string{mixed.Draw(t, "secret")}
		case 1, 2:
			forms, secrets = plainForms, []string{rapid.OneOf(letters, mixed).Draw(t, "secret")}
		default:
			forms, secrets = quotedForms, rapid.SliceOfN(rapid.OneOf(letters, mixed), 1, 3).Draw(t, "passphrase")
		}
		form := rapid.SampledFrom(strings.Split(forms, "\n")).Draw(t, "form")
		name := rapid.SampledFrom([]string{"password", "pw", "k", "dsn", "geheim", "DB_LOGIN", "Motdepasse"}).Draw(t, "name")
		start := rapid.SampledFrom([]string{"CalledProcessError: ", "java.sql.SQLException: cannot connect, ", "ERROR "}).Draw(t, "start")
		return Leak{start + strings.NewReplacer("NAME", name, "%", strings.Join(secrets, " ")).Replace(form), secrets}
	})
}
