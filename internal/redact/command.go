package redact

import "strings"

// piped examines the word at i, after echo, when it is piped to a command that reads a secret.
func (sc *scanner) piped(i int) {
	s := clip(sc.s, i, 2*window)
	i = past(s, i, "-n ", "'%s' ", `"%s" `, "%s ")
	start, end, quoted := valueAt(s, i)
	if quoted {
		end++
	}
	bar := skip(s, end, isBlank)
	if at(s, bar) != '|' {
		return
	}
	reader := s[bar:lineEnd(s, bar)]
	if user := strings.IndexByte(s[start:end], ':'); user > 0 && strings.Contains(reader, "chpasswd") {
		sc.stated(password, start+user+1, Option)
		return
	}
	if holdsAny(reader, "--password-stdin", "--with-token", "sudo -S", "secret put", "secret set", "secret create", "secrets create", "passwd --stdin", "--passphrase-fd") {
		sc.stated(password, i, Option)
		return
	}
	for word := range strings.FieldsSeq(reader) {
		if variableName(word) && sc.hinted(secret, i) {
			return
		}
	}
}

// secretOptions lists the options that take a secret only in certain programs.
var secretOptions = map[string][]string{
	"-p":    {"sshpass", " login", "mongo", "ldappasswd", "cqlsh", "smbmap", "wsk ", "security unlock", "security create-keychain", "couchbase-cli", "cypher-shell", "influx "},
	"-P":    {"sqlcmd", "bcp ", "mosquitto_", "ipmitool", "zip ", "security import", "isql"},
	"-a":    {"redis-cli", "valkey-cli", "redis-benchmark"},
	"-w":    {"ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "add-generic-password", "add-internet-password"},
	"-k":    {"openssl enc", "openssl aes", "nuget push"},
	"-N":    {"ssh-keygen"},
	"-t":    {"doctl ", "vercel "},
	"-A":    {"snmpwalk", "snmpget"},
	"-pass": {"openssl"}, "-passin": {"openssl"}, "-passout": {"openssl"},
}

// lastWordOf examines the last word of the command whose arguments start at i,
// if it has at least n of them apart from options.
func (sc *scanner) lastWordOf(i, n int) {
	s, last := clip(sc.s, i, window), i
	for i < len(s) && s[i] > ' ' && !oneOf(s[i], "|&;>#") {
		_, end, quoted := valueAt(s, i)
		if quoted {
			end++
		}
		if s[i] != '-' {
			n, last = n-1, i
		}
		if i = skip(s, end, isBlank); i == end {
			break
		}
	}
	if n <= 0 {
		sc.hinted(password, last)
	}
}
