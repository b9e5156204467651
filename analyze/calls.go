package analyze

import (
	"cmp"
	"strings"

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

	nestedError string
}

// Position is where to look at the call.
func (c *Call) Position() record.Position { return record.Position{File: c.Session.File, Line: c.Line} }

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
	return cmp.Or(strings.Join(parts, "\n"), orZero(c.MCP).Error)
}

// Calls turns entries into settled calls, nested ones included, with copies and
// filtered calls left out. A call is filtered with the reply that made it.
type Calls struct {
	receivers []func(*Call)
	pairs     pairer[*record.MCPRequest]
	events    eventCalls
	session   *record.Session
	call      Call // reused
}

// NewCalls returns a consumer that hands every call to each receiver.
func NewCalls(receivers ...func(*Call)) *Calls {
	c := &Calls{receivers: receivers}
	c.pairs.remember = func(_ *record.Entry, call *record.Block) *record.MCPRequest { return call.MCP }
	c.pairs.settled = c.unanswered
	return c
}

// Add follows one entry.
func (c *Calls) Add(e *record.Entry) {
	if e.Repeat {
		return
	}
	c.session = e.Session
	if e.Event != nil && e.Session.TotalsOnly {
		c.events.add(e, c.settle)
		return
	}
	asked := c.pairs.add(e)
	counted := e.Counted()
	if asked != nil {
		counted = asked.batch.counted
	}
	if e.Role != record.ToolResult || !counted {
		return
	}
	c.call = Call{
		Session: e.Session, ID: e.CallID, Tool: e.Tool, Status: record.CallOK, Timing: Untimed,
		Line: e.Line, CallLine: e.Line, Time: e.Time, MCP: e.MCP, Result: e,
	}
	call := &c.call
	if asked != nil {
		b := asked.batch
		call.Tool, call.MCP = cmp.Or(asked.tool, e.Tool), mergeRequests(e.MCP, asked.data)
		call.CallLine, call.Asked, call.BatchSize = b.at.Line, b.asked, len(b.calls)
		if gap, ok := b.elapsed(); ok && len(b.calls) == 1 {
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

func mergeRequests(result, arguments *record.MCPRequest) *record.MCPRequest {
	if result == nil || arguments == nil {
		return cmp.Or(result, arguments)
	}
	return &record.MCPRequest{
		Server: cmp.Or(result.Server, arguments.Server), Tool: cmp.Or(result.Tool, arguments.Tool),
		Mode: cmp.Or(result.Mode, arguments.Mode), Error: result.Error,
	}
}

func (c *Calls) nested(parent Call, calls []record.NestedCall) {
	for _, n := range calls {
		c.call = Call{
			Session: parent.Session, ID: n.ID, ParentID: parent.ID, Tool: n.Tool, Nested: true, Status: n.Status, Timing: Untimed,
			Line: parent.Line, CallLine: parent.CallLine, Asked: parent.Asked, Time: parent.Time, MCP: n.MCP, nestedError: n.Error,
		}
		if n.Timed && n.Status != record.CallUnfinished {
			c.call.Duration, c.call.Timing = n.Duration, Recorded
		}
		c.emit()
	}
}

func (c *Calls) unanswered(b *callBatch[*record.MCPRequest]) {
	if !b.counted || b.waiting == 0 {
		return
	}
	for _, call := range b.calls {
		if !call.answered {
			c.call = Call{
				Session: c.session, ID: call.id, Tool: call.tool, Status: record.CallUnfinished, Timing: Untimed,
				Line: b.at.Line, CallLine: b.at.Line, Asked: b.asked, Time: b.asked, BatchSize: len(b.calls), MCP: call.data,
			}
			c.emit()
		}
	}
}

func (c *Calls) settle(call Call) {
	c.call = call
	c.emit()
}

func (c *Calls) emit() {
	for _, receive := range c.receivers {
		receive(&c.call)
	}
}

// End settles the calls that a session left unanswered.
func (c *Calls) End(*record.Session) {
	c.pairs.end()
	c.events.end(c.settle)
}
