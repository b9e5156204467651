package calls

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"piscope/internal/redact"
)

const (
	failureKeyRunes  = 160
	failureLineRunes = 400 // of a line before it is normalised
	// The lines that give the cause are looked for in the last failureTail bytes of output,
	// and failureMargin more are masked, for a secret that starts earlier.
	failureTail, failureMargin = 2048, 1024
)

// A failureText is what an error text says of its cause.
type failureText struct {
	// message is the part that gives the cause, on one short line, masked, and with the values
	// that differ between runs replaced. It is never empty.
	message string
	lines   []string // that the message is made of, masked but not normalised
	// namesFault is set if the message names a fault, whatever command met it.
	namesFault bool
	// tests is a hash of the failed tests that the text names, or 0. With unnamedTests, it only counts them.
	tests        uint64
	unnamedTests bool
	aborted      bool
	exit         int // the command's status; 0 if it has none
}

func readFailure(r *redact.Redactor, text string) failureText {
	text = strings.TrimSpace(text)
	cut := strings.LastIndexByte(text, '\n') + 1
	last := text[cut:]
	failure := failureText{aborted: slices.Contains(abortMessages, strings.TrimSuffix(last, "."))}
	var lines []string
	switch {
	case strings.HasPrefix(last, exitPrefix):
		failure.exit, _ = strconv.Atoi(last[len(exitPrefix):]) // 0 if it is no number
		lines, failure.namesFault = causeLines(maskedTail(r, text[:cut]))
		if lines = failure.addTests(text[:cut], lines); len(lines) == 0 {
			failure.message = r.Preview(last, failureKeyRunes) // the number is all that it says
			return failure
		}
	case hasAnyPrefix(last, "Command timed out", "Command aborted", "Command terminated"):
		// The output is not why it stopped. The ending is first, so that a cut keeps it.
		lines, _ = causeLines(maskedTail(r, text[:cut]))
		lines = slices.Insert(lines, 0, last)
	case hasAnyPrefix(text, "Script failed", "Traceback "):
		lines, failure.namesFault = causeLines(maskedTail(r, text))
		lines = failure.addTests(text, lines)
	default:
		lines = []string{openingLines(text)}
		failure.namesFault = !failure.aborted && !isFailureNoise(strings.ToLower(lines[0]))
	}
	for i, line := range lines {
		lines[i] = r.Preview(line, failureLineRunes)
	}
	failure.lines, failure.message = lines, failureMessage(lines)
	return failure
}

func failureMessage(lines []string) string {
	normal := make([]string, len(lines))
	for i, line := range lines {
		if namesTest(line) { // its name is the point
			normal[i] = strings.TrimSpace(runDetail().ReplaceAllString(line, ""))
		} else {
			normal[i] = normaliseFailure(line)
		}
	}
	message := cmp.Or(strings.Join(normal, " · "), "(no message)")
	if runes := []rune(message); len(runes) > failureKeyRunes {
		return string(runes[:failureKeyRunes-1]) + "…"
	}
	return message
}

const exitPrefix = "Command exited with code "

// abortMessages are what Pi records for a call that the user interrupted.
var abortMessages = []string{"Command aborted", "Operation aborted", "This operation was aborted", "Skipped due to queued user message"}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

// openingLines is the first line, with the next if the first only introduces it.
func openingLines(text string) string {
	line, rest, _ := strings.Cut(text, "\n")
	if strings.HasSuffix(strings.TrimSpace(line), ":") {
		_, rest, _ = strings.Cut(strings.TrimSpace(rest), "\n")
		return text[:len(text)-len(rest)]
	}
	return line
}

// maskedTail is the last whole lines of output, masked.
func maskedTail(r *redact.Redactor, text string) string {
	text = strings.TrimSpace(text)
	lineStart := func(s string, back int) int { return strings.LastIndexByte(s[:max(len(s)-back, 0)], '\n') + 1 }
	start := lineStart(text, failureTail+failureMargin)
	if open := strings.Index(text[:start], "-----BEGIN"); open >= 0 { // a key block can outgrow the margin
		start = open
	}
	masked := r.String(text[start:])
	return masked[lineStart(masked, failureTail):]
}

