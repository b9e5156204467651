package record

import (
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// IsWindowsPath reports whether p starts with a drive or a network share.
func IsWindowsPath(p string) bool {
	return len(p) >= 2 && (p[1] == ':' || p[:2] == `\\` || p[:2] == "//")
}

// PathKey is equal for all spellings of one recorded path.
func PathKey(p string) string { return PathKeyOn(p, p) }

// PathKeyOn is PathKey by the rules of the system that recorded another path. Windows ignores case,
// also in its drives under WSL, and editors and shells there do disagree about it. macOS ignores Unicode form too.
func PathKeyOn(recorded, p string) string {
	switch {
	case IsWindowsPath(recorded), isWSLDrive(recorded):
		return FoldCase(SlashPath(p))
	case isMacPath(recorded):
		return norm.NFC.String(cases.Fold().String(norm.NFD.String(SlashPath(p))))
	}
	return SlashPath(p)
}

// HasSpellings reports whether p comes from a system on which other spellings name the same file.
func HasSpellings(p string) bool { return IsWindowsPath(p) || isWSLDrive(p) || isMacPath(p) }

func isMacPath(p string) bool {
	return strings.HasPrefix(p, "/Users/") || strings.HasPrefix(p, "/Volumes/") || strings.HasPrefix(p, "/private/")
}

func isWSLDrive(p string) bool {
	drive, ok := strings.CutPrefix(p, "/mnt/")
	return ok && len(drive) > 1 && drive[1] == '/'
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
