package decode

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"piscope/internal/record"
)

var (
	errNoSessionData = &FormatError{"not a Pi session: the file is HTML, but has no session data as Pi's /export writes it"}
	errExportCut     = errors.New("the HTML export is cut short inside its session data")
	errExportShape   = errors.New("it is not an object with a header and entries")
)

// An export reads the session in Pi's HTML export as a session file: the header
// on line 1, then one entry a line. It holds one value at a time.
type export struct {
	json   *json.Decoder
	budget io.LimitedReader // of the value being read
	// These follow the entries.
	leaf          string
	prompt, tools json.RawMessage

	started, inEntries bool
	value              json.RawMessage
	out                bytes.Buffer
	err                error
}

func openExport(page *bufio.Reader) (*export, error) {
	if err := seekSessionData(page); errors.Is(err, io.EOF) {
		return nil, errNoSessionData
	} else if err != nil {
		return nil, err
	}
	x := new(export)
	x.budget.R = base64.NewDecoder(base64.StdEncoding, &scriptText{page: page})
	x.json = json.NewDecoder(&x.budget)
	return x, nil
}

func (x *export) Read(p []byte) (int, error) {
	for x.out.Len() == 0 {
		if x.err != nil {
			return 0, x.err
		}
		x.budget.N = MaxLine
		x.err = x.explain(x.step())
	}
	return x.out.Read(p)
}

var errExportDone = errors.New("end of the session data")

// step reads one entry, or one member of the outer object.
func (x *export) step() error {
	switch {
	case !x.started:
		x.started = true
		return x.expect('{')
	case x.inEntries && x.json.More():
		return x.emit()
	case x.inEntries:
		x.inEntries = false
		return x.expect(']')
	}
	key, err := x.json.Token()
	if err != nil {
		return err
	}
	switch key {
	case json.Delim('}'):
		return errExportDone
	case "header":
		return x.emit()
	case "entries":
		x.inEntries = true
		return x.expect('[')
	case "leafId":
		return x.json.Decode(&x.leaf)
	case "systemPrompt":
		return x.json.Decode(&x.prompt)
	case "tools":
		return x.json.Decode(&x.tools)
	}
	return x.skip()
}

func (x *export) expect(delim json.Delim) error {
	token, err := x.json.Token()
	if err == nil && token != delim {
		return errExportShape
	}
	return err
}

// skip goes token by token, since the rendered tool output is as large as the session.
func (x *export) skip() error {
	for depth := 0; depth <= MaxDepth; {
		x.budget.N = MaxLine
		token, err := x.json.Token()
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if err != nil || depth == 0 {
			return err
		}
	}
	return errTooDeep
}

// emit writes the next value as a line.
func (x *export) emit() error {
	if err := x.json.Decode(&x.value); err != nil {
		return err
	}
	switch {
	case string(x.value) == "null":
	case bytes.IndexByte(x.value, '\n') < 0:
		x.out.Write(x.value)
	default:
		_ = json.Compact(&x.out, x.value) // the decoder has validated it
	}
	return x.out.WriteByte('\n')
}

func (x *export) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errExportDone):
		return io.EOF
	case x.budget.N <= 0:
		return fmt.Errorf("the HTML export holds a value longer than %d MiB", MaxLine>>20)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errExportCut
	}
	return fmt.Errorf("the HTML export's session data is damaged: %w", err)
}

// describe completes a probe. The leaf and the prompt are recorded last, so this reads the whole page.
// Damage on the way leaves them unknown, and is reported by the pass that reads the entries.
func (x *export) describe(s *record.Session, probed error) error {
	s.Format = record.HTMLExport
	if probed != nil {
		return probed
	}
	_, _ = io.Copy(io.Discard, x)
	if s.Leaf = x.leaf; len(x.prompt) > len("null") {
		message := fmt.Appendf(nil, `{"content":%s`, x.prompt)
		if x.tools != nil {
			message = fmt.Appendf(message, `,"toolsAdded":%s`, x.tools)
		}
		s.Snapshot = Prompt(append(message, '}'))
	}
	return nil
}

// isHTML reports whether a file that starts this way is a web page.
func isHTML(start []byte) bool {
	start = bytes.TrimLeft(start, " \t\r\n")
	openings := []string{"<!doctype html", "<html", "<!--", "<head", "<meta", "<script"}
	return slices.ContainsFunc(openings, func(opening string) bool { return hasPrefixFold(start, opening) })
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
