package work

import (
	"cmp"
	"maps"
	"slices"

	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/internal/record"
)

// A callReader makes calls of replies, results and events, and hands each over when it is settled.
type callReader struct {
	keepArgs  bool
	judges    *shell.Judge // nil unless a consumer needs Verdicts
	consumers []CallConsumer

	// Of the current session:
	pairs   pairer
	made    int                         // by replies
	started map[*record.CallStart]*Call // by events, and not ended
}

// follow fills in a step's calls.
func (r *callReader) follow(e *Step) {
	e.Calls, e.Call, e.Verdict = nil, nil, nil
	switch {
	case e.Repeat:
	case e.Role == record.Assistant:
		b := r.batchOf(e.Entry)
		if r.pairs.open(e.Entry, b); b != nil {
			e.Calls = b.Calls
		}
	case e.Role == record.ToolResult:
		e.Call = r.complete(r.pairs.answer(e.Entry), e)
	case e.Event != nil && e.Session.TotalsOnly:
		e.Call = r.followEvent(e.Entry)
	default:
		r.pairs.pass(e.Entry)
	}
	if r.judges != nil && !e.Repeat {
		e.Verdict = r.judge(e)
	}
}

// begun is a call that e begins.
func begun(e *record.Entry, id, tool string, action record.Action) Call {
	return Call{
		Session: e.Session, ID: id, Tool: tool, Action: action, Counted: e.Counted(), Line: e.Line, CallLine: e.Line, Asked: e.Time,
		Outcome: Outcome{Status: record.CallUnfinished, Timing: Untimed, Time: e.Time},
	}
}

// lost is a call of which the file holds only e, its end.
func lost(e *record.Entry, id, tool string) *Call {
	c := begun(e, id, tool, record.ActionOf(tool))
	c.Asked = 0
	return &c
}

func (c *Call) finish(e *record.Entry, failed bool) {
	c.Status, c.Line, c.Time = record.CallOK, e.Line, e.Time
	if failed {
		c.Status = record.CallError
	}
}

// batchOf is nil for a reply that made no call.
func (r *callReader) batchOf(e *record.Entry) (b *Batch) {
	for i := range e.Blocks {
		block := &e.Blocks[i]
		if block.Kind != record.CallBlock {
			continue
		}
		if b == nil {
			b = &Batch{Failed: e.Failed()}
			b.Calls = b.only[:0]
		}
		b.Calls = append(b.Calls, begun(e, block.CallID, block.Tool, block.Action))
		c := &b.Calls[b.waiting]
		r.made++
		c.Number = r.made
		c.Batch, c.MCP, c.Args = b, block.MCP, r.kept(block.Args)
		c.subject = block.Text.String()
		b.waiting++
	}
	return b
}

func (r *callReader) kept(args record.Arguments) record.Arguments {
	if !r.keepArgs {
		return record.Arguments{}
	}
	return args.Clone()
}

// complete adds a result to its call, which is nil if that is not in the file.
func (r *callReader) complete(c *Call, e *Step) *Call {
	if c == nil {
		c = lost(e.Entry, e.CallID, e.Tool)
	}
	c.finish(e.Entry, e.CallFailed())
	if b := c.Batch; b != nil && (b.Last == nil || c.Time > b.Last.Time) {
		b.Last = c
	}
	c.Tool, c.MCP, c.Result = cmp.Or(c.Tool, e.Tool), e.MCP.Merge(c.MCP), e
	if e.Timed {
		c.Duration, c.Timing = e.Duration, Recorded
	} else if gap, ok := c.Wait(); ok && len(c.Batch.Calls) == 1 {
		c.Duration, c.Timing = gap, UpperBound
	}
	listed := analyze.OrZero(e.Nested).Calls
	c.Inner = make([]Call, len(listed))
	for i := range listed {
		n := &listed[i]
		c.Inner[i] = Call{
			Session: c.Session, ID: n.ID, ParentID: c.ID, Tool: n.Tool, Action: n.Action, Args: r.kept(n.Args), MCP: n.MCP,
			Outcome: Outcome{Status: n.Status, Timing: Untimed, Time: c.Time, Nested: true},
			Counted: c.Counted, Line: c.Line, CallLine: c.CallLine, Asked: c.Asked, Listed: n,
		}
		if n.Timed && n.Status != record.CallUnfinished {
			c.Inner[i].Duration, c.Inner[i].Timing = n.Duration, Recorded
		}
	}
	return c
}

// followEvent serves a file that has no messages. It returns the call that the event ends, if any.
func (r *callReader) followEvent(e *record.Entry) *Call {
	v := e.Event
	if v.Type != record.CallStarted && v.Type != record.CallEnded {
		return nil
	}
	c := lost(e, v.CallID, v.Tool)
	c.ParentID, c.Nested = v.ParentCallID, v.ParentCallID != ""
	if v.Type == record.CallStarted {
		c.Asked, r.started[e.Began] = e.Time, c
		return nil
	}
	c.finish(e, v.IsError)
	if e.Began != nil {
		c.Counted, c.Asked, c.CallLine = analyze.OrZero(r.started[e.Began]).Counted, e.Began.Time, e.Began.Line
		delete(r.started, e.Began)
		if v.Timed { // the clock starts before the hooks that ask for approval
			c.Duration, c.Timing = v.Duration, UpperBound
		}
	}
	return c
}

// settle hands over a call, which may be nil, and those that it made.
func (r *callReader) settle(c *Call) {
	if c == nil {
		return
	}
	if c.Batch != nil {
		c.Batch.settled++
	}
	if c.Counted {
		for _, consumer := range r.consumers {
			consumer.Call(c)
		}
	}
	c.Result = nil
	for i := range c.Inner {
		r.settle(&c.Inner[i])
	}
}

// end settles the calls that a session left unfinished. If the next debug export
// has the end of one, it is not counted again.
func (r *callReader) end() {
	r.made = 0
	for _, b := range r.pairs.end() {
		for i := range b.Calls {
			if c := &b.Calls[i]; c.Status == record.CallUnfinished {
				r.settle(c)
			}
		}
	}
	for _, c := range slices.SortedFunc(maps.Values(r.started), func(a, b *Call) int { return cmp.Compare(a.Line, b.Line) }) {
		r.settle(c)
	}
	clear(r.started)
}
