package calls

import (
	"bytes"
	"cmp"
	"strings"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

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

// A Call is one tool call whose outcome is settled. It is valid only during the
// function that receives it, though its strings may be kept.
type Call struct {
	Session      *record.Session
	ID, ParentID string
	Tool         string
	Nested       bool
	Status       record.CallStatus
	Duration     float64 // ms; 0 when Untimed
	Timing       Timing
	// Line is that of the result, or of the call if it has none. CallLine is
	// that of the reply that made the call, and so the same for a whole batch.
	Line, CallLine int
	// Asked is when that reply ended, and Time when the result came, else Asked.
	Asked, Time int64
	// BatchSize is how many calls the reply made. It is 0 for a nested call, and
	// for a result whose call is missing from the file.
	BatchSize int
	// MCP joins what the arguments and the result say. It may be nil.
	MCP *record.MCPRequest
	// Result is nil for a call that is nested, unfinished or from a debug export.
	Result *record.Entry

	subject                    record.Text // of a direct call
	nestedSubject, nestedError string
}

// Position is where to look at the call.
func (c *Call) Position() record.Position { return record.Position{File: c.Session.File, Line: c.Line} }

// Subject is the command, path or query among the arguments, not yet masked. It
// is empty if the file does not hold one.
func (c *Call) Subject() string { return cmp.Or(c.nestedSubject, c.subject.String()) }

// ErrorText is what a failed call said, not yet masked.
func (c *Call) ErrorText() string {
	if c.Result == nil {
		return c.nestedError
	}
	var parts []string
	for _, b := range c.Result.Blocks {
		if b.Kind == record.TextBlock {
			parts = append(parts, b.Text.String())
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), analyze.OrZero(c.MCP).Error)
}

// Collector turns entries into settled calls, nested ones included, with copies and
// filtered calls left out. A call is filtered with the reply that made it.
type Collector struct {
	receivers []func(*Call)
	pairs     branch.Pairer[arguments]
	events    EventCalls
	session   *record.Session
	call      Call // reused
}

// arguments is what is kept of a call until its result comes.
type arguments struct {
	mcp     *record.MCPRequest
	subject record.Text // copied, and decoded only on demand
}

// NewCollector returns a consumer that hands every call to each receiver. It must
// see every entry, since a call's subject is in the reply and not in the result.
// To group failures, use NewCollector(tools.Call) with NewTools(redactor, true).
func NewCollector(receivers ...func(*Call)) *Collector {
	c := &Collector{receivers: receivers}
	c.pairs.Remember = func(_ *record.Entry, call *record.Block) arguments {
		return arguments{call.MCP, record.Text{Raw: bytes.Clone(call.Text.Raw), Units: call.Text.Units}}
	}
	c.pairs.Settled = c.unanswered
	return c
}

// Add follows one entry.
func (c *Collector) Add(e *work.Step) {
	if e.Repeat {
		return
	}
	c.session = e.Session
	if e.Event != nil && e.Session.TotalsOnly {
		c.events.Add(e, c.settle)
		return
	}
	asked := c.pairs.Add(e.Entry)
	counted := e.Counted()
	if asked != nil {
		counted = asked.Batch.Counted
	}
	if e.Role != record.ToolResult || !counted {
		return
	}
	c.call = Call{
		Session: e.Session, ID: e.CallID, Tool: e.Tool, Status: record.CallOK, Timing: Untimed,
		Line: e.Line, CallLine: e.Line, Time: e.Time, MCP: e.MCP, Result: e.Entry,
	}
	call := &c.call
	if asked != nil {
		b := asked.Batch
		call.Tool, call.MCP = cmp.Or(asked.Tool, e.Tool), e.MCP.Merge(asked.Data.mcp)
		call.subject = asked.Data.subject
		call.CallLine, call.Asked, call.BatchSize = b.At.Line, b.Asked, len(b.Calls)
		if gap, ok := b.Elapsed(); ok && len(b.Calls) == 1 {
			call.Duration, call.Timing = float64(gap), UpperBound
		}
	}
	if e.Timed {
		call.Duration, call.Timing = e.Duration, Recorded
	}
	if e.CallFailed() {
		call.Status = record.CallError
	}
	c.emit()
	if e.Nested != nil {
		c.nested(*call, e.Nested.Calls)
	}
}

func (c *Collector) nested(parent Call, calls []record.NestedCall) {
	for _, n := range calls {
		c.call = Call{
			Session: parent.Session, ID: n.ID, ParentID: parent.ID, Tool: n.Tool, Nested: true, Status: n.Status, Timing: Untimed,
			Line: parent.Line, CallLine: parent.CallLine, Asked: parent.Asked, Time: parent.Time, MCP: n.MCP,
			nestedSubject: n.Subject, nestedError: n.Error,
		}
		if n.Timed && n.Status != record.CallUnfinished {
			c.call.Duration, c.call.Timing = n.Duration, Recorded
		}
		c.emit()
	}
}

func (c *Collector) unanswered(b *branch.CallBatch[arguments]) {
	if !b.Counted || b.Waiting == 0 {
		return
	}
	for _, call := range b.Calls {
		if !call.Answered {
			c.call = Call{
				Session: c.session, ID: call.ID, Tool: call.Tool, Status: record.CallUnfinished, Timing: Untimed,
				Line: b.At.Line, CallLine: b.At.Line, Asked: b.Asked, Time: b.Asked, BatchSize: len(b.Calls), MCP: call.Data.mcp,
				subject: call.Data.subject,
			}
			c.emit()
		}
	}
}

func (c *Collector) settle(call Call) {
	c.call = call
	c.emit()
}

func (c *Collector) emit() {
	for _, receive := range c.receivers {
		receive(&c.call)
	}
}

// End settles the calls that a session left unanswered.
func (c *Collector) End(*record.Session) {
	c.pairs.End()
	c.events.End(c.settle)
}
