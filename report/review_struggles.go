package report

import (
	"cmp"
	"regexp"
	"strings"

	"piscope/analyze"
	"piscope/analyze/review"
	"piscope/internal/record"
	"piscope/render"
)

var struggleTitles = map[review.StruggleKind]string{
	review.CommandStruggle:  "a command kept failing",
	review.EditStruggle:     "edits did not apply",
	review.CheckStruggle:    "a check stayed red",
	review.ProviderStruggle: "requests kept failing",
	review.UserStruggle:     "the user kept stepping in",
}

// struggleDialogue lays out some of r's struggles, each as its figures, the obstacle and the way out.
func struggleDialogue(shown []review.Struggle, r review.Result) *render.Dialogue {
	if len(shown) == 0 {
		return nil
	}
	d := &render.Dialogue{Heading: []render.Cell{render.Text(render.Plural(r.Counts.Struggles, "struggle")).Tone(render.Strong)}}
	if r.InStruggles.Tokens.Total > 0 {
		d.Heading = append(d.Heading, render.Text(spendText(r.InStruggles)))
	}
	for i := range shown {
		s := &shown[i]
		head := []render.Cell{render.Place(s.File, s.Line).Tone(render.Accent), render.Text(struggleTitle(s)).Tone(render.Warn), render.Text(render.Plural(s.Attempts, "attempt"))}
		if s.ActiveMs > 0 {
			head = append(head, millis(s.ActiveMs))
		}
		if s.KnownCost() == nil {
			head = append(head, render.Textf("%s tokens", spendTokens(s.Spend)))
		} else if !s.Empty() {
			head = append(head, spendCost(s.Spend))
		}
		d.Passages = append(d.Passages, evidence(head, s.Tool, analyze.OrZero(s.Subject), s.Obstacle))
		switch {
		case s.Kind != review.UserStruggle:
			d.Passages = append(d.Passages, wayOut(s.Worked, s.Tool, analyze.OrZero(s.Subject)))
		case s.Resolved:
			d.Passages = append(d.Passages, remark("The agent then finished a turn with no objection.", render.Dim))
		}
	}
	return withRest(d, r.Counts.Struggles-len(shown))
}

func recurringDialogue(r review.Result) *render.Dialogue {
	if len(r.Recurring) == 0 {
		return nil
	}
	d := &render.Dialogue{Heading: []render.Cell{render.Text(render.Plural(r.Counts.Recurring, "recurring obstacle")).Tone(render.Strong)}}
	for _, o := range r.Recurring {
		head := []render.Cell{render.Place(o.File, o.Line).Tone(render.Accent), render.Text(render.Plural(o.Sessions, "session")).Tone(render.Warn), render.Text(render.Plural(o.Failures, "failure"))}
		d.Passages = append(d.Passages, evidence(head, o.Tool, o.Subject, o.Obstacle), wayOut(o.Worked, o.Tool, o.Subject))
	}
	return withRest(d, r.Counts.Recurring-len(r.Recurring))
}

func struggleTitle(s *review.Struggle) string {
	if s.Kind == review.CommandStruggle && record.ActionOf(s.Tool) != record.Shell {
		return cmp.Or(s.Tool, "a call") + " kept failing"
	}
	return struggleTitles[s.Kind]
}

// evidence quotes what was tried, and below it what came back.
func evidence(head []render.Cell, tool, subject, obstacle string) render.Passage {
	text := strings.TrimSpace(tried(tool, subject) + "\n" + cutWords(obstacle, twoLines))
	return render.Passage{Head: head, Text: render.Prose{Text: text, Code: subject != ""}}
}

// wayOut tells what came before the success, and does not call it the cause.
func wayOut(fix *review.Fix, tool, subject string) render.Passage {
	if fix == nil {
		return remark("Nothing like it was seen to work. The agent may have gone another way.", render.Bad)
	}
	var steps []string
	if len(fix.Edited) > 0 {
		steps = append(steps, cutWords("edits to "+strings.Join(fix.Edited, ", "), twoLines))
	}
	for _, command := range fix.Ran {
		steps = append(steps, shellLine(command, oneLine))
	}
	says := "this got past it"
	switch same := fix.Subject == subject; {
	case same && len(steps) == 0:
		says = "another attempt got past it"
	case same:
		says = "an attempt got past it after this"
	case tool == "" && record.ProviderOf(fix.Subject) != record.ProviderOf(subject):
		says = "another provider answered"
	case len(steps) > 0:
		says = "the last of these got past it"
	}
	if record.ActionOf(tool) == record.Shell && fix.Subject != subject {
		steps = append(steps, shellLine(fix.Subject, twoLines))
	} else if fix.Subject != subject {
		steps = append(steps, tried(tool, fix.Subject))
	}
	head := []render.Cell{render.Place(fix.File, fix.Line), render.Text(says).Tone(render.Good)}
	return render.Passage{Head: head, Text: render.Prose{Text: strings.Join(steps, "\n"), Code: true}}
}

// About how many characters of a quote fit, at 80 columns.
const (
	oneLine  = 72
	twoLines = 2*oneLine - 8
)

// tried is a command, a path or a model, on one line.
func tried(tool, subject string) string {
	if record.ActionOf(tool) == record.Shell && subject != "" {
		return shellLine(subject, oneLine)
	}
	return cutWords(subject, twoLines)
}

// changeOfFolder starts many a command, and would crowd out the rest.
var changeOfFolder = regexp.MustCompile(`^cd \S+ && `)

func shellLine(command string, width int) string {
	if len(command) > width {
		command = changeOfFolder.ReplaceAllString(command, "… ")
	}
	return cutWords("$ "+command, width)
}

// cutWords keeps the whole words that fit in a width, or at least half of it. It splits none,
// so that the renderer can still tell a secret that was learned after the text was masked.
func cutWords(text string, width int) string {
	used, end := 0, 0
	for word := range strings.SplitAfterSeq(text, " ") {
		before := used
		if used += render.TextWidth(word); used > width && before > width/2 {
			return text[:end] + "…"
		}
		end += len(word)
	}
	return text
}

func remark(text string, tone render.Tone) render.Passage {
	return render.Passage{Head: []render.Cell{render.Text(text).Tone(tone)}}
}

func withRest(d *render.Dialogue, hidden int) *render.Dialogue {
	if hidden > 0 {
		d.Passages = append(d.Passages, remark("… "+render.Int(hidden).String()+" more · "+showAll, render.Dim))
	}
	return d
}
