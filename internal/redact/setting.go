package redact

import (
	"net/url"
	"slices"
	"strings"
)

// InSetting returns the secrets in the value of a variable, a header or an
// option. The name may be empty. Under a secret's name, even a word is one.
func InSetting(name, value string) []string {
	value = strings.TrimSpace(value)
	if len(value) < ShortestLiteral || reference(value) || filler(value) || Switch(value) {
		return nil
	}
	var found []string
	for _, m := range New().Find(value) {
		found = append(found, value[m.Start:m.End])
	}
	found = slices.DeleteFunc(found, func(s string) bool { return !Distinctive(s) })
	r := roleOf(name)
	switch scheme, credentials, _ := strings.Cut(value, " "); {
	case strings.Contains(value, "://") && !some(value, isSpace):
		return append(found, inURL(value)...)
	case slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) && Distinctive(credentials):
		return append(found, credentials)
	case r == cookie:
		for pair := range strings.SplitSeq(value, ";") {
			key, v, _ := strings.Cut(strings.TrimSpace(pair), "=")
			found = append(found, InSetting(key, v)...)
		}
	}
	var buf [maxName]byte
	last, _ := lastWord(&buf, name[max(0, len(name)-maxName):])
	pin := r == password && roleOf(string(last)) != plain
	count := !pin && len(value) < shortestDistinctive && all(value, isDigit) // TOKEN_TTL, PASSWORD_MAX_AGE
	named := r > doubtful && !count || r == doubtful && Distinctive(value)
	if named && !location(value) || machineMade(value) && !describes(name) {
		found = append(found, value)
	}
	return found
}

// Switch reports whether v only turns something on or off.
func Switch(v string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "on", "off", "null", "none", "enabled", "disabled"}, strings.ToLower(v))
}

// describes reports whether a setting of this name says what or where something is.
func describes(name string) bool {
	return isLabel(name, "model name host hostname region version dir path file image")
}

// inURL returns the password of a URL, and the keys in its user, path and query.
func inURL(raw string) []string {
	u, err := url.Parse(raw)
	if err != nil {
		return nil // the patterns have had their turn
	}
	var found []string
	if password, _ := u.User.Password(); Distinctive(password) && !reference(password) {
		found = append(found, password)
	}
	const shortestInPath = 16
	for _, part := range append(strings.Split(u.Path, "/"), u.User.Username()) {
		if len(part) >= shortestInPath && machineMade(part) && !reference(part) {
			found = append(found, part)
		}
	}
	for name, values := range u.Query() {
		for _, value := range values {
			found = append(found, slices.DeleteFunc(InSetting(name, value), func(s string) bool { return !Distinctive(s) })...)
		}
	}
	return found
}

// VariableLike reports whether name is written as environment variables are,
// and so is not the start of a secret that holds "=".
func VariableLike(name string) bool {
	return !some(name, isLower) && (strings.Contains(name, "_") || wordLike(name))
}
