package decode

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"piscope/internal/record"
)

var (
	errNoSessionData = &FormatError{"not a Pi session: the file is HTML, but has no session data as Pi's /export writes it"}
	errExportCut     = errors.New("the HTML export is cut short inside its session data")
	errExportShape   = errors.New("it is not an object with a header and entries")
)

// snapshotMark, which JSON never holds bare, encloses an export's prompt at the
// start of an entry's line.
const snapshotMark = "\x1e"

// An export reads the session in Pi's HTML export as a session file: the header
// on line 1, then one entry a line. It holds one value at a time.
type export struct {
	json   *json.Decoder
	budget io.LimitedReader // of the value being read
	// ahead is what an earlier pass found after the entries, and tail what this
	// one has found so far.
	ahead, tail exportTail

	started, inEntries bool
	lines              int
	value              json.RawMessage
	out                bytes.Buffer
	err                error
}

// An exportTail is the part of an export's data that follows the entries.
type exportTail struct {
	leaf          string
	prompt, tools json.RawMessage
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
		return x.emit(true)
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
		return x.emit(false)
	case "entries":
		x.inEntries = true
		return x.expect('[')
	case "leafId":
		return x.json.Decode(&x.tail.leaf)
	case "systemPrompt":
		return x.json.Decode(&x.tail.prompt)
	case "tools":
		return x.json.Decode(&x.tail.tools)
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

// emit writes the next value as a line. The prompt goes with the first entry,
// for whichever branch is asked about, and with the leaf, which may have another root.
func (x *export) emit(entry bool) error {
	if err := x.json.Decode(&x.value); err != nil {
		return err
	}
	x.lines++
	t := &x.ahead
	hasPrompt := entry && len(t.prompt) > len(`null`)
	if hasPrompt && (x.lines <= 2 || gjson.GetBytes(x.value, "id").Str == t.leaf) {
		x.out.WriteString(snapshotMark + `{"content":`)
		x.write(t.prompt)
		if t.tools != nil {
			x.out.WriteString(`,"toolsAdded":`)
			x.write(t.tools)
		}
		x.out.WriteString("}" + snapshotMark)
	}
	if string(x.value) != "null" {
		x.write(x.value)
	}
	return x.out.WriteByte('\n')
}

func (x *export) write(value []byte) {
	if bytes.IndexByte(value, '\n') < 0 {
		x.out.Write(value)
		return
	}
	_ = json.Compact(&x.out, value) // the decoder has validated it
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

// finish reads on to the tail. Damage on the way leaves that empty, and is
// reported by the pass that reads the entries.
func (x *export) finish() exportTail {
	_, _ = io.Copy(io.Discard, x)
	return x.tail
}

// lookAhead learns the tail by a pass of its own, if raw is the start of a file.
func (x *export) lookAhead(raw io.Reader) {
	limited, ok := raw.(*io.LimitedReader)
	if !ok {
		return
	}
	file, ok := limited.R.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return
	}
	read, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return
	}
	if again, err := NewReader(io.NewSectionReader(file, 0, read+limited.N)); err == nil && again.export != nil {
		x.ahead = again.export.finish()
	}
}

// describe completes a probe. The leaf is recorded last, so this reads the whole page.
func (x *export) describe(s *record.Session, probed error) error {
	s.Format = record.HTMLExport
	if probed == nil {
		s.Leaf = x.finish().leaf
	}
	return probed
}

// snapshotEntry decodes a line that starts with snapshotMark.
func (d *Decoder) snapshotEntry(line []byte, e *Entry) bool {
	prompt, entry, _ := bytes.Cut(line[1:], []byte(snapshotMark))
	d.reset(prompt)
	d.skip()
	if !d.done() || !d.entry(entry, e) {
		return false
	}
	d.reset(prompt)
	e.Snapshot = d.promptChange()
	return true
}
