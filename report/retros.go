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
	case r.WhyEmpty != "":
		v.Say(render.Plain, "No retrospectives match. "+r.WhyEmpty)
	case c.UniqueReports == 0:
		v.Say(render.Plain, "No retrospectives match. Only the SuPi extensions supi-agent and supi-review store them, after a sub-agent's run.")
	case c.ReturnedReports == 0:
		v.Say(render.Plain, "The offset is past the last retrospective.")
	}
	for i := range r.Records {
		v.Add(retroFacts(&r.Records[i]), render.Prose{Text: strings.TrimSpace(analyze.OrZero(r.Records[i].Text))})
	}
	if len(r.OmittedRefs) > 0 {
		v.Say(render.Warn, "Over the budget (read with --ref): "+strings.Join(r.OmittedRefs, " "))
	}
	v.Add(retroCoverage(r))
	if r.Coverage.UniqueReports > 0 {
		v.Say(render.Dim, r.Caveat)
	}
	return v
}

func retroFacts(r *agents.RetroRecord) *render.Facts {
	f := &render.Facts{Heading: dotted(r.Ref, analyze.OrZero(r.Label))}
	f.Add("Run", render.Time(r.Timestamp), render.Text("· "+r.Source))
	if r.Status == "failed" {
		f.Add("Status", render.Text(dotted("the assessment failed", analyze.OrZero(r.FailureReason))).Tone(render.Warn))
	} else if strings.TrimSpace(analyze.OrZero(r.Text)) == "" {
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
	found := dotted(render.Plural(c.UniqueReports, "report"), some(c.DuplicateEvents, "duplicate"))
	if c.ReturnedReports < c.UniqueReports {
		found = dotted(found, fmt.Sprintf("%d on this page", c.ReturnedReports))
	}
	if c.NextOffset != nil {
		found = dotted(found, fmt.Sprintf("--offset %d shows the next", *c.NextOffset))
	}
	f.Add("Found", render.Text(found))
	f.Add("Scanned", render.Text(render.Plural(c.ScopedSessions, "session")))
	if !c.Complete {
		gaps := dotted(some(c.ReadFailures, "skipped file"), some(c.MalformedEntries, "malformed line"))
		f.Add("Incomplete", render.Text(dotted(gaps, "reports may be missing")).Tone(render.Warn))
	}
	f.AddText("Evidence", r.EvidenceFile)
	return f
}

func retroTable(records []agents.RetroRecord) *render.Table {
	t := &render.Table{Columns: render.Keys(`ref timestamp source status label failureReason sessionFile line sessionId
		runKey batchId taskId conversationId tokens cost taskTokens taskCost copies conflicts text`)}
	for i := range records {
		r := &records[i]
		t.Add(render.Text(r.Ref), render.Time(r.Timestamp), render.Text(r.Source), render.Text(r.Status), optional(r.Label), optional(r.FailureReason),
			render.Text(r.SessionFile), render.Int(r.Line), optional(r.SessionID),
			optional(r.RunKey), optional(r.BatchID), optional(r.TaskID), optional(r.ConversationID),
			render.Maybe(r.Usage, spendTokens), render.Maybe(r.Usage, spendCost), render.Maybe(r.TaskUsage, spendTokens), render.Maybe(r.TaskUsage, spendCost),
			render.Int(r.Copies), render.Int(len(r.Conflicts)), optional(r.Text))
	}
	return t
}
