package page

import (
	"cmp"
	"slices"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/render"
	"piscope/tokenize"
)

// Days is a history cut so finely that the page can add up any scope.
type Days struct {
	Slices     []Slice     `json:"slices"`
	Workspaces []Workspace `json:"workspaces"`
	People     []Person    `json:"people"`
	Words      []string    `json:"words"` // days, models and tools
	// Command makes this page, but for its flags on output.
	Command string `json:"command"`
}

// A Slice is what one session did on one day with one model in use, which is
// the least that the filters of the command line can keep or leave out.
type Slice struct {
	render.Tuple
	// Spend is by the model that was billed, which for a sub-agent or a tool need not be Model.
	Spend []ModelSpend
	Tools []ToolUse
	// Session is an index in the history's sessions, or -1 for all those that the page lacks.
	Session, Workspace, Person int
	Day, Model                 Word  // the empty word if unknown
	Last                       int64 // ms
	// Messages and Errors are as in sessions, and the rest as in stats.
	Messages, Errors, Prompts, FailedRequests, Calls, Results, FailedResults int64
}

// ModelSpend is a short row of usage --by model.
type ModelSpend struct {
	render.Tuple
	Model                                         Word
	Cost                                          float64
	Tokens, Output, CacheRead, Unpriced, Requests int64
	Estimate                                      float64
}

// ToolUse is the part of a row of tools that adds up.
type ToolUse struct {
	render.Tuple
	Tool                                             Word
	Calls, Errors, Unfinished, ResultTokens, Largest int64
}

func (s *Slice) addSpend(more ModelSpend) {
	i := slices.IndexFunc(s.Spend, func(m ModelSpend) bool { return m.Model == more.Model })
	if i < 0 {
		s.Spend = append(s.Spend, more)
		return
	}
	m := &s.Spend[i]
	m.Cost, m.Estimate, m.Requests = m.Cost+more.Cost, m.Estimate+more.Estimate, m.Requests+more.Requests
	m.Tokens, m.Output, m.CacheRead, m.Unpriced = m.Tokens+more.Tokens, m.Output+more.Output, m.CacheRead+more.CacheRead, m.Unpriced+more.Unpriced
}

func (s *Slice) addTool(more ToolUse) {
	i := slices.IndexFunc(s.Tools, func(t ToolUse) bool { return t.Tool == more.Tool })
	if i < 0 {
		s.Tools = append(s.Tools, more)
		return
	}
	t := &s.Tools[i]
	t.Calls, t.Errors, t.Unfinished = t.Calls+more.Calls, t.Errors+more.Errors, t.Unfinished+more.Unfinished
	t.ResultTokens, t.Largest = t.ResultTokens+more.ResultTokens, max(t.Largest, more.Largest)
}

// merge adds the figures of o, with each billed model as rename has it.
func (s *Slice) merge(o *Slice, rename func(Word) Word) {
	for _, m := range o.Spend {
		m.Model = rename(m.Model)
		s.addSpend(m)
	}
	for _, t := range o.Tools {
		s.addTool(t)
	}
	s.Last, s.Messages, s.Errors = max(s.Last, o.Last), s.Messages+o.Messages, s.Errors+o.Errors
	s.Prompts, s.FailedRequests = s.Prompts+o.Prompts, s.FailedRequests+o.FailedRequests
	s.Calls, s.Results, s.FailedResults = s.Calls+o.Calls, s.Results+o.Results, s.FailedResults+o.FailedResults
}

// dayTally accumulates Days.
type dayTally struct {
	calendar analyze.Calendar
	words    Words
	bare     map[Word]bool // models that a run named without a provider
	sessions []slicedSession

	// Of the current session:
	slices analyze.Table[[2]string, Slice] // by day and model
	runs   []sliceRun
	model  string // the latest that any branch used
	tokens int64
}

type slicedSession struct {
	*record.Session
	tokens int64
	slices []Slice
}

// A sliceRun is the entries from a line on that are in one slice.
type sliceRun struct {
	line  int
	key   [2]string
	slice *Slice
}

func newDayTally(zone *time.Location) *dayTally {
	t := &dayTally{calendar: analyze.Calendar{Zone: zone}, bare: map[Word]bool{}}
	t.words.Index("") // which a slice's zero value stands for
	return t
}

// sliceOf places an entry as scan.Filter does.
func (t *dayTally) sliceOf(e *work.Step) *Slice {
	key := [2]string{t.calendar.Day(e.Time), cmp.Or(e.BilledModel, t.model)}
	if len(t.runs) == 0 || t.runs[len(t.runs)-1].key != key {
		s := t.slices.At(key)
		s.Day, s.Model = t.words.Index(key[0]), t.words.Index(key[1])
		t.runs = append(t.runs, sliceRun{e.Line, key, s})
	}
	return t.runs[len(t.runs)-1].slice
}

