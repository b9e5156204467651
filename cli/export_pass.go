package cli

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/internal/export"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/safefile"
	"piscope/report"
)

// An exportPass is one reading of the input, written to a destination.
type exportPass struct {
	out      destination
	figures  analyze.ExportFigures
	removals analyze.Removals
	surveyed bool // removals has all but the texts already
	secrets  map[string]struct{}
	sizes    []int64 // by session
	problems []record.Problem
	err      error // the first failure to write
}

// write makes the export, not yet committed. A secret may be recognisable only
// after its first appearance, so the first pass also learns; its output stands
// if there was nothing to learn.
func (x *exporter) write(o safefile.Options) (*exportPass, error) {
	rules, out := x.rules(), destination(nowhere{})
	// Only the conversation as JSONL looks at every string of the input.
	reusable := x.kind() == asJSONL && rules.Keep == export.Conversation
	if rules.Keep = export.Conversation; reusable {
		out = x.destination(o)
	} else {
		rules.MaxString = 0
	}
	first, err := x.pass(out, func(p *exportPass) error { return x.rewrite(p, rules) })
	if err != nil {
		return nil, err
	}
	if err = x.learn(first.secrets); err == nil && reusable && x.learned == 0 {
		return first, nil
	}
	if out.abort(); err != nil {
		return nil, err
	}
	if err := x.checkOutput(o); err != nil { // a learned secret can change a name
		return nil, err
	}
	return x.pass(x.destination(o), func(p *exportPass) error {
		if x.rules().Keep == export.Metadata { // it drops text unread, so only the first pass saw what was in it
			p.removals, p.surveyed = first.removals, true
		}
		if x.kind() == asMarkdown {
			return x.transcribe(p)
		}
		return x.rewrite(p, x.rules())
	})
}

func (p *exportPass) remove(r analyze.RemovalAt) {
	if !p.surveyed || r.Kind == export.GoneText {
		p.removals.Add(r)
	}
}

// pass runs fill, and leaves nothing behind if that fails.
func (x *exporter) pass(out destination, fill func(*exportPass) error) (*exportPass, error) {
	p := &exportPass{out: out, secrets: map[string]struct{}{}, removals: analyze.Removals{Locate: x.DryRun}}
	if err := cmp.Or(fill(p), p.err); err != nil {
		out.abort()
		return nil, err
	}
	return p, nil
}

// begin starts the next file.
func (p *exportPass) begin() {
	if p.sizes = append(p.sizes, 0); p.err == nil {
		p.err = p.out.begin()
	}
}

// Write adds to the current file.
func (p *exportPass) Write(data []byte) (int, error) {
	if p.err == nil {
		p.sizes[len(p.sizes)-1] += int64(len(data))
		_, p.err = p.out.Write(data)
	}
	return len(data), p.err
}

// end finishes the current file.
func (p *exportPass) end() {
	if p.err == nil {
		p.err = p.out.end()
	}
}

func removalAt(s *record.Session, line int, kind string) analyze.RemovalAt {
	secrets := []redact.Kind{
		redact.PrivateKey, redact.VendorToken, redact.JWT, redact.Header, redact.Cookie,
		redact.URLCredential, redact.URLParameter, redact.Option, redact.Assignment, redact.Literal,
	}
	return analyze.RemovalAt{
		Position: record.Position{File: s.File, Line: line},
		Removal:  analyze.Removal{Kind: kind, Secret: slices.Contains(secrets, redact.Kind(kind)), Count: 1},
	}
}

// transcribe writes each session as Markdown.
func (x *exporter) transcribe(p *exportPass) (err error) {
	p.problems, err = x.scan(x.sessions, &p.figures, &transcriber{x: x, pass: p})
	return err
}

// A transcriber gives each session a transcript of its own.
type transcriber struct {
	x          *exporter
	pass       *exportPass
	transcript *report.Transcript // nil between sessions
	line       int
}

func (t *transcriber) start(s *record.Session) {
	if t.transcript != nil {
		return
	}
	t.pass.begin()
	t.line = s.HeaderLine
	rules := t.x.rules()
	rules.OnRemove = func(kind string) { t.pass.remove(removalAt(s, t.line, kind)) }
	rewriter := export.NewRewriter(s, rules)
	rules.MaxString = 0 // arguments are cut as one text
	uncut := export.NewRewriter(s, rules)
	arguments := func(raw []byte) string { return rewriter.Text(uncut.Arguments(raw)) }
	t.transcript = report.NewTranscript(t.pass, report.TranscriptOptions{
		Text: rewriter.Text, JSON: arguments, Across: rewriter.Across,
		Location: t.x.app.zone, Metadata: rules.Keep == export.Metadata, OnRemove: rules.OnRemove,
	})
}

func (t *transcriber) Add(e *record.Entry) {
	if t.start(e.Session); !e.Repeat {
		t.line = e.Line
		t.transcript.Add(e)
	}
}

func (t *transcriber) End(s *record.Session) {
	t.start(s)
	t.transcript.End(s)
	t.transcript = nil
	t.pass.end()
}
