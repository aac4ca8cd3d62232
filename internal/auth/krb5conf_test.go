package auth

import (
	"slices"
	"strings"
	"testing"

	"yarn_health_exporter/internal/testenv"
)

// The e2e tests log in with stock files, beside kinit. These check what a login there does not show.

func TestConfigIsMergedAsMITDoes(t *testing.T) {
	dir := t.TempDir()
	testenv.WriteFile(t, dir+"/first", "[libdefaults]\nudp_preference_limit = 0\n[realms]\nA = {\nkdc = one\n}\n", 0o644)
	main := testenv.WriteFile(t, dir+"/krb5.conf", "\ufeffinclude "+dir+`/first
[libdefaults]
 A = {
  default_realm = INNER
 }
 default_realm = "A"
 udp_preference_limit = 1000000
[appdefaults]
 kdc = not.this
[realms]
 A = {
  auth_to_local_names = {
   kdc = nor.this
  }
  kdc = two:750 # a comment
  kdc = [::1]
 }
[domain_realm]
 Lab.Test = A
 .b.lab.test = B
`, 0o644)
	conf, err := loadConfig(dir + "/absent:" + main)
	if err != nil {
		t.Fatal(err)
	}
	if defaults := conf.LibDefaults; defaults.DefaultRealm != "A" || defaults.UDPPreferenceLimit != 1 || !defaults.DNSLookupKDC {
		t.Errorf("%+v", defaults)
	}
	if len(conf.Realms) != 1 || !slices.Equal(conf.Realms[0].KDC, []string{"one:88", "two:750", "[::1]:88"}) {
		t.Errorf("%+v", conf.Realms)
	}
	if conf.ResolveRealm("w1.lab.test") != "A" || conf.ResolveRealm("w1.b.lab.test") != "B" {
		t.Errorf("%+v", conf.DomainRealm)
	}
}

func TestABadIncludeIsNamed(t *testing.T) {
	path := t.TempDir() + "/krb5.conf"
	for text, want := range map[string]string{"include " + path: "cycle", "includedir /absent": "/absent"} {
		if _, err := loadConfig(testenv.WriteFile(t, path, text, 0o644)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestEncryptionTypes(t *testing.T) {
	for list, want := range map[string][]int32{
		"":                             allTypes(),
		"camellia des-cbc-crc":         allTypes(),
		"aes":                          {18, 17, 20, 19},
		"rc4-hmac,AES256-CTS, rc4":     {23, 18},
		"DEFAULT -aes +aes128-sha2":    {16, 23, 19},
		"aes128-cts des3-cbc-sha1 aes": {17, 16, 18, 20, 19},
	} {
		if got := encryptionTypes(list); !slices.Equal(got, want) {
			t.Errorf("%q: %v, want %v", list, got, want)
		}
	}
}
