package export

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/render"
)

// A transcript streams one session as Markdown. Prose is quoted and everything
// else fenced, so that nothing in a session can pass for the document's own.
type transcript struct {
	w        io.Writer // keeps its own errors
	m        render.Markdown
	zone     *time.Location
	rules    *rewrite.Rewriter
	uncut    *rewrite.Rewriter // for arguments, which are cut as one text
	removed  func(kind string)
	metadata bool // sizes stand in for every text, name and path

	started bool   // the heading is written
	name    string // as last shown
	totals  work.Totals

	withheld int64 // messages since the last that was written
	why      withdrawn.Reason
}

func newTranscript(w io.Writer, s *record.Session, rules rewrite.Options, zone *time.Location) *transcript {
	t := &transcript{w: w, zone: zone, rules: rewrite.New(s, rules), removed: rules.OnRemove, metadata: rules.Keep == rewrite.Metadata}
	rules.MaxString = 0
	t.uncut = rewrite.New(s, rules)
	return t
}

func (t *transcript) add(e *record.Entry, why withdrawn.Reason) {
	if e.Repeat {
		return
	}
	t.totals.Add(&work.Step{Entry: e})
	if why == "" {
		t.leftOut()
		t.entry(e)
	} else {
		t.withhold(e, why)
	}
	t.flush(e.Session)
}

// withhold counts e towards the notice for a run of withdrawn messages.
func (t *transcript) withhold(e *record.Entry, why withdrawn.Reason) {
	if len(e.Blocks) == 0 && e.Kind != record.Message {
		return
	}
	if why != t.why {
		t.leftOut()
	}
	t.why, t.withheld = why, t.withheld+1
}

// leftOut writes that notice, if one is due.
func (t *transcript) leftOut() {
	if t.withheld > 0 {
		t.heading("## ", "Left out", string(t.why), render.Plural(t.withheld, "message"))
		t.withheld = 0
	}
}

func (t *transcript) end(s *record.Session, closing func(analyze.Spend) string) {
	t.leftOut()
	t.m.Add("", "---")
	t.m.Paragraph(closing(t.totals.Result().Spend))
	t.flush(s)
}

// flush writes the paragraphs gathered, after the session's heading if it is still due.
func (t *transcript) flush(s *record.Session) {
	body := t.m.Take()
	if len(body) == 0 {
		return
	}
	lead := "\n"
	if !t.started {
		t.title(s)
		lead, body, t.started = "", append(t.m.Take(), body...), true
	}
	_, _ = io.WriteString(t.w, lead+strings.Join(body, "\n\n")+"\n")
}

func (t *transcript) title(s *record.Session) {
	var facts render.Facts
	facts.AddText("Session", t.rules.Text(s.ID))
	if !t.metadata {
		t.name = cmp.Or(s.Name, t.name)
		facts.AddText("Workspace", t.rules.Text(s.Cwd))
	}
	if s.Created != 0 {
		facts.AddText("Started", time.UnixMilli(s.Began()).In(t.zone).Format("2006-01-02 15:04:05 MST"))
	}
	t.m.Add("# ", cmp.Or(t.m.Text(t.rules.Text(t.name)), "Pi session"))
	t.m.Facts(facts.Items)
}

func (t *transcript) entry(e *record.Entry) {
	if e.Clears {
		t.m.Paragraph("The context was cleared.")
	}
	switch e.Kind {
	case record.Message:
		t.message(e)
	case record.ModelChange:
		t.m.Paragraph("Model: " + t.rules.Text(e.Model))
	case record.ThinkingChange:
		t.m.Paragraph("Thinking level: " + t.rules.Text(e.Thinking))
	case record.Compaction:
		t.section("## ", e, "Compaction summary")
	case record.BranchSummary:
		t.section("## ", e, "Branch summary")
	case record.ContextEdit:
		if len(e.Blocks) > 0 {
			t.section("## ", e, "Replacement of an earlier message")
		}
	case record.CustomMessage:
		if e.Role == record.User {
			t.message(e)
		} else {
			t.section("## ", e, "Extension", e.Subtype)
		}
	case record.SessionInfo:
		if name := e.Name.String(); !t.metadata && name != t.name {
			t.name = name
			if t.started && name != "" {
				t.m.Paragraph("Session name: " + t.rules.Text(name))
			}
		}
	}
}

func (t *transcript) message(e *record.Entry) {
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
		if e.CallFailed() {
			outcome = "Error"
		}
		t.section("### ", e, outcome, e.Tool)
	case record.UserBash:
		t.section("## ", e, "Shell command")
	case record.Extension:
		t.section("## ", e, "Extension", e.Subtype)
	}
}

func (t *transcript) section(level string, e *record.Entry, title string, names ...string) {
	parts := []string{title}
	for _, name := range names {
		parts = append(parts, t.rules.Text(name))
	}
	if e.Time != 0 {
		parts = append(parts, time.UnixMilli(e.Time).In(t.zone).Format(time.TimeOnly))
	}
	if e.Jump {
		parts = append(parts, "continues from an earlier point")
	}
	t.heading(level, parts...)
	code := e.Role == record.ToolResult || e.Role == record.UserBash
	for i, text := range t.rules.Across(record.Texts(e.Blocks)) {
		if text == "" || t.metadata {
			t.block(&e.Blocks[i], code)
		} else {
			t.m.Prose(render.Prose{Text: t.rules.Text(e.Typed(text)), Code: code})
		}
	}
}

func (t *transcript) heading(level string, parts ...string) {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	t.m.Add(level, t.m.Text(strings.Join(parts, " · ")))
}

func (t *transcript) block(b *record.Block, code bool) {
	switch b.Kind {
	case record.ThinkingBlock:
		t.removed("thinking")
	case record.ImageBlock:
		t.removed("image")
		t.m.Paragraph("(an image, left out)")
	case record.CallBlock:
		t.call(b)
	default:
		t.text(b.Text, code)
	}
}

func (t *transcript) call(b *record.Block) {
	if t.metadata || len(b.Args.Raw) == 0 {
		t.heading("### ", "Call", t.rules.Text(b.Tool))
		t.size(b.Args.Units)
		return
	}
	masked := t.uncut.Arguments(b.Args.Raw)
	in := b.Args.InputOf(masked)
	body, isDiff := analyze.Body(in)
	if body == "" {
		body, in.Path = masked, ""
	}
	t.heading("### ", "Call", t.rules.Text(b.Tool), t.rules.Text(in.Path))
	t.m.Prose(render.Prose{Text: t.rules.Text(body), Code: true, Diff: isDiff})
}

func (t *transcript) text(text record.Text, code bool) {
	if t.metadata {
		t.size(text.Units)
	} else {
		t.m.Prose(render.Prose{Text: t.rules.Text(text.String()), Code: code})
	}
}

func (t *transcript) size(units int) {
	if units > 0 {
		t.removed(rewrite.GoneText)
		t.m.Paragraph("(" + render.Plural(units, "character") + ", left out)")
	}
}
