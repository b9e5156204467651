package report

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"piscope/analyze"
	"piscope/analyze/review"
	"piscope/internal/record"
	"piscope/render"
)

// ScreenStruggles is how many struggles, and recurring obstacles, a history's screen shows unless more are asked for.
const ScreenStruggles = 5

// ReviewOptions says how to lay out a review.
type ReviewOptions struct {
	// All shows all that the result lists.
	All bool
	// NoText says that the result lost its text to DropText, and Withdrawn that withdrawn entries were emptied before it was made.
	NoText, Withdrawn bool
	// Show, if set, is the command that opens a line of a session.
	Show func(s *record.Session, line int, flags ...string) string
}

// Review lays out one session on a screen, or a history's struggles and recurring obstacles.
func Review(r review.Result, o ReviewOptions) render.View {
	v := render.View{Title: "Review", CSV: reviewCSV(r)}
	if r.SessionCount == 0 {
		v.Say(render.Plain, "There is no conversation to review.")
		return v
	}
	if r.KnownCost() == nil { // the spend is then given as unpriced tokens
		v.Tells = []string{record.Unpriced}
	}
	struggles := r.Struggles
	if !o.All && r.Session != nil {
		struggles = analyze.First(struggles, 3) // which leaves room for the rest
	}
	if r.Session == nil {
		v.Add(historyFacts(r), struggleDialogue(struggles, r), recurringDialogue(r))
		if r.Counts.Recurring == 0 {
			v.Say(render.Plain, "No obstacle was found in three sessions or more.")
		}
	} else {
		v.Add(reviewFacts(r), struggleDialogue(struggles, r), interruptionTable(r, o))
		if o.All {
			v.Add(hiddenTable(r))
		}
		v.Add(changedTable(r), commitTable(r, o))
	}
	if r.WithoutText > 0 && o.Withdrawn {
		v.Say(render.Dim, "Withdrawn calls have no text here, so their checks, changes and struggles are not seen.")
	} else if r.WithoutText > 0 {
		v.Say(render.Warn, "Calls in "+render.Plural(r.WithoutText, "session")+" had their text removed. Checks, changes and most struggles among those calls are not seen.")
	}
	if s, line := placeToRead(r); s != nil && o.Show != nil {
		v.Add(nextStep("Read on", o.Show(s, line)))
	}
	return v
}

// placeToRead is the one that most wants a look. Its session is nil if none does.
func placeToRead(r review.Result) (s *record.Session, line int) {
	switch {
	case len(r.Struggles) > 0:
		return r.Struggles[0].Source, r.Struggles[0].Line
	case len(r.Recurring) > 0:
		return r.Recurring[0].Source, r.Recurring[0].Line
	case r.Session == nil:
	case r.LastCheck != nil && !analyze.OrZero(r.LastCheck.Passed):
		return r.Session.Source, r.LastCheck.Line
	case len(r.Interruptions) > 0:
		return r.Session.Source, r.Interruptions[0].Line
	case r.Session.LastReply != nil:
		return r.Session.Source, r.Session.LastReply.Line
	}
	return nil, 0
}

func addReviewedSpend(f *render.Facts, r review.Result, spentIn string) {
	f.AddText("Spend", spendText(r.Spend)+" in "+spentIn)
	if r.KnownCost() != nil {
		addUnpriced(f, r.Spend)
	}
}

func historyFacts(r review.Result) *render.Facts {
	f, n := new(render.Facts), r.Counts
	addReviewedSpend(f, r, render.Plural(r.SessionCount, "session"))
	f.AddText("Found", dotted(cmp.Or(some(n.Struggles, "struggle"), "no struggle"), some(n.Interruptions, "interruption"), some(n.HiddenFailures, "hidden failure")))
	return f
}

