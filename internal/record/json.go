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

// deepestIndent is how many levels of JSON are spread over lines. Without a limit,
// the indentation grows with the square of the depth.
const deepestIndent = 40

// Indent spreads valid JSON over lines as json.Indent does with two spaces, but
// leaves a value that is nested very deeply on one line.
func Indent(json string) string {
	var out strings.Builder
	depth, opened := 0, false
	newLine := func(level int) {
		if depth <= deepestIndent {
			out.WriteByte('\n')
			out.WriteString(strings.Repeat(" ", 2*level))
		}
	}
	for i := 0; i < len(json); i++ {
		c := json[i]
		if c <= ' ' {
			continue
		}
		closes := c == ']' || c == '}'
		switch {
		case opened && !closes:
			newLine(depth)
		case closes && !opened:
			newLine(max(depth-1, 0))
		}
		end := i + 1
		if c == '"' {
			end = stringEnd(json, i)
		}
		out.WriteString(json[i:end])
		i, opened = end-1, c == '[' || c == '{'
		switch {
		case opened:
			depth++
		case closes:
			depth = max(depth-1, 0)
		case c == ',':
			newLine(depth)
		case c == ':' && depth <= deepestIndent:
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// TooDeepToIndent reports whether Indent would leave a part of json on one line.
func TooDeepToIndent(json string) bool {
	for i, depth := 0, 0; i < len(json); i++ {
		switch json[i] {
		case '"':
			i = stringEnd(json, i) - 1
		case ']', '}':
			depth--
		case '[', '{':
			if depth++; depth > deepestIndent {
				return true
			}
		}
	}
	return false
}

// stringEnd is the offset just past the string that opens at start.
func stringEnd(json string, start int) int {
	for i := start + 1; i < len(json); i++ {
		switch json[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(json)
}
