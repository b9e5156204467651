package shell

import (
	"slices"
	"strings"
)

// ExitPrefix starts the line that Pi adds to the output of a command that failed.
const ExitPrefix = "Command exited with code "

// abortMessages are what Pi records for a call that the user interrupted.
var abortMessages = []string{"Command aborted", "Operation aborted", "This operation was aborted", "Skipped due to queued user message"}

// SaysAborted reports whether the last line of a result says that the user interrupted the call.
func SaysAborted(line string) bool {
	return slices.Contains(abortMessages, strings.TrimSuffix(line, "."))
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}

// CauseLines picks the last line that names an error and the one before it
// that does, or with none the last two that say anything.
func CauseLines(output string) (lines []string, named bool) {
	const most = 2
	var errors, others []string
	for output != "" && len(errors) < most {
		cut := strings.LastIndexByte(output, '\n')
		line := strings.TrimSpace(WithoutEscapes(output[cut+1:]))
		output = output[:max(cut, 0)]
		switch lower := strings.ToLower(line[:min(len(line), longestTestLine)]); {
		case IsNoise(lower):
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

// IsNoise reports a lower-case line that any failure might end with.
func IsNoise(line string) bool {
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
