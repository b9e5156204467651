package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

// isHTML reports whether a file that starts this way is a web page.
func isHTML(start []byte) bool {
	start = bytes.TrimLeft(start, " \t\r\n")
	for _, opening := range []string{"<!doctype html", "<html", "<!--", "<head", "<meta", "<script"} {
		if hasPrefixFold(start, opening) {
			return true
		}
	}
	return false
}

func hasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && bytes.EqualFold(b[:len(prefix)], []byte(prefix))
}

// seekSessionData reads up to the content of the script whose id is
// session-data. Comments, styles and other scripts may mention it, and are skipped whole.
func seekSessionData(page *bufio.Reader) error {
	for {
		err := skipPast(page, "<")
		if err != nil {
			return err
		}
		const longestTag = 512
		next, _ := page.Peek(longestTag) // an error comes again with the next read
		tag, _, _ := bytes.Cut(next, []byte(">"))
		switch {
		case hasPrefixFold(tag, "!--"):
			err = skipPast(page, "-->")
		case hasPrefixFold(tag, "style"):
			err = skipPast(page, "</style")
		case hasPrefixFold(tag, "script") && namesSessionData(string(tag)):
			return skipPast(page, ">")
		case hasPrefixFold(tag, "script"):
			err = skipPast(page, "</script")
		}
		if err != nil {
			return err
		}
	}
}

func namesSessionData(tag string) bool {
	for attribute := range strings.FieldsSeq(tag) {
		if name, value, _ := strings.Cut(attribute, "="); strings.EqualFold(name, "id") {
			return strings.Trim(value, `"'`) == "session-data"
		}
	}
	return false
}

// skipPast reads through the next occurrence of text, in any case.
func skipPast(page *bufio.Reader, text string) error {
	for {
		if _, err := page.ReadSlice(text[0]); errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return err
		}
		if next, _ := page.Peek(len(text) - 1); hasPrefixFold(next, text[1:]) {
			_, err := page.Discard(len(next))
			return err
		}
	}
}

// A scriptText reads up to the next tag, without the white space that a
// formatter may have added.
type scriptText struct {
	page  *bufio.Reader
	ended bool
}

func (s *scriptText) Read(p []byte) (int, error) {
	if s.ended {
		return 0, io.EOF
	}
	n, err := s.page.Read(p)
	text, _, ended := bytes.Cut(p[:n], []byte("<"))
	s.ended, n = ended, 0
	for _, c := range text {
		if c > ' ' {
			p[n] = c
			n++
		}
	}
	return n, err
}
