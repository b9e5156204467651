package search

import (
	"bytes"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"piscope/internal/record"
)

const escapeSize = len(`\u0000`)

// spellings tells the characters that can make a Sieve's words without their bytes being
// there: the ß of "strasse", the accent of a decomposed é, a letter written as a JSON escape.
type spellings struct {
	letters string // of the words, folded
	plain   string // the cases of those that a word's bytes fit
	marks   string // what follows the base when those are decomposed
	// known remembers odd, which is slow, for all workers: 0 is not yet asked, 1 no, and 2 yes.
	known [1 << 16]atomic.Uint32
}

func (s *spellings) add(anchor string) {
	s.letters += anchor
	for _, r := range norm.NFD.String(anchor) {
		if isMark(r) {
			s.marks += string(r)
		} else if r == 'i' {
			s.marks += "\u0307" // the dot of İ
		}
	}
}

func isMark(r rune) bool { return !norm.NFC.PropertiesString(string(r)).BoundaryBefore() }

// makes reports whether r can be part of a word.
func (s *spellings) makes(r rune) bool {
	folded := record.Folded(string(r)).Text
	return strings.ContainsAny(folded, s.letters) || strings.ContainsAny(norm.NFD.String(folded), s.marks)
}

// odd reports whether r, which is not ASCII, can be part of a word whose bytes it does not fit.
func (s *spellings) odd(r rune) bool {
	if int(r) >= len(s.known) {
		return s.makes(r)
	}
	if s.known[r].Load() == 0 {
		answer := uint32(1)
		if (isMark(r) || !strings.ContainsRune(s.plain, r)) && s.makes(r) {
			answer = 2
		}
		s.known[r].Store(answer)
	}
	return s.known[r].Load() == 2
}

// hides reports whether a word may be spelled in some other way at raw[at].
func (s *spellings) hides(raw []byte, at int, w *word) bool {
	b := raw[at:]
	if b[0] != '\\' {
		r, _ := utf8.DecodeRune(b)
		return r != utf8.RuneError && s.odd(r)
	}
	r, ok := escaped(b)
	switch {
	case !ok:
		return false
	case r == '\x1b':
		return w.splitAt(raw, at)
	case r < utf8.RuneSelf:
		return strings.ContainsRune(s.letters, unicode.ToLower(r))
	case utf16.IsSurrogate(r):
		low, _ := escaped(b[escapeSize:])
		r = utf16.DecodeRune(r, low)
	}
	return s.odd(r) || strings.ContainsRune(s.plain, r)
}

// escaped reads the \u escape that starts b.
func escaped(b []byte) (rune, bool) {
	if len(b) < escapeSize || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(b[2:escapeSize]), 16, 16)
	return rune(unit), err == nil
}

// splitAt reports whether the word may start before the ESC at raw[at], and go on after colour codes.
func (w *word) splitAt(raw []byte, at int) bool {
	for before := 1; before < len(w.want) && before <= at; before++ {
		if w.startsInColours(raw[at-before:]) {
			return true
		}
	}
	return false
}

// startsInColours is starts with colour codes passed over. It is true where b ends too soon to tell.
func (w *word) startsInColours(b []byte) bool {
	for i := 0; i < len(w.want) && len(b) > 0; {
		if b[0]|w.free[i] == w.want[i] {
			b, i = b[1:], i+1
			continue
		}
		if r, _ := escaped(b); r != '\x1b' {
			return b[0] == '\\' && len(b) < escapeSize
		}
		code, bracket := bytes.CutPrefix(b[escapeSize:], []byte("["))
		size := record.CodeEnd(code)
		if !bracket || size == 0 {
			return true // it is cut off, or has escapes of its own
		}
		b = code[size:]
	}
	return true
}
