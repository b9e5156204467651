package branch

import (
	"slices"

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
	only    [1]ToolCall[T] // holds Calls for most replies, which saves an allocation
	Waiting int
	next    int // where to look first: results come in call order
	// unanswered lists the calls with each id, from when a result comes out of order.
	unanswered map[string][]int
	parked     bool
	Counted    bool
	At         record.Position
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
	// under lists the entries that Current has been waiting under since it was taken up.
	under []int32
	// parked holds the batches that the file left while they were waiting, and
	// parkedUnder finds one by any entry from which a later result could answer it.
	parked      []*CallBatch[T]
	parkedUnder map[int32]*CallBatch[T]
}

// Add follows one entry, and returns the call that it answers, if any.
func (p *Pairer[T]) Add(e *record.Entry) *ToolCall[T] {
	// A lost line cuts the context, but the results after it still answer their calls.
	if e.Parent != p.tip && !e.Orphan {
		p.leave()
		p.Current = p.parkedUnder[e.Parent]
	}
	p.tip = int32(e.Index)
	var answered *ToolCall[T]
	if e.Role == record.Assistant {
		p.leave()
		p.Current = p.open(e)
	}
	if e.Role == record.ToolResult && p.Current != nil {
		answered = p.Current.answer(e)
	}
	if p.Current != nil && p.Current.Waiting > 0 {
		p.under = append(p.under, p.tip)
	}
	return answered
}

// leave settles the current batch, or parks it if a result can still come.
func (p *Pairer[T]) leave() {
	b, under := p.Current, p.under
	p.Current, p.under = nil, p.under[:0]
	switch {
	case b == nil:
	case b.Waiting > 0:
		if p.parkedUnder == nil {
			p.parkedUnder = make(map[int32]*CallBatch[T])
		}
		for _, at := range under {
			p.parkedUnder[at] = b
		}
		if !b.parked {
			b.parked, p.parked = true, append(p.parked, b)
		}
	case !b.parked:
		p.settle(b)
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
			b.Calls = b.only[:0]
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
	i, found := b.take(e.CallID)
	if !found {
		return nil
	}
	b.Calls[i].Answered = true
	b.Waiting, b.next, b.answered = b.Waiting-1, i+1, max(b.answered, e.Time)
	return &b.Calls[i]
}

// take finds the first unanswered call with an id, from next on and then from the start.
func (b *CallBatch[T]) take(id string) (index int, found bool) {
	if b.unanswered == nil {
		if b.Waiting == 0 || b.Calls[b.next].ID == id {
			return b.next, b.Waiting > 0
		}
		b.unanswered = make(map[string][]int)
		for i := b.next; i < len(b.Calls); i++ {
			b.unanswered[b.Calls[i].ID] = append(b.unanswered[b.Calls[i].ID], i)
		}
	}
	calls := b.unanswered[id]
	if len(calls) == 0 {
		return 0, false
	}
	at, _ := slices.BinarySearch(calls, b.next)
	at %= len(calls)
	index = calls[at]
	copy(calls[1:], calls[:at])
	b.unanswered[b.Calls[index].ID] = calls[1:]
	return index, true
}

// Elapsed is the time from the reply to its last result, if the file tells.
func (b *CallBatch[T]) Elapsed() (int64, bool) {
	return b.answered - b.Asked, b.Asked != 0 && b.answered >= b.Asked
}

func (p *Pairer[T]) settle(b *CallBatch[T]) {
	if p.Settled != nil {
		p.Settled(b)
	}
}

// End settles what is left of a session.
func (p *Pairer[T]) End() {
	p.leave()
	for _, b := range p.parked {
		p.settle(b)
	}
	*p = Pairer[T]{Remember: p.Remember, Settled: p.Settled}
}
