package render

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"piscope/internal/redact"
)

// Clean makes untrusted text safe for one terminal line. Line breaks and tabs
// become spaces, other ASCII controls become their pictures (ESC is ␛), and C1
// controls, bidirectional controls and invalid UTF-8 become U+FFFD. It does not
// mask secrets.
func Clean(s string) string { return cleanBut("", s) }

// cleanBut is Clean, but leaves the white space in kept as it is.
func cleanBut(kept, s string) string {
	if printableASCII(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' && strings.ContainsRune(kept, r) {
			return r
		}
		return cleanRune(r)
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func cleanRune(r rune) rune {
	switch {
	case r == '\n', r == '\r', r == '\t', r == '\u2028', r == '\u2029':
		return ' '
	case r < ' ':
		return '␀' + r
	case r == 0x7f:
		return '␡'
	case isControl(r):
		return utf8.RuneError
	default:
		return r
	}
}

// isControl reports whether r can command a terminal or reorder what it shows.
func isControl(r rune) bool {
	breaksLine := r == '\u2028' || r == '\u2029'
	reorders := r >= '\u061c' && unicode.Is(unicode.Bidi_Control, r)
	return unicode.IsControl(r) || breaksLine || reorders
}

func printableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// safeLines masks text as a whole, since a secret can span lines, and returns
// its cleaned lines with tabs as four spaces.
func (o Options) safeLines(text string) []string {
	text = strings.TrimRight(o.Redactor.String(text), " \t\r\n")
	if text == "" {
		return nil
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(Clean(strings.ReplaceAll(line, "\t", "    ")), " ")
	}
	return lines
}

// TextWidth is the number of terminal cells that cleaned text fills, painted or not.
func TextWidth(s string) int {
	if printableASCII(s) {
		return len(s)
	}
	width := 0
	for g := (displaywidth.Options{ControlSequences: true}).StringGraphemes(s); g.Next(); {
		width += g.Width()
	}
	return width
}

// fitting is the length in bytes of the whole characters that fit in width.
func fitting(s string, width int) int {
	n := 0
	for g := displaywidth.StringGraphemes(s); g.Next(); n += len(g.Value()) {
		width -= g.Width()
		if width < 0 {
			break
		}
	}
	return n
}

const (
	ellipsis  = "…"
	separator = " · "
	// quotedCommand starts a command within a sentence, which moves to the next line whole.
	quotedCommand = " `piscope "
)

// CutTo shortens cleaned text to width cells, ending it with an ellipsis. A path that the
// cut would fall in loses folders instead, and keeps its file's name.
func CutTo(s string, width int) string {
	if fitting(s, width) == len(s) {
		return s
	}
	end := fitting(s, width-1)
	if short, ok := cutInPath(s, end, width); ok {
		return short
	}
	return strings.TrimRight(s[:end], " ") + ellipsis
}

// fileName is the last part of a path. Without an extension it could as well be a model's.
var fileName = regexp.MustCompile(`[/\\][^/\\]*\.[A-Za-z]\w*[:\d)"',-]*$`)

// cutInPath reports false unless the word that holds s[at] is a path whose file's name fits.
func cutInPath(s string, at, width int) (string, bool) {
	from := strings.LastIndexByte(s[:at], ' ') + 1
	to, _ := wordEnd(s, at)
	name, after := fileName.FindString(s[from:to]), ""
	if to < len(s) {
		after = ellipsis
	}
	room := width - TextWidth(s[:from]+ellipsis+name+after)
	if name == "" || room < 0 || strings.Contains(s[from:to], "://") {
		return "", false
	}
	folders := s[from : to-len(name)]
	if TextWidth(folders) <= room+1 { // only what follows the path is too much
		return s[:to] + after, true
	}
	kept := folders[:fitting(folders, room)]
	return s[:from] + kept[:strings.LastIndexAny(kept, `/\`)+1] + ellipsis + name + after, true
}

func cutStart(s string, width int) string {
	excess := TextWidth(s) - width
	if excess <= 0 {
		return s
	}
	n := 0
	for g := displaywidth.StringGraphemes(s); excess >= 0 && g.Next(); excess -= g.Width() {
		n += len(g.Value())
	}
	if i := strings.IndexAny(s[n:], `/\`); i >= 0 && 2*i < len(s)-n { // keep whole parts of a path, if that keeps most
		n += i
	}
	return ellipsis + s[n:]
}

// Spaces is n spaces, or none if n is negative.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// wrapping says how to break text into lines.
type wrapping struct {
	width       int
	atSeparator bool // prefer to break at " · ", which is then dropped
	wholeWords  bool // let a long word overflow, so that a path can be copied
}

// ranges returns the byte range of each line of s; there is at least one.
func (w wrapping) ranges(s string) [][2]int {
	var lines [][2]int
	for at := 0; ; {
		end, next := w.firstLine(s[at:])
		lines = append(lines, [2]int{at, at + len(strings.TrimRight(s[at:at+end], " "))})
		at = len(s) - len(strings.TrimLeft(s[at+next:], " "))
		if at == len(s) {
			return lines
		}
	}
}

// firstLine returns where the first line of s ends and where the rest starts.
func (w wrapping) firstLine(s string) (end, next int) {
	n := fitting(s, w.width)
	if n == len(s) {
		return n, n
	}
	if i := strings.LastIndex(s[:min(n+len(separator), len(s))], separator); w.atSeparator && i > 0 {
		return i, i + len(separator)
	}
	if i := strings.LastIndex(s[:min(n+len(quotedCommand), len(s))], quotedCommand); i > 0 && !strings.Contains(s[min(i+2, n):n], "`") {
		return i, i
	}
	if command, ok := strings.CutPrefix(s, quotedCommand[1:]); ok { // it overflows rather than break
		if i := strings.IndexByte(command, '`'); i >= 0 && len(s)-len(command)+i >= n {
			return wordEnd(s, len(s)-len(command)+i)
		}
	}
	if i := strings.LastIndexByte(s[:n+1], ' '); i > 0 && strings.TrimLeft(s[:i], " ") != "" {
		return i, i
	}
	if w.wholeWords {
		return wordEnd(s, n)
	}
	if i := strings.LastIndexAny(s[:n], `/\`); i > 0 { // a path breaks between its parts
		return i + 1, i + 1
	}
	if n == 0 {
		n = fitting(s, 2) // one wide character on a line too narrow for it
	}
	return max(n, 1), max(n, 1)
}

// wordEnd ends a line with the word that holds s[at].
func wordEnd(s string, at int) (end, next int) {
	if i := strings.IndexByte(s[at:], ' '); i >= 0 {
		return at + i, at + i
	}
	return len(s), len(s)
}

func (w wrapping) lines(s string) []string {
	var lines []string
	for _, r := range w.ranges(s) {
		lines = append(lines, s[r[0]:r[1]])
	}
	return lines
}

// PlainText is text for a pipe: masked and cleaned, but with its lines and tabs
// as they were, and a final newline.
func PlainText(r *redact.Redactor, text string) string {
	return strings.TrimSuffix(cleanBut("\n\t", r.String(text)), "\n") + "\n"
}

// ShellWord quotes s if a POSIX shell would split or expand it.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,+@", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
