package calls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Failure is the failed calls of one tool that said much the same. Its
// position is that of the latest.
type Failure struct {
	Tool     string `json:"tool"`
	Message  string `json:"message"` // masked and normalised
	Count    int64  `json:"count"`
	Sessions int    `json:"sessionCount"`
	record.Position
}

const maxFailureGroups = 20_000

type failureGroups struct {
	mask      *redact.Redactor
	groups    analyze.Table[[2]string, failureGroup] // by tool and message
	ungrouped int64
	// keys holds the messages worked out so far, by a hash of their text.
	keys map[uint64]string
}

type failureGroup struct {
	Failure
	session *record.Session // the last one counted; sessions come one at a time
	latest  int64
}

func (f *failureGroups) add(tool string, c *Call) {
	key := [2]string{tool, f.message(c)}
	if len(f.groups.Index) >= maxFailureGroups && f.groups.Index[key] == nil {
		f.ungrouped++
		return
	}
	g := f.groups.At(key)
	if g.Count == 0 {
		g.Tool, g.Message = key[0], key[1]
	}
	if g.Count == 0 || c.Time >= g.latest {
		g.Position, g.latest = c.Position(), c.Time
	}
	if g.session != c.Session {
		g.session, g.Sessions = c.Session, g.Sessions+1
	}
	g.Count++
}

// message spares masking a text again: most failures recur word for word.
func (f *failureGroups) message(c *Call) string {
	if c.Result == nil || c.MCP != nil || len(c.Result.Blocks) != 1 {
		return failureKey(f.mask, c.ErrorText())
	}
	hash := xxh3.Hash(c.Result.Blocks[0].Text.Raw)
	message, known := f.keys[hash]
	if !known {
		if f.keys == nil || len(f.keys) == maxFailureGroups {
			f.keys = make(map[uint64]string)
		}
		message = failureKey(f.mask, c.ErrorText())
		f.keys[hash] = message
	}
	return message
}

func (f *failureGroups) result() []Failure {
	var all []Failure
	for _, g := range f.groups.All {
		all = append(all, g.Failure)
	}
	slices.SortFunc(all, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Message, b.Message))
	})
	return all
}

const (
	failureKeyRunes  = 160
	failureLineRunes = 400 // of a line before it is normalised
	// The telling lines are looked for in the last failureTail bytes of output,
	// and failureMargin more are masked, for a secret that starts earlier.
	failureTail, failureMargin = 2048, 1024
)

// failureKey is the telling part of an error text on one short line, masked,
// and with the values that differ between runs replaced. It is never empty.
func failureKey(r *redact.Redactor, text string) string {
	text = strings.TrimSpace(text)
	cut := strings.LastIndexByte(text, '\n') + 1
	var lines []string
	var ending string
	switch last := text[cut:]; {
	case hasAnyPrefix(last, "Command exited with code", "Command timed out", "Command aborted", "Command terminated"):
		lines = tellingLines(maskedTail(r, text[:cut]))
		if len(lines) == 0 || !strings.HasPrefix(last, "Command exited") {
			ending = last
		}
	case hasAnyPrefix(text, "Script failed", "Traceback "):
		lines = tellingLines(maskedTail(r, text))
	default:
		lines = []string{openingLines(text)}
	}
	if ending != "" { // first, so that a cut keeps it
		lines = slices.Insert(lines, 0, ending)
	}
	for i, line := range lines {
		lines[i] = normaliseFailure(r.Preview(line, failureLineRunes))
	}
	key := strings.Join(lines, " · ")
	if runes := []rune(key); len(runes) > failureKeyRunes {
		return string(runes[:failureKeyRunes-1]) + "…"
	}
	return cmp.Or(key, "(no message)")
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

// tellingLines picks the last line that names an error and the one before it
// that does, or with none the last two that say anything.
func tellingLines(output string) []string {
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
	if len(errors) == 0 {
		errors = others
	}
	slices.Reverse(errors)
	return errors
}

// isFailureNoise reports a lower-case line that any failure might end with.
func isFailureNoise(line string) bool {
	wordless := !strings.ContainsFunc(line, func(r rune) bool {
		symbol := r >= 0x2000 && r < 0x3040 // punctuation, arrows, box drawing
		foreignLetter := r >= 0xc0 && !symbol
		return r >= 'a' && r <= 'z' || foreignLetter
	})
	heading := line == "fail" || line == "script failed" || line == "script error:" || line == "output:"
	return wordless || heading ||
		hasAnyPrefix(line, "at ", `file "`, "traceback ", "(no output)", "[showing ", "wall time", "exit status ", "node.js v",
			"npm err! a complete log", "npm error a complete log", "make: ***", "error command failed with exit code", "elifecycle")
}

func namesError(line string) bool {
	return slices.ContainsFunc([]string{"error", "fail", "fatal", "panic", "exception", "denied", "not found", "no such", "cannot", "refused", "undefined", "not ok"},
		func(word string) bool { return strings.Contains(line, word) })
}