func reviewFacts(r review.Result) *render.Facts {
	f, s := new(render.Facts), r.Session
	f.AddText("Session", dotted(cmp.Or(s.Name, s.Source.ShortID, filepath.Base(s.Source.File)), s.Workspace))
	if s.Started != 0 {
		f.Add("Began", render.Time(s.Started), render.Text("· last message "+millis(s.LastActivity-s.Started).String()+" later"))
	}
	addReviewedSpend(f, r, render.Plural(s.TurnCount, "turn"))
	if s.FirstPrompt != nil {
		f.AddText("First prompt", s.FirstPrompt.Text)
	}
	if q := s.LaterPrompt; q != nil {
		f.AddText("Prompt "+strconv.Itoa(q.Turn), q.Text)
	}
	if q := s.LastReply; q != nil && q.Turn < s.LastTurn {
		f.Add("Last reply", render.Textf("(in turn %d of %d)", q.Turn, s.LastTurn).Tone(render.Dim), render.Text(leadingProse(q.Text)))
	} else if q != nil {
		f.AddText("Last reply", leadingProse(q.Text))
	}
	if reason, _, _ := strings.Cut(s.StatusReason, ";"); s.Status != record.Completed && reason != "" { // the rest is about the present moment
		f.Add("At the end", render.Text(reason).Tone(statusTones[s.Status]))
	}
	known := r.WithoutText == 0 // or finding nothing would prove nothing
	if known || r.LastCheck != nil {
		addLastCheck(f, r.LastCheck)
	}
	if n := r.Counts.HiddenFailures; n > 0 {
		first, at := r.HiddenFailures[0], ", first at"
		if n == 1 {
			at = ", at"
		}
		f.Add("Hidden", render.Text(render.Plural(n, "command")+" failed with no error flag"+at), render.Place(first.File, first.Line))
	}
	if known && r.Counts.Struggles == 0 {
		f.AddText("Struggles", "none found")
	}
	if known && r.Counts.Files == 0 {
		f.AddText("Files", "no edit or write; changes by commands or sub-agents are not seen")
	}
	return f
}

// blockStart is that of a code block or a table, in a reply that was put on one line.
var blockStart = regexp.MustCompile(" ```| (?:\\| [^|]*)+\\| \\| ?:?--")

// leadingProse ends a reply before what one line cannot show.
func leadingProse(reply string) string {
	if at := blockStart.FindStringIndex(reply); at != nil {
		return reply[:at[0]] + " …"
	}
	return reply
}

func addLastCheck(f *render.Facts, c *review.Check) {
	if c == nil {
		f.AddText("Last check", "no run of tests, a build or a linter was recognised")
		return
	}
	outcome := render.Text("result unknown").Tone(render.Warn)
	if c.Passed != nil && *c.Passed {
		outcome = render.Text("passed").Tone(render.Good)
	} else if c.Passed != nil {
		outcome = render.Text("failed").Tone(render.Bad)
	}
	value := []render.Cell{outcome, render.Text("· " + c.Name + " ·"), render.Place(c.File, c.Line)}
	if c.EditsAfter > 0 {
		value = append(value, render.Text("· "+render.Plural(c.EditsAfter, "edit")+" came after it").Tone(render.Warn))
	}
	f.Add("Last check", value...)
	f.AddText("It said", cutWords(c.Obstacle, twoLines))
}

func interruptionTable(r review.Result, o ReviewOptions) *render.Table {
	t := &render.Table{Heading: render.Plural(r.Counts.Interruptions, "interruption"), Top: 4, More: showAll, Columns: []render.Column{
		{Name: "Place"}, {Name: "Turn"}, {Name: "The user said next", Fit: render.CutEnd, Least: 30, Only: render.OnScreenIf(!o.NoText)},
	}}
	for _, i := range r.Interruptions {
		next := render.Text("(no prompt followed)").Tone(render.Dim)
		if i.Next != nil {
			next = render.Text(cmp.Or(i.Next.Text, "(no text)"))
		}
		t.Add(render.Place(i.File, i.Line), render.Int(i.Turn), next)
	}
	return t
}

func hiddenTable(r review.Result) *render.Table {
	t := &render.Table{Heading: render.Plural(r.Counts.HiddenFailures, "failure") + " with no error flag", Columns: []render.Column{
		{Name: "Place"}, {Name: "Command", Fit: render.CutEnd, Least: 20, Max: 60, Drop: 1}, {Name: "It said", Fit: render.CutEnd, Least: 50},
	}}
	for _, f := range r.HiddenFailures {
		t.Add(render.Place(f.File, f.Line), render.Text(f.Command), render.Text(f.Obstacle))
	}
	return t
}

