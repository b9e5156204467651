// Package decode turns the bytes of a saved file into records.
//
// Probe tells a file's format from its content and reads its header. A Reader
// then cuts the file into blocks of whole lines, and Decoders, any number at
// once, turn each block into entries. Damage becomes a record.Problem with a
// line number, and reading goes on.
package decode

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"piscope/internal/record"
)

const (
	// MaxLine is the longest line or value accepted, after decompression.
	MaxLine = 256 << 20
	// blockSize keeps a block in the core's own cache from reading to decoding.
	blockSize = 256 << 10
)

// A Reader cuts one file into blocks.
type Reader struct {
	in      io.Reader
	framer  *framer // nil when the file has one value a line
	export  *export // set when the file is an HTML export
	rest    []byte  // the start of a line that the last block had no room for
	err     error
	size    int // of a block
	maxLine int
}

// NewReader reads a file as people really save it: compressed, in UTF-16,
// pretty-printed, wrapped in an array or exported as HTML.
func NewReader(raw io.Reader) (*Reader, error) {
	in, err := PlainText(raw)
	if err != nil {
		return nil, err
	}
	return newTextReader(in)
}

// newTextReader reads in, which is the PlainText of a file.
func newTextReader(in *bufio.Reader) (*Reader, error) {
	r := &Reader{in: in, size: blockSize, maxLine: MaxLine}
	start, err := peek(in, peekSize)
	if err != nil { // Peek reports an error only once; the bytes before it still count
		r.in = io.MultiReader(bytes.NewReader(start), failingReader{err})
	}
	if endsLinesWithCR(start) {
		r.in, start = crLines{r.in}, bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
	}
	if isHTML(start) {
		r.export, err = openExport(bufio.NewReaderSize(r.in, 32<<10))
		if err != nil {
			return nil, err
		}
		r.in = r.export
	} else if needsFraming(start) {
		r.framer = newFramer(r.in)
	}
	return r, nil
}

// UseSmallBlocks suits a run over little input, most of whose time would
// otherwise go to the first touch of each page of memory.
func (r *Reader) UseSmallBlocks() { r.size = blockSize / 4 }

// StartAfter says how many lines of the file come before the text. Only values
// that span lines need it: Block.Number counts the others.
func (r *Reader) StartAfter(lines int) {
	if r.framer != nil {
		r.framer.line += lines
	}
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// Next fills the empty block b. An error, io.EOF included, comes with the last
// block, which may still hold data.
func (r *Reader) Next(b *Block) error {
	if r.framer != nil {
		return r.framer.next(b, r.size, r.maxLine)
	}
	b.data = append(slices.Grow(b.data, r.size), r.rest...)
	r.rest = r.rest[:0]
	for searched := 0; ; {
		r.fill(b, r.size)
		if r.err != nil && len(b.data) <= r.maxLine {
			b.cut = len(b.data) > 0 && b.data[len(b.data)-1] != '\n'
			return r.err
		}
		fresh := b.data[searched:]
		if first := bytes.IndexByte(fresh, '\n'); first >= 0 && searched+first <= r.maxLine {
			end := searched + bytes.LastIndexByte(fresh, '\n') + 1
			r.rest = append(r.rest, b.data[end:]...)
			b.data = b.data[:end]
			return nil
		}
		if len(b.data) > r.maxLine {
			return r.skipLine(b, searched)
		}
		searched = len(b.data)
	}
}

// fill tops b up to size bytes, or adds that many to a block that is full.
func (r *Reader) fill(b *Block, size int) {
	have := len(b.data)
	want := size - have%size
	if have+want > cap(b.data) { // double, so that a long line is copied few times
		room := 2 * have
		if room > r.maxLine/4 { // pages that are never filled take no memory, unlike more copies
			room = r.maxLine
		}
		b.data = append(make([]byte, 0, room+size), b.data...)
	}
	for end := have + want; len(b.data) < end && r.err == nil; {
		var n int
		n, r.err = r.in.Read(b.data[len(b.data):end])
		b.data = b.data[:len(b.data)+n]
	}
}

// skipLine drops the overlong line that b starts with. It gives up on a line
// that never seems to end, since a small gzip file can hold terabytes.
func (r *Reader) skipLine(b *Block, searched int) error {
	b.lines = 1
	b.warn(1, record.LineTooLong, "skipped a line longer than %d MiB", r.maxLine>>20)
	b.data = slices.Clone(b.data[searched:])
	defer func() { b.data = b.data[:0] }()
	for skipped := 0; skipped < r.maxLine; skipped += r.size {
		if _, after, found := bytes.Cut(b.data, []byte{'\n'}); found {
			r.rest = append(r.rest, after...)
			return nil
		}
		if r.err != nil {
			return r.err
		}
		b.data = b.data[:0]
		r.fill(b, r.size)
	}
	return errEndless(r.maxLine)
}

func errEndless(maxLine int) error {
	return fmt.Errorf("a line goes on past %d MiB, twice the limit", 2*maxLine>>20)
}

var errTooDeep = errors.New("JSON nested more than 10000 deep")
