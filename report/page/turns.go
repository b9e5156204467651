package page

import (
	"slices"

	"piscope/analyze"
	"piscope/analyze/turns"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
)

// These bounds keep a page small enough to open at once and to attach.
const (
	mostSteps    = 100_000
	mostTurnText = 4 << 20 // bytes of the text of all steps
	longestLabel = 300     // characters of a step's name or subject
)

// pageFolds is the most that a page keeps of each text. mostTurnText may narrow it.
var pageFolds = turns.Folds{
	Prose:     turns.Fold{Start: 400, End: 100, Width: 120},
	Aside:     turns.Fold{Start: 200, End: 50, Width: 120},
	Arguments: turns.Fold{Start: 200, End: 50, Width: 100},
	Output:    turns.Fold{Start: 60, End: 40, Width: 100},
	Failure:   turns.Fold{Start: 100, End: 100, Width: 100},
}

// A Turn is a turn's figures, and its steps in the page's shorter form.
type Turn struct {
	turns.Turn
	Parts []Step `json:"parts"`
}

// A Step is a turns.Step or its result. A page has many, so it leaves out all that it can.
type Step struct {
	Kind    turns.Kind `json:"kind,omitzero"`
	Line    int        `json:"line"`
	Name    string     `json:"name,omitzero"`
	Subject string     `json:"subject,omitzero"`
	Size    int64      `json:"size,omitzero"`
	Images  int        `json:"images,omitzero"`
	// Text, Omitted, OmittedLines and End are a turns.Text, unless Shared stands in for them.
	Text           string             `json:"text,omitzero"`
	Omitted        int                `json:"omitted,omitzero"`
	OmittedLines   int                `json:"omittedLines,omitzero"`
	End            string             `json:"end,omitzero"`
	Shared         *SharedText        `json:"shared,omitzero"`
	Diff           bool               `json:"diff,omitzero"`
	Jump           bool               `json:"jump,omitzero"`
	Failed         bool               `json:"failed,omitzero"`
	Hidden         bool               `json:"hiddenFailure,omitzero"`
	Context        int64              `json:"context,omitzero"`
	Growth         int64              `json:"growth,omitzero"`
	Cost           analyze.Dollars    `json:"cost,omitzero"`
	Unpriced       int64              `json:"unpricedTokens,omitzero"`
	Duration       *float64           `json:"durationMs,omitzero"`
	Nested         []turns.NestedCall `json:"nested,omitzero"`
	Result         *Step              `json:"result,omitzero"`
	ResultFiltered bool               `json:"resultFiltered,omitzero"`
}

// Turns is every turn that r has read, with the last mostSteps of their steps.
func Turns(r *turns.Reader) []Turn {
	result := r.Result(turns.Choice{Settings: true})
	all := result.All()
	list, room := make([]Turn, len(all)), mostSteps
	for i, t := range slices.Backward(all) {
		t.StepsBefore = max(len(t.Steps)-room, 0)
		for t.StepsBefore > 0 && t.StepsBefore < len(t.Steps) && t.Steps[t.StepsBefore].Line == t.Steps[t.StepsBefore-1].Line {
			t.StepsBefore++ // a reply's parts go with their heading
		}
		for _, s := range t.Steps[t.StepsBefore:] {
			list[i].Parts = append(list[i].Parts, shortStep(s, r))
		}
		room, t.Steps = max(room-len(t.Steps), 0), nil
		list[i].Turn = t
	}
	return list
}

// markWithheld gives each step that the user withdrew a notice for its text.
func markWithheld(list []Turn, byLine map[int]withdrawn.Reason) {
	for _, t := range list {
		for i := range t.Parts {
			for s := &t.Parts[i]; s != nil; s = s.Result {
				if why := byLine[s.Line]; why != "" && s.Kind != turns.Reply && s.Kind != turns.Thinking {
					s.Subject, s.Text, s.Omitted, s.OmittedLines, s.End = "", rewrite.Notice(string(why)), 0, 0, ""
				}
			}
		}
	}
}

func shortStep(s *turns.Step, r *turns.Reader) Step {
	short := stepOf(s.Line, s.Content, s.Spend)
	short.Kind, short.Name, short.Diff, short.Jump = s.Kind, s.Name, s.Diff, s.Jump
	short.Context, short.Growth, short.ResultFiltered = s.Context, s.Growth, s.ResultFiltered
	if s.Kind == turns.Reply {
		short.Name = record.ModelID(s.Name)
	}
	if r.Sharing != nil || s.Kind == turns.Setting {
		short.Subject = s.Subject
	}
	for _, label := range []*string{&short.Name, &short.Subject} {
		if len(*label) > longestLabel {
			*label = analyze.CutSubject(r.Redactor, *label, longestLabel)
		}
	}
	if o := s.Result; o != nil {
		short.Result = new(stepOf(o.Line, o.Content, o.Spend))
		short.Result.Failed, short.Result.Duration, short.Result.Nested = o.Failed, o.Duration, o.Nested
		short.Result.Hidden = o.Hidden
	}
	return short
}

func stepOf(line int, c turns.Content, spent *analyze.Spend) Step {
	text, spend := analyze.OrZero(c.Text), analyze.OrZero(spent)
	return Step{Line: line, Size: c.Size, Images: c.Images, Cost: spend.Cost, Unpriced: spend.Unpriced,
		Text: text.Start, Omitted: text.Omitted, OmittedLines: text.OmittedLines, End: text.End}
}
