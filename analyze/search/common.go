package search

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
	"piscope/internal/redact"
)

// commonAfter is how many entries must hold a plain text, once masked, for it to be a common word.
// Masking every entry that holds one would take most of a search, and the word is no secret.
const commonAfter = 500

// common reports whether entries may be counted by the surroundings of a match alone.
// An expression never may: one that also matches a guess would tell if the guess is right.
func (f *Finder) common() bool {
	return f.count >= commonAfter && f.Text != nil && f.Text.regex == nil && f.Text.Sieve != nil
}

// inPlainSight reports whether a JSON string holds the text in an ordinary word with no secret
// near it. If not, only masking the whole string can tell.
func (f *Finder) inPlainSight(raw []byte) bool {
	const around, tries = 64, 3 // bytes on each side, and matches
	for range tries {
		at := f.Text.Sieve.index(raw, false)
		if at < 0 {
			return false
		}
		// No escape or character holds a space, so the text can be cut at one.
		from, to := bytes.LastIndexByte(raw[:max(at-around, 0)], ' ')+1, min(at+len(f.Text.folded)+around, len(raw))
		if space := bytes.IndexByte(raw[to:], ' '); space >= 0 {
			to += space
		} else {
			to = len(raw)
		}
		near := record.Text{Raw: raw[from:to]}.String()
		seen := record.Seen(near).Text
		if start, end, ok := f.Text.find(seen); ok && !redact.Distinctive(wordAround(seen, start, end)) && f.Redactor.Find(near) == nil {
			return true
		}
		raw = raw[to:]
	}
	return false
}

// wordAround extends text[start:end] over the letters and digits on both sides.
func wordAround(text string, start, end int) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return text[len(strings.TrimRightFunc(text[:start], inWord)) : len(text)-len(strings.TrimLeftFunc(text[end:], inWord))]
}

// inPlainValue is inPlainSight for the values of a call's arguments. It passes over those whose
// place can make them secret: under a secret's name, in a pair with one, or after an option in a list.
func (f *Finder) inPlainValue(args gjson.Result, depth int) (found bool) {
	const deepest = 3 // as far as a list of edits goes
	args.ForEach(func(key, value gjson.Result) bool {
		switch {
		case redact.SecretKey(key.Str) || strings.EqualFold(key.Str, "value"):
		case value.Type == gjson.JSON && depth < deepest:
			found = f.inPlainValue(value, depth+1)
		case value.Type == gjson.String && args.IsObject():
			found = f.inPlainSight([]byte(value.Raw[1 : len(value.Raw)-1]))
		}
		return !found
	})
	return found
}
