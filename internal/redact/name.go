package redact

import "strings"

// role is what a name says about its value.
type role uint8

const (
	plain    role = iota
	doubtful      // a secret only if it looks generated: key, auth, nextToken
	likely        // a secret if it has the shape of one, hashes included: OPENAI_KEY, API_KEY_MAPS
	token         // a secret, but lexers and models use the word too
	secret
	password // a secret that a person may have chosen, so any word or number
	authorization
	cookie
)

// maxName is how many bytes at the end of a name are read.
const maxName = 64

// SecretKey reports whether a key, variable, header or option of this name holds
// a secret. Counts (totalTokens, max_tokens) and facts about a secret
// (token_url, passwordFile) do not.
func SecretKey(name string) bool { return roleOf(name) >= token }

// roleOf judges a name by its last words.
func roleOf(name string) role {
	var a, b [maxName]byte
	name = name[max(0, len(name)-maxName):]
	last, rest := lastWord(&a, name)
	for n := 0; len(last) > 0; n++ {
		if mayBeSecret(last) {
			before, _ := lastWord(&b, rest)
			r := wordRole(string(before), string(last))
			switch {
			case r == plain:
			case n == 0:
				return r
			case r >= likely:
				last, _ = lastWord(&a, name)
				return qualified(r, string(last))
			}
		}
		last, rest = lastWord(&a, rest)
	}
	return plain
}

// roleAt is roleOf for the name s[start:end], which in a sentence may be the second of two words: API key.
func roleAt(s string, start, end int) role {
	name := s[start:end]
	switch {
	case name == "Pwd", name == "PWD" && at(s, start-1) == ';': // connection strings
		return password
	case name == "PWD", name == "OLDPWD", strings.EqualFold(name, "pass") && isUpper(name[0]) && at(s, end) != '=': // a folder, a test's result
		return doubtful
	case storedCredential(name) && at(s, start-1) == '"' && credentialType(s[max(0, start-window/2):start]):
		return likely
	case strings.EqualFold(name, "key") && at(s, start-1) == ' ':
		before, _ := wordBefore(s, start, " ")
		if keyRole(strings.ToLower(before)) == secret || vendorName(before) {
			return likely
		}
	}
	return roleOf(name)
}

// storedCredential reports whether name holds the secret in a record of a credentialType, as in Pi's auth.json.
func storedCredential(name string) bool {
	return name == "key" || name == "access" || name == "refresh"
}

// credentialType reports whether the JSON text gives a record the type of a credential.
func credentialType(text string) bool {
	return strings.Contains(text, `"api_key"`) || strings.Contains(text, `"oauth"`)
}

// isLabel reports whether the last word of key is one of the blank-separated labels.
func isLabel(key, labels string) bool {
	var buf [maxName]byte
	word, _ := lastWord(&buf, key[max(0, len(key)-maxName):])
	return among(string(word), labels)
}

// vendorName reports whether a word before "key" in a sentence says whose key it is.
func vendorName(word string) bool {
	return among(word, "my openai anthropic azure aws google gemini mistral stripe deepgram")
}

// lastWord returns the last word of a snake, kebab or camel case name, in lower
// case in buf, and what comes before it.
func lastWord(buf *[maxName]byte, name string) (word []byte, rest string) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := skipBack(name, end, maxName, isLower)
	if start == end {
		start = skipBack(name, end, maxName, isUpper)
	} else if start > 0 && end-start < maxName && isUpper(name[start-1]) {
		start--
	}
	for i := start; i < end; i++ {
		buf[i-start] = name[i] | 0x20
	}
	return buf[:end-start], name[:start]
}

// mayBeSecret rules most words out by their last two letters, ahead of wordRole.
func mayBeSecret(word []byte) bool {
	if len(word) < 2 {
		return false
	}
	switch string(word[len(word)-2:]) {
	case "en", "ns", "et", "ts", "rd", "ds", "wd", "se", "ss", "ey", "ys", "al", "ls", "on", "th", "ie", "es", "er", "wt", "at", "de", "pw", "sk", "sh", "lt", "ic":
		return true
	}
	return false
}

