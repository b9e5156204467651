package decode

import (
	"bytes"
	"io"

	"piscope/internal/record"
)

// needsFraming reports whether a file that starts this way holds an array or
// pretty-printed values, rather than one value a line.
func needsFraming(start []byte) bool {
	start = bytes.TrimLeft(start, " \t\r\n")
	if rest, ok := bytes.CutPrefix(start, []byte("[")); ok {
		// A log line such as "[warn] ..." can come before a session's header.
		rest = bytes.TrimLeft(rest, " \t\r\n")
		return len(rest) == 0 || bytes.IndexByte([]byte("{[]"), rest[0]) >= 0
	}
	first, _, whole := bytes.Cut(start, []byte("\n"))
	return whole && string(bytes.TrimSpace(first)) == "{"
}

// A framer rewrites an array of values, or values that span lines, as one
// compact value a line. It tracks only strings and depth; the scanner validates.
type framer struct {
	in   io.Reader
	buf  []byte
	rest []byte // the unread part of buf
	err  error

	line, column int // of the next byte; column counts leading white space only
	lineStart    bool
	indented     bool
	inArray      bool

	// Of the value in progress:
	open              bool
	start, size       int // offset in the block, and bytes so far
	indent, depth     int
	inString, escaped bool
}

func newFramer(in io.Reader) *framer {
	return &framer{in: in, buf: make([]byte, 32<<10), line: 1, lineStart: true}
}

// next appends whole values to b until it holds size bytes.
func (f *framer) next(b *Block, size, maxLine int) error {
	for f.open || len(b.data) < size {
		if len(f.rest) == 0 {
			if f.err != nil {
				b.cut = f.open
				f.end(b, maxLine)
				return f.err
			}
			var n int
			n, f.err = f.in.Read(f.buf)
			f.rest = f.buf[:n]
			continue
		}
		if f.inString {
			f.stringPart(b, maxLine)
		} else {
			f.token(b, maxLine)
		}
		switch {
		case f.depth > MaxDepth:
			return f.abandon(b, errTooDeep)
		case f.size > 2*maxLine:
			return f.abandon(b, errEndless(maxLine))
		}
	}
	return nil
}

func (f *framer) abandon(b *Block, err error) error {
	b.data = b.data[:f.start]
	return err
}

func (f *framer) keep(b *Block, n, maxLine int) {
	f.size += n
	if f.size <= maxLine {
		b.data = append(b.data, f.rest[:n]...)
	}
	f.rest = f.rest[n:]
}

// stringPart copies the string in progress as far as its next special byte.
func (f *framer) stringPart(b *Block, maxLine int) {
	if !f.escaped {
		n, _, _ := plainRun(f.rest)
		f.keep(b, n, maxLine)
		if len(f.rest) == 0 {
			return
		}
	}
	c := f.rest[0]
	if c == '\n' { // the string was cut off
		f.inString, f.escaped = false, false
		return
	}
	f.inString = f.escaped || c != '"'
	f.escaped = !f.escaped && c == '\\'
	f.keep(b, 1, maxLine)
}

// token handles white space, or one byte outside a string.
func (f *framer) token(b *Block, maxLine int) {
	c := f.rest[0]
	if isSpace(c) {
		f.space(b, maxLine)
		return
	}
	f.indented = f.indented || f.column > 0
	// In indented text, a brace as far left as the one that opened the value
	// starts the next value: this one was cut off.
	if c == '{' && f.open && f.outdented() {
		f.end(b, maxLine)
	}
	if f.depth == 0 && f.punctuation(c) {
		f.end(b, maxLine)
		f.rest, f.lineStart = f.rest[1:], false
		return
	}
	if !f.open {
		f.open, f.start, f.size, f.indent = true, len(b.data), 0, f.column
		b.starts = append(b.starts, f.line)
	}
	f.lineStart = false
	f.keep(b, 1, maxLine)
	switch c {
	case '"':
		f.inString = true
	case '{', '[':
		f.depth++
	case '}', ']':
		f.depth--
		if f.depth <= 0 {
			f.end(b, maxLine)
		}
	}
}

func (f *framer) space(b *Block, maxLine int) {
	n := 0
	for ; n < len(f.rest) && isSpace(f.rest[n]); n++ {
		switch {
		case f.rest[n] == '\n':
			f.line, f.column, f.lineStart = f.line+1, 0, true
		case f.lineStart:
			f.column++
		}
	}
	f.rest = f.rest[n:]
	// One space stays after a number or a word, or a damaged "1 2" would read as 12.
	if f.open && bytes.IndexByte([]byte(` "{}[],:`), b.data[len(b.data)-1]) < 0 {
		b.data = append(b.data, ' ')
	}
	if f.depth == 0 && f.lineStart {
		f.end(b, maxLine)
	}
}

// punctuation reports whether c belongs to the array around the values.
func (f *framer) punctuation(c byte) bool {
	switch {
	case c == '[' && !f.inArray && !f.open:
		f.inArray = true
		return true
	case c == ']' && f.inArray:
		f.inArray = false
		return true
	}
	return c == ','
}

func (f *framer) end(b *Block, maxLine int) {
	if !f.open {
		return
	}
	if f.size > maxLine {
		b.data = b.data[:f.start]
		b.warn(b.starts[len(b.starts)-1], record.LineTooLong, "skipped a value longer than %d MiB", maxLine>>20)
	}
	b.data = append(b.data, '\n')
	f.open, f.size, f.depth, f.inString, f.escaped = false, 0, 0, false, false
}

// outdented reports whether an indented text is at the start of a line, no
// further right than where the open value began.
func (f *framer) outdented() bool { return f.lineStart && f.indented && f.column <= f.indent }
