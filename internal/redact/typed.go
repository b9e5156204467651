package redact

import (
	"encoding/base64"
	"regexp"
	"strings"
	"sync"
)

// These are ways to give a password that the table of feeds cannot describe.

// answer examines the "send" at s[start:end], of expect or one of its ports, for the reply to a prompt for a password.
func (sc *scanner) answer(start, end int) {
	s := clip(sc.s, end, window)
	open := past(s, skip(s, end, func(c byte) bool { return c == ' ' || c == '(' }), "-- ")
	from := skip(s, open, func(c byte) bool { return isQuote(c) || c == '\\' })
	if open == end || from == open {
		return
	}
	before := s[max(0, start-window):start]
	expect := strings.LastIndex(before, "expect")
	if expect < 0 {
		return
	}
	prompt := before[max(expect, strings.LastIndex(before, "send")):]
	if holdsAny(prompt, "assword", "assphrase", "ass phrase", "PIN") {
		to := skip(s, from, func(c byte) bool { return c >= ' ' && c != '\\' && !isQuote(c) })
		sc.fed(shellWord{s[from:to], from, true})
	}
}

// share examines what follows "net" for use \\host\share password, whose backslashes are no escapes.
func (sc *scanner) share(i int) {
	if !strings.HasPrefix(sc.s[i:], " use ") {
		return
	}
	s := sc.s[:lineEnd(clip(sc.s, i, window), i)]
	for named := false; i < len(s); {
		start := skip(s, i, isBlank)
		if i = closingQuote(s, start) + 1; i == 0 {
			i = skip(s, start, func(c byte) bool { return !isBlank(c) })
		}
		switch w := (shellWord{text: s[start:i], start: start}).from(0); {
		case strings.HasPrefix(w.text, `\\`):
			named = true
		case named && at(w.text, 0) != '/':
			if !w.quoted {
				w, _ = readWord(s, start)
			}
			if w.text != "*" && (!inSentence(s, start) || chosen(password, w.text)) {
				sc.fed(w)
			}
			return
		}
	}
}

var (
	ftpPassword = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^\s*(?:user +\S+|(?:quote +)?pass) +(\S+)`) })
	// In a patch, a Secret's values lie in its data, or follow a path into that. Quotes may be escaped for the shell.
	patchedData = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[dD]ata(?:\\?" *: *(\{[^}]*)|/[^}]*"value(\\?" *:[^}]*))`)
	})
	patchedValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`" *: *\\?"([^"\\]+)`) })
)

// ftpLogin examines a line that is typed at ftp.
func (sc *scanner) ftpLogin(line shellWord) {
	if m := ftpPassword().FindStringSubmatchIndex(line.text); m != nil {
		sc.fed(shellWord{line.text[m[2]:m[3]], line.start + m[2], true})
	}
}

// patchedSecret examines an argument of a command that patches a Kubernetes Secret.
func (sc *scanner) patchedSecret(w shellWord) {
	for _, data := range patchedData().FindAllStringSubmatchIndex(w.text, -1) {
		if strings.HasSuffix(w.text[:data[0]], "meta") {
			continue
		}
		start := max(data[2], data[4])
		for _, m := range patchedValue().FindAllStringSubmatchIndex(w.text[start:data[1]], -1) {
			sc.fed(shellWord{w.text[start+m[2] : start+m[3]], w.start + start + m[2], true})
		}
	}
}

// encodedPassword returns where a password starts in text that is given to base64, or -1.
// The text is the password, user:password, or either in base64.
func encodedPassword(text string) int {
	find := func(s string) int {
		start := strings.IndexByte(s, ':') + 1
		if strings.ContainsAny(s, " {") || !chosen(secret, s[start:]) {
			return -1
		}
		return start
	}
	plain, err := base64.StdEncoding.DecodeString(text)
	decoded := strings.TrimSpace(string(plain))
	if err != nil || !all(decoded, func(c byte) bool { return isSpace(c) || ' ' < c && c <= '~' }) {
		return find(text)
	}
	return min(0, find(decoded))
}
