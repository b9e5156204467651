package record

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

// JSON is an arbitrary, valid value left as it was in the input.
type JSON struct {
	Raw   []byte
	Units int // UTF-16 length of JavaScript's compact form of the value
}

// String is the value as JSON.stringify spells it, which is how Pi wrote it
// before any other program saved the file again.
func (j JSON) String() string {
	if j.Units == len(j.Raw) {
		return string(j.Raw)
	}
	var out strings.Builder
	inString := false
	for rest, size := j.Raw, 0; len(rest) > 0; rest = rest[size:] {
		size = 1
		switch c := rest[0]; {
		case c == '\\':
			size = respell(&out, rest)
		case inString || c == '"':
			inString = inString != (c == '"')
			out.WriteByte(c)
		case c == '-' || '0' <= c && c <= '9':
			size = len(rest) - len(bytes.TrimLeft(rest, "+-.0123456789eE"))
			n, _ := strconv.ParseFloat(string(rest[:size]), 64) // a range error comes with ±Inf
			out.WriteString(JSNumber(n))
		case c > ' ':
			out.WriteByte(c)
		}
	}
	return out.String()
}

// respell writes the escape that b starts with, and returns its size.
func respell(out *strings.Builder, b []byte) int {
	r, size := unescape(b)
	switch short := strings.IndexRune("\"\\\b\f\n\r\t", r); {
	case short >= 0:
		out.WriteString(`\` + `"\bfnrt`[short:short+1])
	case size == 6 && (r < ' ' || utf16.IsSurrogate(hexRune(b[2:6]))):
		fmt.Fprintf(out, `\u%04x`, hexRune(b[2:6]))
	default:
		out.WriteRune(r)
	}
	return size
}

// JSNumber spells f as JSON.stringify does.
func JSNumber(f float64) string {
	switch abs := math.Abs(f); {
	case abs == 0:
		return "0"
	case math.IsInf(f, 0):
		return "null"
	case abs < 1e-6 || abs >= 1e21:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
