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

// An exportPass is one reading of the input, and the files made from it.
type exportPass struct {
	out      *safefile.Batch // nil writes nothing
	names    []string        // by session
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
	rules := x.rules()
	var out *safefile.Batch
	// Only the conversation as JSONL looks at every string of the input.
	reusable := x.kind() == asJSONL && rules.Keep == export.Conversation
	rules.Keep = export.Conversation
	if reusable {
		out = x.destination(o)
	} else {
		rules.MaxString = 0
	}
	first, err := x.pass(out, func(p *exportPass) error { return x.rewrite(p, rules) })
	if err != nil {
		return nil, err
	}
	err = x.learn(first.secrets)
	if err == nil && reusable && x.learned == 0 {
		return first, nil
	}
	first.abort()
	if err != nil {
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
func (x *exporter) pass(out *safefile.Batch, fill func(*exportPass) error) (*exportPass, error) {
	p := &exportPass{out: out, secrets: map[string]struct{}{}, removals: analyze.Removals{Locate: x.DryRun}}
	if out != nil {
		_, p.names = x.place()
	}
	err := fill(p)
	if err := cmp.Or(err, p.err); err != nil {
		p.abort()
		return nil, err
	}
	return p, nil
}

// destination is nil in a dry run.
func (x *exporter) destination(o safefile.Options) *safefile.Batch {
	if x.DryRun {
		return nil
	}
	dir, _ := x.place()
	return safefile.NewBatch(dir, o)
}

func (p *exportPass) writing() bool { return p.out != nil && p.err == nil }

// abort removes whatever was not committed.
func (p *exportPass) abort() {
	if p.out != nil {
		p.out.Abort()
	}
}

// begin starts the next file.
func (p *exportPass) begin() {
	if p.writing() {
		p.err = p.out.Create(p.names[len(p.sizes)])
	}
	p.sizes = append(p.sizes, 0)
}

// Write adds to the current file.
func (p *exportPass) Write(data []byte) (int, error) {
	p.sizes[len(p.sizes)-1] += int64(len(data))
	if p.writing() {
		_, p.err = p.out.Write(data)
	}
	return len(data), p.err
}

// end finishes the current file.
func (p *exportPass) end() {
	if p.writing() {
		p.err = p.out.Flush()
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
	t.start(e.Session)
	if !e.Repeat {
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
