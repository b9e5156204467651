package turns

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// Options says how much of the conversation a Reader keeps. With none, it keeps
// only each turn's figures.
type Options struct {
	// Branch, from an earlier pass, tells which turns were abandoned.
	Branch *branch.Branch
	// Steps chooses, by number, the turns whose steps are kept.
	Steps func(turn int) bool
	// Folds asks for text: the start of each prompt, and that of the steps kept.
	Folds *Folds
	// Line is a place. A first pass finds its entry, and a later one keeps that whole.
	Line     int
	Redactor *redact.Redactor
	// Sharing is set when the text is for others to read. Thinking is then left
	// out, and changes to the system prompt are spelled out.
	Sharing Rules
	// Budget bounds the bytes of all the steps' text, by narrowing Folds. 0 is no bound.
	Budget int
}

// Rules make text fit to share. They mask, and cut nothing.
type Rules interface {
	Text(s string) string
	// Arguments takes and returns JSON.
	Arguments(raw []byte) string
}

// A Reader sorts the entries of one session into turns.
type Reader struct {
	Options
	turns   []*Turn               // the opening first
	calls   map[*work.Call]*asked // but for those that are filtered out
	before  int64                 // the size of the context at the latest prompt
	nearest int                   // the last entry that starts by Line
	session *record.Session
	kept    budget
}

// asked is what is kept of a call until its result comes.
type asked struct {
	turn *Turn
	step *Step // nil if its turn keeps none
}

// NewReader returns a Reader for one pass.
func NewReader(o Options) *Reader {
	return &Reader{Options: o, turns: []*Turn{{}}, calls: map[*work.Call]*asked{}}
}

// Needs asks for calls, how commands ended, and the size of the context.
func (*Reader) Needs() work.Parts { return work.Verdicts | work.Pasts }

func (r *Reader) turn() *Turn { return r.turns[len(r.turns)-1] }

// Add follows one entry. One that is filtered out keeps the numbers of turns and
// the sizes of the context right, and leaves nothing else.
func (r *Reader) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	if e.StartsTurn() {
		r.begin(e)
		r.before = e.Past.Measure.Tokens
	}
	t := r.turn()
	if t.Line == 0 {
		t.Line, t.Time = e.Line, e.Time
	}
	t.LastLine = max(t.LastLine, e.Line) // the entries of a debug export are not in the order of their lines
	if r.nearest == 0 || e.Line <= r.Line && (e.Line > r.nearest || r.nearest > r.Line) {
		r.nearest = e.Line
	}
	answered := r.calls[e.Call]
	delete(r.calls, e.Call)
	if e.Filtered {
		r.skip(e, answered)
		return
	}
	if measured := e.ContextSize(); measured > 0 {
		t.Context, t.Growth = measured, new(measured-r.before)
	}
	r.count(e, answered)
	if answered != nil && answered.step != nil {
		answered.step.Result = r.outcome(e)
		if answered.turn == t || !r.isPlace(e) { // else a place would not be in its own turn
			return
		}
	}
	if r.Steps != nil && r.Steps(t.Number) {
		t.Steps = append(t.Steps, r.steps(e)...)
	}
}

// skip keeps a call from looking unfinished, and a turn from claiming growth, for what a filter hides.
func (r *Reader) skip(e *work.Step, answered *asked) {
	if r.turn().Growth == nil {
		r.before = cmp.Or(e.ContextSize(), r.before)
	}
	if answered == nil {
		return
	}
	answered.turn.Unfinished--
	if s := answered.step; s != nil {
		s.ResultFiltered = true
	}
}

func (r *Reader) begin(e *work.Step) {
	t := &Turn{Number: e.Turn.Number, Abandoned: r.isAbandoned(e), Inherited: e.Session.Inherited(e.Entry)}
	if r.Folds != nil && !e.Filtered {
		t.Prompt = r.Redactor.Preview(r.masked(e.Typed(r.joined(e.Blocks))), analyze.PreviewLength)
	}
	r.turns = append(r.turns, t)
}

// count adds e to its turn. A result belongs to the turn of its call.
func (r *Reader) count(e *work.Step, answered *asked) {
	t := r.turn()
	if answered != nil {
		t = answered.turn
		t.Unfinished--
	}
	t.merge(&Share{Spend: e.Spend(), RequestCounts: e.RequestCounts()})
	for i := range e.Charges {
		t.Estimate.Add(&e.Charges[i])
	}
	if e.Counted() && e.Failed() && !e.FailedRequest() {
		t.StoppedReplies++
	}
	if e.Role == record.Assistant && r.isAbandoned(e) {
		t.AbandonedReplies++
	}
	for _, n := range analyze.OrZero(e.Nested).Calls {
		if n.Status == record.CallError {
			t.NestedErrors++
		}
	}
	_, inContext := branch.OriginOf(e.Entry)
	t.hasConversation = t.hasConversation || inContext || e.Role == record.UserBash
	switch {
	case e.CallFailed():
		t.Errors++
	case e.Verdict.IsHidden():
		t.HiddenFailures++
	case e.Role == record.Assistant:
		t.Calls += int64(len(e.Calls))
		t.Unfinished += int64(len(e.Calls))
		for i := range e.Calls {
			r.calls[&e.Calls[i]] = &asked{turn: t}
		}
	}
}

// End notes the session's name, which is final only now.
func (r *Reader) End(s *record.Session) { r.session = s }

// LastLine is where the last entry starts, or 0 if there is none.
func (r *Reader) LastLine() int { return r.turn().LastLine }

func (r *Reader) isAbandoned(e *work.Step) bool {
	return r.Branch != nil && r.Branch.Depth(e.Entry) == 0
}

// isPlace reports whether e is the entry that was asked for, if any was.
func (r *Reader) isPlace(e *work.Step) bool { return r.Line > 0 && e.Line == r.Line }
