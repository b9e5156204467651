package decode

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"piscope/internal/record"
)

// text reads a string that is likely to be long, without decoding it.
func (s *scanner) text() record.Text {
	if s.peek() != '"' {
		s.skip()
		return record.Text{}
	}
	raw, units := s.longString(s.i+1, s.i+1)
	return record.Text{Raw: raw, Units: units}
}

// bytes reads and decodes a string that is likely to be short. The result may alias the input.
func (s *scanner) bytes() []byte {
	if s.peek() != '"' {
		s.skip()
		return nil
	}
	raw, units := s.quoted()
	if units == len(raw) { // only plain ASCII keeps its length
		return raw
	}
	return []byte(record.Text{Raw: raw}.String())
}

func (s *scanner) string() string { return string(s.bytes()) }

// quoted reads the string whose opening quote is next.
func (s *scanner) quoted() (raw []byte, units int) {
	b, start := s.b, s.i+1
	if len(b)-start <= 16 {
		return s.longString(start, start)
	}
	n := plainPrefix((*[16]byte)(b[start:])) // ids and names end too soon to repay a vector loop
	if b[start+n] != '"' {
		return s.longString(start, start+n)
	}
	s.i = start + n + 1
	return b[start : start+n], n
}

// plainPrefix counts the bytes of b before its first special one.
func plainPrefix(b *[16]byte) int {
	if special := specialBytes(binary.LittleEndian.Uint64(b[:])); special != 0 {
		return bits.TrailingZeros64(special) >> 3
	}
	return 8 + bits.TrailingZeros64(specialBytes(binary.LittleEndian.Uint64(b[8:])))>>3
}

func (s *scanner) longString(start, i int) (raw []byte, units int) {
	b, saved := s.b, 0 // saved is bytes minus units
	for {
		n, escapes, wide := plainRun(b[i:])
		i += n
		saved += escapes + wide
		s.surplus += wide
		if i == len(b) || b[i] < ' ' {
			break
		}
		if b[i] == '"' {
			s.i = i + 1
			return b[start:i], i - start - saved
		}
		size, decoded, respelled := escapeSizes(b[i:])
		if size == 0 {
			break
		}
		i += size
		saved += size - decoded
		s.surplus += size - respelled
	}
	s.fail()
	return nil, 0
}

// plainRunWords measures the start of b up to a quote, a control character or
// an escape that it leaves to its caller. It returns that length, the number of
// two-byte escapes in it, and by how much UTF-8 is longer there than UTF-16.
func plainRunWords(b []byte) (n, escapes, wide int) {
	for n < len(b) {
		if n+8 <= len(b) {
			special := specialBytes(binary.LittleEndian.Uint64(b[n:]))
			if special == 0 {
				n += 8
				continue
			}
			n += bits.TrailingZeros64(special) / 8
		}
		switch c := b[n]; {
		case c == '\\' && n+1 < len(b) && isCommonEscape(b[n+1]):
			escapes++
			n++
		case c == '\\' || c == '"' || c < ' ':
			return n, escapes, wide
		case c >= 0xf0: // four bytes make two units
			wide--
		case !utf8.RuneStart(c):
			wide++
		}
		n++
	}
	return n, escapes, wide
}

func isCommonEscape(c byte) bool {
	return c == 'n' || c == 't' || c == '"' || c == '\\' || c == 'r' || c == 'f'
}

// specialBytes has its lowest set bit in the first byte of word that is a
// quote, a backslash, a control character or not ASCII.
func specialBytes(word uint64) uint64 {
	const ones = 0x0101010101010101
	return ((word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word - ' '*ones) | word) & (0x80 * ones)
}

// escapeSizes measures the escape that b starts with: its bytes (0 if it is
// invalid), its units once decoded, and its units as JavaScript would write it.
func escapeSizes(b []byte) (size, decoded, respelled int) {
	if len(b) < 2 {
		return 0, 0, 0
	}
	switch b[1] {
	case '"', '\\', 'b', 'f', 'n', 'r', 't':
		return 2, 1, 2
	case '/':
		return 2, 1, 1
	}
	r, ok := unicodeEscape(b)
	switch {
	case !ok:
		return 0, 0, 0
	case utf16.IsSurrogate(r):
		if low, ok := unicodeEscape(b[6:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			return 12, 2, 2
		}
		return 6, 1, 6
	case r == '"' || r == '\\' || r == '\b' || r == '\f' || r == '\n' || r == '\r' || r == '\t':
		return 6, 1, 2
	case r < ' ':
		return 6, 1, 6
	}
	return 6, 1, 1
}

func unicodeEscape(b []byte) (rune, bool) {
	if len(b) < 6 || b[0] != '\\' || b[1] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(string(b[2:6]), 16, 16)
	return rune(n), err == nil
}
