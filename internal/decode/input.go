package decode

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	utf8BOM   = "\xef\xbb\xbf"
	gzipMagic = "\x1f\x8b"
	zstdMagic = "\x28\xb5\x2f\xfd"
	// peekSize is enough to tell a file's encoding and layout.
	peekSize = 2048
	// maxZstdWindow caps the decoder's memory, at the limit of the zstd program.
	maxZstdWindow = 128 << 20
)

// PlainText undoes what saving may have done to a file: gzip, zstd, UTF-16 and a
// byte order mark.
func PlainText(raw io.Reader) (*bufio.Reader, error) {
	r := bufio.NewReaderSize(raw, peekSize)
	start, err := peek(r, 4)
	if err != nil {
		return nil, err
	}
	unpacked, err := decompress(r, start)
	if unpacked != nil && err == nil {
		r = bufio.NewReaderSize(unpacked, peekSize)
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

// decompress returns nil if r, which begins with start, is not compressed.
func decompress(r io.Reader, start []byte) (io.Reader, error) {
	const buffer = 32 << 10
	switch {
	case bytes.HasPrefix(start, []byte(gzipMagic)):
		unzipped, err := gzip.NewReader(bufio.NewReaderSize(r, buffer))
		if err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		return unzipped, nil
	case string(start) == zstdMagic, string(start) == "\x50\x2a\x4d\x18": // pzstd starts with a skippable frame
		// With a concurrency of 1 the decoder starts no goroutine, and needs no Close.
		unpacked, err := zstd.NewReader(bufio.NewReaderSize(r, buffer),
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxZstdWindow))
		return zstdErrors{unpacked}, err
	}
	return nil, nil
}

// CheckPlainLines refuses a file whose start shows that its bytes are not UTF-8 lines, each a value.
func CheckPlainLines(start []byte) error {
	switch _, wide := utf16Order(start); {
	case bytes.HasPrefix(start, []byte(gzipMagic)):
		return errors.New("it is compressed with gzip, and Pi appends only to plain files")
	case bytes.HasPrefix(start, []byte(zstdMagic)):
		return errors.New("it is compressed with zstd, and Pi appends only to plain files")
	case wide:
		return errors.New("it is in UTF-16, and Pi appends only to files in UTF-8")
	case needsFraming(bytes.TrimPrefix(start, []byte(utf8BOM))):
		return errors.New("it is an array or indented JSON, not one entry a line")
	}
	return nil
}

// zstdErrors names the format in the decoder's errors.
type zstdErrors struct{ io.Reader }

func (r zstdErrors) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	switch {
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		err = fmt.Errorf("the zstd data needs over %d MiB of memory; unpack it with `zstd -d --long=31`", maxZstdWindow>>20)
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("damaged zstd data: %w", err)
	}
	return n, err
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

// The limits on files that are kept in memory whole, in bytes once decompressed.
const (
	// MaxConfig is for what people write: settings, models, keys and secrets.
	MaxConfig = 8 << 20
	// MaxSaved is for what programs save: goldens, evidence and observer lists.
	MaxSaved = 64 << 20
)

// WholeText is all of a file's PlainText, or an error as soon as that passes limit.
func WholeText(raw io.Reader, limit int) ([]byte, error) {
	text, err := PlainText(raw)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(&limited{text: text, limit: limit})
}

// A limited reader fails where io.LimitReader would end as if the text were whole.
type limited struct {
	text        io.Reader
	limit, read int
}

func (r *limited) Read(p []byte) (n int, err error) {
	if r.read <= r.limit {
		n, err = r.text.Read(p)
	}
	if r.read += n; r.read > r.limit {
		return 0, fmt.Errorf("its text is over the limit of %d MiB", r.limit>>20)
	}
	return n, err
}
