package spend

import (
	"cmp"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// FlatSpend is spend as the columns of a fact table.
type FlatSpend struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Tokens     int64 `json:"tokens"`
	// Cost is nil when there are tokens and none has a price. It is rounded to
	// 12 decimals, not 9, so that a sum of many rows does not drift.
	Cost     *float64 `json:"cost"`
	Unpriced int64    `json:"unpricedTokens"`
}

func flatSpend(s analyze.Spend) FlatSpend {
	t := s.Tokens
	flat := FlatSpend{Input: t.Input, Output: t.Output, CacheRead: t.CacheRead, CacheWrite: t.CacheWrite, Tokens: t.Total, Unpriced: s.Unpriced}
	if cost := s.KnownCost(); cost != nil {
		flat.Cost = new(cost.Rounded(12))
	}
	return flat
}

// FactPlace is the columns that every fact table has.
type FactPlace struct {
	// Target is the file or folder that led to the session, as it was typed.
	Target *string `json:"target"`
	// Workspace is the folder that Pi was started in.
	Workspace *string `json:"workspace"`
}

func factPlace(s *record.Session) FactPlace {
	return FactPlace{analyze.Known(s.Target), analyze.Known(s.Cwd)}
}

// A RequestFact is one charge.
type RequestFact struct {
	// Key is 128 bits of SHA-256 in hex, and the same in every copy of the entry.
	Key string `json:"key"`
	// Session is the key of the session that owns it here, and nil without a header.
	Session *string `json:"sessionKey"`
	// Time is when the entry was written.
	Time *int64 `json:"timestamp"`
	// Source is "replies", "summaries", "cacheWarming", "tools", "delegated" or "other".
	Source record.Source `json:"source"`
	// Model is provider/model, and nil for summaries and tools' usage.
	Model *string `json:"model"`
	FlatSpend
	// Duration and Failed are known for replies only.
	Duration *float64 `json:"durationMs"`
	// Failed is set for a reply that ended in an error or was aborted.
	Failed *bool `json:"failed"`
	FactPlace
	// CountsAs is "request" or "failedRequest". It is nil for an empty charge that is neither.
	CountsAs *string `json:"countsAs"`
	// Thinking is the thinking level in force.
	Thinking *string `json:"thinking"`
	// The rest are known for replies only. Prompts is how many this one was the first to answer.
	Prompts       *int     `json:"prompts"`
	ProviderError *bool    `json:"providerError"`
	Aborted       *bool    `json:"aborted"`
	Speed         *float64 `json:"outputTokensPerSecond"`
}

// RequestFacts hands Emit a row for each charge, valid during that call.
type RequestFacts struct {
	Emit func(*RequestFact)

	entries entryKeys
	keys    []factKey // reused
	session *string
	prompts waitingPrompts[struct{}]
}

// Add emits the charges of one entry.
func (f *RequestFacts) Add(e *work.Step) {
	answered := f.followPrompts(e)
	mayCharge := e.HasUsage || e.Role == record.Assistant || len(e.Runs) > 0 || e.Retro != nil || len(e.Charges) > 0
	if e.Repeat || !mayCharge {
		return
	}
	if f.session == nil {
		f.session = sessionFactKey(e.Session)
	}
	f.keys = chargeKeys(f.keys[:0], e, f.entries.next(e))
	charges := e.AllCharges()
	for i := range charges {
		c := &charges[i]
		var spend analyze.Spend
		spend.Add(&c.Usage)
		row := RequestFact{Key: f.keys[i].String(), Session: f.session, Time: analyze.Known(e.Time), Source: c.Source, FlatSpend: flatSpend(spend)}
		row.FactPlace = factPlace(e.Session)
		if c.Model != record.NoModel && c.Model != record.UnknownModel {
			row.Model = analyze.Known(c.Model)
		}
		if e.Role == record.Assistant {
			row.Failed = new(e.Failed())
			if ms, ok := e.Latency(); ok {
				row.Duration = &ms
			}
		}
		row.Thinking = analyze.Known(thinkingOf(e, c))
		if e.Role == record.Assistant && i == 0 {
			var n WorkCounts
			n.addReply(e)
			row.Prompts, row.ProviderError, row.Aborted, row.Speed = &answered, new(n.ProviderErrors > 0), new(n.Aborts > 0), n.speed()
		}
		if e.IsRequest(c) {
			row.CountsAs = new("request")
		} else if e.FailedRequest() {
			row.CountsAs = new("failedRequest")
		}
		f.Emit(&row)
	}
}

