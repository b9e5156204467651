package analyze

import (
	"cmp"
	"maps"
	"slices"

	"piscope/internal/record"
)

// eventCalls pairs the starts and ends of calls in debug exports, which have no
// messages to take calls from. A call is counted, or not, with its start.
type eventCalls struct {
	// open outlives a file, so that a call which one export left unfinished is
	// not counted again when the next has its end.
	open map[string]startedCall
}

type startedCall struct {
	Call
	counted bool
}

// add follows one event, and hands over the call that it settles, if any.
func (p *eventCalls) add(e *record.Entry, settled func(Call)) {
	v := e.Event
	call := Call{
		Session: e.Session, ID: v.CallID, ParentID: v.ParentCallID, Tool: v.Tool, Nested: v.ParentCallID != "",
		Status: record.CallUnfinished, Timing: Untimed, Line: e.Line, CallLine: e.Line, Time: e.Time,
	}
	start, paired := p.open[v.CallID]
	switch v.Type {
	case "tool_execution_start":
		if start.counted {
			settled(start.Call)
		}
		if p.open == nil {
			p.open = make(map[string]startedCall)
		}
		call.Asked = e.Time
		p.open[v.CallID] = startedCall{call, e.Counted()}
	case "tool_execution_end":
		delete(p.open, v.CallID)
		if call.Status = record.CallOK; v.IsError {
			call.Status = record.CallError
		}
		if paired {
			call.Asked, call.CallLine = start.Asked, start.CallLine
		}
		if paired && v.Timed { // the clock starts before the hooks that ask for approval
			call.Duration, call.Timing = v.Duration, UpperBound
		}
		if start.counted || !paired && e.Counted() {
			settled(call)
		}
	}
}

// end hands over the calls that a file left unfinished.
func (p *eventCalls) end(settled func(Call)) {
	for _, start := range slices.SortedFunc(maps.Values(p.open), func(a, b startedCall) int { return cmp.Compare(a.Line, b.Line) }) {
		if start.counted {
			settled(start.Call)
			p.open[start.ID] = startedCall{Call: start.Call}
		}
	}
}
