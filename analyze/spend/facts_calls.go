package spend

import (
	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A CallFact is one tool call.
type CallFact struct {
	Key     string  `json:"key"`
	Session *string `json:"sessionKey"`
	// Request is the key of the reply that made the call, and Parent that of the
	// call that a nested one ran in.
	Request  *string           `json:"requestKey"`
	Parent   *string           `json:"parentKey"`
	Time     *int64            `json:"timestamp"`
	Tool     *string           `json:"tool"`
	Nested   bool              `json:"nested"`
	Status   record.CallStatus `json:"status"`
	Duration *float64          `json:"durationMs"`
	Timing   work.Timing       `json:"timing"`
	FactPlace
}

// CallFacts turns entries into a row for each Call.
type CallFacts struct {
	emit    func(*CallFact)
	entries entryKeys
	session *string
	waiting map[*work.Batch]*askingReply

	// Nested calls directly follow the call that they ran in.
	outer        factKey
	outerRequest *string
	position     int64
}

// An askingReply is a reply with calls that are not settled yet.
type askingReply struct {
	key  factKey
	byID map[string]int64 // how many settled calls had each id, which can repeat even within one reply
}

// NewCallFacts returns a consumer that hands emit each row, valid during that call.
func NewCallFacts(emit func(*CallFact)) *CallFacts {
	return &CallFacts{emit: emit, waiting: make(map[*work.Batch]*askingReply)}
}

// Add follows one entry.
func (f *CallFacts) Add(e *work.Step) {
	if f.session == nil {
		f.session = sessionFactKey(e.Session)
	}
	if e.Role != record.Assistant || e.Repeat {
		return
	}
	key := f.entries.next(e)
	if e.Counted() && len(e.Calls) > 0 {
		f.waiting[e.Calls[0].Batch] = &askingReply{key: key, byID: make(map[string]int64)}
	}
}

// End forgets a session.
func (f *CallFacts) End(*record.Session) {
	f.entries.end()
	f.session = nil
}

// Call emits the row of one call.
func (f *CallFacts) Call(c *work.Call) {
	row := CallFact{Session: f.session, Time: analyze.Known(c.Time), Tool: analyze.Known(c.Tool), Nested: c.Nested, Status: c.Status, Timing: c.Timing}
	if c.Timing != work.Untimed {
		row.Duration = &c.Duration
	}
	if c.Nested && !c.Session.TotalsOnly {
		f.position++
		row.Key, row.Parent = f.outer.child("nested").numbers(f.position).sum().String(), new(f.outer.String())
	} else {
		f.outer, f.outerRequest = f.identify(c)
		row.Key, f.position = f.outer.String(), 0
	}
	row.Request, row.FactPlace = f.outerRequest, factPlace(c.Session)
	f.emit(&row)
}

// identify keys a call by its reply where it can, so that the key is the same
// before and after the result is written.
func (f *CallFacts) identify(c *work.Call) (key factKey, request *string) {
	id, reply := callStem(c.ID), f.waiting[c.Batch]
	if reply == nil {
		p := keyOf("lone call").text(id, callStem(c.ParentID), c.Tool).numbers(c.Asked, c.Time)
		if c.Result != nil {
			p = p.text(lastingID(c.Result.Entry)).numbers(c.Result.Started)
		}
		return p.sum(), nil
	}
	earlier := reply.byID[id]
	reply.byID[id]++
	if c.Batch.Settled() {
		delete(f.waiting, c.Batch)
	}
	return reply.key.child("call").text(id).numbers(earlier).sum(), new(reply.key.String())
}
