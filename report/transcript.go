package report

import (
	"cmp"
	"io"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/report/render"
)

// TranscriptOptions says what a transcript holds.
type TranscriptOptions struct {
	// Text applies the export's rules to a string, and JSON to a call's
	// arguments. Without them, secrets are masked by the default policy.
	Text func(string) string
	JSON func(raw []byte) string

	Location *time.Location  // nil is UTC
	Branch   *analyze.Branch // nil is every entry
	// Across, if set, masks the secrets that are split over a message's texts.
	Across func([]string) []string
	// Metadata leaves out every text, name and path, and gives sizes instead.
	Metadata bool
	// OnRemove, if set, is told of each "thinking", "image" or "text" left out.
	OnRemove func(kind string)
}

// A Transcript streams sessions as Markdown. Prose is quoted and everything
// else fenced, so that nothing in a session can pass for the document's own.
type Transcript struct {
	o   TranscriptOptions
	w   io.Writer
	m   render.Markdown
	err error

	started bool   // the current session has its heading
	wrote   bool   // anything at all
	name    string // as last shown
	totals  analyze.Totals
}

// NewTranscript returns a transcript that writes to w, one entry at a time.
func NewTranscript(w io.Writer, o TranscriptOptions) *Transcript {
	t := &Transcript{o: o, w: w}
	t.o.Location = cmp.Or(o.Location, time.UTC)
	if o.Text == nil {
		t.o.Text = func(s string) string { return s }
	}
	if o.JSON == nil {
		t.o.JSON = func(raw []byte) string { return t.o.Text(string(raw)) }
	}
	if o.Across == nil {
		t.o.Across = func(texts []string) []string { return texts }
	}
	if o.OnRemove == nil {
		t.o.OnRemove = func(string) {}
	}
	return t
}

// Err is the first error from the writer.
func (t *Transcript) Err() error { return t.err }

// Add writes one entry.
func (t *Transcript) Add(e *record.Entry) {
	t.totals.Add(e)
	if t.err != nil || e.Repeat || t.o.Branch != nil && t.o.Branch.Depth(e) == 0 {
		return
	}
	t.entry(e)
	t.flush(e.Session)
}

// End closes a session with its spend.
func (t *Transcript) End(s *record.Session) {
	t.m.Add("", "---")
	if spend := t.totals.Result().Spend; spend.Empty() {
		t.m.Paragraph("The session records no spend.")
	} else {
		line := "Spend of the whole session: " + spendText(spend)
		if spend.Cost > 0 && spend.Unpriced > 0 {
			line += "; " + render.Tokens(spend.Unpriced).String() + " of those tokens have no price"
		}
		t.m.Paragraph(line + ".")
	}
	t.flush(s)
	t.started, t.name, t.totals = false, "", analyze.Totals{}
}

// flush writes the paragraphs gathered, after the session's heading if it is still due.
func (t *Transcript) flush(s *record.Session) {
	parts := t.m.Take()
	if len(parts) == 0 {
		return
	}
	if !t.started {
		t.started = true
		t.title(s)
		parts = append(t.m.Take(), parts...)
	}
	text := strings.Join(parts, "\n\n") + "\n"
	if t.wrote {
		text = "\n" + text
	}
	t.wrote = true
	if t.err == nil {
		_, t.err = io.WriteString(t.w, text)
	}
}

func (t *Transcript) title(s *record.Session) {
	var facts []render.Fact
	fact := func(label, value string) {
		if value != "" {
			facts = append(facts, render.Fact{Label: label, Value: []render.Cell{render.Text(value)}})
		}
	}
	fact("Session", t.o.Text(s.ID))
	if !t.o.Metadata {
		t.name = cmp.Or(s.Name, t.name)
		fact("Workspace", t.o.Text(s.Cwd))
	}
	if s.Created != 0 {
		fact("Started", time.UnixMilli(s.Created).In(t.o.Location).Format("2006-01-02 15:04:05 MST"))
	}
	t.m.Add("# ", cmp.Or(t.m.Text(t.o.Text(t.name)), "Pi session"))
	t.m.Facts(facts)
}

func (t *Transcript) entry(e *record.Entry) {
	switch e.Kind {
	case record.Message:
		t.message(e)
	case record.ModelChange:
		t.m.Paragraph("Model: " + t.o.Text(e.Model))
	case record.ThinkingChange:
		t.m.Paragraph("Thinking level: " + t.o.Text(e.Thinking))
	case record.Compaction:
		t.section("## ", e, "Compaction summary")
	case record.BranchSummary:
		t.section("## ", e, "Branch summary")
	case record.CustomMessage:
		t.section("## ", e, "Extension", e.Subtype)
	case record.SessionInfo:
		if name := e.Name.String(); !t.o.Metadata && name != t.name {
			if t.name = name; t.started && name != "" {
				t.m.Paragraph("Session name: " + t.o.Text(name))
			}
		}
	}
}

func (t *Transcript) message(e *record.Entry) {
	switch e.Role {
	case record.User:
		t.section("## ", e, "User")
	case record.Assistant:
		t.section("## ", e, "Assistant", e.Model)
		if e.Failed() {
			t.m.Paragraph("The reply stopped early: " + e.Stop + ".")
			t.text(e.Error, false)
		}
	case record.ToolResult:
		outcome := "Result"
		if e.IsError {
			outcome = "Error"
		}
		t.section("### ", e, outcome, e.Tool)
	case record.UserBash:
		t.section("## ", e, "Shell command")
	case record.Extension:
		t.section("## ", e, "Extension", e.Subtype)
	}
}

func (t *Transcript) section(level string, e *record.Entry, title string, names ...string) {
	parts := []string{title}
	for _, name := range names {
		parts = append(parts, t.o.Text(name))
	}
	if e.Time != 0 {
		parts = append(parts, time.UnixMilli(e.Time).In(t.o.Location).Format(time.TimeOnly))
	}
	if e.Jump && t.o.Branch == nil {
		parts = append(parts, "continues from an earlier point")
	}
	t.m.Add(level, t.m.Text(dotted(parts...)))
	code := e.Role == record.ToolResult || e.Role == record.UserBash
	for i, text := range t.o.Across(record.Texts(e.Blocks)) {
		if text == "" || t.o.Metadata {
			t.block(&e.Blocks[i], code)
		} else {
			t.m.Prose(render.Prose{Text: t.o.Text(text), Code: code})
		}
	}
}

func (t *Transcript) block(b *record.Block, code bool) {
	switch b.Kind {
	case record.ThinkingBlock:
		t.o.OnRemove("thinking")
	case record.ImageBlock:
		t.o.OnRemove("image")
		t.m.Paragraph("(an image, left out)")
	case record.CallBlock:
		t.m.Add("### ", t.m.Text(dotted("Call", t.o.Text(b.Tool))))
		if t.o.Metadata {
			t.size(b.Args.Units)
		} else if len(b.Args.Raw) > 0 {
			t.m.Prose(render.Prose{Text: t.o.JSON(b.Args.Raw), Code: true})
		}
	default:
		t.text(b.Text, code)
	}
}

func (t *Transcript) text(text record.Text, code bool) {
	if t.o.Metadata {
		t.size(text.Units)
	} else {
		t.m.Prose(render.Prose{Text: t.o.Text(text.String()), Code: code})
	}
}

func (t *Transcript) size(units int) {
	if units > 0 {
		t.o.OnRemove("text")
		t.m.Paragraph("(" + render.Plural(int64(units), "character") + ", left out)")
	}
}
