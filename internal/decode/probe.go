package decode

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"piscope/internal/record"
)

// A FormatError says why a file is not one that piscope reads.
type FormatError struct{ Reason string }

func (e *FormatError) Error() string { return e.Reason }

// A header may follow other records, but not this many.
const probeValues = 200

// A head is what one of a file's first values says about the file.
type head struct {
	kind, id, cwd, parent string
	version               int
	created               int64
	provider, model       []byte
	thinking, title       string
	legacy                bool // has a field that only version 1 wrote
	loopEvent             bool
	observed              bool
	format4, trajectory   bool
}

func (d *Decoder) head(value []byte) (h head, valid bool) {
	d.reset(value)
	for more := d.object(); more; more = d.member() {
		switch string(d.key()) {
		case "type":
			h.kind = d.string()
		case "kind":
			h.format4 = d.string() == "header"
		case "observedStatus":
			h.observed = true
			d.skip()
		case "payload", "deltaType":
			h.loopEvent = true
			d.skip()
		case "id":
			h.id = d.string()
		case "version":
			version, _ := d.number()
			h.version = int(min(max(version, 0), 1000))
		case "timestamp":
			h.created = d.time()
		case "title":
			h.title = d.string()
		case "traceSchema":
			h.trajectory = d.string() == "openclaw-trajectory"
		case "cwd":
			h.cwd = d.string()
		case "parentSession":
			h.parent = d.string()
		case "branchedFrom":
			h.parent, h.legacy = d.string(), true
		case "provider":
			h.provider = d.bytes()
		case "modelId":
			h.model, h.legacy = d.bytes(), true
		case "thinkingLevel":
			h.thinking = d.string()
		default:
			d.skip()
		}
	}
	return h, d.done()
}

// A prober looks at a file's first values until it knows what the file is.
type prober struct {
	Decoder
	session *record.Session
	values  int
	valid   int
	entries int
	decided bool
	err     error
}

// Probe reads the start of a file and fills in what its header says. A file
// that is not a session gives a *FormatError.
func Probe(raw io.Reader, s *record.Session) error {
	defer func() { s.Traits = traits[s.Format] }()
	r, err := NewReader(raw)
	if err != nil {
		return err
	}
	r.size = peekSize
	p := prober{session: s}
	var b Block
	for lines := 0; err == nil && !p.decided; {
		b.Reset()
		err = r.Next(&b)
		b.eachLine(func(line []byte, number int, _ bool) {
			if len(b.starts) == 0 {
				number += lines
			}
			p.look(line, number)
		})
		lines += b.lines
	}
	if r.export != nil {
		return r.export.describe(s, p.verdict(err))
	}
	if r.framer != nil && p.values == 0 && errors.Is(err, io.EOF) {
		return &FormatError{"the file is an empty list: it holds no events or entries"}
	}
	s.Empty = s.Format == record.SessionFile && !p.decided && p.entries == 0
	return p.verdict(err)
}

func (p *prober) look(line []byte, number int) {
	if !p.decided && p.session.Format == record.LoopTrace {
		p.lookLoop(line)
		return
	}
	if p.decided || p.lookExport(line) {
		return
	}
	if p.values == 0 && bytes.HasPrefix(line, []byte(sqliteMagic)) {
		p.refuse(sqliteWhy)
		return
	}
	p.values++
	p.decided = p.values >= probeValues
	if h, valid := p.head(line); valid {
		p.consider(&h, number)
		if p.session.Format == record.LoopTrace {
			p.lookLoop(line)
		}
		return
	}
	for _, value := range p.wholeEntries(line) {
		h, _ := p.head(value)
		p.consider(&h, number)
	}
}

func (p *prober) consider(h *head, line int) {
	p.valid++
	s := p.session
	kind := record.Kind(h.kind)
	loopKind := h.loopEvent && h.kind != "" && !kind.Known()
	opensTrace := h.created != 0 || h.kind == "message_update"
	switch {
	case h.format4 && p.valid == 1:
		p.refuse("this is Pi's session format 4, which piscope cannot read yet")
	case h.trajectory && p.valid == 1:
		p.refuse(trajectoryWhy)
	case kind == OmpTitle && s.HeaderLine == 0:
		s.Title = h.title
	case h.observed && p.valid == 1:
		s.Format, p.decided = record.RuntimeList, true
	case loopKind && opensTrace && p.valid == 1:
		s.Format, s.Created = record.LoopTrace, h.created
	case isStreamEvent(h.kind) && p.entries == 0:
		s.Format, p.decided = record.JSONStream, true
	case kind == headerKind && h.id != "" && s.HeaderLine == 0:
		s.ID, s.Version, s.Created, s.Cwd, s.ParentFile = h.id, max(h.version, 1), h.created, h.cwd, h.parent
		s.HeaderLine, s.Legacy, s.Thinking = line, h.legacy, h.thinking
		s.Title = cmp.Or(s.Title, h.title)
		if len(h.model) > 0 {
			s.Model = p.modelKey(h.provider, h.model)
		}
	case (kind.Known() || kind == OmpSideCall) && (h.created != 0 || s.HeaderLine > 0):
		p.entries++
		if p.entries == 1 || s.HeaderLine > 0 { // one after the header outranks a preamble
			s.FirstEntry = h.created
		}
		s.IDless = h.id == ""
		s.Legacy = s.Legacy || s.IDless
		p.decided = p.decided || s.HeaderLine > 0
	}
}

func (p *prober) refuse(reason string) { p.decided, p.err = true, &FormatError{reason} }

func (p *prober) verdict(readErr error) error {
	switch {
	case p.err != nil:
		return p.err
	case p.session.HeaderLine > 0 || p.entries > 0 || p.session.Format != record.SessionFile:
		return nil
	case errors.Is(readErr, errTooDeep):
		return &FormatError{"not a Pi session: " + readErr.Error()}
	case readErr != nil && !errors.Is(readErr, io.EOF):
		return readErr
	case p.values == 0:
		return &FormatError{"not a Pi session: the file holds no entries"}
	case p.valid == 0:
		return &FormatError{"not a Pi session: the file is not JSON"}
	}
	return &FormatError{"not a Pi session: the file is JSON, but has no session header or entries"}
}

func isStreamEvent(kind string) bool {
	switch kind {
	case "agent_start", "agent_end", "turn_start", "turn_end", "message_start", "message_update", "message_end",
		"tool_execution_start", "tool_execution_end", "entry_appended", "compaction_start", "compaction_end":
		return true
	}
	return false
}

// traits declares what each format can tell.
var traits = map[record.Format]record.Traits{
	record.SessionFile: {},
	record.HTMLExport:  {Whole: true},
	record.JSONStream: {
		Trace: true,
		Lacks: "A `--mode json` stream covers one run. Only its messages have times, and it does not always say which messages a compaction kept or an edit dropped.",
	},
	record.LoopTrace: {
		Trace: true, EventCap: 1000, LateReplies: true,
		Lacks: "A loop trace has only what happened while it was recorded, and no compactions, edits, branches or summary spend.",
	},
	record.DebugExport: {
		Trace: true, TotalsOnly: true, Whole: true, SharedLines: true,
		Lacks: "A debug export has no text, and usage only as one total, with no model or date and without summaries.",
	},
	record.RuntimeList: {Runtimes: true, Whole: true},
}
