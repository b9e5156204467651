package redact

import (
	"slices"
	"strings"
)

func isDigit(c byte) bool   { return c-'0' < 10 }
func isUpper(c byte) bool   { return c-'A' < 26 }
func isLower(c byte) bool   { return c-'a' < 26 }
func isLetter(c byte) bool  { return isLower(c | 0x20) }
func isAlnum(c byte) bool   { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool     { return isDigit(c) || (c|0x20)-'a' < 6 }
func isWord(c byte) bool    { return isAlnum(c) || c == '_' }
func isSlug(c byte) bool    { return isWord(c) || c == '-' }
func isDotted(c byte) bool  { return isSlug(c) || c == '.' }
func isBase64(c byte) bool  { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool   { return c == ' ' || c == '\t' }
func isNewline(c byte) bool { return c == '\n' || c == '\r' }
func isSpace(c byte) bool   { return isBlank(c) || isNewline(c) }
func isQuote(c byte) bool   { return c == '"' || c == '\'' || c == '`' }

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func startsWithAny(s string, starts ...string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(s, start) })
}

func endsInAny(s string, ends ...string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(s, end) })
}

func holdsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// past returns i moved over each of the leads, in turn, that is there.
func past(s string, i int, leads ...string) int {
	for _, lead := range leads {
		if strings.HasPrefix(s[i:], lead) {
			i += len(lead)
		}
	}
	return i
}

// at returns s[i], or a newline outside s, so that both ends read as line breaks.
func at(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return '\n'
}

// skip returns the end of the run of class that starts at i.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of class that ends at i, going back at
// most limit bytes.
func skipBack(s string, i, limit int, class func(byte) bool) int {
	for floor := max(0, i-limit); i > floor && class(s[i-1]); {
		i--
	}
	return i
}

func all(s string, class func(byte) bool) bool { return skip(s, 0, class) == len(s) }

func some(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if class(s[i]) {
			return true
		}
	}
	return false
}

// clip cuts s off n bytes after i, to bound a search that starts there.
func clip(s string, i, n int) string { return s[:min(len(s), i+n)] }

// lineEnd returns the index of the first line break from i on, or len(s).
func lineEnd(s string, i int) int {
	return skip(s, i, func(c byte) bool { return !isNewline(c) })
}

// random reports whether s holds a run of at least n letters and digits that
// reads as generated: it changes class more often than words and names do, or
// is long and has too few vowels for them.
func random(s string, n int) bool {
	for i := 0; i < len(s); i++ {
		start, changes := i, 0
		for ; i < len(s) && isAlnum(s[i]); i++ {
			if i == start {
				continue
			}
			switch a, b := s[i-1], s[i]; {
			case isDigit(a) != isDigit(b):
				changes += 3
			case isLower(a) && isUpper(b), isUpper(a) && isUpper(b) && isLower(at(s, i+1)):
				changes += 2
			}
		}
		size := i - start
		if size < n {
			continue
		}
		mixed := changes*2 >= size
		longAndFairlyMixed := size >= 24 && changes*5 >= size
		if mixed || longAndFairlyMixed && fewVowels(s[start:i]) {
			return true
		}
	}
	return false
}

func fewVowels(s string) bool {
	vowels := 0
	for i := range len(s) {
		if oneOf(s[i]|0x20, "aeiou") {
			vowels++
		}
	}
	return vowels*4 <= len(s)
}
