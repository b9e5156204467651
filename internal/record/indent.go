package record

import "strings"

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
