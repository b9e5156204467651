// Package search finds the entries of a history that hold some text, that
// failed, or that edited a file.
//
// What matches depends on masked text alone, so no query tells anything of a secret.
package search

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"golang.org/x/text/unicode/norm"

	"piscope/internal/record"
)

// A Pattern is the text to find, without regard to case, Unicode form or colour codes. A nil Pattern matches
// any text, at its start.
type Pattern struct {
	folded string
	regex  *regexp.Regexp
	// Sieve tells, without decoding it, JSON that cannot hold a match.
	Sieve *Sieve
}

// Literal returns the pattern of plain text.
func Literal(text string) *Pattern {
	return &Pattern{folded: record.Folded(text).Text, Sieve: newSieve(anchorOf(text))}
}

// Regex returns the pattern of an expression in RE2's syntax, in which ^ and $ are the ends of a line.
func Regex(expression string) (*Pattern, error) {
	expression = norm.NFC.String(expression)
	parsed, err := syntax.Parse(expression, syntax.Perl|syntax.FoldCase)
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s: %s", bad.Code, bad.Expr)
	}
	regex, err := regexp.Compile("(?im)" + expression)
	if err != nil {
		return nil, err
	}
	return &Pattern{regex: regex, Sieve: newSieve(anchorsOf(parsed))}, nil
}

// find returns the bounds of the first match in text.
func (p *Pattern) find(text string) (start, end int, ok bool) {
	switch {
	case p == nil:
		return 0, 0, true
	case p.regex == nil:
		folded := record.Folded(text)
		if at := strings.Index(folded.Text, p.folded); at >= 0 {
			start, end = folded.Recorded(at, at+len(p.folded))
			return start, end, true
		}
	default:
		seen := record.Seen(text)
		if at := p.regex.FindStringIndex(seen.Text); at != nil {
			start, end = seen.Recorded(at[0], at[1])
			return start, end, true
		}
	}
	return 0, 0, false
}

func (p *Pattern) mayHold(raw []byte) bool { return len(raw) > 0 && (p == nil || p.Sieve.Passes(raw)) }

// A Path is a file or a folder that was edited: a whole path, or any run of the names in one.
type Path struct {
	within string // between slashes, folded
	rooted bool
	// Sieve tells a session file that cannot have edited it.
	Sieve *Sieve
}

// NewPath returns the Path of p, which is taken as whole if it is absolute.
func NewPath(p string) *Path {
	p = record.Folded(record.SlashPath(p)).Text
	names := strings.Trim(p, "/")
	return &Path{
		within: strings.TrimSuffix("/"+names, "/") + "/", rooted: isAbsolute(p),
		Sieve: newSieve(anchorOf(names[strings.LastIndexByte(names, '/')+1:])),
	}
}

// covers reports whether a call's path, as a model gave it in a workspace, is p or lies below it.
func (p *Path) covers(workspace, file string) bool {
	if !isAbsolute(file) && workspace != "" {
		file = workspace + "/" + file
	}
	file = "/" + strings.Trim(record.Folded(record.SlashPath(file)).Text, "/") + "/"
	return strings.HasPrefix(file, p.within) || !p.rooted && strings.Contains(file, p.within)
}

func isAbsolute(p string) bool { return strings.HasPrefix(p, "/") || record.IsWindowsPath(p) }
