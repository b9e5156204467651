package window

import (
	"cmp"
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// ContextOptions say how to measure a context, and how much of it to list.
type ContextOptions struct {
	Counter            tokenize.Counter
	Redactor           *redact.Redactor
	Messages, Previews bool
	// Pruned may be nil. Gone has the Index of each of its results.
	Pruned *Pruned
	Gone   map[int32]bool
}

// Context rebuilds what the model saw at the leaf of a Branch, in a second pass
// over the session. It keeps sizes, not text.
type Context struct {
	branch   *branch.Branch
	counter  tokenize.Counter
	messages *conversation
	edits    analyze.Table[int32, editedMessage] // by the Index of the target

	session  *record.Session
	leaf     record.Entry // only its id and line
	measured int64        // the size that the last usable reply reported
	// Pi's estimates: of the messages after that reply, and of all but the system's.
	since, all int64
	anyUsage   bool
	// outputOnly is set if a reply counted its output and not its prompt.
	outputOnly bool
}

// An editedMessage waits for both its halves: what it is, and its new content.
type editedMessage struct {
	message message
	content []record.Block
}

// NewContext returns an accumulator for the second pass.
func NewContext(b *branch.Branch, o ContextOptions) *Context {
	return &Context{branch: b, counter: o.Counter, messages: &conversation{ContextOptions: o}}
}

// Needs asks for calls.
func (*Context) Needs() work.Parts { return work.Calls }

// Add measures one entry, if it is in the context.
func (c *Context) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	depth := c.branch.Depth(e.Entry)
	if depth == 0 {
		return
	}
	if depth == c.branch.Measured {
		c.measured = e.ContextSize()
	}
	if c.branch.IsLeaf(e.Entry) {
		c.leaf = record.Entry{ID: e.ID, Line: e.Line}
	}
	if c.branch.Replaces(e.Entry) {
		c.edits.At(e.Target).content = cloneBlocks(e.Blocks)
	}
	if !c.branch.InContext(e.Entry) {
		return
	}
	if e.Role == record.System && e.Prompt != nil && depth > c.branch.Measured {
		c.since += int64(tokenize.FromUnits(e.Prompt.Units))
	}
	c.anyUsage = c.anyUsage || e.ContextSize() > 0
	c.outputOnly = c.outputOnly || e.Unmeasured() && e.Usage.Output > 0
	m, ok := messageOf(e, depth)
	if !ok {
		return
	}
	m.subject = e.Call.Subject()
	m.sent = m.sent && !c.messages.Gone[int32(e.Index)]
	m.edited = c.branch.Edited(e.Entry)
	if m.edited {
		c.edits.At(int32(e.Index)).message = m
		return
	}
	c.measure(&m, e.Blocks)
}

// measure adds a message to Pi's estimate, and what Pi sends of it to the categories.
func (c *Context) measure(m *message, content []record.Block) {
	estimate := int64(tokenize.FromUnits(analyze.BlocksUnits(content)))
	c.all += estimate
	if m.depth > c.branch.Measured {
		c.since += estimate
	}
	if !m.sent {
		return
	}
	withheld := func(b record.Block) bool {
		return !branch.AudienceOf(m.Of(&b).Kind, m.author).Includes(c.branch.Setting.Model)
	}
	if slices.ContainsFunc(content, withheld) {
		content = slices.DeleteFunc(slices.Clone(content), withheld)
	}
	c.messages.add(m, content)
}

func cloneBlocks(blocks []record.Block) []record.Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		b := &blocks[i]
		b.Text.Raw, b.Args.Raw = slices.Clone(b.Text.Raw), slices.Clone(b.Args.Raw)
	}
	return blocks
}

// End measures the messages that were edited.
func (c *Context) End(s *record.Session) {
	c.session = s
	for _, edit := range c.edits.All {
		if edit.message.edited {
			c.measure(&edit.message, edit.content)
		}
	}
}

// piTokens follows Pi's getContextUsage.
func (c *Context) piTokens(p branch.Prompt) *int64 {
	switch b := c.branch; {
	case b.Measured < b.Compaction, b.Measured == 0 && c.outputOnly:
		return nil
	case b.Measured > b.Changed:
		return new(c.measured + c.since)
	}
	return new(int64(tokenize.FromUnits(p.Units())) + c.all)
}

