package record

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Text is a string left as it was in the input, so that it costs nothing
// unless an analysis reads it.
type Text struct {
	Raw   []byte // a valid JSON string without its quotes
	Units int    // length once decoded, in UTF-16 units as Pi counts
}

// String decodes the text. Lone surrogates become U+FFFD.
func (t Text) String() string {
	raw := t.Raw
	at := bytes.IndexByte(raw, '\\')
	if at < 0 {
		return string(raw)
	}
	var out strings.Builder
	out.Grow(len(raw))
	for ; at >= 0; at = bytes.IndexByte(raw, '\\') {
		out.Write(raw[:at])
		r, size := unescape(raw[at:])
		out.WriteRune(r)
		raw = raw[at+size:]
	}
	out.Write(raw)
	return out.String()
}

// unescape decodes the valid escape, or surrogate pair, that b starts with.
func unescape(b []byte) (r rune, size int) {
	if b[1] != 'u' {
		if i := strings.IndexByte("bfnrt", b[1]); i >= 0 {
			return rune("\b\f\n\r\t"[i]), 2
		}
		return rune(b[1]), 2
	}
	r = hexRune(b[2:6])
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	if len(b) >= 12 && b[6] == '\\' && b[7] == 'u' {
		if pair := utf16.DecodeRune(r, hexRune(b[8:12])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return utf8.RuneError, 6
}

func hexRune(digits []byte) rune {
	n, _ := strconv.ParseUint(string(digits), 16, 16) // the scanner has checked them
	return rune(n)
}

// Units is the length of s in UTF-16 units.
func Units(s string) int {
	n := 0
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

// Texts has an item for each block: its text if it is a text block, else nothing.
func Texts(blocks []Block) []string { return textsOf(blocks, TextBlock) }

// Said has an item for each block: its text, or nothing for a call or an image.
func Said(blocks []Block) []string { return textsOf(blocks, TextBlock, ThinkingBlock, CommandBlock) }

func textsOf(blocks []Block, kinds ...BlockKind) []string {
	texts := make([]string, len(blocks))
	for i := range blocks {
		if slices.Contains(kinds, blocks[i].Kind) {
			texts[i] = blocks[i].Text.String()
		}
	}
	return texts
}
