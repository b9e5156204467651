package analyze

import (
	"cmp"
	"slices"

	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// ContextOptions say how to measure a context, and how much of it to list.
type ContextOptions struct {
	Counter            tokenize.Counter
	Redactor           *redact.Redactor
	Messages, Previews bool
}

// Context rebuilds what the model saw at the leaf of a Branch, in a second pass
// over the session. It keeps sizes, not text.
type Context struct {
	branch   *Branch
	counter  tokenize.Counter
	prompt   promptReplay
	messages *conversation
	calls    pairer[string]
	edits    table[int32, editedMessage] // by the Index of the target

	session  *record.Session
	leaf     record.Entry // only its id and line
	measured int64        // the size that the last usable reply reported
	// Pi's estimates: of the messages after that reply, and of all but the system's.
	since, all int64
	anyUsage   bool

	model, answered deepest
	windows         map[string]int64 // stored by pi-context-usage, by model id
}

// deepest keeps the value that is furthest along the path.
type deepest struct {
	value string
	depth int
}

func (d *deepest) offer(value string, depth int) {
	if depth > d.depth {
		*d = deepest{value, depth}
	}
}

// An editedMessage waits for both its halves: what it is, and its new content.
type editedMessage struct {
	message message
	content []record.Block
}

// NewContext returns an accumulator for the second pass.
func NewContext(b *Branch, o ContextOptions) *Context {
	c := &Context{branch: b, counter: o.Counter, messages: &conversation{ContextOptions: o}, windows: make(map[string]int64)}
	c.calls.remember = func(e *record.Entry, call *record.Block) string {
		if !b.InContext(e) {
			return ""
		}
		return call.Text.String()
	}
	return c
}

// Add measures one entry, if it is in the context.
func (c *Context) Add(e *record.Entry) {
	if e.Repeat {
		return
	}
	if e.Window != nil {
		c.windows[e.Window.ModelID] = e.Window.Tokens
	}
	call := c.calls.add(e)
	depth := c.branch.Depth(e)
	if depth == 0 {
		return
	}
	c.follow(e, depth)
	if target, ok := c.branch.replaces[int32(e.Index)]; ok {
		c.edits.at(target).content = cloneBlocks(e.Blocks)
	}
	if !c.branch.InContext(e) {
		return
	}
	c.prompt.add(c.branch, e)
	if e.Role == record.System && e.Prompt != nil && depth > c.branch.measured {
		c.since += int64(tokenize.FromUnits(e.Prompt.Units))
	}
	c.anyUsage = c.anyUsage || e.Role == record.Assistant && e.HasUsage
	m, ok := messageOf(e, depth)
	if !ok {
		return
	}
	if call != nil {
		m.subject = call.data
	}
	if _, m.edited = c.branch.replaced[int32(e.Index)]; m.edited {
		c.edits.at(int32(e.Index)).message = m
		return
	}
	c.measure(&m, e.Blocks)
}

// follow notes the model and the leaf.
func (c *Context) follow(e *record.Entry, depth int) {
	if e.Role == record.Assistant || e.Kind == record.ModelChange {
		c.model.offer(e.Model, depth)
	}
	if e.Role == record.Assistant && !e.Failed() {
		c.answered.offer(e.BilledModel, depth)
	}
	if depth == c.branch.measured {
		c.measured = e.ContextSize()
	}
	if c.branch.IsLeaf(e) {
		c.leaf = record.Entry{ID: e.ID, Line: e.Line}
	}
}

func (c *Context) measure(m *message, content []record.Block) {
	estimate := int64(tokenize.FromUnits(blocksUnits(content)))
	c.all += estimate
	if m.depth > c.branch.measured {
		c.since += estimate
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
	for _, edit := range c.edits.all {
		if edit.message.edited {
			c.measure(&edit.message, edit.content)
		}
	}
}

// Models returns the model in use, and the one that answered for it if it is a
// router. Either may be empty.
func (c *Context) Models() (inUse, behind string) {
	if c.answered.depth == c.model.depth {
		behind = c.answered.value
	}
	return cmp.Or(c.model.value, c.session.Model), behind
}

// StoredWindow is the window that the session itself records for a model, or 0.
func (c *Context) StoredWindow(model string) int64 {
	return c.windows[record.ModelID(model)]
}

// piTokens follows Pi's getContextUsage.
func (c *Context) piTokens(p prompt) *int64 {
	switch b := c.branch; {
	case b.measured < b.compaction:
		return nil
	case b.measured > b.changed:
		return new(c.measured + c.since)
	}
	return new(int64(tokenize.FromUnits(p.units())) + c.all)
}

// Result sizes each category and sets them against the limits.
func (c *Context) Result(limits ContextLimits) ContextResult {
	p := c.prompt.result()
	r := ContextResult{
		File: c.session.File, Entry: known(c.leaf.ID), Line: known(c.leaf.Line), Model: known(cmp.Or(c.model.value, c.session.Model)),
		PiTokens: c.piTokens(p), PromptRecorded: p.recorded, OnDemand: p.onDemand(), Tokenizer: c.counter.Name(),
	}
	sizes := c.sizePrompt(&r, p, limits.Categories)
	sizes[record.CategoryMessages] = c.messages.finish(&r)
	r.TokenizerFailure = known(c.counter.Failure())

	var estimate int64
	for _, category := range limits.Categories {
		switch id := category.ID; id {
		case record.CategoryUnattributed, record.CategoryFree, record.CategoryBuffer:
		default:
			size := CategorySize{ID: id, Label: category.Label}
			if id == record.CategoryMessages || p.recorded && (!p.toolsUnknown || id == record.CategorySystem) {
				size.Tokens = new(sizes[id])
			}
			r.Categories, estimate = append(r.Categories, size), estimate+sizes[id]
		}
	}
	if r.Total, r.Estimated = estimate, r.PiTokens == nil || !c.anyUsage; !r.Estimated {
		r.Total = max(estimate, *r.PiTokens)
	}
	r.Unattributed = r.Total - estimate
	r.setLimits(limits)
	return r
}

func (r *ContextResult) setLimits(limits ContextLimits) {
	if limits.AutoCompact {
		r.Buffer = new(min(limits.Reserve, cmp.Or(limits.Window, limits.Reserve)))
	}
	if r.Health = Unknown; limits.Window <= 0 {
		return
	}
	r.Window, r.WindowSource = &limits.Window, &limits.WindowSource
	r.Used = new(float64(r.Total) / float64(limits.Window))
	r.Free = new(max(limits.Window-r.Total-orZero(r.Buffer), 0))
	r.Health = contextHealth(r.Total, limits.Window)
}

func contextHealth(tokens, window int64) Level {
	switch {
	case tokens*10 >= window*9:
		return Warn
	case tokens*10 >= window*8:
		return Info
	}
	return OK
}

// sizePrompt lists the parts of the prompt in r, and returns tokens by category.
func (c *Context) sizePrompt(r *ContextResult, p prompt, categories []record.Category) map[string]int64 {
	sizes := make(map[string]int64)
	for _, section := range sizeEach(c.counter, p.allSections(), func(s record.Section) (string, string) { return s.Name, s.Text }) {
		id := record.CategorySystem
		if i := slices.IndexFunc(categories, func(c record.Category) bool { return slices.Contains(c.Sections, section.Name) }); i >= 0 {
			id = categories[i].ID
		}
		r.Sections = append(r.Sections, SectionSize{section, id})
		sizes[id] += section.Tokens
	}
	r.Tools = sizeEach(c.counter, p.tools, func(t record.ToolDecl) (string, string) { return t.Name, t.Schema })
	slices.SortStableFunc(r.Tools, func(a, b NamedSize) int { return cmp.Compare(b.Tokens, a.Tokens) })
	for _, tool := range r.Tools {
		if record.IsMCP(tool.Name) {
			sizes[record.CategoryMCP] += tool.Tokens
		} else {
			sizes[record.CategoryTools] += tool.Tokens
		}
	}
	r.Memory = sizeEach(c.counter, p.parts(record.MemorySection), func(f record.SectionPart) (string, string) {
		return relativeTo(c.session.Cwd, f.Path), f.Text
	})
	r.Skills = sizeEach(c.counter, p.parts(record.SkillsSection), func(s record.SectionPart) (string, string) { return s.Name, s.Text })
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
