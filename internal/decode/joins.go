package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// A Join is where a session's header starts in a text that may hold several.
type Join struct {
	Offset int64
	Lines  int // that end before it
}

// longestHeader bounds how much of a line, or of an indented value, is kept.
const longestHeader = 16 << 10

// A joinFinder looks at each line's end, where a header is even when the file
// before it had no final newline.
type joinFinder struct {
	Decoder
	joins []Join
	// title is where the line before starts, if it is the title that some programs
	// put ahead of the header.
	title *Join
	// indented is the value in progress in a pretty-printed file, which starts at opened.
	indented []byte
	opened   Join
}

// Joins returns the start of every header in text, which is UTF-8. On an error
// it returns those before it: the pass that reads the entries reports damage.
func Joins(text io.Reader) []Join {
	var f joinFinder
	var at Join
	var long []byte // the end of a line that fills the buffer
	in := bufio.NewReaderSize(text, 4*longestHeader)
	for size := int64(0); size <= 2*MaxLine; {
		line, err := in.ReadSlice('\n')
		size += int64(len(line))
		if errors.Is(err, bufio.ErrBufferFull) {
			long = append(long[:0], line[len(line)-longestHeader:]...)
			continue
		}
		if size > int64(len(line)) {
			long = append(long, line...)
			line = long
		}
		f.look(line, Join{at.Offset + size - int64(len(line)), at.Lines})
		if err != nil {
			break
		}
		at, size = Join{at.Offset + size, at.Lines + 1}, 0
	}
	return f.joins
}

func (f *joinFinder) look(line []byte, at Join) {
	line = bytes.TrimRight(line, " \t\r\n")
	title := f.title
	f.title = nil
	switch text := bytes.TrimPrefix(line, []byte(utf8BOM)); {
	case bytes.HasSuffix(text, []byte("}}")) && bytes.HasPrefix(text, []byte(`{"type":"message`)):
		// Nearly every byte is on such a line, and a header ends with one brace.
	case string(text) == "{":
		f.indented, f.opened = append(f.indented[:0], '{'), at
	case string(text) == "}":
		if f.isHeader(append(f.indented, '}')) {
			f.joins = append(f.joins, f.opened)
		}
		f.indented = f.indented[:0]
	case len(f.indented) > 0 && len(text) > 0 && isSpace(text[0]):
		f.indented = append(f.indented, text[:min(len(text), max(longestHeader-len(f.indented), 0))]...)
	case bytes.HasPrefix(text, []byte(`{"type":"title"`)):
		f.title = new(at)
	default:
		end := line[max(len(line)-longestHeader, 0):]
		if !bytes.Contains(end, []byte(`"session"`)) {
			return
		}
		start := lastObject(end)
		if start < 0 || !f.isHeader(end[start:]) {
			return
		}
		before := bytes.TrimSuffix(line[:len(line)-len(end)+start], []byte(utf8BOM))
		if len(before) > 0 && len(trim(before)) == 0 {
			return // indented, so within an array or an entry
		}
		at.Offset += int64(len(before))
		if title != nil && len(before) == 0 {
			at = *title
		}
		f.joins = append(f.joins, at)
	}
}

func (f *joinFinder) isHeader(value []byte) bool {
	h, valid := f.head(value)
	return valid && h.kind == string(headerKind) && h.id != "" && h.created != 0
}
