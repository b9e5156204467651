package agents

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// RetroCaveat goes with every list of retrospectives.
const RetroCaveat = "The prose is self-reported by sub-agents, unverified and may be sensitive. " +
	"Only tasks that succeeded are assessed, so no failure rate follows; failed means that the assessment failed. " +
	"Interactive /supi-tooling-retro reports are left out."

// A RetroRecord is one run's retrospective. Its keys are those of SuPi's
// collector, and more; evidence files hold them, so none may change its meaning.
type RetroRecord struct {
	Ref           string  `json:"ref"`
	Source        string  `json:"source"`
	Status        string  `json:"status"`
	Timestamp     int64   `json:"timestamp"`
	Label         *string `json:"label"`
	Text          *string `json:"text"`
	FailureReason *string `json:"failureReason"`

	SessionFile string  `json:"sessionFile"`
	Line        int     `json:"line"`
	SessionID   *string `json:"sessionId"`
	Cwd         *string `json:"cwd"`
	EntryID     *string `json:"entryId"`

	RunKey         *string `json:"runKey"`
	Caller         *string `json:"caller"`
	BatchID        *string `json:"batchId"`
	TaskID         *string `json:"taskId"`
	ConversationID *string `json:"conversationId"`

	// Usage is that of the assessment alone, and TaskUsage that of the task.
	Usage     *analyze.Spend `json:"usage"`
	TaskUsage *analyze.Spend `json:"taskUsage"`

	// Copies counts later holders of the ref. Conflicts locates those that differ.
	Copies    int               `json:"copies"`
	Conflicts []record.Position `json:"conflicts"`
}

// RetroCoverage says how much of the input a list of retrospectives stands for.
type RetroCoverage struct {
	// ScopedSessions were read. ReadFailures are files and folders that were
	// skipped or cut short, whatever their workspace, which may be unknown.
	ScopedSessions int `json:"scopedSessions"`
	ReadFailures   int `json:"readFailures"`
	// MalformedEntries are broken lines and invalid reports, whatever the filters.
	MalformedEntries int `json:"malformedEntries"`
	// Complete ignores paging and the budget.
	Complete        bool `json:"complete"`
	DuplicateEvents int  `json:"duplicateEvents"`
	UniqueReports   int  `json:"uniqueReports"`
	// ReturnedReports is the size of the page: its records and omitted refs.
	ReturnedReports int  `json:"returnedReports"`
	NextOffset      *int `json:"nextOffset"`
}

// RetrosResult is retrospectives, newest first.
type RetrosResult struct {
	EvidenceFile string        `json:"evidenceFile" null:"zero"`
	Caveat       string        `json:"caveat"`
	Coverage     RetroCoverage `json:"coverage"`
	Records      []RetroRecord `json:"records"`
	// OmittedRefs are the records of the page that the budget had no room for.
	OmittedRefs []string `json:"omittedRefs"`
	// WhyEmpty says what there is outside a scope or filter that kept nothing.
	WhyEmpty string `json:"-"`
}

// A RetroFilter chooses retrospectives. Source and Covers apply before copies
// are told, as in SuPi's collector; the rest apply to the original.
type RetroFilter struct {
	Source, Status, Search string
	Covers                 func(timestamp int64) bool
	Refs                   []string
	Redactor               *redact.Redactor // masks what Search looks in
}

func (f RetroFilter) admits(source string, timestamp int64) bool {
	sameSource := f.Source == "" || f.Source == source
	return sameSource && (f.Covers == nil || f.Covers(timestamp))
}

func (f RetroFilter) keeps(r *RetroRecord) bool {
	otherStatus := f.Status != "" && f.Status != r.Status
	otherRef := len(f.Refs) > 0 && !slices.Contains(f.Refs, r.Ref)
	if !f.admits(r.Source, r.Timestamp) || otherStatus || otherRef {
		return false
	}
	return f.Search == "" || slices.ContainsFunc([]*string{r.Text, r.Label, r.TaskID, r.FailureReason}, func(s *string) bool {
		return strings.Contains(foldedWords(f.Redactor.String(analyze.OrZero(s))), foldedWords(f.Search))
	})
}

// foldedWords lets a phrase match in any case and across a line break.
func foldedWords(s string) string { return strings.Join(strings.Fields(record.Folded(s).Text), " ") }