func changedTable(r review.Result) *render.Table {
	t := &render.Table{Heading: render.Plural(r.Counts.Files, "file") + " changed", Top: 5, More: showAll, Columns: []render.Column{
		{Name: "File", Fit: render.CutStart, Least: 36}, {Name: "Edits"}, {Name: "Turns", Fit: render.CutEnd, Least: 12}, {Name: "Last edit", Drop: 1},
	}}
	for _, f := range r.Files {
		t.Add(render.Text(f.Path), render.Int(f.Edits), render.Text(turnRuns(f.Turns)), render.Place(f.File, f.Line))
	}
	return t
}

// turnRuns spells rising numbers as "1, 3-5".
func turnRuns(turns []int) string {
	var runs []string
	for len(turns) > 0 {
		last := 0
		for last+1 < len(turns) && turns[last+1] == turns[last]+1 {
			last++
		}
		run := strconv.Itoa(turns[0])
		if last > 0 {
			run += "-" + strconv.Itoa(turns[last])
		}
		runs, turns = append(runs, run), turns[last+1:]
	}
	return strings.Join(runs, ", ")
}

func commitTable(r review.Result, o ReviewOptions) *render.Table {
	t := &render.Table{Heading: render.Plural(r.Counts.Commits, "commit"), Top: 4, More: showAll, Columns: []render.Column{
		{Name: "Commit"}, {Name: "Subject", Fit: render.CutEnd, Least: 30, Only: render.OnScreenIf(!o.NoText)}, {Name: "Place"},
	}}
	for _, c := range r.Commits {
		hash, subject := render.Maybe(analyze.Known(c.Hash), render.Text), cmp.Or(c.Subject, "?")
		if c.Amends > 0 {
			subject = "(amended) " + subject
		}
		t.Add(hash, render.Text(subject), render.Place(c.File, c.Line))
	}
	return t
}

// reviewCSV has a row for each item of every list. A row leaves empty the columns that it has no use for.
func reviewCSV(r review.Result) *render.Table {
	t := &render.Table{Columns: render.Keys("item file line subject text count kind resolved worked endLine activeMs tokens cost")}
	add := func(item string, at record.Position, subject, text string, rest ...render.Cell) {
		t.Add(slices.Concat([]render.Cell{render.Text(item), render.Text(at.File), render.Int(at.Line), render.Text(subject), render.Text(text)}, rest)...)
	}
	quote := func(item string, q *review.Quote) {
		if q != nil {
			add(item, record.Position{File: r.Session.File, Line: q.Line}, "", q.Text)
		}
	}
	quote("firstPrompt", analyze.OrZero(r.Session).FirstPrompt)
	quote("lastReply", analyze.OrZero(r.Session).LastReply)
	if c := r.LastCheck; c != nil {
		add("lastCheck", c.Position, c.Command, c.Obstacle, render.Blank(), render.Text(string(c.Kind)), render.Maybe(c.Passed, render.Bool))
	}
	for i := range r.Struggles {
		s := &r.Struggles[i]
		add("struggle", s.Position, analyze.OrZero(s.Subject), s.Obstacle, render.Int(s.Attempts), render.Text(string(s.Kind)), render.Bool(s.Resolved),
			render.Text(analyze.OrZero(s.Worked).Subject), render.Int(s.EndLine), millis(s.ActiveMs), spendTokens(s.Spend), spendCost(s.Spend))
	}
	for _, o := range r.Recurring {
		add("recurring", o.Position, o.Subject, o.Obstacle, render.Int(o.Sessions), render.Blank(), render.Bool(o.Worked != nil), render.Text(analyze.OrZero(o.Worked).Subject))
	}
	for _, i := range r.Interruptions {
		add("interruption", i.Position, "", analyze.OrZero(i.Next).Text)
	}
	for _, f := range r.HiddenFailures {
		add("hiddenFailure", f.Position, f.Command, f.Obstacle)
	}
	for _, f := range r.Files {
		add("file", f.Position, f.Path, turnRuns(f.Turns), render.Int(f.Edits))
	}
	for _, c := range r.Commits {
		add("commit", c.Position, c.Hash, c.Subject)
	}
	return t
}
