package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
)

// Retros lays out retrospectives: the facts of each, then its prose.
func Retros(r analyze.RetrosResult) View {
	v := View{Title: "Retrospectives", CSV: retroTable(r.Records)}
	switch c := r.Coverage; {
	case c.UniqueReports == 0:
		v.Add(Note{Text: "No retrospectives match."})
	case c.ReturnedReports == 0:
		v.Add(Note{Text: "The offset is past the last retrospective."})
	}
	for i := range r.Records {
		v.Add(retroFacts(&r.Records[i]), Prose{Text: strings.TrimSpace(orZero(r.Records[i].Text))})
	}
	if len(r.OmittedRefs) > 0 {
		v.Add(Note{Text: "Over the budget (read with --ref): " + strings.Join(r.OmittedRefs, " "), Tone: Warn})
	}
	v.Add(retroCoverage(r))
	if r.Coverage.UniqueReports > 0 {
		v.Add(Note{Text: r.Caveat, Tone: Dim})
	}
	return v
}

func retroFacts(r *analyze.RetroRecord) *Facts {
	f := &Facts{Heading: dotted(r.Ref, orZero(r.Label))}
	f.Add("Run", Time(r.Timestamp), Text("· "+r.Source))
	if r.Status == "failed" {
		f.Add("Status", Text(dotted("the assessment failed", orZero(r.FailureReason))).Tone(Warn))
	} else if strings.TrimSpace(orZero(r.Text)) == "" {
		f.Add("Status", Text(dotted(r.Status, "no text")))
	}
	if r.Usage != nil {
		f.Add("Assessment", Text(spendText(*r.Usage)))
	}
	if r.TaskUsage != nil {
		f.Add("Task", Text(spendText(*r.TaskUsage)))
	}
	f.Add("At", Place(r.SessionFile, r.Line))
	for _, at := range r.Conflicts {
		f.Add("Conflict", Text("a clone differs at").Tone(Warn), Place(at.File, at.Line))
	}
	return f
}

func retroCoverage(r analyze.RetrosResult) *Facts {
	c := r.Coverage
	f := &Facts{Heading: "Coverage"}
	found := dotted(Plural(int64(c.UniqueReports), "report"), some(int64(c.DuplicateEvents), "duplicate"))
	if c.ReturnedReports < c.UniqueReports {
		found = dotted(found, fmt.Sprintf("%d on this page", c.ReturnedReports))
	}
	if c.NextOffset != nil {
		found = dotted(found, fmt.Sprintf("--offset %d shows the next", *c.NextOffset))
	}
	f.Add("Found", Text(found))
	f.Add("Scanned", Text(Plural(int64(c.ScopedSessions), "session")))
	if !c.Complete {
		gaps := dotted(some(int64(c.ReadFailures), "skipped file"), some(int64(c.MalformedEntries), "malformed line"))
		f.Add("Incomplete", Text(dotted(gaps, "reports may be missing")).Tone(Warn))
	}
	if r.EvidenceFile != "" {
		f.Add("Evidence", Text(r.EvidenceFile))
	}
	return f
}

func retroTable(records []analyze.RetroRecord) *Table {
	t := new(Table)
	for key := range strings.FieldsSeq(`ref timestamp source status label failureReason sessionFile line sessionId
		runKey batchId taskId conversationId tokens cost taskTokens taskCost copies conflicts text`) {
		t.Columns = append(t.Columns, Column{Key: key})
	}
	tokens := func(s analyze.Spend) Cell { return Tokens(s.Tokens.Total) }
	for i := range records {
		r := &records[i]
		t.Add(Text(r.Ref), Time(r.Timestamp), Text(r.Source), Text(r.Status), optional(r.Label), optional(r.FailureReason),
			Text(r.SessionFile), Int(r.Line), optional(r.SessionID),
			optional(r.RunKey), optional(r.BatchID), optional(r.TaskID), optional(r.ConversationID),
			Maybe(r.Usage, tokens), Maybe(r.Usage, spendCost), Maybe(r.TaskUsage, tokens), Maybe(r.TaskUsage, spendCost),
			Int(r.Copies), Int(len(r.Conflicts)), optional(r.Text))
	}
	return t
}
