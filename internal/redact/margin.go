package redact

import "strings"

// A line of a file often reaches a session behind a margin that a tool put there:
// a line number, a grep prefix, the name of a container. Diff marks and list
// dashes count as indentation, which keeps a diff's lines in their columns.

func isIndent(c byte) bool { return isBlank(c) || oneOf(c, "+-><") }

// lineStart returns the start of the line that holds i, at most a window back.
func lineStart(s string, i int) int {
	return skipBack(s, i, window, func(c byte) bool { return !isNewline(c) })
}

// marginEnd returns where the file's own text starts in the line that starts at line.
func marginEnd(s string, line int) int {
	s = clip(s, line, window)
	first := skip(s, line, isIndent)
	if end := skip(s, first, isDigit); end > first && end-first <= 7 {
		for _, mark := range [...]string{" | ", " │ ", "→", "\t", ":", "|", "-", " "} {
			if strings.HasPrefix(s[end:], mark) {
				return end + len(mark)
			}
		}
	}
	i := first
	for ; i < len(s) && (isDotted(s[i]) || oneOf(s[i], `/\:@~`)); i++ {
		if s[i] != ':' && s[i] != '-' {
			continue
		}
		end := skip(s, i+1, isDigit)
		numbered := end > i+1 && at(s, end) == s[i] // path:12: and path-12-
		if numbered && (s[i] == ':' || fileName(s[first:i])) {
			return end + 1
		}
	}
	if bar := skip(s, i, isBlank); i > first && bar > i && s[i-1] != ':' && strings.HasPrefix(s[bar:], "| ") { // web-1  | text
		return bar + 2
	}
	return line
}

// fileName tells a path from the start of a UUID or a connection string.
func fileName(v string) bool {
	path := strings.ContainsAny(v, "./") && strings.LastIndexByte(v, ':') <= 1
	return path || all(v, isLetter) && !all(v, isHex)
}

// lineText returns where the text of the line that starts at line begins, and its indentation.
func lineText(s string, line int) (text, indent int) {
	margin := marginEnd(s, line)
	text = skip(clip(s, margin, window), margin, isIndent)
	return text, text - margin
}

// nameStart returns the start of the name that goes on at i, short of grep's path-12-.
func nameStart(s string, i int) int {
	start := skipBack(s, i, maxName, isDotted)
	for j := start + 1; j < i; j++ {
		if s[j] == '-' && isDigit(s[j-1]) {
			return max(start, min(marginEnd(s, lineStart(s, start)), i))
		}
	}
	return start
}

// nextLine returns the start of the line after the line break at i.
func nextLine(s string, i int) int {
	if at(s, i) == '\r' && at(s, i+1) == '\n' {
		i++
	}
	return min(i+1, len(s))
}

// startsLine reports whether only a margin, indentation or a comment sign comes before i.
func startsLine(s string, i int) bool {
	line := lineStart(s, i)
	text, _ := lineText(s, line)
	if text >= i {
		return true
	}
	before := strings.TrimRight(s[text:i], " \t-")
	path, grepped := strings.CutSuffix(before, ":")
	return before == "#" || grepped && strings.ContainsAny(path, "./") && !strings.ContainsAny(path, " \t\"'(")
}

// endsLine reports whether only blanks, a semicolon or a comment come after i.
func endsLine(s string, i int) bool {
	end := skip(clip(s, i, window), i, func(c byte) bool { return isBlank(c) || c == ';' })
	return isNewline(at(s, end)) || end > i && s[end] == '#'
}

// indented calls visit with the text of each line that is indented under the one that holds i.
func indented(s string, i int, visit func(start, end int)) {
	_, outer := lineText(s, lineStart(s, i))
	for end := lineEnd(s, i); end < len(s); {
		text, indent := lineText(s, nextLine(s, end))
		end = lineEnd(s, text)
		if text == end {
			continue
		}
		if indent <= outer {
			return
		}
		visit(text, end)
	}
}
