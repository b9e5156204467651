package turns

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/tokenize"
)

// steps lays out an entry that answers no call among the steps. The first step carries its spend.
func (r *Reader) steps(e *work.Step) []*Step {
	s := &Step{Line: e.Line, Jump: e.Jump, Abandoned: r.isAbandoned(e) && !r.turn().Abandoned, Spend: analyze.Known(e.Spend())}
	if e.Role != record.ToolResult {
		s.Agents = agentsOf(e)
	}
	folds := r.foldsAt(e)
	switch {
	case e.Role == record.User:
		text := r.joined(e.Blocks)
		if folds != (Folds{}) { // a skill's own text is folded away
			text = e.Typed(text)
		}
		s.Kind, s.Content = Prompt, sizeOf(e.Blocks)
		s.Text = r.text(text, folds.Prose)
	case e.Role == record.Assistant:
		s.Kind, s.Name, s.Context = Reply, e.Model, e.ContextSize()
		if s.Context > 0 {
			s.Growth = s.Context - e.Past.Measure.Tokens
		}
		return append([]*Step{s}, r.replyParts(e)...)
	case e.Role == record.ToolResult: // its call is not in the file
		s.Kind, s.Name, s.Spend, s.Result = Call, e.Tool, nil, r.outcome(e)
	case e.Role == record.UserBash && len(e.Blocks) > 0:
		s.Kind, s.Content = Command, r.content(e.Blocks[:1], folds.Arguments)
		s.Result = &Outcome{Line: e.Line, Hidden: e.Verdict.IsHidden(), Content: r.content(e.Blocks[1:], folds.Output)}
	case e.Role == record.Extension, e.Kind == record.CustomMessage:
		s.Kind, s.Name, s.Content = Extension, e.Subtype, r.content(e.Blocks, folds.Aside)
	case e.Kind == record.Compaction:
		s.Kind, s.Content = Compaction, r.content(e.Blocks, folds.Aside)
	case e.Kind == record.BranchSummary:
		s.Kind, s.Content = BranchSummary, r.content(e.Blocks, folds.Aside)
	case e.Kind == record.ContextEdit:
		s.Kind, s.Content = Edit, r.content(e.Blocks, folds.Aside)
	case e.Kind == record.ModelChange:
		s.Kind, s.Name, s.Subject = Setting, "model", e.Model
	case e.Kind == record.ThinkingChange:
		s.Kind, s.Name, s.Subject = Setting, "thinking", e.Thinking
	case e.Prompt != nil:
		s.Kind, s.Size = PromptChange, int64(tokenize.FromUnits(e.Prompt.Units))
		if r.isPlace(e) || r.Sharing != nil {
			s.Text = r.text(promptText(e.Prompt), folds.Aside)
		}
	case r.isPlace(e):
		s.Kind, s.Name = Other, cmp.Or(e.Subtype, string(e.Kind))
		raw, mask := e.Raw, r.Redactor.Payload
		if e.Event != nil { // its line may be Markdown
			s.Name, raw = e.Event.Type, e.Event.Payload
			if e.Event.Unfinished(e.Session.Traits) {
				mask = r.Redactor.UnfinishedPayload
			}
		}
		s.Text = r.text(spread(string(mask(raw))), folds.Aside)
	case s.Spend != nil && e.Retro != nil:
		s.Kind, s.Name, s.Subject = Other, "retrospective", analyze.OrZero(e.Retro.Label)
	case s.Spend != nil || len(s.Agents) > 0:
		s.Kind, s.Name = Other, cmp.Or(e.Subtype, string(e.Kind))
	default:
		return nil
	}
	return []*Step{s}
}

// foldsAt folds nothing of the entry that was asked for.
func (r *Reader) foldsAt(e *work.Step) Folds {
	if r.isPlace(e) {
		return Folds{}
	}
	return analyze.OrZero(r.Folds)
}

func (r *Reader) replyParts(e *work.Step) (parts []*Step) {
	folds, calls := r.foldsAt(e), 0
	texts := r.texts(e.Blocks)
	for i := range e.Blocks {
		b := &e.Blocks[i]
		s := &Step{Kind: ReplyText, Line: e.Line, Content: sizeOf(e.Blocks[i : i+1])}
		switch {
		case b.Kind == record.CallBlock:
			r.describeCall(s, b, e.Session.Cwd, folds.Arguments)
			r.calls[&e.Calls[calls]].step = s
			calls++
		case s.Size == 0:
			continue
		case b.Kind == record.ThinkingBlock && r.Sharing != nil:
			s.Kind = Thinking
		case b.Kind == record.ThinkingBlock:
			s.Kind, s.Text = Thinking, r.text(texts[i], folds.Aside)
		default:
			s.Text = r.text(texts[i], folds.Prose)
		}
		parts = append(parts, s)
	}
	if e.Failed() {
		parts = append(parts, &Step{Kind: Failure, Line: e.Line, Name: e.Stop, Content: Content{Text: r.text(e.Error.String(), folds.Failure)}})
	}
	return parts
}

