package carry

import (
	"cmp"
	"math"
	"slices"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// Layers names the parts of a ContextPoint, from the bottom of a chart up.
var Layers = []string{"Prompt and tools", "User and summaries", "Replies and thinking", "Tool calls", "Tool results", "Unattributed"}

func layerOf(kind analyze.ItemKind) int {
	switch kind {
	case analyze.PromptText, analyze.ToolSchema, analyze.MCPSchema, analyze.MemoryFile, analyze.Skill:
		return 0
	case analyze.ReplyText, analyze.Thinking:
		return 2
	case analyze.CallArguments:
		return 3
	case analyze.ToolOutput, analyze.Image:
		return 4
	case analyze.Unattributed:
		return 5
	}
	return 1
}

// A ContextPoint is what one request carried. Tokens is measured, and its split
// into Layers an estimate.
type ContextPoint struct {
	Request int     `json:"request"` // counted from 1 along the branch
	Line    int     `json:"line"`
	Time    *int64  `json:"timestamp"`
	Model   string  `json:"model"`
	Tokens  int64   `json:"tokens"`
	Layers  []int64 `json:"layers"`
	// Filtered is set on a request that the filters leave out. It is never one of the largest steps.
	Filtered bool `json:"filtered,omitempty"`
	// Compaction is the line of a compaction since the request before, or 0.
	Compaction int `json:"compaction,omitempty"`
	// Change is from the request before, whether or not that one is a point.
	Change int64 `json:"change"`
	// Added is the largest of the pieces that are new since the request before, and
	// Smaller counts the others. What Change has beyond them left the context or was resized.
	Added         []Addition `json:"added"`
	Smaller       int        `json:"smaller,omitempty"`
	SmallerTokens int64      `json:"smallerTokens,omitempty"`
}

// An Addition is a piece of content that a request was the first on its branch to carry.
type Addition struct {
	Title  string `json:"title"`
	Line   int    `json:"line"`
	Tokens int64  `json:"tokens"`
}

const (
	samples       = 1000 // about as many as a chart can draw
	largestRises  = 10   // which are points whatever the sample
	mostAdditions = 12
)

// Composition samples the context along a branch. It must follow, among the
// consumers, the one that feeds the Attribution whose sizes it reads.
type Composition struct {
	Points []ContextPoint
	// Elsewhere counts the requests on other branches.
	Elsewhere int

	title       func(analyze.Item) string
	branch      *branch.Branch
	attribution *Attribution
	requests    int
	next        int     // the depth of the next sample
	rises       []int64 // the largest so far, ascending
}

// NewComposition returns an accumulator for the second pass over a session. title words an addition.
func NewComposition(b *branch.Branch, a *Attribution, title func(analyze.Item) string) *Composition {
	return &Composition{branch: b, attribution: a, title: title, rises: make([]int64, largestRises)}
}

// Needs asks for the request before each.
func (*Composition) Needs() work.Parts { return work.Pasts }

// Add takes a sample if e is a request and one is due. A sample walks the whole
// context, so a long session gets no more than a chart can draw.
func (c *Composition) Add(e *work.Step) {
	depth, tokens, before := c.branch.Depth(e.Entry), e.Usage.Sent(), e.Past.Request
	if !e.SentContext() || e.Repeat {
		return
	}
	if depth == 0 {
		c.Elsewhere++
		return
	}
	c.requests++
	change := tokens - before.Tokens
	large := c.requests > 1 && !e.Filtered && change > c.rises[0]
	if large {
		c.rises[0] = change
		slices.Sort(c.rises)
	}
	if large || depth >= c.next || before.Compaction > 0 || depth >= c.branch.Measured {
		p := ContextPoint{
			Request: c.requests, Line: e.Line, Time: analyze.Known(e.Time), Model: e.Model, Tokens: tokens,
			Layers: c.attribution.layers(), Compaction: int(before.Compaction), Change: change, Filtered: e.Filtered,
		}
		c.listAdded(&p, before.Line, e.Session)
		c.Points, c.next = append(c.Points, p), depth+c.branch.Leaf/samples
	}
}

// listAdded finds what the latest request carried from the line of the request before
// onwards: that request's reply is new, but the growth that it left unexplained is not.
func (c *Composition) listAdded(p *ContextPoint, from int32, s *record.Session) {
	a := c.attribution
	if a.Untraced {
		return
	}
	type addition struct {
		*piece
		tokens int64
	}
	var added []addition
	for piece, tokens := range a.inContext {
		if piece.pruned {
			continue
		}
		if piece.line > from || piece.line == from && a.sources[piece.source].Kind != analyze.Unattributed {
			added = append(added, addition{piece, int64(math.Round(tokens))})
		}
	}
	slices.SortStableFunc(added, func(x, y addition) int { return cmp.Compare(y.tokens, x.tokens) })
	for i, next := range added {
		if i >= mostAdditions {
			p.Smaller, p.SmallerTokens = p.Smaller+1, p.SmallerTokens+next.tokens
			continue
		}
		p.Added = append(p.Added, Addition{c.title(a.item(s, next.piece, next.tokens)), int(next.line), next.tokens})
	}
}

// End does nothing: a Composition is for one session.
func (c *Composition) End(*record.Session) {}

// layers splits the latest request.
func (a *Attribution) layers() []int64 {
	sums := make([]float64, len(Layers))
	for piece, tokens := range a.inContext {
		sums[layerOf(a.sources[piece.source].Kind)] += tokens
	}
	layers := make([]int64, len(sums))
	for i, sum := range sums {
		layers[i] = int64(math.Round(sum))
	}
	return layers
}

// inContext yields each piece of the latest request, and its tokens.
func (a *Attribution) inContext(yield func(*piece, float64) bool) {
	for _, stack := range []*stack{&a.context.prompt, &a.context.messages} {
		for i, slot := range stack.slots[:stack.sized] {
			if !yield(slot.piece, (slot.end-stack.start(i))*a.context.scale) {
				return
			}
		}
	}
}
