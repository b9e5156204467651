package page

import (
	"context"
	"iter"
	"slices"

	"piscope/analyze"
	"piscope/analyze/turns"
	"piscope/export/rewrite"
	"piscope/export/withdrawn"
	"piscope/internal/record"
	"piscope/query"
	"piscope/report"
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
	Facts    []report.Fact `json:"facts"`
	Failures int64         `json:"failures"`
	Parts    []Step        `json:"parts"`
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
	Text         string          `json:"text,omitzero"`
	Omitted      int             `json:"omitted,omitzero"`
	OmittedLines int             `json:"omittedLines,omitzero"`
	End          string          `json:"end,omitzero"`
	Shared       *SharedText     `json:"shared,omitzero"`
	Diff         bool            `json:"diff,omitzero"`
	Jump         bool            `json:"jump,omitzero"`
	Abandoned    bool            `json:"abandoned,omitzero"`
	Failed       bool            `json:"failed,omitzero"`
	Hidden       bool            `json:"hiddenFailure,omitzero"`
	Context      int64           `json:"context,omitzero"`
	Growth       int64           `json:"growth,omitzero"`
	Cost         analyze.Dollars `json:"cost,omitzero"`
	Unpriced     int64           `json:"unpricedTokens,omitzero"`
	Duration     *float64        `json:"durationMs,omitzero"`
	// Called sums up a script's calls, and Nested is those that failed, each with its CallID.
	Called         string  `json:"called,omitzero"`
	Nested         []Step  `json:"nested,omitzero"`
	CallID         string  `json:"callId,omitzero"`
	Agents         []Agent `json:"agents,omitzero"`
	Result         *Step   `json:"result,omitzero"`
	ResultFiltered bool    `json:"resultFiltered,omitzero"`
}

// conversationOf is every turn that reader has read, with the last mostSteps of their steps and those of their sub-agents.
func conversationOf(ctx context.Context, r *query.Report, reader *turns.Reader) ([]Turn, error) {
	result := reader.Result(turns.Choice{Settings: true})
	for _, t := range result.All() {
		r.LinkAgents(t.Steps)
	}
	list := shortTurns(result.All(), reader, mostSteps)
	markWithheld(list, r.WithheldAt)
	return list, addAgentSteps(ctx, list, r, reader.Options)
}

// shortTurns keeps as many of the last steps as there is room for.
func shortTurns(all []turns.Turn, r *turns.Reader, room int) []Turn {
	list := make([]Turn, len(all))
	for i, t := range slices.Backward(all) {
		t.StepsBefore = max(len(t.Steps)-room, 0)
		for t.StepsBefore > 0 && t.StepsBefore < len(t.Steps) && t.Steps[t.StepsBefore].Line == t.Steps[t.StepsBefore-1].Line {
			t.StepsBefore++ // a reply's parts go with their heading
		}
		for _, s := range t.Steps[t.StepsBefore:] {
			list[i].Parts = append(list[i].Parts, shortStep(s, r))
		}
		room, t.Steps = max(room-len(t.Steps), 0), nil
		list[i].Turn, list[i].Facts, list[i].Failures = t, report.TurnFacts(t), t.Failures()
	}
	return list
}

// eachStep yields each step of list, and then its result.
func eachStep(list []Turn) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, t := range list {
			for i := range t.Parts {
				if s := &t.Parts[i]; !yield(s) || s.Result != nil && !yield(s.Result) {
					return
				}
			}
		}
	}
}

// markWithheld gives each step that the user withdrew a notice for its text.
func markWithheld(list []Turn, byLine map[int]withdrawn.Reason) {
	for s := range eachStep(list) {
		why := byLine[s.Line]
		if why == "" || s.Kind == turns.Reply || s.Kind == turns.Thinking {
			continue
		}
		s.Subject, s.Text, s.Omitted, s.OmittedLines, s.End = "", rewrite.Notice(string(why)), 0, 0, ""
		for i, call := range s.Nested {
			s.Nested[i] = Step{Line: s.Line, Name: call.Name, CallID: call.CallID, Failed: true, Text: s.Text}
		}
		for _, reporter := range []*Step{s, s.Result} { // a sub-agent's first step repeats the call
			for i := range analyze.OrZero(reporter).Agents {
				reporter.Agents[i].session, reporter.Agents[i].NoSteps = nil, withdrawnAgent
			}
		}
	}
}

func shortStep(s *turns.Step, r *turns.Reader) Step {
	short := stepOf(s.Line, s.Content, s.Spend)
	short.Kind, short.Name, short.Diff, short.Jump = s.Kind, s.Name, s.Diff, s.Jump
	short.Context, short.Growth, short.ResultFiltered = s.Context, s.Growth, s.ResultFiltered
	short.Abandoned, short.Agents = s.Abandoned, shortAgents(s.Agents, r)
	if s.Kind == turns.Reply {
		short.Name = record.ModelID(s.Name)
	}
	if r.Sharing != nil || s.Kind == turns.Setting {
		short.Subject = s.Subject
	}
	short.Name, short.Subject = shortLabel(short.Name, r), shortLabel(short.Subject, r)
	if o := s.Result; o != nil {
		result := stepOf(o.Line, o.Content, o.Spend)
		result.Failed, result.Hidden, result.Duration = o.Failed, o.Hidden, o.Duration
		result.Called, result.Agents = report.Called(o.Nested), shortAgents(o.Agents, r)
		for _, call := range o.Nested {
			if call.Status == record.CallError {
				failure := stepOf(o.Line, turns.Content{Text: call.Error}, nil)
				failure.Name, failure.CallID, failure.Failed = shortLabel(call.Tool, r), call.ID, true
				result.Nested = append(result.Nested, failure)
			}
		}
		short.Result = &result
	}
	return short
}

func shortLabel(label string, r *turns.Reader) string {
	if len(label) > longestLabel {
		return analyze.CutSubject(r.Redactor, label, longestLabel)
	}
	return label
}

func stepOf(line int, c turns.Content, spent *analyze.Spend) Step {
	text, spend := analyze.OrZero(c.Text), analyze.OrZero(spent)
	return Step{Line: line, Size: c.Size, Images: c.Images, Cost: spend.Cost, Unpriced: spend.Unpriced,
		Text: text.Start, Omitted: text.Omitted, OmittedLines: text.OmittedLines, End: text.End}
}
