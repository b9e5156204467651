package branch

import (
	"piscope/analyze"
	"piscope/internal/record"
)

// A ToolCall is a call that a reply made, kept until its result arrives. T is
// what an analysis wants to remember about it.
type ToolCall[T any] struct {
	ID, Tool string
	Answered bool
	Batch    *CallBatch[T]
	Data     T
}

// A CallBatch is the calls of one reply. Pi runs them in parallel and writes
// their results together.
type CallBatch[T any] struct {
	Calls   []ToolCall[T]
	Waiting int
	next    int // where to look first: results come in call order
	Counted bool
	At      record.Position
	// Asked is when the reply ended, and answered when the latest result came.
	Asked, answered int64
}

// A Pairer matches each result with a call of its nearest assistant ancestor,
// since call ids can repeat within a session.
type Pairer[T any] struct {
	// Remember fills in a new call's data. It may be nil.
	Remember func(e *record.Entry, call *record.Block) T
	// Settled receives each batch once no more results can come. It may be nil.
	Settled func(*CallBatch[T])

	Current *CallBatch[T]
	tip     int32 // the last entry's Index
	// parked holds batches still waiting on branches that the file has left,
	// by the Index of that branch's last entry.
	parked analyze.Table[int32, *CallBatch[T]]
}

// Add follows one entry, and returns the call that it answers, if any.
func (p *Pairer[T]) Add(e *record.Entry) *ToolCall[T] {
	// A lost line cuts the context, but the results after it still answer their calls.
	if e.Parent != p.tip && !e.Orphan {
		p.switchBranch(e.Parent)
	}
	p.tip = int32(e.Index)
	switch e.Role {
	case record.Assistant:
		p.settle(p.Current)
		p.Current = p.open(e)
	case record.ToolResult:
		if p.Current != nil {
			return p.Current.answer(e)
		}
	}
	return nil
}

func (p *Pairer[T]) switchBranch(parent int32) {
	if p.Current != nil && p.Current.Waiting > 0 {
		slot := p.parked.At(p.tip)
		*slot, p.Current = p.Current, *slot
	}
	p.settle(p.Current)
	p.Current = nil
	if slot := p.parked.Index[parent]; slot != nil {
		p.Current, *slot = *slot, nil
	}
}

func (p *Pairer[T]) open(e *record.Entry) *CallBatch[T] {
	var b *CallBatch[T]
	for i := range e.Blocks {
		block := &e.Blocks[i]
		if block.Kind != record.CallBlock {
			continue
		}
		if b == nil {
			b = &CallBatch[T]{Counted: e.Counted(), At: e.Position(), Asked: e.Time}
		}
		call := ToolCall[T]{ID: block.CallID, Tool: block.Tool, Batch: b}
		if p.Remember != nil {
			call.Data = p.Remember(e, block)
		}
		b.Calls = append(b.Calls, call)
		b.Waiting++
	}
	return b
}

func (b *CallBatch[T]) answer(e *record.Entry) *ToolCall[T] {
	for n := range b.Calls {
		i := (b.next + n) % len(b.Calls)
		if call := &b.Calls[i]; !call.Answered && call.ID == e.CallID {
			call.Answered = true
			b.Waiting, b.next, b.answered = b.Waiting-1, i+1, max(b.answered, e.Time)
			return call
		}
	}
	return nil
}

// Elapsed is the time from the reply to its last result, if the file tells.
func (b *CallBatch[T]) Elapsed() (int64, bool) {
	return b.answered - b.Asked, b.Asked != 0 && b.answered >= b.Asked
}

func (p *Pairer[T]) settle(b *CallBatch[T]) {
	if b != nil && p.Settled != nil {
		p.Settled(b)
	}
}

// End settles what is left of a session.
func (p *Pairer[T]) End() {
	p.settle(p.Current)
	for _, b := range p.parked.All {
		p.settle(*b)
	}
	*p = Pairer[T]{Remember: p.Remember, Settled: p.Settled}
}
