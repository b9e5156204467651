package redact

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const esc = 0x1b

// encoding says which escapes a decoding resolves.
type encoding bool

const (
	jsonEscapes encoding = false // those of a JSON string
	anyEscapes  encoding = true  // also percent-encoding and colour codes
)

// unit decodes the escape at s[i]: it appends what it stands for to out and
// returns its size in s. Anything but an escape has size 0.
func (e encoding) unit(out []byte, s string, i int) ([]byte, int) {
	switch c := s[i]; {
	case c == '\\':
		if k := strings.IndexByte(`"\/bfnrt`, at(s, i+1)); k >= 0 {
			return append(out, "\"\\/\b\f\n\r\t"[k]), 2
		}
		if r, ok := codeUnit(s, i); ok {
			if low, ok := codeUnit(s, i+6); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
				return utf8.AppendRune(out, utf16.DecodeRune(r, low)), 12
			}
			return utf8.AppendRune(out, r), 6
		}
		if e == anyEscapes && (strings.HasPrefix(s[i:], `\x1b`) || strings.HasPrefix(s[i:], `\033`)) {
			return append(out, esc), 4
		}
	case e == jsonEscapes:
	case c == '%' && isHex(at(s, i+1)) && isHex(at(s, i+2)):
		b, _ := strconv.ParseUint(s[i+1:i+3], 16, 8)
		return append(out, byte(b)), 3
	case c == esc && at(s, i+1) == '[':
		end := skip(s, i+2, func(c byte) bool { return '0' <= c && c <= '?' })
		if isLetter(at(s, end)) {
			return out, end + 1 - i
		}
	}
	return out, 0
}

// codeUnit reads \uXXXX at s[i].
func codeUnit(s string, i int) (rune, bool) {
	if i+6 > len(s) || s[i] != '\\' || s[i+1] != 'u' || !all(s[i+2:i+6], isHex) {
		return 0, false
	}
	n, _ := strconv.ParseUint(s[i+2:i+6], 16, 16)
	return rune(n), true
}

func startsEscape(c byte) bool { return c == '\\' || c == '%' || c == esc }

// isEscape reports whether an escape of a JSON string starts at s[i].
func isEscape(s string, i int) bool {
	var buf [utf8.UTFMax]byte
	_, size := jsonEscapes.unit(buf[:0], s, i)
	return size > 0
}

// decode resolves one layer of escapes. The result is shorter than s unless it is s.
func (e encoding) decode(s string) string {
	var b strings.Builder
	var buf [utf8.UTFMax]byte
	copied := 0
	for i := 0; i < len(s); i++ {
		if !startsEscape(s[i]) {
			continue
		}
		if out, size := e.unit(buf[:0], s, i); size > 0 {
			if copied == 0 {
				b.Grow(len(s))
			}
			b.WriteString(s[copied:i])
			b.Write(out)
			copied = i + size
			i = copied - 1
		}
	}
	if copied == 0 {
		return s
	}
	b.WriteString(s[copied:])
	return b.String()
}

// addDecoded adds spans found in the decoded form of sc.s[start:end]. They are
// moved to whole escapes of the source, so a mask never splits one.
func (sc *scanner) addDecoded(spans []span, e encoding, start, end int) {
	var buf [utf8.UTFMax]byte
	s, i, decoded := sc.s[:end], start, 0
	next := func() (yield, size int) {
		if out, size := e.unit(buf[:0], s, i); size > 0 {
			return len(out), size
		}
		return 1, 1
	}
	for _, sp := range spans {
		for i < end {
			yield, size := next()
			if decoded+yield > sp.Start {
				break
			}
			i, decoded = i+size, decoded+yield
		}
		from := i
		for i < end && decoded < sp.End {
			yield, size := next()
			i, decoded = i+size, decoded+yield
		}
		if sp.quote != "" { // one level further in: n backslashes become 2n+1
			sp.quote = strings.Repeat(`\`, len(sp.quote)) + sp.quote
		}
		if from < i {
			sc.spans = append(sc.spans, span{Match{from, i, sp.Kind}, sp.quote})
		}
	}
}
