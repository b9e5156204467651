package decode

import (
	"bytes"
	"fmt"
	"slices"

	"piscope/internal/record"
)

// A Block is a run of whole lines and, once decoded, the entries on them. Its
// memory is reused: reading into it again ends the life of those entries.
type Block struct {
	Format    record.Format // set by the caller, from Probe
	Entries   []Entry
	Problems  []record.Problem // without a file
	Headers   []int            // the lines of session headers
	HeaderIDs []string         // the id in each of those

	data []byte
	// starts holds the line on which each value began, when a framer has put
	// one value on each line of data.
	starts []int
	lines  int  // lines of input that the block covers, when it is not framed
	cut    bool // the input ends here without a newline

	content []record.Block
}

// Size is the number of bytes that the block holds.
func (b *Block) Size() int { return len(b.data) }

// Number makes line numbers absolute, given how many lines came before the
// block, and returns how many have come after it. Workers cannot do this, since
// they decode blocks out of order.
func (b *Block) Number(before int) int {
	if len(b.starts) > 0 {
		return before
	}
	for i := range b.Entries {
		b.Entries[i].Line += before
	}
	for i := range b.Headers {
		b.Headers[i] += before
	}
	for i := range b.Problems {
		if b.Problems[i].Line > 0 {
			b.Problems[i].Line += before
		}
	}
	return before + b.lines
}

// Reset empties the block, and lets go of memory that one long line needed.
func (b *Block) Reset() {
	if cap(b.data) > 4*blockSize {
		*b = Block{}
		return
	}
	*b = Block{Entries: b.Entries[:0], data: b.data[:0], starts: b.starts[:0], content: b.content[:0]}
}

func (b *Block) warn(line int, code, format string, args ...any) {
	b.Problems = append(b.Problems, record.Problem{Code: code, Message: fmt.Sprintf(format, args...), Line: line})
}

// eachLine calls visit with every line that is not blank, and its number.
func (b *Block) eachLine(visit func(line []byte, number int, last bool)) {
	for rest, i := b.data, 0; len(rest) > 0; i++ {
		var line []byte
		line, rest, _ = bytes.Cut(rest, []byte{'\n'})
		b.lines++
		number := b.lines
		if len(b.starts) > 0 {
			number = b.starts[i]
		}
		line = trim(line)
		if len(line) > 0 {
			visit(line, number, len(rest) == 0)
		}
	}
}

// trim removes white space, and the byte order mark that joining two files
// leaves in the middle of one.
func trim(line []byte) []byte {
	if len(line) > 1 && line[0] == '{' && line[len(line)-1] == '}' {
		return line
	}
	return bytes.Trim(bytes.TrimPrefix(line, []byte(utf8BOM)), " \t\r")
}

// Decode fills b.Entries and b.Problems. Session headers are left out.
func (d *Decoder) Decode(b *Block) {
	d.content = b.content
	b.eachLine(func(line []byte, number int, last bool) {
		if !d.add(b, line, number) {
			d.salvage(b, line, number, last && b.cut)
		}
	})
	b.content, d.content, d.details = d.content, nil, nil
	d.reset(nil)
}

// add appends the entries that value holds, and reports whether it is valid JSON.
func (d *Decoder) add(b *Block, value []byte, line int) bool {
	switch b.Format {
	case record.JSONStream:
		return d.addStreamEvent(b, value, line)
	case record.DebugExport:
		return d.addExportLine(b, value, line)
	case record.LoopTrace:
		return d.addLoopEvent(b, value, line)
	}
	e := b.spare()
	if !d.entry(value, e) {
		return false
	}
	switch e.Kind {
	case headerKind:
		b.Headers, b.HeaderIDs = append(b.Headers, line), append(b.HeaderIDs, e.ID)
	case "":
		b.warn(line, record.NotAnEntry, "skipped a JSON value that is not a session entry")
	default:
		d.keep(b, line)
	}
	return true
}

// spare is the place of the block's next entry, with stale content.
func (b *Block) spare() *Entry {
	b.Entries = slices.Grow(b.Entries, 1)
	return &b.Entries[:len(b.Entries)+1][len(b.Entries)]
}

// keep adds the spare entry to the block, and checks its usage.
func (d *Decoder) keep(b *Block, line int) {
	b.Entries = b.Entries[:len(b.Entries)+1]
	e := &b.Entries[len(b.Entries)-1]
	e.Line = line
	switch {
	case d.badUsage:
		b.warn(line, record.BadUsage, "left out a usage figure that is not a number, or is out of range")
	case !e.HasUsage && (e.Role == record.Assistant || e.Kind == record.UsageEntry):
		b.warn(line, record.MissingUsage, "a request records no usage, so its tokens and cost are unknown")
	case e.HasUsage && e.Time == 0 && b.Format == record.SessionFile:
		b.warn(line, record.MissingTime, "a request has no valid timestamp, so it belongs to no date")
	}
}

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
