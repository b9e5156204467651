// Package work tells analyses what each entry amounts to: requests, calls and
// turns. One Reader follows the reducer and works each of them out once a pass,
// so commands cannot disagree about them.
package work

import (
	"strings"

	"piscope/analyze/branch"
	"piscope/analyze/shell"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// A Step is an entry with what the Reader has worked out about it. Like the
// entry, it is valid only during the call that receives it.
type Step struct {
	*record.Entry
	// Calls are those that a reply made, and Call the one that a result answers, even if
	// the file lacks its reply. They need the part Calls, and a Repeat has neither.
	Calls []Call
	Call  *Call
	// Verdict is that of Call, or of a command that the user ran. It needs the part Verdicts.
	Verdict *shell.Verdict

	// InForce is the prompt once the entry is applied, or nil if none is recorded. Cursor
	// gives the content of any version: all consumers move it. They need the part Prompts.
	InForce *branch.PromptVersion
	Cursor  *branch.PromptCursor
	// Context is what the model saw before the entry. It needs the part Contexts, and
	// is nil for a Repeat and once following it has become too much work.
	Context *branch.Path
	// Past needs the part Pasts.
	Past *Past
	// Pruned is about how many tokens a request lacks, of the one before it and what was
	// added since, when no entry, change of model or dropped thinking accounts for that.
	// Some extensions prune results so. It needs the part Pasts.
	Pruned int64
	volume volume
	// Turn is the one that the entry is in.
	Turn Turn
}

// Preview is the start of a message as it was typed or said: masked, on one line, and then cut.
func (e *Step) Preview(r *redact.Redactor, runes int) string {
	return r.Preview(e.Typed(strings.Join(r.Across(record.Texts(e.Blocks), nil), "\n")), runes)
}

// IsUserPrompt reports whether e starts a turn for the user, and is not a task given to a sub-agent.
func (e *Step) IsUserPrompt() bool { return e.StartsTurn() && !e.Session.Subagent }

// A Turn is a prompt and all that follows it in the file until the next, on any
// branch. Copied and filtered prompts start turns too, so that no filter renumbers
// them. The zero Turn is what precedes the first prompt.
type Turn struct {
	Number int // from 1 in each session
	Line   int // of the prompt
}

// A Consumer accumulates an analysis. It sees every entry, also copies and
// filtered ones, which it tells by their record.Marks.
type Consumer interface {
	Add(e *Step)
	// End follows the last entry of each session, even of one that has none.
	End(s *record.Session)
}

// Parts is a set of the things that take memory or time to follow through a
// session. A Reader follows only those that a consumer asks for.
type Parts uint8

// The parts.
const (
	// Calls fills in a step's calls. A CallConsumer need not ask.
	Calls Parts = 1 << iota
	// Arguments does so too, and keeps a copy of each call's arguments.
	Arguments
	// Prompts, Contexts and Pasts fill in what depends on a step's branch.
	Prompts
	Contexts
	Pasts
	// Verdicts fills in calls too, and tells how each shell command really ended.
	Verdicts
)

// An Asker is a consumer that reads Parts of a Step. One that feeds other
// consumers asks for their parts too.
type Asker interface{ Needs() Parts }

// Needs is what the consumers ask for between them.
func Needs(consumers ...Consumer) (parts Parts) {
	for _, c := range consumers {
		if asker, ok := c.(Asker); ok {
			parts |= asker.Needs()
		}
		if _, ok := c.(CallConsumer); ok {
			parts |= Calls
		}
	}
	return parts
}

// A Reader turns the entries of one pass into steps for its consumers.
type Reader struct {
	consumers []Consumer
	parts     Parts
	step      Step
	calls     callReader
	branch    branchReader
	overlap   overlapReader
}

// NewReader returns the Reader that feeds the consumers, in the order given.
func NewReader(consumers ...Consumer) *Reader {
	parts := Needs(consumers...)
	calls := callReader{keepArgs: parts&Arguments != 0, started: map[*record.CallStart]*Call{}}
	if parts&Verdicts != 0 {
		calls.judges = new(shell.Judge)
	}
	for _, c := range consumers {
		if c, ok := c.(CallConsumer); ok {
			calls.consumers = append(calls.consumers, c)
		}
	}
	return &Reader{consumers: consumers, parts: parts, calls: calls}
}

// Add takes the next entry from the pipeline.
func (r *Reader) Add(e *record.Entry) {
	r.step.Entry = e
	if r.step.SentContext() {
		r.overlap.mark(&r.step)
	}
	if r.parts&(Calls|Arguments|Verdicts) != 0 {
		r.calls.follow(&r.step)
	}
	if r.parts&(Prompts|Contexts|Pasts) != 0 {
		r.branch.arrive(&r.step, r.parts)
	}
	if e.StartsTurn() {
		r.step.Turn = Turn{r.step.Turn.Number + 1, e.Line}
	}
	for _, c := range r.consumers {
		c.Add(&r.step)
	}
	r.branch.leave(&r.step)
	r.calls.settle(r.step.Call)
}

// End follows the last entry of a session.
func (r *Reader) End(s *record.Session) {
	r.calls.end()
	for _, c := range r.consumers {
		c.End(s)
	}
	r.branch.end()
	r.step.Turn, r.overlap = Turn{}, overlapReader{}
}

// An EntryConsumer takes bare entries, as those in the packages below this one do.
type EntryConsumer interface {
	Add(e *record.Entry)
	End(s *record.Session)
}

// Entries lets c stand among a Reader's consumers.
func Entries(c EntryConsumer) Consumer { return entries{c} }

type entries struct{ EntryConsumer }

func (c entries) Add(e *Step) { c.EntryConsumer.Add(e.Entry) }
