package window

import (
	"slices"
	"sort"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/tokenize"
)

const jumpCount = 5

// GrowthResult is the measured size of the context along a whole branch,
// compacted parts included.
type GrowthResult struct {
	Points []GrowthPoint `json:"points"`
	// Jumps is the five largest rises, largest first.
	Jumps []GrowthJump `json:"jumps"`
	// CompactedSince says that a compaction follows the last point.
	CompactedSince bool `json:"compactedSince"`
}

// A GrowthPoint is the size that one reply measured, its own output included.
type GrowthPoint struct {
	Request int     `json:"request"` // counts the points from 1
	Line    int     `json:"line"`
	Time    *int64  `json:"timestamp"`
	Model   *string `json:"model"`
	Tokens  int64   `json:"tokens"`
	// Change is from the point before, and nil for the first.
	Change *int64 `json:"change"`
	// Compacted says that a compaction came since the point before.
	Compacted bool `json:"compacted"`
}

// A GrowthJump is a rise in size.
type GrowthJump struct {
	GrowthPoint
	// Largest is the largest item added since the point before, sized as chars/4.
	// It is nil if the file records none.
	Largest *analyze.Item `json:"largest"`
}

// Growth follows the size of the context in the second pass over a session.
type Growth struct {
	branch   *branch.Branch
	redactor *redact.Redactor
	models   analyze.Table[string, string]
	result   GrowthResult
	largest  analyze.Item // since the last point; no tokens means none
}

// NewGrowth returns a Growth for one branch. r masks the subjects of items.
func NewGrowth(b *branch.Branch, r *redact.Redactor) *Growth {
	return &Growth{branch: b, redactor: r}
}

// Needs asks for calls.
func (*Growth) Needs() work.Parts { return work.Calls }

// Add follows one entry.
func (g *Growth) Add(e *work.Step) {
	if g.branch.Depth(e.Entry) == 0 {
		return
	}
	if e.Clears {
		g.largest = analyze.Item{}
	}
	if e.Kind == record.Compaction {
		g.result.CompactedSince, g.largest = true, analyze.Item{}
	}
	g.weigh(e)
	if size := e.ContextSize(); size > 0 {
		g.measure(e, size)
	}
}

// weigh offers e's content as the cause of the next rise. A reply's own content
// comes before its point, because the size that it measures includes its output.
func (g *Growth) weigh(e *work.Step) {
	if e.Prompt != nil && e.Kind != record.Compaction { // which only restates the prompt
		g.offer(e, analyze.Origin{Kind: analyze.PromptText}, "", e.Prompt.Units)
	}
	o, held := branch.OriginOf(e.Entry)
	if !held || !branch.Sent(e.Entry) {
		return
	}
	text, subject := 0, e.Call.Subject()
	for i := range e.Blocks {
		b := &e.Blocks[i]
		switch part := o.Of(b); {
		case b.Kind == record.CallBlock:
			g.offer(e, part, b.Text.String(), analyze.BlockUnits(b))
		case part != o:
			g.offer(e, part, subject, analyze.BlockUnits(b))
		case b.Kind == record.CommandBlock:
			subject = b.Text.String()
			fallthrough
		default:
			text += analyze.BlockUnits(b)
		}
	}
	g.offer(e, o, subject, text)
}

// offer keeps an item if it is the largest since the last point.
func (g *Growth) offer(e *work.Step, o analyze.Origin, subject string, units int) {
	tokens := int64(tokenize.FromUnits(units))
	if tokens > g.largest.Tokens {
		subject = analyze.SubjectLabel(g.redactor, e.Session.Cwd, subject)
		g.largest = analyze.Item{Kind: o.Kind, Name: o.Name, Subject: subject, Tokens: tokens, Position: e.Position()}
	}
}

func (g *Growth) measure(e *work.Step, size int64) {
	r := &g.result
	p := GrowthPoint{Request: len(r.Points) + 1, Line: e.Line, Time: analyze.Known(e.Time), Tokens: size, Compacted: r.CompactedSince}
	if e.Model != "" {
		p.Model = g.models.At(e.Model) // shared by the model's points
		*p.Model = e.Model
	}
	if n := len(r.Points); n > 0 {
		p.Change = new(size - r.Points[n-1].Tokens)
		g.rank(p)
	}
	r.Points = append(r.Points, p)
	r.CompactedSince, g.largest = false, analyze.Item{}
}

// rank keeps p among the jumps if it is large enough. The earlier wins a tie.
func (g *Growth) rank(p GrowthPoint) {
	jumps := g.result.Jumps
	at := sort.Search(len(jumps), func(i int) bool { return *jumps[i].Change < *p.Change })
	if *p.Change <= 0 || at == jumpCount {
		return
	}
	jump := GrowthJump{GrowthPoint: p}
	if g.largest.Tokens > 0 {
		jump.Largest = new(g.largest)
	}
	g.result.Jumps = analyze.First(slices.Insert(jumps, at, jump), jumpCount)
}

// End does nothing.
func (g *Growth) End(*record.Session) {}

// Result returns the points and jumps.
func (g *Growth) Result() *GrowthResult { return &g.result }
