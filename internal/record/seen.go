package record

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const esc = 0x1b

// A Reading is text as a person sees it: without a terminal's colour codes, and with its
// letters composed (NFC). It knows where each part of it lies in the text as recorded.
type Reading struct {
	Text     string
	recorded string
	folded   bool
}

// Seen reads s with its case kept.
func Seen(s string) Reading { return read(s, false) }

// Folded reads s so that all cases are alike: ß is ss, and the Turkish İ and ı are i.
func Folded(s string) Reading { return read(s, true) }

func read(s string, folded bool) Reading {
	r := Reading{Text: s, recorded: s, folded: folded}
	if !folded && plainRun(s) == len(s) {
		return r
	}
	text := make([]byte, 0, len(s))
	for s != "" {
		var size int
		text, size = r.appendPiece(text, s)
		s = s[size:]
	}
	r.Text = string(text)
	return r
}

// Recorded returns the bounds, in the recorded text, of the whole characters that make Text[start:end].
func (r Reading) Recorded(start, end int) (from, to int) {
	var piece []byte
	for at, seen := 0, 0; at < len(r.recorded) && (seen <= start || seen < end); {
		size := plainRun(r.recorded[at:])
		first, last, length := at+start-seen, at+end-seen, size
		if size == 0 {
			piece, size = r.appendPiece(piece[:0], r.recorded[at:])
			first, last, length = at, at+size, len(piece)
		}
		if seen <= start {
			from = min(first, at+size)
		}
		to = min(last, at+size)
		at, seen = at+size, seen+length
	}
	if start == end {
		return from, from
	}
	return from, to
}

// appendPiece reads the start of s, and returns its size there: a run of ASCII, a colour code,
// or a character with its marks.
func (r Reading) appendPiece(text []byte, s string) (_ []byte, size int) {
	if size = plainRun(s); size > 0 {
		text = append(text, s[:size]...)
		if added := text[len(text)-size:]; r.folded {
			for i, c := range added {
				if c-'A' < 26 {
					added[i] = c | 0x20
				}
			}
		}
		return text, size
	}
	if size = colourCode(s); size > 0 {
		return text, size
	}
	first, width := utf8.DecodeRuneInString(s)
	for size = width; joins(s[size:]); {
		_, n := utf8.DecodeRuneInString(s[size:])
		size += n
	}
	switch simple := size == width && first != 'ß' && first != 'ẞ' && norm.NFKD.PropertiesString(s).Decomposition() == nil; {
	case !r.folded:
		return append(text, norm.NFC.String(s[:size])...), size
	case simple:
		return utf8.AppendRune(text, oneCase(first)), size
	}
	parts := strings.Map(oneCase, cases.Fold().String(norm.NFD.String(s[:size])))
	if parts[0] == 'i' {
		parts = strings.ReplaceAll(parts, "\u0307", "") // the dot of İ
	}
	return append(text, norm.NFC.String(parts)...), size
}

func oneCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// plainRun is the size of the ASCII at the start of s that reads as it is.
func plainRun(s string) int {
	for i := range len(s) {
		if c := s[i]; c >= utf8.RuneSelf || c == esc {
			if i > 0 && joins(s[i:]) {
				return i - 1
			}
			return i
		}
	}
	return len(s)
}

// joins reports whether s starts with a part of the character before it.
func joins(s string) bool {
	return s != "" && s[0] >= utf8.RuneSelf && !norm.NFC.PropertiesString(s).BoundaryBefore()
}

// colourCode is the size of the colour or cursor sequence that starts s, or 0. It must take
// no more than masking sees through, or a search would join the parts of a secret.
func colourCode(s string) int {
	if !strings.HasPrefix(s, "\x1b[") {
		return 0
	}
	if size := CodeEnd(s[2:]); size > 0 {
		return 2 + size
	}
	return 0
}

// CodeEnd is the size of what completes a colour code after its ESC and bracket, or 0 if s does not.
func CodeEnd[T string | []byte](s T) int {
	for i := range len(s) {
		if c := s[i]; (c|0x20)-'a' < 26 {
			return i + 1
		} else if c < '0' || c > '?' {
			break
		}
	}
	return 0
}
