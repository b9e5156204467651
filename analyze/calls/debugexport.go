package calls

import (
	"cmp"
	"maps"
	"slices"

	"piscope/analyze/work"
	"piscope/internal/record"
)

// EventCalls makes calls of the events of a file that has no messages to take them
// from. A call is counted, or not, with its start.
type EventCalls struct {
	open map[*record.CallStart]Call // those that count
}

// Add follows one event, and hands over the call that it settles, if any.
func (p *EventCalls) Add(e *work.Step, settled func(Call)) {
	v := e.Event
	call := Call{
		Session: e.Session, ID: v.CallID, ParentID: v.ParentCallID, Tool: v.Tool, Nested: v.ParentCallID != "",
		Status: record.CallUnfinished, Timing: Untimed, Line: e.Line, CallLine: e.Line, Time: e.Time,
	}
	switch {
	case v.Type == record.CallStarted && e.Counted():
		if p.open == nil {
			p.open = make(map[*record.CallStart]Call)
		}
		call.Asked = e.Time
		p.open[e.Began] = call
	case v.Type == record.CallEnded:
		_, counted := p.open[e.Began]
		delete(p.open, e.Began)
		call.Status = record.CallOK
		if v.IsError {
			call.Status = record.CallError
		}
		if e.Began == nil {
			counted = e.Counted()
		} else {
			call.Asked, call.CallLine = e.Began.Time, e.Began.Line
		}
		if e.Began != nil && v.Timed { // the clock starts before the hooks that ask for approval
			call.Duration, call.Timing = v.Duration, UpperBound
		}
		if counted {
			settled(call)
		}
	}
}

// End hands over the calls that a file left unfinished. If the next export has
// the end of one, it is not counted again.
func (p *EventCalls) End(settled func(Call)) {
	for _, call := range slices.SortedFunc(maps.Values(p.open), func(a, b Call) int { return cmp.Compare(a.Line, b.Line) }) {
		settled(call)
	}
	clear(p.open)
}