// wordRole judges a word, given the one before it.
func wordRole(before, word string) role {
	ends := func(suffix string) bool { return strings.HasSuffix(word, suffix) }
	switch word {
	case "authorization":
		return authorization
	case "cookie", "cookies":
		return cookie
	case "pass", "pwd", "pw":
		switch before {
		case "db", "mysql", "smtp", "mail", "email", "gmail", "imap", "admin", "user", "redis", "root", "ftp", "sftp", "ssh", "database",
			"auth", "pg", "postgres", "mongo", "ldap", "proxy", "wifi", "vpn", "login", "become", "sudo", "keystore", "mqtt", "rabbitmq":
			return password
		case "first", "second", "render", "test", "tests", "must", "should", "all", "single", "multi":
			return doubtful
		}
		return likely
	case "key", "keys":
		return keyRole(before)
	case "requirepass", "masterauth", "storepass", "keypass", "rootpw", "bindpw", "dbpass", "mnemonic":
		return password
	case "refresh", "access":
		if before == "" { // the tokens in an OAuth record
			return doubtful
		}
	case "psk":
		if before == "" || before == "wpa" || before == "wifi" {
			return password
		}
		return likely
	case "salt", "pepper", "creds":
		return likely
	case "bearer", "jwt":
		return token
	case "auth", "pat", "tokens":
		grantsAccess := before == "access" || before == "api" || before == "auth" || before == "refresh"
		if word == "tokens" && grantsAccess {
			return token
		}
		if word == "auth" || word == "pat" && before != "" {
			return likely
		}
		return doubtful
	}
	switch {
	case ends("token"):
		switch before {
		case "max", "min", "per", "first", "last", "next", "page", "eos", "bos", "pad", "stop", "cancellation", "continuation":
			return doubtful
		}
		return token
	case ends("password"), ends("passwords"), ends("passwd"), ends("passphrase"), ends("sshpass"), ends("passcode"):
		return password
	case ends("secret"), ends("secrets"), ends("apikey"), ends("apikeys"):
		return secret
	case ends("credential"), ends("credentials"):
		return token
	case ends("key"):
		if keyRole(word[:len(word)-len("key")]) == secret {
			return secret
		}
	}
	return plain
}

// keyRole judges "key" by the word before it.
func keyRole(before string) role {
	switch before {
	case "secret", "private", "access", "signing", "encryption", "master", "auth", "account",
		"license", "session", "subscription", "admin", "client", "app", "shared", "hmac", "preshared", "jwt":
		return secret
	case "public", "pub", "publishable", "cache", "idempotency", "primary", "foreign", "sort", "partition", "dedup", "row", "run", "gpg", "host":
		return plain
	case "", "object", "item", "storage", "query", "map", "index", "unique", "lookup", "group", "node", "entry", "record", "field", "label",
		"message", "translation", "request", "state", "lock", "hash", "range", "file", "s", "parameter", "routing", "issue", "project", "event", "setting":
		return doubtful
	}
	if strings.HasSuffix(before, "api") {
		return secret
	}
	return likely
}

// qualified judges a name in which a word of role r is followed by others, ending in last.
func qualified(r role, last string) role {
	switch last {
	case "value", "base", "data", "string", "header", "prod", "production", "staging", "dev", "test", "old", "new", "confirmation",
		"replica", "primary", "readonly", "ro", "rw", "admin", "root", "local", "live", "backup":
		return r
	}
	if descriptive(last) {
		return plain
	}
	if r == likely || among(last, "hash digest sha fingerprint checksum prefix pattern regex algorithm method encoding error index") {
		return doubtful
	}
	return likely
}

// descriptive reports whether a word names a fact about a secret.
func descriptive(word string) bool {
	switch word {
	case "id", "name", "type", "kind", "file", "path", "dir", "url", "uri", "endpoint", "arn", "ref", "env",
		"count", "limit", "length", "description", "title", "format", "label", "provider", "version", "scope",
		"json", "js", "ts", "go", "py", "md", "txt", "yaml", "yml", "ms", "seconds", "size", "offset":
		return true
	}
	return false
}

// parameterRole is roleOf for the query of a URL, where shorter names hold secrets too.
func parameterRole(name string) role {
	if among(name, "sig signature x-amz-signature x-goog-signature sessionid jsessionid") {
		return token
	}
	if name == "code" {
		return doubtful
	}
	return roleOf(name)
}
