package report

import (
	"fmt"
	"strings"

	"piscope/analyze"
	"piscope/analyze/agents"
	"piscope/render"
)

// Retros lays out retrospectives: the facts of each, then its prose.
func Retros(r agents.RetrosResult) render.View {
	v := render.View{Title: "Retrospectives", CSV: retroTable(r.Records)}
	switch c := r.Coverage; {
	case c.UniqueReports == 0:
		v.Add(render.Note{Text: "No retrospectives match."})
	case c.ReturnedReports == 0:
		v.Add(render.Note{Text: "The offset is past the last retrospective."})
	}
	for i := range r.Records {
		v.Add(retroFacts(&r.Records[i]), render.Prose{Text: strings.TrimSpace(orZero(r.Records[i].Text))})
	}
	if len(r.OmittedRefs) > 0 {
		v.Add(render.Note{Text: "Over the budget (read with --ref): " + strings.Join(r.OmittedRefs, " "), Tone: render.Warn})
	}
	v.Add(retroCoverage(r))
	if r.Coverage.UniqueReports > 0 {
		v.Add(render.Note{Text: r.Caveat, Tone: render.Dim})
	}
	return v
}

func retroFacts(r *agents.RetroRecord) *render.Facts {
	f := &render.Facts{Heading: dotted(r.Ref, orZero(r.Label))}
	f.Add("Run", render.Time(r.Timestamp), render.Text("· "+r.Source))
	if r.Status == "failed" {
		f.Add("Status", render.Text(dotted("the assessment failed", orZero(r.FailureReason))).Tone(render.Warn))
	} else if strings.TrimSpace(orZero(r.Text)) == "" {
		f.Add("Status", render.Text(dotted(r.Status, "no text")))
	}
	if r.Usage != nil {
		f.Add("Assessment", render.Text(spendText(*r.Usage)))
	}
	if r.TaskUsage != nil {
		f.Add("Task", render.Text(spendText(*r.TaskUsage)))
	}
	f.Add("At", render.Place(r.SessionFile, r.Line))
	for _, at := range r.Conflicts {
		f.Add("Conflict", render.Text("a clone differs at").Tone(render.Warn), render.Place(at.File, at.Line))
	}
	return f
}

func retroCoverage(r agents.RetrosResult) *render.Facts {
	c := r.Coverage
	f := &render.Facts{Heading: "Coverage"}
	found := dotted(render.Plural(int64(c.UniqueReports), "report"), some(int64(c.DuplicateEvents), "duplicate"))
	if c.ReturnedReports < c.UniqueReports {
		found = dotted(found, fmt.Sprintf("%d on this page", c.ReturnedReports))
	}
	if c.NextOffset != nil {
		found = dotted(found, fmt.Sprintf("--offset %d shows the next", *c.NextOffset))
	}
	f.Add("Found", render.Text(found))
	f.Add("Scanned", render.Text(render.Plural(int64(c.ScopedSessions), "session")))
	if !c.Complete {
		gaps := dotted(some(int64(c.ReadFailures), "skipped file"), some(int64(c.MalformedEntries), "malformed line"))
		f.Add("Incomplete", render.Text(dotted(gaps, "reports may be missing")).Tone(render.Warn))
	}
	if r.EvidenceFile != "" {
		f.Add("Evidence", render.Text(r.EvidenceFile))
	}
	return f
}

func retroTable(records []agents.RetroRecord) *render.Table {
	t := new(render.Table)
	for key := range strings.FieldsSeq(`ref timestamp source status label failureReason sessionFile line sessionId
		runKey batchId taskId conversationId tokens cost taskTokens taskCost copies conflicts text`) {
		t.Columns = append(t.Columns, render.Column{Key: key})
	}
	tokens := func(s analyze.Spend) render.Cell { return render.Tokens(s.Tokens.Total) }
	for i := range records {
		r := &records[i]
		t.Add(render.Text(r.Ref), render.Time(r.Timestamp), render.Text(r.Source), render.Text(r.Status), optional(r.Label), optional(r.FailureReason),
			render.Text(r.SessionFile), render.Int(r.Line), optional(r.SessionID),
			optional(r.RunKey), optional(r.BatchID), optional(r.TaskID), optional(r.ConversationID),
			render.Maybe(r.Usage, tokens), render.Maybe(r.Usage, spendCost), render.Maybe(r.TaskUsage, tokens), render.Maybe(r.TaskUsage, spendCost),
			render.Int(r.Copies), render.Int(len(r.Conflicts)), optional(r.Text))
	}
	return t
}