// Add counts one entry.
func (t *dayTally) Add(e *work.Step) {
	if t.model = cmp.Or(t.model, e.Session.Model); !e.Repeat {
		t.model = cmp.Or(e.Setting.Behind, e.Setting.Model, t.model)
	}
	if e.Filtered {
		return
	}
	s := t.sliceOf(e)
	s.Last = max(s.Last, e.Time)
	for r := range e.Requests {
		var sum analyze.Spend
		sum.Add(&r.Usage)
		model := s.Model
		if billed := cmp.Or(r.Model, analyze.UnknownKey); billed != t.words.List[model] {
			model = t.words.Index(billed)
		}
		if spend.HasBareModel(e, r.Charge) {
			t.bare[model] = true
		}
		t.tokens += sum.Tokens.Total
		s.addSpend(ModelSpend{
			Model: model, Cost: float64(sum.Cost), Estimate: r.Estimate.Total, Requests: 1,
			Tokens: sum.Tokens.Total, Output: sum.Tokens.Output, CacheRead: sum.Tokens.CacheRead, Unpriced: sum.Unpriced,
		})
	}
	if v := e.Event; v != nil && e.Session.TotalsOnly && !e.Copy { // it has events in place of messages
		s.Prompts += count(v.Type == "message_end" && v.Role == record.User)
	}
	if e.Copy || e.Kind != record.Message {
		return
	}
	s.Messages++
	s.Errors += count(e.CallFailed() || e.Role == record.Assistant && e.Stop == record.StopError)
	s.Prompts += count(e.Role == record.User)
	s.FailedRequests += count(e.FailedRequest())
	s.Results += count(e.Role == record.ToolResult)
	s.FailedResults += count(e.CallFailed())
}

func count(is bool) int64 {
	if is {
		return 1
	}
	return 0
}

// Call counts a call with the entry that began it.
func (t *dayTally) Call(c *work.Call) {
	if len(t.runs) == 0 {
		return
	}
	after, _ := slices.BinarySearchFunc(t.runs, c.CallLine+1, func(r sliceRun, line int) int { return r.line - line })
	s := t.runs[max(after-1, 0)].slice
	use := ToolUse{Tool: t.words.Index(cmp.Or(c.Tool, "unknown")), Calls: 1, Errors: count(c.Status == record.CallError), Unfinished: count(c.Status == record.CallUnfinished)}
	if c.Result != nil {
		use.ResultTokens = int64(tokenize.FromUnits(analyze.BlocksUnits(c.Result.Blocks)))
		use.Largest = use.ResultTokens
	}
	s.addTool(use)
	s.Calls += count(c.Batch != nil)
	if c.Session.TotalsOnly && !c.Nested {
		s.Calls, s.Results, s.FailedResults = s.Calls+1, s.Results+1-use.Unfinished, s.FailedResults+use.Errors
	}
}

// End closes a session.
func (t *dayTally) End(s *record.Session) {
	if !s.OutOfScope {
		t.sessions = append(t.sessions, slicedSession{s, t.tokens, t.slices.Values()})
	}
	t.slices, t.runs, t.model, t.tokens = analyze.Table[[2]string, Slice]{}, t.runs[:0], "", 0
}

// result ties the slices to the rows that the page has. shown is a text as the page will have it.
func (t *dayTally) result(rows []spend.SessionRow, shown func(string) string, command string) Days {
	index := make(map[summaryKey]int, len(rows))
	for i, s := range rows {
		if s.SessionWork != nil {
			index[summaryKey{s.File, analyze.OrZero(s.ID), s.Tokens.Total}] = i
		}
	}
	var sessions []*record.Session
	for i := range t.sessions {
		s := &t.sessions[i]
		if _, held := index[summaryKey{s.File, s.ID, s.tokens}]; held && len(s.slices) == 0 {
			s.slices = make([]Slice, 1) // an empty session is still someone's
		}
		if len(s.slices) > 0 {
			sessions = append(sessions, s.Session)
		}
	}
	owners, rename := newOwners(sessions, shown, command), t.withProviders()
	var merged analyze.Table[[5]int, Slice]
	for _, s := range t.sessions {
		at, held := index[summaryKey{s.File, s.ID, s.tokens}]
		if !held {
			at = -1
		}
		for i := range s.slices {
			part, own := &s.slices[i], owners.of[s.Session]
			sum := merged.At([5]int{at, own.workspace, own.person, int(part.Day), int(part.Model)})
			sum.Session, sum.Workspace, sum.Person, sum.Day, sum.Model = at, own.workspace, own.person, part.Day, part.Model
			sum.merge(part, rename)
		}
	}
	days := Days{Slices: merged.Values(), Workspaces: owners.workspaces, People: owners.people, Words: t.words.List, Command: command}
	for _, s := range days.Slices {
		for i := range s.Spend {
			m := &s.Spend[i]
			m.Cost, m.Estimate = analyze.Dollars(m.Cost).Rounded(analyze.ShownDecimals), analyze.Dollars(m.Estimate).Rounded(analyze.ShownDecimals)
		}
	}
	return days
}

// withProviders renames models as usage does.
func (t *dayTally) withProviders() func(Word) Word {
	var billed []string
	for _, s := range t.sessions {
		for _, part := range s.slices {
			for _, m := range part.Spend {
				billed = append(billed, t.words.List[m.Model])
			}
		}
	}
	slices.Sort(billed)
	billed = slices.Compact(billed)
	return func(model Word) Word {
		if !t.bare[model] {
			return model
		}
		return t.words.Index(spend.WithProvider(t.words.List[model], billed))
	}
}
