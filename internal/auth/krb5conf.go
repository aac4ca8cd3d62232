package auth

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

// gokrb5 refuses a krb5.conf over settings that it never uses, and follows no include. So we read the file ourselves,
// as MIT does, and take only what a login needs.

const maxIncludeDepth = 10

// relation is one "name = value" line. section includes the enclosing blocks, as in "realms EXAMPLE.COM".
type relation struct {
	section, name, value string
}

// profile is the relations of all files, in the order in which they were read.
type profile []relation

// loadConfig takes a list of files, as in $KRB5_CONFIG. One of them must exist.
func loadConfig(paths string) (*config.Config, error) {
	var all profile
	files := filepath.SplitList(paths)
	present := slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, fs.ErrNotExist)
	})
	if len(present) == 0 {
		present = files // so that the error names one
	}
	for _, path := range present {
		if err := all.read(path, 0); err != nil {
			return nil, fmt.Errorf("--kerberos.config: %w", err)
		}
	}
	return all.config(), nil
}

var includeLine = regexp.MustCompile(`^include(dir)?\s+([^=\s].*)`)

// read skips a line that it does not understand, which at worst leaves the realm without a KDC. The login then says so.
func (p *profile) read(path string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes form a cycle, or are nested more than %d deep", path, maxIncludeDepth)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var blocks []string // the section, and the blocks that are open in it
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimSpace(line)
		name, value, assigns := strings.Cut(line, "=")
		name, value = strings.Trim(name, " \t*\""), strings.TrimSpace(value)
		switch include := includeLine.FindStringSubmatch(line); {
		case line == "" || line[0] == '#' || line[0] == ';':
		case include != nil:
			if err := p.include(include[2], include[1] != "", depth+1); err != nil {
				return err
			}
		case line[0] == '[':
			section, _, _ := strings.Cut(line[1:], "]")
			blocks = []string{section}
		case line[0] == '}':
			blocks = blocks[:min(len(blocks), max(1, len(blocks)-1))]
		case assigns && (value == "" || value[0] == '{'): // the brace may be on the next line
			blocks = append(blocks, name)
		case assigns:
			*p = append(*p, relation{strings.Join(blocks, " "), name, strings.Trim(value, `"`)})
		}
	}
	return nil
}

// includedName matches the files that includedir reads. It leaves out editors' backups and files such as .rpmsave.
var includedName = regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`)

func (p *profile) include(path string, isDir bool, depth int) error {
	if !isDir {
		return p.read(path, depth)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && includedName.MatchString(entry.Name()) {
			err = p.read(filepath.Join(path, entry.Name()), depth)
		}
	}
	return err
}

// libDefault returns a setting from [libdefaults]. If it is set twice, the first value wins, as in MIT Kerberos.
func (p profile) libDefault(name string) string {
	if i := slices.IndexFunc(p, func(r relation) bool { return r.section == "libdefaults" && r.name == name }); i >= 0 {
		return p[i].value
	}
	return ""
}

// firstWord drops a comment after a value.
func firstWord(value string) string {
	words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t#;*", r) })
	return append(words, "")[0]
}

func (p profile) config() *config.Config {
	conf := config.New()
	defaults := &conf.LibDefaults
	defaults.DefaultRealm = firstWord(p.libDefault("default_realm"))
	useDNS := strings.ToLower(firstWord(cmp.Or(p.libDefault("dns_lookup_kdc"), p.libDefault("dns_fallback"))))
	defaults.DNSLookupKDC = !slices.Contains([]string{"n", "no", "false", "nil", "0", "off"}, useDNS)
	if limit, err := strconv.Atoi(firstWord(p.libDefault("udp_preference_limit"))); err == nil {
		defaults.UDPPreferenceLimit = max(1, limit) // 1 is TCP only
	}
	permitted := p.libDefault("permitted_enctypes")
	defaults.DefaultTktEnctypeIDs = encryptionTypes(cmp.Or(p.libDefault("default_tkt_enctypes"), permitted))
	defaults.DefaultTGSEnctypeIDs = encryptionTypes(cmp.Or(p.libDefault("default_tgs_enctypes"), permitted))

	for _, r := range p {
		if realm, inRealm := strings.CutPrefix(r.section, "realms "); inRealm && !strings.Contains(realm, " ") && r.name == "kdc" {
			addKDC(conf, realm, firstWord(r.value))
		} else if domain := strings.ToLower(r.name); r.section == "domain_realm" {
			conf.DomainRealm[domain] = cmp.Or(conf.DomainRealm[domain], firstWord(r.value))
		}
	}
	for _, r := range p { // an entry for a host stands for the domain of that name too
		if domain := "." + strings.ToLower(r.name); r.section == "domain_realm" && conf.DomainRealm[domain] == "" {
			conf.DomainRealm[domain] = firstWord(r.value)
		}
	}
	return conf
}

func addKDC(conf *config.Config, realm, address string) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		address = net.JoinHostPort(strings.Trim(address, "[]"), "88")
	}
	i := slices.IndexFunc(conf.Realms, func(r config.Realm) bool { return r.Realm == realm })
	if i < 0 {
		i, conf.Realms = len(conf.Realms), append(conf.Realms, config.Realm{Realm: realm})
	}
	conf.Realms[i].KDC = append(conf.Realms[i].KDC, address)
}

// aesTypes are in MIT's order of preference.
func aesTypes() []int32 {
	return []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96, etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128}
}

func allTypes() []int32 { return append(aesTypes(), etypeID.DES3_CBC_SHA1_KD, etypeID.RC4_HMAC) }

// encryptionTypes reads a list such as "aes, -aes128-cts rc4". If it leaves no supported type, the default list applies.
func encryptionTypes(list string) (ids []int32) {
	families := map[string][]int32{
		"default": allTypes(), "aes": aesTypes(), "rc4": {etypeID.RC4_HMAC},
		"des3": {etypeID.DES3_CBC_SHA1_KD}, "des3-cbc-sha1": {etypeID.DES3_CBC_SHA1_KD}, "des3-hmac-sha1": {etypeID.DES3_CBC_SHA1_KD},
	}
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(list, ",", " "))) {
		name := strings.TrimLeft(word, "+-")
		for _, id := range append(families[name], etypeID.EtypeSupported(name)) {
			if word[0] == '-' {
				ids = slices.DeleteFunc(ids, func(listed int32) bool { return listed == id })
			} else if id != 0 && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	if len(ids) == 0 {
		return allTypes()
	}
	return ids
}
