package export

import (
	"cmp"
	"context"
	"slices"

	"piscope/analyze"
	"piscope/analyze/exported"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/safefile"
)

// A pass is one reading of the input, and the files made from it.
type pass struct {
	out       *safefile.Batch // nil writes nothing
	names     []string        // by session
	part      Range           // whole in a survey
	withdrawn *withdrawn.Set  // nil in a survey
	figures   figures
	removals  exported.Removals
	review    exported.Review
	surveyed  bool    // removals has all but the texts already
	sizes     []int64 // by session
	problems  []record.Problem
	err       error // the first failure to write
}

// stage makes the export, not yet committed. A secret may be recognisable only
// after its first appearance, so it learns them first.
func (x *Exporter) stage(ctx context.Context) (*pass, error) {
	if err := x.learn(ctx); err != nil {
		return nil, err
	}
	if err := x.checkOutput(); err != nil { // a learned secret can change a name
		return nil, err
	}
	if err := x.LearnQuotes(ctx, x.redactor); err != nil {
		return nil, err
	}
	var survey *pass
	if rules := x.rules(); rules.Keep == rewrite.Metadata { // it drops text unread, so only another pass can tell what was in it
		rules.Keep, rules.MaxString, rules.Review = rewrite.Conversation, 0, false
		var err error
		if survey, err = x.pass(nil, func(p *pass) error { return x.rewrite(ctx, p, rules) }); err != nil {
			return nil, err
		}
	}
	return x.pass(x.destination(), func(p *pass) (err error) {
		p.withdrawn = x.withdrawn
		p.part = x.o.Range
		if survey != nil {
			p.removals, p.surveyed = survey.removals, true
		}
		if x.o.As == Markdown {
			p.problems, err = x.scan(ctx, x.sessions, p.part.cut(&p.figures, &transcriber{x: x, pass: p})...)
			return err
		}
		return x.rewrite(ctx, p, x.rules())
	})
}

func (p *pass) remove(r exported.RemovalAt) {
	if r.Kind == rewrite.LeftRandom {
		p.review.Add(r.Position)
	} else if !p.surveyed || r.Kind == rewrite.GoneText {
		p.removals.Add(r)
	}
}

// pass runs fill, and leaves nothing behind if that fails.
func (x *Exporter) pass(out *safefile.Batch, fill func(*pass) error) (*pass, error) {
	p := &pass{out: out, removals: exported.Removals{Locate: x.o.DryRun}}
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
func (x *Exporter) destination() *safefile.Batch {
	if x.o.DryRun {
		return nil
	}
	dir, _ := x.place()
	return safefile.NewBatch(dir, x.o.Files)
}

func (p *pass) writing() bool { return p.out != nil && p.err == nil }

// abort removes whatever was not committed.
func (p *pass) abort() {
	if p.out != nil {
		p.out.Abort()
	}
}

// begin starts the next file.
func (p *pass) begin() {
	if p.writing() {
		p.err = p.out.Create(p.names[len(p.sizes)])
	}
	p.sizes = append(p.sizes, 0)
}

// Write adds to the current file.
func (p *pass) Write(data []byte) (int, error) {
	p.sizes[len(p.sizes)-1] += int64(len(data))
	if p.writing() {
		_, p.err = p.out.Write(data)
	}
	return len(data), p.err
}

// end finishes the current file.
func (p *pass) end() {
	if p.writing() {
		p.err = p.out.Flush()
	}
}

func removalAt(s *record.Session, line int, kind string) exported.RemovalAt {
	secrets := []redact.Kind{
		redact.PrivateKey, redact.VendorToken, redact.JWT, redact.Header, redact.Cookie,
		redact.URLCredential, redact.URLParameter, redact.Option, redact.Assignment, redact.Literal, redact.Stored, redact.RandomString,
	}
	return exported.RemovalAt{
		Position: record.Position{File: s.File, Line: line},
		Removal:  exported.Removal{Kind: kind, Secret: slices.Contains(secrets, redact.Kind(kind)), Count: 1},
	}
}

// A transcriber gives each session a transcript of its own.
type transcriber struct {
	x          *Exporter
	pass       *pass
	transcript *transcript // nil between sessions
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
	rules.Unquote = t.pass.withdrawn.Quotes(s).Remove
	t.transcript = newTranscript(t.pass, s, rules, t.x.o.Zone)
}

func (t *transcriber) Add(e *record.Entry) {
	t.start(e.Session)
	t.line = e.Line
	why := t.pass.withdrawn.Reason(e)
	if why != "" {
		t.pass.remove(removalAt(e.Session, e.Line, string(why)))
	}
	t.transcript.add(e, why)
}

func (t *transcriber) End(s *record.Session) {
	t.start(s)
	t.transcript.end(s, func(spend analyze.Spend) string { return t.x.o.Closing(spend, !t.x.o.Range.whole()) })
	t.transcript = nil
	t.pass.end()
}