// followPrompts returns how many prompts e answers.
func (f *RequestFacts) followPrompts(e *work.Step) int {
	f.prompts.givenUp(e)
	if e.IsUserPrompt() && e.Counted() {
		f.prompts.list = append(f.prompts.list, struct{}{})
	} else if e.Role == record.Assistant && !e.Repeat {
		return len(f.prompts.answered(e))
	}
	return 0
}

// End forgets the session.
func (f *RequestFacts) End(*record.Session) { *f = RequestFacts{Emit: f.Emit, keys: f.keys} }

// A SessionFact is one session, with the counts and spend that it owns.
type SessionFact struct {
	// Key is a hash of the id and the start time, or without an id of the first reply or entry.
	Key string  `json:"key"`
	ID  *string `json:"id"`
	// Format is the kind of file.
	Format string `json:"format"`
	// Started is the time of the header.
	Started *int64 `json:"started"`
	// LastActivity is the time of the latest entry.
	LastActivity *int64 `json:"lastActivity"`
	// Model is the last one in use.
	Model    *string `json:"model"`
	Messages int64   `json:"messages"`
	// Errors counts the tool results and replies that are errors.
	Errors int64 `json:"errors"`
	FlatSpend
	FactPlace
	Requests int64 `json:"requests"`
	// WorkCounts is nil for a file that has only totals.
	*WorkCounts
	Speed *float64 `json:"outputTokensPerSecond"`
}

// SessionFacts hands Emit a row as each session ends, valid during that call.
type SessionFacts struct {
	Emit func(*SessionFact)
	// Narrowed is as in Sessions.
	Narrowed bool

	one      Sessions // holds only the current session
	first    factKey  // of the first reply, else of the first entry
	reply    bool
	requests int64
	work     WorkCounts
}

// Needs asks for calls, to count edits.
func (*SessionFacts) Needs() work.Parts { return work.Calls }

// Add counts one entry.
func (f *SessionFacts) Add(e *work.Step) {
	needsKey := e.Session.ID == "" && !f.reply
	if needsKey && (e.Index == 0 || e.Role == record.Assistant) {
		f.first, f.reply = new(entryKeys).next(e), e.Role == record.Assistant
	}
	f.one.Add(e)
	f.requests += e.RequestCounts().Requests
	switch {
	case e.IsUserPrompt() && e.Counted():
		f.work.Prompts++
	case e.Role == record.Assistant && e.Counted():
		f.work.addReply(e)
	case e.Call != nil && e.Call.Counted:
		f.work.addEdits(e.Call)
	}
}

// End emits the session's row, if the filter left anything of it.
func (f *SessionFacts) End(s *record.Session) {
	if c := &f.one.current; c.listed || !s.OutOfScope && !f.Narrowed {
		counts := new(f.work)
		if s.TotalsOnly {
			counts = nil
		}
		f.Emit(&SessionFact{
			Key: cmp.Or(analyze.OrZero(sessionFactKey(s)), f.first.child("session").sum().String()),
			ID:  analyze.Known(s.ID), Format: s.Format.String(), Started: analyze.Known(s.Began()), LastActivity: analyze.Known(lastActivity(s, c.last)),
			Model: analyze.Known(c.setting.Model), Messages: c.work.Messages, Errors: c.work.Errors, FlatSpend: flatSpend(c.work.Spend),
			FactPlace: factPlace(s), Requests: f.requests, WorkCounts: counts, Speed: f.work.speed(),
		})
	}
	*f = SessionFacts{Emit: f.Emit, Narrowed: f.Narrowed}
}

// A CallFact is one tool call.
type CallFact struct {
	Key     string  `json:"key"`
	Session *string `json:"sessionKey"`
	// Request is the key of the reply that made the call, and Parent that of the
	// call that a nested one ran in.
	Request *string `json:"requestKey"`
	Parent  *string `json:"parentKey"`
	// Time is when the result came, or when the call was made if none did.
	Time *int64  `json:"timestamp"`
	Tool *string `json:"tool"`
	// Nested is set if another call made this one.
	Nested bool `json:"nested"`
	// Status is "ok", "error" or "unfinished".
	Status   record.CallStatus `json:"status"`
	Duration *float64          `json:"durationMs"`
	// Timing is "recorded", "unknown", or "upperBound" for a duration that includes any wait for approval.
	Timing work.Timing `json:"timing"`
	FactPlace
	// FailedEdit is nil unless the call is an edit that ran.
	FailedEdit *bool `json:"failedEdit"`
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
func (f *CallFacts) End(*record.Session) { f.entries, f.session = entryKeys{}, nil }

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
	row.Request, row.FactPlace, row.FailedEdit = f.outerRequest, factPlace(c.Session), editFailed(c)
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
