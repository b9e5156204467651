package record

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsWindowsPath reports whether p starts with a drive or a network share.
func IsWindowsPath(p string) bool {
	return len(p) >= 2 && (p[1] == ':' || p[:2] == `\\` || p[:2] == "//")
}

// PathKey is equal for all spellings of one recorded path. Windows ignores
// case, and editors and shells there do disagree about it.
func PathKey(p string) string {
	if IsWindowsPath(p) {
		return FoldCase(SlashPath(p))
	}
	return SlashPath(p)
}

// FoldCase lowers s without moving any byte, so that an offset in the result is
// one in s. The few letters whose lower case has another length stay as they are.
func FoldCase(s string) string {
	var b strings.Builder
	done := 0
	for i, r := range s {
		if lower := unicode.ToLower(r); lower != r && utf8.RuneLen(lower) == utf8.RuneLen(r) {
			b.Grow(len(s) - done)
			b.WriteString(s[done:i])
			b.WriteRune(lower)
			done = i + utf8.RuneLen(r)
		}
	}
	if done == 0 {
		return s
	}
	b.WriteString(s[done:])
	return b.String()
}

// SlashPath cleans a recorded path and gives it forward slashes, so that paths
// written on any system can be compared on any other.
func SlashPath(p string) string {
	if p == "" {
		return ""
	}
	return path.Clean(strings.ReplaceAll(p, `\`, "/"))
}
