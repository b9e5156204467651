package redact

import (
	"encoding/base64"
	"strings"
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