func (r *Reader) describeCall(s *Step, b *record.Block, workspace string, fold Fold) {
	s.Kind, s.Name = Call, b.Tool
	if r.Folds == nil {
		s.Subject = analyze.OnlyPath(analyze.SubjectLabel(r.Redactor, workspace, b.Text.String()))
		return
	}
	if len(b.Args.Raw) == 0 {
		return
	}
	raw := b.Args.Raw
	if r.Sharing != nil {
		raw, workspace = []byte(r.Sharing.Arguments(raw)), r.Sharing.Text(workspace)
	}
	masked := string(r.Redactor.JSON(raw))
	in := b.Args.InputOf(masked)
	body, isDiff := analyze.Body(in)
	switch {
	case body != "":
		s.Subject, s.Diff, s.Text = analyze.RelativeTo(workspace, in.Path), isDiff, r.text(body, fold)
	case strings.HasPrefix(masked, "{") && len(masked) <= 2*analyze.SubjectLength:
		s.Subject = inlineArguments(in, workspace)
	default:
		s.Text = r.text(spread(masked), fold)
	}
}

// spread indents JSON for reading, with each short list on one line.
func spread(json string) string {
	if record.TooDeepToIndent(json) {
		return record.Indent(json)
	}
	return gjson.Get(json, "@pretty").Raw
}

// inlineArguments puts arguments on one line, as "src/a.go limit=20".
func inlineArguments(in record.Input, workspace string) string {
	var words []string
	if in.Path != "" {
		words = append(words, analyze.RelativeTo(workspace, in.Path))
	}
	for _, a := range in.Others {
		words = append(words, a.Name+"="+a.JSON)
	}
	return strings.Join(words, " ")
}

func (r *Reader) outcome(e *work.Step) *Outcome {
	fold := r.foldsAt(e).Output
	if e.CallFailed() || e.Verdict.IsHidden() {
		fold = r.foldsAt(e).Failure
	}
	o := &Outcome{Line: e.Line, Failed: e.CallFailed(), Hidden: e.Verdict.IsHidden(), Content: r.content(e.Blocks, fold), Spend: analyze.Known(e.Spend()), Agents: agentsOf(e)}
	if e.Timed {
		o.Duration = new(e.Duration)
	}
	for _, n := range analyze.OrZero(e.Nested).Calls {
		o.Nested = append(o.Nested, NestedCall{Tool: n.Tool, Status: n.Status, ID: n.ID, Error: r.text(n.Error, r.foldsAt(e).Failure)})
	}
	return o
}

func sizeOf(blocks []record.Block) Content {
	c := Content{Size: int64(tokenize.FromUnits(analyze.BlocksUnits(blocks)))}
	for i := range blocks {
		if blocks[i].Kind == record.ImageBlock {
			c.Images++
		}
	}
	return c
}

func (r *Reader) content(blocks []record.Block, fold Fold) Content {
	c := sizeOf(blocks)
	c.Text = r.text(r.joined(blocks), fold)
	return c
}

// texts has an item for each block: what it says, with any secret that two of
// them share masked. They are empty unless text was asked for.
func (r *Reader) texts(blocks []record.Block) []string {
	if r.Folds == nil {
		return make([]string, len(blocks))
	}
	return r.Redactor.Across(record.Said(blocks), nil)
}

func (r *Reader) joined(blocks []record.Block) string {
	texts := r.texts(blocks)
	for i := range blocks {
		if blocks[i].Kind == record.ThinkingBlock && r.Sharing != nil { // as in the replacement of a context edit
			texts[i] = ""
		}
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

// text masks before it folds, since a part of a secret cannot be recognised.
func (r *Reader) text(text string, fold Fold) *Text {
	if r.Folds == nil {
		return nil
	}
	text = Trim(r.masked(text))
	switch {
	case text == "":
		return nil
	case r.Budget > 0:
		return r.kept.add(text, fold, r.Budget)
	}
	return new(fold.cut(Text{Start: text}, extentOf(text)))
}

func (r *Reader) masked(text string) string {
	if r.Sharing == nil {
		return r.Redactor.String(text)
	}
	if text = r.Sharing.Text(text); strings.Contains(text, "\x1b") { // a fold could cut a colour code in two
		text = r.Sharing.Text(record.Seen(text).Text)
	}
	return text
}

// promptText is what a system message adds to the prompt, and the tools that it changes.
func promptText(p *record.PromptChange) string {
	parts := []string{p.Content}
	for _, section := range p.Sections {
		if section.Deleted {
			parts = append(parts, "["+section.Name+": removed]")
		} else {
			parts = append(parts, "["+section.Name+"]\n"+section.Text)
		}
	}
	for _, name := range p.ToolsRemoved {
		parts = append(parts, "[tool "+name+": removed]")
	}
	for _, tool := range p.ToolsAdded {
		parts = append(parts, "[tool "+tool.Name+"]\n"+tool.Description)
	}
	return strings.Join(parts, "\n\n")
}
