package work

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/internal/record"
)

// A Call is one use of a tool. It may be kept, and is completed in place when its result comes.
type Call struct {
	Session *record.Session
	// ParentID is the ID of the call that a nested one ran in.
	ID, ParentID string
	Tool         string
	Action       record.Action
	// Args is empty unless a consumer needs Arguments. Its Input has the paths or command.
	Args record.Arguments
	// MCP joins what the arguments and the result say. It may be nil.
	MCP *record.MCPRequest
	Outcome
	// Verdict is how a shell call really ended. It is nil for any other call, until the
	// result comes, and unless a consumer needs Verdicts.
	Verdict *shell.Verdict

	// Batch is nil for a call that no reply in the file made: a nested one, one
	// known only by its result, or one from a debug export's events.
	Batch *Batch
	// Number counts the calls of a session's replies from 1. It is 0 without a Batch.
	Number int
	// Counted is false for a copy or a filtered call. A call goes with the entry that began it.
	Counted bool
	// Line is that of the result, or of the call if it has none. CallLine is where it began.
	Line, CallLine int
	// Asked is when it began, which for a reply's call is when the reply ended.
	Asked int64

	// Result is set only during the result's own step.
	Result *Step
	// Inner is the calls that a script made, as far as its result lists them.
	Inner []Call
	// Listed is set on each of those.
	Listed *record.NestedCall

	subject string
}

// An Outcome is how a call ended. Until its result comes, a call is unfinished.
type Outcome struct {
	Status   record.CallStatus
	Timing   Timing
	Duration float64 // ms; 0 when Untimed
	Time     int64   // when the result came, else when the call began
	Nested   bool    // another call made it
}

// Timing says how far a call's duration can be trusted.
type Timing string

// The timings.
const (
	Recorded Timing = "recorded"
	// UpperBound is the gap to a lone call's result, which includes any wait for approval.
	UpperBound Timing = "upperBound"
	// Untimed is a call with no duration of its own, such as one of a parallel batch.
	Untimed Timing = "unknown"
)

// Position is where to look at the call.
func (c *Call) Position() record.Position { return record.Position{File: c.Session.File, Line: c.Line} }

// Subject is the command, path or query among the arguments, not yet masked. It
// is empty if the file does not hold one, or c is nil.
func (c *Call) Subject() string {
	switch {
	case c == nil:
		return ""
	case c.Listed != nil:
		return c.Listed.Subject
	}
	return c.subject
}

// Wait is the ms from the call's beginning to its result, if the file tells.
func (c *Call) Wait() (float64, bool) {
	return float64(c.Time - c.Asked), c.Asked != 0 && c.Time >= c.Asked
}

// ErrorText is what a failed call said, not yet masked. Ask during the result's step.
func (c *Call) ErrorText() string {
	if c.Result == nil {
		return analyze.OrZero(c.Listed).Error
	}
	parts := slices.DeleteFunc(record.Texts(c.Result.Blocks), func(text string) bool { return text == "" })
	return cmp.Or(strings.Join(parts, "\n"), analyze.OrZero(c.MCP).Error)
}

// A CallConsumer is a consumer that is also given each Counted call once it is settled:
// after the step of its result, and then its Inner calls, or else before End.
type CallConsumer interface{ Call(c *Call) }

// CallsOnly gives a CallConsumer that reads no steps the other methods of a Consumer.
type CallsOnly struct{}

// Add does nothing.
func (CallsOnly) Add(*Step) {}

// End does nothing.
func (CallsOnly) End(*record.Session) {}
