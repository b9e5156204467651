package calls

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"piscope/analyze/shell"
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
	failure := failureText{aborted: shell.SaysAborted(last)}
	var lines []string
	switch {
	case strings.HasPrefix(last, shell.ExitPrefix):
		failure.exit, _ = strconv.Atoi(last[len(shell.ExitPrefix):]) // 0 if it is no number
		lines, failure.namesFault = shell.CauseLines(maskedTail(r, text[:cut]))
		if lines = failure.addTests(text[:cut], lines); len(lines) == 0 {
			failure.message = r.Preview(last, failureKeyRunes) // the number is all that it says
			return failure
		}
	case hasAnyPrefix(last, "Command timed out", "Command aborted", "Command terminated"):
		// The output is not why it stopped. The ending is first, so that a cut keeps it.
		lines, _ = shell.CauseLines(maskedTail(r, text[:cut]))
		lines = slices.Insert(lines, 0, last)
	case hasAnyPrefix(text, "Script failed", "Traceback "):
		lines, failure.namesFault = shell.CauseLines(maskedTail(r, text))
		lines = failure.addTests(text, lines)
	default:
		lines = []string{openingLines(text)}
		failure.namesFault = !failure.aborted && !shell.IsNoise(strings.ToLower(lines[0]))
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
		normal[i] = shell.Pattern(line)
	}
	message := cmp.Or(strings.Join(normal, " · "), "(no message)")
	if runes := []rune(message); len(runes) > failureKeyRunes {
		return string(runes[:failureKeyRunes-1]) + "…"
	}
	return message
}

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

// addTests tells a failure by the tests that its output names. With only a count of them, it is like no other.
func (f *failureText) addTests(output string, lines []string) []string {
	first, hash := shell.FailedTests(output)
	if first == "" {
		if slices.ContainsFunc(lines, shell.CountsFailed) {
			f.namesFault, f.unnamedTests = false, true
		}
		return lines
	}
	f.tests, f.namesFault = hash, true
	causes := slices.DeleteFunc(lines, func(line string) bool { return shell.NamesTest(line) || shell.CountsFailed(line) })
	return append([]string{first}, causes...)
}

// exitIsAnswer reports whether a command's status may be a search's answer and not a fault.
func exitIsAnswer(failure failureText, command string) bool {
	if failure.exit == 0 || failure.namesFault && failure.exit != 1 {
		return false
	}
	searches, alone := shell.Searches(command)
	return searches && (alone || !failure.namesFault) // else the error is another program's
}
