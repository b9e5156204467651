package carry

import (
	"math"
	"slices"
	"sort"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// near is the share by which two sizes may differ and still be taken for one.
const near = 0.2

// A Cut is a result, or a part of one, that most likely left the context with no entry to say so.
type Cut struct {
	// Entry is the Index of the result, and By that of the first reply to measure the loss.
	Entry, By int32
	Tokens    float64
	// Unsent is set if no request had carried those tokens, so that the result's Size lacks them.
	Unsent bool

	piece  *piece
	undone bool // the context is on a branch without By
}

// prune takes what e.Pruned stands for out of the context. Growth that no entry explained
// goes first, then a result of that very size that was sent just once, then results from
// the oldest on. What the request read from the cache is known to have stayed.
func (a *Attribution) prune(e *work.Step) {
	c, s := &a.context, &a.context.messages
	c.growth(&a.growth)
	left := float64(e.Pruned) + (c.usual()-1)*a.growth.estimate
	cached := float64(e.Usage.CacheRead)/c.scale - c.prompt.size()
	from := sort.Search(s.sized, func(i int) bool { return s.slots[i].end-near*(s.slots[i].end-s.start(i)) > cached })
	a.path.work += int64(len(s.slots) - from)

	slots := slices.Clone(s.slots[from:])
	s.truncate(from, c.scale) // which leaves each piece its size
	var unexplained, once, results []int
	for i, slot := range slots {
		p := slot.piece
		s.push(p)
		switch kind := a.sources[p.source].Kind; {
		case kind == analyze.Unattributed:
			unexplained = append(unexplained, i)
		case kind != analyze.ToolOutput && kind != analyze.Image:
		case p.sized && p.line > c.earlier && math.Abs(float64(p.size)-left) <= near*left:
			once = append(once, i)
		default:
			results = append(results, i)
		}
	}
	noise := min(near*left, work.Framing)
	for _, i := range slices.Concat(unexplained, once, results) {
		if left <= noise {
			break
		}
		if left -= a.cut(e, from+i, left); slices.Contains(once, i) {
			break
		}
	}
}

// cut takes about so many tokens from the piece in a fresh slot, and returns how many.
func (a *Attribution) cut(e *work.Step, slot int, tokens float64) float64 {
	p := a.context.messages.slots[slot].piece
	size, unsent := float64(p.size), !p.sized
	if unsent {
		size = float64(p.estimate) * a.context.usual()
	}
	if tokens >= (1-near)*size {
		tokens = size
	}
	p.size = float32(size - tokens)
	if unsent {
		p.measured, p.sized = p.size, true
	}
	if tokens > 0 && a.sources[p.source].Kind != analyze.Unattributed {
		p.pruned = float64(p.size) < float64(p.measured)/2 || tokens > size/2
		position := sort.Search(len(a.path.heights), func(i int) bool { return int(a.path.heights[i]) > slot }) - 1
		a.Cuts = append(a.Cuts, Cut{Entry: e.Context.Entries()[position], By: int32(e.Index), Tokens: tokens, Unsent: unsent, piece: p})
	}
	return tokens
}

// followJump keeps a cut in force only on the branches that hold the reply which showed it.
func (a *Attribution) followJump(context *branch.Path) {
	a.path.work += int64(len(a.Cuts))
	for i := range a.Cuts {
		cut := &a.Cuts[i]
		undone := context.Seen(cut.By) == record.NoEntry
		if undone == cut.undone || cut.Unsent {
			continue
		}
		a.context.messages.truncate(0, a.context.scale)
		a.path.heights, a.path.stable = a.path.heights[:0], 0
		p, change := cut.piece, float32(cut.Tokens)
		if !undone {
			change = -change
		}
		p.size, cut.undone = max(p.size+change, 0), undone
		p.pruned = p.size < p.measured/2
	}
}

// Pruning is what has most likely left the context at the leaf of a branch. It is a
// consumer for a pass over one session.
type Pruning struct {
	// Gone has the Index of each result of which most has left.
	Gone map[int32]bool
	// Tokens is all that has left, and Line that of the first reply to show it.
	Tokens float64
	Line   int

	branch *branch.Branch
	pieces *Attribution
	held   map[int32]float64 // by Index: the tokens cut from each result in the context
}

// NewPruning returns the Pruning of a branch.
func NewPruning(b *branch.Branch, a *Attribution) *Pruning {
	return &Pruning{Gone: map[int32]bool{}, branch: b, pieces: a, held: map[int32]float64{}}
}

// Needs is what the Attribution needs.
func (p *Pruning) Needs() work.Parts { return p.pieces.Needs() }

// Add follows one entry.
func (p *Pruning) Add(e *work.Step) {
	p.pieces.Add(e)
	if p.branch.Depth(e.Entry) == 0 {
		return
	}
	if e.Role == record.ToolResult && p.branch.InContext(e.Entry) {
		p.held[int32(e.Index)] = 0
	}
	for _, cut := range p.pieces.CutsBy(e) {
		if _, held := p.held[cut.Entry]; !held {
			continue
		}
		p.held[cut.Entry] += cut.Tokens
		if p.Tokens += cut.Tokens; p.Line == 0 {
			p.Line = e.Line
		}
		if p.held[cut.Entry] > p.pieces.Size(cut.Entry)/2 {
			p.Gone[cut.Entry] = true
		}
	}
}

// End does nothing.
func (*Pruning) End(*record.Session) {}

// CutsBy is the cuts that the entry just added has shown.
func (a *Attribution) CutsBy(e *work.Step) []Cut {
	first := len(a.Cuts)
	for first > 0 && a.Cuts[first-1].By == int32(e.Index) {
		first--
	}
	return a.Cuts[first:]
}
