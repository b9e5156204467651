package carry

import (
	"math"

	"piscope/analyze"
	"piscope/analyze/branch"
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
	// Compacted is set on the first request after a compaction.
	Compacted bool `json:"compacted"`
}

// Composition samples the context along a branch. It must follow, among the
// consumers, the one that feeds the Attribution whose sizes it reads.
type Composition struct {
	Points []ContextPoint

	branch      *branch.Branch
	attribution *Attribution
	requests    int
	next        int // the depth of the next sample
	compacted   bool
}

// NewComposition returns an accumulator for the second pass over a session.
func NewComposition(b *branch.Branch, a *Attribution) *Composition {
	return &Composition{branch: b, attribution: a}
}

// Add takes a sample if e is a request and one is due. A sample walks the whole
// context, so a long session gets no more than a chart can draw.
func (c *Composition) Add(e *record.Entry) {
	depth := c.branch.Depth(e)
	c.compacted = c.compacted || depth > 0 && e.Kind == record.Compaction
	if depth == 0 || e.Role != record.Assistant || e.Usage.Prompt() == 0 {
		return
	}
	c.requests++
	if depth < c.next && !c.compacted && depth < c.branch.Measured {
		return
	}
	const samples = 1000
	c.Points = append(c.Points, ContextPoint{
		Request: c.requests, Line: e.Line, Time: analyze.Known(e.Time), Model: e.Model, Tokens: e.Usage.Prompt(),
		Layers: c.attribution.layers(), Compacted: c.compacted,
	})
	c.next, c.compacted = depth+c.branch.Leaf/samples, false
}

// End does nothing: a Composition is for one session.
func (c *Composition) End(*record.Session) {}

// layers splits the latest request.
func (a *Attribution) layers() []int64 {
	sums := make([]float64, len(Layers))
	for _, stack := range []*stack{&a.carrier.prompt, &a.carrier.messages} {
		for i, slot := range stack.slots[:stack.sized] {
			sums[layerOf(a.sources[slot.piece.source].Kind)] += (slot.end - stack.start(i)) * a.carrier.scale
		}
	}
	layers := make([]int64, len(sums))
	for i, sum := range sums {
		layers[i] = int64(math.Round(sum))
	}
	return layers
}
