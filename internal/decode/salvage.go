package decode

import (
	"slices"

	"piscope/internal/record"
)

// salvage reports a line that is not valid JSON, and keeps the whole entries at
// either end of it. A write that fails leaves no newline, so the next entry
// lands on the same line.
func (d *Decoder) salvage(b *Block, line []byte, number int, cut bool) {
	if d.tooDeep {
		b.warn(number, record.TooDeep, "skipped a line nested more than %d deep", MaxDepth)
		return
	}
	whole := d.wholeEntries(line)
	for _, value := range whole {
		d.add(b, value, number)
	}
	switch {
	case len(whole) == 1:
		b.warn(number, record.BrokenLine, "the line is not valid JSON; recovered the whole entry on it")
	case len(whole) > 1:
		b.warn(number, record.BrokenLine, "the line is not valid JSON; recovered the %d whole entries on it", len(whole))
	case cut:
		b.warn(number, record.CutLine, "skipped the last line, which is cut off; Pi may still be writing it")
	default:
		b.warn(number, record.BrokenLine, "skipped a line that is not valid JSON")
	}
}

func (d *Decoder) wholeEntries(line []byte) [][]byte {
	var front, back [][]byte
	for len(line) > 0 {
		d.reset(line)
		value := d.raw()
		if d.bad || !d.isEntry(value) {
			break
		}
		front, line = append(front, value), trim(line[len(value):])
	}
	for {
		start := lastObject(line)
		if start < 0 || !d.isEntry(line[start:]) {
			break
		}
		back, line = append(back, line[start:]), trim(line[:start])
	}
	slices.Reverse(back)
	return append(front, back...)
}

// isEntry tells an entry from an object that was nested in the broken one.
func (d *Decoder) isEntry(value []byte) bool {
	var e Entry
	decoded := d.entry(value, &e)
	typed := e.Kind.Known() || e.Kind != "" && e.ID != ""
	sessionEntry := decoded && typed && e.Time != 0
	return sessionEntry || d.done() && e.Kind == "message_end"
}

// lastObject finds where the object that ends line begins, or -1. It walks
// backward because the fragment in front may stop inside a string.
func lastObject(line []byte) int {
	if len(line) == 0 || line[len(line)-1] != '}' {
		return -1
	}
	depth, inString := 0, false
	for i := len(line) - 1; i >= 0; i-- {
		switch c := line[i]; {
		case c == '"' && !isEscaped(line, i):
			inString = !inString
		case inString:
		case c == '}':
			depth++
		case c == '{':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

func isEscaped(b []byte, i int) bool {
	start := i
	for start > 0 && b[start-1] == '\\' {
		start--
	}
	return (i-start)%2 == 1
}
