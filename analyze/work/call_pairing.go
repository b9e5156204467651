package work

import (
	"slices"

	"piscope/internal/record"
)

// A Batch is the calls of one reply. Pi runs them in parallel and writes their results together.
type Batch struct {
	Calls []Call
	// Failed is set if the reply failed. Pi runs none of its calls.
	Failed bool
	// Last is the call with the latest result so far, or nil.
	Last *Call

	only             [1]Call // holds Calls for most replies, which saves an allocation
	waiting, settled int
	next             int // where to look first: results come in call order
	// unanswered lists the calls with each id, from when a result comes out of order.
	unanswered map[string][]int
	parked     bool
}

// Settled reports whether the CallConsumers have had all of the calls, or are being given the last.
func (b *Batch) Settled() bool { return b.settled == len(b.Calls) }

// A pairer matches each result with a call of its nearest assistant ancestor,
// since call ids can repeat within a session. It takes each entry by one of its methods.
type pairer struct {
	current *Batch
	tip     int32 // the last entry's Index
	// under lists the entries that current has been waiting under since it was taken up.
	under []int32
	// parked holds the batches that the file left while they were waiting, and
	// parkedUnder finds one by any entry from which a later result could answer it.
	parked      []*Batch
	parkedUnder map[int32]*Batch
}

// open takes a reply and its batch, which may be nil.
func (p *pairer) open(e *record.Entry, b *Batch) {
	p.leave()
	p.current, p.tip, p.under = b, int32(e.Index), append(p.under, int32(e.Index))
}

// pass takes an entry that is neither a reply nor a result.
func (p *pairer) pass(e *record.Entry) {
	// A lost line cuts the context, but the results after it still answer their calls.
	if e.Parent != p.tip && !e.Orphan {
		p.leave()
		p.current = p.parkedUnder[e.Parent]
	}
	p.tip = int32(e.Index)
	if p.current != nil && p.current.waiting > 0 {
		p.under = append(p.under, p.tip)
	}
}

// answer takes a result, and returns its call, or nil if the file has none.
func (p *pairer) answer(e *record.Entry) *Call {
	if p.pass(e); p.current == nil {
		return nil
	}
	return p.current.take(e.CallID)
}

// leave parks the current batch if a result can still come.
func (p *pairer) leave() {
	b, under := p.current, p.under
	p.current, p.under = nil, p.under[:0]
	if b == nil || b.waiting == 0 {
		return
	}
	if p.parkedUnder == nil {
		p.parkedUnder = make(map[int32]*Batch)
	}
	for _, at := range under {
		p.parkedUnder[at] = b
	}
	if !b.parked {
		b.parked, p.parked = true, append(p.parked, b)
	}
}

// end forgets a session, and returns the batches that may have unanswered calls.
func (p *pairer) end() []*Batch {
	p.leave()
	parked := p.parked
	*p = pairer{}
	return parked
}

// take finds the first unanswered call with an id, from next on and then from the start.
func (b *Batch) take(id string) *Call {
	if b.waiting == 0 {
		return nil
	}
	if b.unanswered == nil && b.Calls[b.next].ID != id {
		b.unanswered = make(map[string][]int)
		for i := b.next; i < len(b.Calls); i++ {
			b.unanswered[b.Calls[i].ID] = append(b.unanswered[b.Calls[i].ID], i)
		}
	}
	index := b.next
	if b.unanswered != nil {
		calls := b.unanswered[id]
		if len(calls) == 0 {
			return nil
		}
		at, _ := slices.BinarySearch(calls, b.next)
		at %= len(calls)
		index = calls[at]
		copy(calls[1:], calls[:at])
		b.unanswered[b.Calls[index].ID] = calls[1:]
	}
	b.waiting, b.next = b.waiting-1, index+1
	return &b.Calls[index]
}