// causeLines picks the last line that names an error and the one before it
// that does, or with none the last two that say anything.
func causeLines(output string) (lines []string, named bool) {
	const most = 2
	var errors, others []string
	for output != "" && len(errors) < most {
		cut := strings.LastIndexByte(output, '\n')
		line := strings.TrimSpace(withoutEscapes(output[cut+1:]))
		output = output[:max(cut, 0)]
		switch lower := strings.ToLower(line[:min(len(line), failureLineRunes)]); {
		case isFailureNoise(lower):
		case namesError(lower):
			errors = append(errors, line)
		case len(others) < most:
			others = append(others, line)
		}
	}
	lines, named = errors, len(errors) > 0
	if !named {
		lines = others
	}
	slices.Reverse(lines)
	return lines, named
}

// isFailureNoise reports a lower-case line that any failure might end with.
func isFailureNoise(line string) bool {
	wordless := !strings.ContainsFunc(line, func(r rune) bool {
		symbol := r >= 0x2000 && r < 0x3040 // punctuation, arrows, box drawing
		foreignLetter := r >= 0xc0 && !symbol
		return r >= 'a' && r <= 'z' || foreignLetter
	})
	heading := line == "fail" || line == "script failed" || line == "script error:" || line == "output:"
	return wordless || heading || isNpmTrailer(line) ||
		hasAnyPrefix(line, "at ", `file "`, "traceback ", "(no output)", "[showing ", "wall time", "exit status ", "node.js v",
			"make: ***", "error command failed with exit code", "elifecycle")
}

// isNpmTrailer reports a line that says which of npm's scripts failed, but not why.
func isNpmTrailer(line string) bool {
	if !hasAnyPrefix(line, "npm error", "npm err!") {
		return false
	}
	_, rest, _ := strings.Cut(line[len("npm "):], " ")
	return rest == "" || hasAnyPrefix(rest, "a complete log", "command ", "code ", "path ", "workspace ", "location ", "lifecycle script")
}

func namesError(line string) bool {
	return slices.ContainsFunc([]string{"error", "fail", "fatal", "panic", "exception", "denied", "not found", "no such", "cannot", "refused", "undefined", "not ok"},
		func(word string) bool { return strings.Contains(line, word) })
}

// searches are the programs whose exit status is an answer: no match, false, or different.
var searches = []string{"grep", "egrep", "fgrep", "zgrep", "pgrep", "rg", "ag", "ack", "test", "[", "[[", "diff", "cmp", "which", "type", "lsof"}

// exitIsAnswer reports whether a command's status may be a search's answer and not a fault.
func exitIsAnswer(failure failureText, command string) bool {
	if failure.exit == 0 || failure.namesFault && failure.exit != 1 {
		return false
	}
	commands := simpleCommands(command)
	if failure.namesFault && len(commands) > 1 { // the error is another program's
		return false
	}
	return slices.ContainsFunc(commands, isSearch)
}

// simpleCommands splits a shell line at the operators outside quotes.
func simpleCommands(line string) []string {
	var quote, previous rune
	var escaped bool
	var commands []string
	start := 0
	for i, r := range line {
		redirection := r == '&' && previous == '>'
		switch {
		case escaped:
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"', r == '\'':
			quote = r
		case strings.ContainsRune("|&;()\n", r) && !redirection:
			commands, start = append(commands, line[start:i]), i+1
		}
		previous = r
	}
	return slices.DeleteFunc(append(commands, line[start:]), func(c string) bool { return strings.TrimSpace(c) == "" })
}

func isSearch(command string) bool {
	for word := range strings.FieldsSeq(command) {
		wrapper := slices.Contains([]string{"!", "{", "do", "then", "env", "sudo", "time", "xargs", "git"}, word)
		setting := strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		if !wrapper && !setting {
			return slices.Contains(searches, path.Base(word)) || strings.Contains(command, "command -v ")
		}
	}
	return false
}
