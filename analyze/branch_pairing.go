package analyze

import "piscope/internal/record"

// A toolCall is a call that a reply made, kept until its result arrives. T is
// what an analysis wants to remember about it.
type toolCall[T any] struct {
	id, tool string
	answered bool
	batch    *callBatch[T]
	data     T
}

// A callBatch is the calls of one reply. Pi runs them in parallel and writes
// their results together.
type callBatch[T any] struct {
	calls   []toolCall[T]
	waiting int
	next    int // where to look first: results come in call order
	counted bool
	at      record.Position
	// asked is when the reply ended, and answered when the latest result came.
	asked, answered int64
}

// A pairer matches each result with a call of its nearest assistant ancestor,
// since call ids can repeat within a session.
type pairer[T any] struct {
	// remember fills in a new call's data. It may be nil.
	remember func(e *record.Entry, call *record.Block) T
	// settled receives each batch once no more results can come. It may be nil.
	settled func(*callBatch[T])

	current *callBatch[T]
	tip     int32 // the last entry's Index
	// parked holds batches still waiting on branches that the file has left,
	// by the Index of that branch's last entry.
	parked table[int32, *callBatch[T]]
}

// add follows one entry, and returns the call that it answers, if any.
func (p *pairer[T]) add(e *record.Entry) *toolCall[T] {
	// A lost line cuts the context, but the results after it still answer their calls.
	if e.Parent != p.tip && !e.Orphan {
		p.switchBranch(e.Parent)
	}
	p.tip = int32(e.Index)
	switch e.Role {
	case record.Assistant:
		p.settle(p.current)
		p.current = p.open(e)
	case record.ToolResult:
		if p.current != nil {
			return p.current.answer(e)
		}
	}
	return nil
}

func (p *pairer[T]) switchBranch(parent int32) {
	if p.current != nil && p.current.waiting > 0 {
		slot := p.parked.at(p.tip)
		*slot, p.current = p.current, *slot
	}
	p.settle(p.current)
	p.current = nil
	if slot := p.parked.index[parent]; slot != nil {
		p.current, *slot = *slot, nil
	}
}

func (p *pairer[T]) open(e *record.Entry) *callBatch[T] {
	var b *callBatch[T]
	for i := range e.Blocks {
		block := &e.Blocks[i]
		if block.Kind != record.CallBlock {
			continue
		}
		if b == nil {
			b = &callBatch[T]{counted: e.Counted(), at: e.Position(), asked: e.Time}
		}
		call := toolCall[T]{id: block.CallID, tool: block.Tool, batch: b}
		if p.remember != nil {
			call.data = p.remember(e, block)
		}
		b.calls = append(b.calls, call)
		b.waiting++
	}
	return b
}

func (b *callBatch[T]) answer(e *record.Entry) *toolCall[T] {
	for n := range b.calls {
		i := (b.next + n) % len(b.calls)
		if call := &b.calls[i]; !call.answered && call.id == e.CallID {
			call.answered = true
			b.waiting, b.next, b.answered = b.waiting-1, i+1, max(b.answered, e.Time)
			return call
		}
	}
	return nil
}

// elapsed is the time from the reply to its last result, if the file tells.
func (b *callBatch[T]) elapsed() (int64, bool) {
	return b.answered - b.asked, b.asked != 0 && b.answered >= b.asked
}

func (p *pairer[T]) settle(b *callBatch[T]) {
	if b != nil && p.settled != nil {
		p.settled(b)
	}
}

// end settles what is left of a session.
func (p *pairer[T]) end() {
	p.settle(p.current)
	for _, b := range p.parked.all {
		p.settle(*b)
	}
	*p = pairer[T]{remember: p.remember, settled: p.settled}
}
