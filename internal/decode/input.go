package decode

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	utf8BOM = "\xef\xbb\xbf"
	// peekSize is enough to tell a file's encoding and layout.
	peekSize = 2048
)

// PlainText undoes what saving may have done to a file: gzip, UTF-16 and a byte
// order mark.
func PlainText(raw io.Reader) (*bufio.Reader, error) {
	r := bufio.NewReaderSize(raw, peekSize)
	start, err := peek(r, 4)
	if err == nil && bytes.HasPrefix(start, []byte{0x1f, 0x8b}) {
		unzipped, zipErr := gzip.NewReader(bufio.NewReaderSize(r, 32<<10))
		if zipErr != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", zipErr)
		}
		r = bufio.NewReaderSize(unzipped, peekSize)
		start, err = peek(r, 4)
	}
	if err != nil {
		return nil, err
	}
	if order, ok := utf16Order(start); ok {
		r = bufio.NewReaderSize(transform.NewReader(r, unicode.UTF16(order, unicode.UseBOM).NewDecoder()), peekSize)
	} else if bytes.HasPrefix(start, []byte(utf8BOM)) {
		_, err = r.Discard(len(utf8BOM))
	}
	return r, err
}

// crLines turns carriage returns into newlines, for a file that has only those.
// JSON has no raw carriage return inside a string.
type crLines struct{ io.Reader }

func (r crLines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

func endsLinesWithCR(start []byte) bool {
	return !bytes.ContainsRune(start, '\n') && bytes.ContainsRune(start[:max(len(start)-1, 0)], '\r')
}

// peek is like r.Peek, but a short file is no error.
func peek(r *bufio.Reader, n int) ([]byte, error) {
	b, err := r.Peek(n)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return b, err
}

// utf16Order recognises UTF-16 by its mark, or by the zero half of the ASCII
// characters that every known format starts with.
func utf16Order(b []byte) (unicode.Endianness, bool) {
	switch {
	case len(b) < 4:
	case b[0] == 0xff && b[1] == 0xfe, b[0] != 0 && b[1] == 0 && b[2] != 0 && b[3] == 0:
		return unicode.LittleEndian, true
	case b[0] == 0xfe && b[1] == 0xff, b[0] == 0 && b[1] != 0 && b[2] == 0 && b[3] != 0:
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, false
}