// Select returns every matching record. Of read, it keeps what concerns the input.
func (f RetroFilter) Select(records []RetroRecord, read RetroCoverage) RetrosResult {
	result := RetrosResult{Caveat: RetroCaveat, Coverage: read}
	c := &result.Coverage
	c.DuplicateEvents, c.NextOffset = 0, nil
	for i := range records {
		if r := &records[i]; f.keeps(r) {
			result.Records = append(result.Records, *r)
			c.DuplicateEvents += r.Copies
		}
	}
	slices.SortFunc(result.Records, func(a, b RetroRecord) int {
		return cmp.Or(cmp.Compare(b.Timestamp, a.Timestamp), cmp.Compare(a.Ref, b.Ref))
	})
	c.UniqueReports, c.ReturnedReports = len(result.Records), len(result.Records)
	return result
}

// Page skips offset records and keeps limit of the rest, or all if limit is 0.
func (r RetrosResult) Page(offset, limit int) RetrosResult {
	total := len(r.Records)
	r.Records = analyze.First(r.Records[min(offset, total):], limit)
	r.Coverage.ReturnedReports = len(r.Records)
	if len(r.Records) < total-offset {
		r.Coverage.NextOffset = new(offset + len(r.Records))
	}
	return r
}

// Retros collects retrospectives. Sessions come oldest first, so the first
// holder of a ref is the original.
type Retros struct {
	Filter RetroFilter

	records  []RetroRecord
	seen     map[string]firstRetro
	coverage RetroCoverage
	problems []record.Problem
	met      bool
}

// Met reports whether the input has a retrospective, whatever the filter.
func (r *Retros) Met() bool { return r.met }

type firstRetro struct {
	index int // in records
	retro *record.Retro
}

// Add takes one entry.
func (r *Retros) Add(e *work.Step) {
	r.met = r.met || e.Retro != nil
	switch {
	case e.Retro == nil:
	case !e.Retro.Valid:
		r.coverage.MalformedEntries++
		r.problems = append(r.problems, record.Problem{
			Code: record.BadRetro, File: e.Session.File, Line: e.Line,
			Message: "a retrospective with an invalid source, time, status or text; left out",
		})
	case r.Filter.admits(e.Retro.Source, e.Retro.Timestamp):
		r.keep(e)
	}
}

func (r *Retros) keep(e *work.Step) {
	if original, ok := r.seen[e.Retro.Ref]; ok {
		kept := &r.records[original.index]
		kept.Copies++
		if !reflect.DeepEqual(original.retro, e.Retro) {
			kept.Conflicts = append(kept.Conflicts, e.Position())
		}
		return
	}
	if r.seen == nil {
		r.seen = make(map[string]firstRetro)
	}
	r.seen[e.Retro.Ref] = firstRetro{len(r.records), e.Retro}
	r.records = append(r.records, retroRecord(e))
}

func retroRecord(e *work.Step) RetroRecord {
	r, s := e.Retro, e.Session
	return RetroRecord{
		Ref: r.Ref, Source: r.Source, Status: r.Status, Timestamp: r.Timestamp,
		Label: r.Label, Text: r.Text, FailureReason: r.FailureReason,
		SessionFile: s.File, Line: e.Line, SessionID: analyze.Known(s.ID), Cwd: analyze.Known(s.Cwd), EntryID: analyze.Known(e.ID),
		RunKey: r.RunKey, Caller: r.Caller, BatchID: r.BatchID, TaskID: r.TaskID, ConversationID: r.ConversationID,
		Usage: retroSpend(r.Usage), TaskUsage: retroSpend(r.TaskUsage),
	}
}

func retroSpend(u *record.Usage) *analyze.Spend {
	if u == nil {
		return nil
	}
	var s analyze.Spend
	s.Add(u)
	return &s
}

// End counts a session as read.
func (r *Retros) End(s *record.Session) {
	r.coverage.ScopedSessions++
	r.coverage.MalformedEntries += s.BrokenLines
}

// Problems lists the reports that could not be read.
func (r *Retros) Problems() []record.Problem { return r.problems }

// Result returns every matching record. The warnings of the whole run tell
// which files were skipped.
func (r *Retros) Result(warnings []record.Problem) RetrosResult {
	c := r.coverage
	for _, w := range warnings {
		if w.Code == record.Unreadable || w.Code == record.UnknownFormat {
			c.ReadFailures++
		}
	}
	c.Complete = c.ReadFailures == 0 && c.MalformedEntries == 0
	return r.Filter.Select(r.records, c)
}
