package turns

import (
	"cmp"
	"slices"

	"piscope/analyze"
)

// A Choice picks turns. The zero Choice is all of them, in order.
type Choice struct {
	// First and Last are turn numbers, both included; 0 leaves an end open.
	First, Last int
	// Failed keeps the turns in which a call or a request failed, with or without an error flag.
	Failed bool
	// ByCost puts the costliest first, estimates included.
	ByCost bool
	Limit  int // 0 is none
	// Around is how many steps to keep on each side of a place; 0 is all.
	Around int
	// Settings keeps an opening that has only steps such as the system prompt and the choice of model.
	Settings bool
}

// Result is the chosen turns. If a place was asked for, it is that place's turn.
func (r *Reader) Result(c Choice) Result {
	result := Result{TurnCount: len(r.turns) - 1}
	if s := r.session; s != nil {
		result.SessionID, result.Name, result.File, result.Workspace = s.ID, s.Name, s.File, s.Cwd
	}
	if r.Line > 0 {
		result.Line = r.nearest
	}
	chosen := make([]bool, len(r.turns))
	for _, t := range r.choose(c, result.Line) {
		if result.Line > 0 && c.Around > 0 {
			t.keepAround(result.Line, c.Around)
		}
		if t.Number == 0 {
			result.Opening = &t
		} else {
			result.Turns, chosen[t.Number] = append(result.Turns, t), true
		}
	}
	for _, t := range r.turns {
		result.merge(&t.Share)
		if !chosen[t.Number] {
			result.Elsewhere.merge(&t.Share)
		}
	}
	return result
}

func (r *Reader) choose(c Choice, line int) (turns []Turn) {
	for _, t := range r.turns {
		wanted := t.Number >= c.First && (c.Last == 0 || t.Number <= c.Last) && (!c.Failed || t.Failures() > 0) &&
			(t.hasConversation || !t.Empty() || c.Settings && len(t.Steps) > 0)
		if line > 0 {
			wanted = t.Line <= line && line <= t.LastLine
		}
		if wanted {
			turns = append(turns, *t)
		}
	}
	if c.ByCost {
		slices.SortStableFunc(turns, func(a, b Turn) int {
			return cmp.Or(cmp.Compare(b.Cost+b.Estimate.Cost, a.Cost+a.Estimate.Cost), analyze.CostlierFirst(a.Spend, b.Spend))
		})
	}
	return analyze.First(turns, c.Limit)
}

func (t *Turn) keepAround(line, around int) {
	first, last := -1, -1
	for i, s := range t.Steps {
		if s.At(line) {
			last = i
			if first < 0 {
				first = i
			}
		}
	}
	from, to := max(first-around, 0), min(last+1+around, len(t.Steps))
	for from > 0 && t.Steps[from-1].Line == t.Steps[from].Line { // a reply's parts go with their heading
		from--
	}
	for to < len(t.Steps) && t.Steps[to-1].Kind == Reply {
		to++
	}
	t.Steps, t.StepsBefore, t.StepsAfter = t.Steps[from:to], from, len(t.Steps)-to
}

// All is the opening, if there is one, and then the turns.
func (r *Result) All() []Turn {
	if r.Opening == nil {
		return r.Turns
	}
	return append([]Turn{*r.Opening}, r.Turns...)
}
