package redact

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// lookahead is how far past the shown text, in bytes, Preview searches. The
	// longest reach of a rule is a private key known only by its END line.
	lookahead = 16 << 10
	// maxSkipped bounds the white space and secrets, in bytes, that Preview
	// reads through in search of something to show.
	maxSkipped = 1 << 20
)

// Preview masks s, collapses its white space and cuts the result to at most n
// runes, the last of them "…" if anything is left out. An n below 1 cuts
// nothing. Its cost depends on n, not on the length of s.
func (r *Redactor) Preview(s string, n int) string {
	if n < 1 || n > len(s)*len(Mask) { // more than masking can make of s
		n = len(s) * len(Mask)
	}
	margin := lookahead
	if r != nil && r.literals != nil {
		margin += len(`\u0000`) * r.literals.longest()
	}
	for size := 256 + n*utf8.UTFMax; size+margin < len(s); size *= 4 {
		text, full := collapse(r.beforeCut(r.maskPrefix(s[:size+margin], size)), n)
		if full || size > maxSkipped {
			return ellipsis(text, n)
		}
	}
	text, full := collapse(r.beforeCut(r.String(s)), n)
	if full {
		return ellipsis(text, n)
	}
	return text
}

// WithPreviews returns a Redactor whose Preview also applies mask, since what
// is cut short can no longer be recognised.
func (r *Redactor) WithPreviews(mask func(string) string) *Redactor {
	with := *cmp.Or(r, new(Redactor))
	with.previews = mask
	return &with
}

func (r *Redactor) beforeCut(s string) string {
	if r == nil || r.previews == nil {
		return s
	}
	return r.previews(s)
}

// maskPrefix masks the first size bytes of s with the rest as context.
func (r *Redactor) maskPrefix(s string, size int) string {
	for size > 0 && !utf8.RuneStart(s[size]) {
		size--
	}
	spans := r.find(s, 0)
	for i, sp := range spans {
		if sp.Start >= size {
			spans = spans[:i]
			break
		}
		size = max(size, sp.End)
	}
	return r.String(replace(s[:size], spans))
}

// collapse returns the first n runes of s with white space trimmed and each run
// of it made one blank, and whether there was more.
func collapse(s string, n int) (text string, more bool) {
	var b strings.Builder
	b.Grow(min(len(s), n))
	blank := false
	for _, c := range s {
		if unicode.IsSpace(c) {
			blank = b.Len() > 0
			continue
		}
		if blank && n > 0 {
			b.WriteByte(' ')
			blank = false
			n--
		}
		if n == 0 {
			return b.String(), true
		}
		b.WriteRune(c)
		n--
	}
	return b.String(), false
}

// ellipsis ends text, of at most n runes, with "…" and keeps it within n.
func ellipsis(text string, n int) string {
	if utf8.RuneCountInString(text) == n {
		_, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
	}
	return text + "…"
}