// Result sizes each category and sets them against the limits.
func (c *Context) Result(limits ContextLimits) ContextResult {
	p := c.branch.Prompt.Prompt()
	r := ContextResult{
		File: c.session.File, Entry: analyze.Known(c.leaf.ID), Line: analyze.Known(c.leaf.Line), Model: analyze.Known(c.branch.Setting.Model),
		PiTokens: c.piTokens(p), PromptRecorded: p.Recorded, OnDemand: p.OnDemand(), Pruned: c.messages.Pruned,
	}
	sizes := c.sizePrompt(&r, p, limits.Categories)
	sizes[record.CategoryMessages] = c.messages.finish(&r, c.room(&r, sizes))
	r.Tokenizer, r.TokenizerFailure = c.counter.Name(), analyze.Known(c.counter.Failure())

	var estimate int64
	for _, category := range limits.Categories {
		switch id := category.ID; id {
		case record.CategoryUnattributed, record.CategoryFree, record.CategoryBuffer:
		default:
			size := CategorySize{ID: id, Label: category.Label}
			promptTells := p.Recorded && (!p.ToolsUnknown || id == record.CategorySystem)
			if id == record.CategoryMessages || promptTells {
				size.Tokens = new(sizes[id])
			}
			r.Categories, estimate = append(r.Categories, size), estimate+sizes[id]
		}
	}
	r.Total, r.Estimated = estimate, r.PiTokens == nil || !c.anyUsage
	if !r.Estimated {
		r.Total = max(estimate, *r.PiTokens)
	}
	r.Unattributed = r.Total - estimate
	r.setLimits(limits)
	return r
}

// room is the tokens that the measured size leaves for messages beside the prompt, or 0 if that is unknown.
func (c *Context) room(r *ContextResult, prompt map[string]int64) int64 {
	if r.PiTokens == nil || c.branch.Measured <= c.branch.Changed {
		return 0
	}
	room := *r.PiTokens
	for _, tokens := range prompt {
		room -= tokens
	}
	return max(room, 0)
}

func (r *ContextResult) setLimits(limits ContextLimits) {
	if limits.AutoCompact {
		r.Buffer = new(min(limits.Reserve, cmp.Or(limits.Window, limits.Reserve)))
	}
	r.Health = analyze.Unknown
	if limits.Window <= 0 {
		return
	}
	r.Window, r.WindowSource = &limits.Window, &limits.WindowSource
	r.Used = new(float64(r.Total) / float64(limits.Window))
	r.Free = new(max(limits.Window-r.Total-analyze.OrZero(r.Buffer), 0))
	r.Health = Health(r.Total, limits.Window, limits.WindowSource)
}

// Health rates how full a window is. One that is known only from what was sent may be any larger.
func Health(tokens, window int64, source string) analyze.Level {
	switch {
	case tokens*10 < window*8:
		return analyze.OK
	case source == analyze.WindowFromRequests:
		return analyze.Unknown
	case tokens*10 < window*9:
		return analyze.Info
	}
	return analyze.Warn
}

// sizePrompt lists the parts of the prompt in r, and returns tokens by category.
func (c *Context) sizePrompt(r *ContextResult, p branch.Prompt, categories []record.Category) map[string]int64 {
	sizes := make(map[string]int64)
	sections := p.AllSections()
	for n, section := range sizeEach(c.counter, sections, func(s record.Section) (string, string) { return s.Name, s.Text }) {
		id := record.CategorySystem
		if i := slices.IndexFunc(categories, func(c record.Category) bool { return slices.Contains(c.Sections, section.Name) }); i >= 0 {
			id = categories[i].ID
		}
		size := SectionSize{NamedSize: section, Category: id}
		if s := sections[n]; s.ServerUnits > 0 {
			size.ServerTokens = section.Tokens * int64(s.ServerUnits) / int64(s.Units)
		}
		r.Sections = append(r.Sections, size)
		sizes[id] += section.Tokens
	}
	for i, tool := range sizeEach(c.counter, p.Tools, func(t record.ToolDecl) (string, string) { return t.Name, t.Schema }) {
		r.Tools = append(r.Tools, ToolSize{tool, p.Sends(tool.Name), p.Tools[i].IsMCP()})
		switch {
		case !p.Sends(tool.Name):
		case p.Tools[i].IsMCP():
			sizes[record.CategoryMCP] += tool.Tokens
		default:
			sizes[record.CategoryTools] += tool.Tokens
		}
	}
	slices.SortStableFunc(r.Tools, func(a, b ToolSize) int { return cmp.Compare(b.Tokens, a.Tokens) })
	r.Memory = sizeEach(c.counter, p.Parts(record.MemorySection), func(f record.SectionPart) (string, string) {
		return analyze.RelativeTo(c.session.Cwd, f.Path), f.Text
	})
	r.Skills = sizeEach(c.counter, p.Parts(record.SkillsSection), func(s record.SectionPart) (string, string) { return s.Name, s.Text })
	return sizes
}

// sizeEach counts a list in one call, so that an external counter can overlap its runs.
func sizeEach[T any](counter tokenize.Counter, list []T, read func(T) (name, text string)) []NamedSize {
	sizes, texts := make([]NamedSize, len(list)), make([]string, len(list))
	for i, v := range list {
		sizes[i].Name, texts[i] = read(v)
	}
	for i, n := range counter.Count(texts...) {
		sizes[i].Tokens = int64(n)
	}
	return sizes
}
