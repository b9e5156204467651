package window

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

// joinedChunk bounds the text held for a tokenizer. No context that a model
// accepts comes near it, so in practice the conversation is counted at once.
const joinedChunk = 8 << 20

// A message is an entry that the model sees, without its content.
type message struct {
	analyze.Origin
	session             *record.Session
	role, id, subject   string
	line, depth         int
	author              string // the model, of a reply
	edited, leads, sent bool
}

func messageOf(e *work.Step, depth int) (message, bool) {
	o, ok := branch.OriginOf(e.Entry)
	m := message{Origin: o, session: e.Session, role: string(e.Role), id: e.ID, line: e.Line, depth: depth, author: e.Model, sent: branch.Sent(e.Entry)}
	switch e.Kind {
	case record.Compaction: // the model sees it before the entries that it kept
		m.role, m.leads = "compactionSummary", true
	case record.BranchSummary:
		m.role = "branchSummary"
	case record.CustomMessage:
		m.role = cmp.Or(m.role, string(record.Extension))
	}
	return m, ok
}

// A conversation sizes the Messages category. As in pi-context-usage, all text
// is joined by newlines and counted once, and each image is a flat allowance.
type conversation struct {
	ContextOptions

	units       int // of the joined text
	joined      strings.Builder
	tokens      int64 // of the joined text counted so far
	imageTokens int64

	// weights is each kind's own size, by which the one count is shared out.
	weights analyze.Table[analyze.Origin, float64]
	largest []analyze.Item
	list    []MessageSize
}

func (c *conversation) add(m *message, content []record.Block) {
	var weight float64
	for i := range content {
		b := &content[i]
		w := c.join(b)
		weight += w
		o := m.Of(b)
		c.rank(m, content, b, int64(math.Ceil(w)))
		if o.Kind != analyze.ToolOutput {
			o.Name = ""
		}
		*c.weights.At(o) += w
	}
	if !c.Messages {
		return
	}
	row := MessageSize{Line: m.line, ID: analyze.Known(m.id), Role: m.role, Name: m.Name, Tokens: int64(math.Ceil(weight)), Edited: m.edited}
	if !m.leads {
		row.order = m.depth
	}
	if c.Previews {
		row.Preview = new(c.Redactor.Preview(previewText(c.Redactor, content), analyze.PreviewLength))
	}
	c.list = append(c.list, row)
}

// join adds a block to the conversation, and returns its own size in tokens.
func (c *conversation) join(b *record.Block) float64 {
	units := analyze.BlockUnits(b)
	if b.Kind == record.ImageBlock {
		c.imageTokens += analyze.ImageUnits / 4
	}
	if b.Kind == record.ImageBlock || units == 0 {
		return float64(units) / 4
	}
	if c.units > 0 {
		c.units += len("\n")
	}
	c.units += units
	if b.Kind == record.CallBlock {
		c.units += len(" ")
	}
	if c.Counter.Cost() == tokenize.ByLength {
		return float64(units) / 4
	}
	text := blockText(b)
	if c.joined.Len() > joinedChunk {
		c.flush()
	}
	if c.joined.Len() > 0 {
		c.joined.WriteByte('\n')
	}
	c.joined.WriteString(text)
	if c.Counter.Cost() == tokenize.External { // too slow to run for every block
		return float64(units) / 4
	}
	return float64(c.Counter.Count(text)[0])
}

func (c *conversation) flush() {
	c.tokens += int64(c.Counter.Count(c.joined.String())[0])
	c.joined.Reset()
}

func blockText(b *record.Block) string {
	switch b.Kind {
	case record.CallBlock:
		return b.Tool + " " + b.Args.String()
	case record.ImageBlock:
		return "[image]"
	}
	return b.Text.String()
}

// previewText is what a message says, with its thinking only if that is all.
func previewText(r *redact.Redactor, content []record.Block) string {
	var parts []string
	for i, text := range r.Across(record.Texts(content), nil) {
		if text != "" {
			parts = append(parts, text)
		} else if content[i].Kind != record.ThinkingBlock || len(content) == 1 {
			parts = append(parts, blockText(&content[i]))
		}
	}
	return strings.Join(parts, "\n")
}

// rank keeps the largest blocks, the earlier first among equals.
func (c *conversation) rank(m *message, content []record.Block, b *record.Block, tokens int64) {
	at := sort.Search(len(c.largest), func(i int) bool { return c.largest[i].Tokens < tokens })
	if at == analyze.LargestItems || tokens == 0 {
		return
	}
	subject := m.subject
	if b.Kind == record.CallBlock {
		subject = b.Text.String()
	} else if content[0].Kind == record.CommandBlock {
		subject = content[0].Text.String()
	}
	o := m.Of(b)
	c.largest = analyze.First(slices.Insert(c.largest, at, analyze.Item{
		Kind: o.Kind, Name: o.Name, Subject: analyze.SubjectLabel(c.Redactor, m.session.Cwd, subject), Tokens: tokens,
		Position: record.Position{File: m.session.File, Line: m.line},
	}), analyze.LargestItems)
}

// fit scales every size so that the whole is so many tokens.
func (c *conversation) fit(tokens int64) {
	by := float64(tokens) / float64(c.tokens+c.imageTokens)
	scaled := func(n int64) int64 { return int64(math.Round(float64(n) * by)) }
	c.imageTokens = scaled(c.imageTokens)
	c.tokens = tokens - c.imageTokens
	for i := range c.largest {
		c.largest[i].Tokens = scaled(c.largest[i].Tokens)
	}
	for i := range c.list {
		c.list[i].Tokens = scaled(c.list[i].Tokens)
	}
}

// finish lists the parts in r and returns the size of the whole. An estimate that
// is clearly more than the room, if that is not 0, is scaled down to it.
func (c *conversation) finish(r *ContextResult, room int64) int64 {
	c.flush()
	if c.Counter.Cost() == tokenize.ByLength {
		c.tokens = int64(tokenize.FromUnits(c.units))
	}
	const tolerance = 1.04
	if all := c.tokens + c.imageTokens; room > 0 && float64(all) > tolerance*float64(room) {
		c.fit(room)
	}
	var whole, before float64
	for o, weight := range c.weights.All {
		if o.Kind != analyze.Image {
			whole += *weight
		}
	}
	scale := float64(c.tokens) / max(whole, 0.25)
	for o, weight := range c.weights.All {
		part := PartSize{o.Kind, o.Name, c.imageTokens}
		if o.Kind != analyze.Image { // rounding the running sum makes the parts add up
			part.Tokens = int64(math.Round((before+*weight)*scale) - math.Round(before*scale))
			before += *weight
		}
		if part.Tokens > 0 {
			r.MessageParts = append(r.MessageParts, part)
		}
	}
	slices.SortStableFunc(r.MessageParts, func(a, b PartSize) int { return cmp.Compare(b.Tokens, a.Tokens) })
	slices.SortFunc(c.list, func(a, b MessageSize) int { return cmp.Compare(a.order, b.order) })
	r.Largest, r.Messages = c.largest, c.list
	return c.tokens + c.imageTokens
}
