// Package redact finds secrets in text and JSON and masks them. It is the one
// policy behind every output that carries text from a session.
//
// Text is scanned in one pass that stops only at separators and known
// prefixes. JSON inside the text is walked token by token, so masking leaves it
// valid, and lines with backslash escapes, percent-encoding or colour codes are
// scanned again in decoded form. Matching goes by shape and name: it cannot
// promise to find every secret.
package redact

import (
	"cmp"
	"slices"
	"strings"
)

// Mask is what a secret is replaced by.
const Mask = "[REDACTED]"

// Kind names a class of secret in words fit for a report.
type Kind string

// The kinds of secret.
const (
	PrivateKey    Kind = "private key"
	VendorToken   Kind = "vendor token"
	JWT           Kind = "JWT"
	Header        Kind = "HTTP header"
	Cookie        Kind = "cookie"
	URLCredential Kind = "URL credential"
	URLParameter  Kind = "URL parameter"
	Option        Kind = "command-line option"
	Assignment    Kind = "assignment"
	Literal       Kind = "literal"
)

// Match is one secret: the bytes s[Start:End] of the text searched, spelled as
// they are there, with any escapes.
type Match struct {
	Start, End int
	Kind       Kind
}

// span is a Match and the quote, if any, that its mask needs on both sides to
// keep the JSON around it valid.
type span struct {
	Match
	quote string
}

// Redactor masks secrets. It is safe for concurrent use, and a nil *Redactor
// applies the default policy.
type Redactor struct {
	previews func(string) string // see WithPreviews
	literals *literalSet
	placed   *placedSet
}

// New returns a Redactor that applies the default policy and also masks the
// given values wherever they appear. White space around a value is ignored.
func New(literals ...string) *Redactor {
	if len(literals) == 0 {
		return &Redactor{}
	}
	return &Redactor{literals: &literalSet{values: slices.Clone(literals)}}
}

// Find returns the secrets in s, in order and without overlaps.
func (r *Redactor) Find(s string) []Match {
	var matches []Match
	for _, sp := range r.find(s, 0) {
		matches = append(matches, sp.Match)
	}
	return matches
}

// maxPasses bounds the passes of String, which keeps it linear.
const maxPasses = 8

// String replaces each secret in s by Mask. It is idempotent, and JSON held in
// s stays valid.
func (r *Redactor) String(s string) string {
	// A mask changes its neighbours' context, which can bring another secret to light.
	for range maxPasses {
		spans := r.find(s, 0)
		if len(spans) == 0 {
			return s
		}
		masked := replace(s, spans)
		if masked == s {
			return s
		}
		s = masked
	}
	return Mask
}

// find returns the merged secrets of s, which is the result of depth decodings.
func (r *Redactor) find(s string, depth int) []span {
	sc := scanner{r: r, s: s, depth: depth}
	sc.scan()
	if r != nil && r.literals != nil {
		sc.spans = r.literals.findCut(r.literals.find(sc.spans, s), s)
	}
	if r != nil && r.placed != nil {
		sc.spans = r.placed.find(sc.spans, s)
	}
	return merge(sc.spans)
}

// merge sorts spans and joins those that overlap. The first, and among equals
// the one whose own shape gave it away, names the kind.
func merge(spans []span) []span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortStableFunc(spans, func(a, b span) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, rank(a)-rank(b))
	})
	out := spans[:1]
	for _, sp := range spans[1:] {
		if last := &out[len(out)-1]; sp.Start < last.End {
			last.End = max(last.End, sp.End)
		} else {
			out = append(out, sp)
		}
	}
	return out
}

func rank(sp span) int {
	switch {
	case sp.quote != "", sp.Kind == PrivateKey, sp.Kind == VendorToken, sp.Kind == JWT:
		return 0
	case sp.Kind == Assignment:
		return 2
	case sp.Kind == Literal:
		return 3
	}
	return 1
}

// replace masks the merged spans of s.
func replace(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s) + len(Mask))
	at := 0
	for _, sp := range spans {
		b.WriteString(s[at:sp.Start])
		b.WriteString(sp.quote)
		b.WriteString(Mask)
		b.WriteString(sp.quote)
		at = sp.End
	}
	b.WriteString(s[at:])
	return b.String()
}
