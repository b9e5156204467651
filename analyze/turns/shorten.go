package turns

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Shortenings are ever longer parts of a result, for output with a budget. The first
// show one step with more and more of its text; each later one adds a step or a turn.
type Shortenings struct {
	whole Result
	cuts  int // how many show the one step
}

// cutStep is how many characters each of the first shortenings adds to a text.
const cutStep = 64

// Shorten returns r's shortenings.
func (r Result) Shorten() Shortenings {
	s := Shortenings{whole: r}
	if all := r.All(); len(all) > 0 && len(all[0].Steps) > 0 {
		step := all[0].Steps[all[0].focus(r.Line)]
		s.cuts = step.Text.length() / cutStep
		if step.Result != nil {
			s.cuts = max(s.cuts, step.Result.Text.length()/cutStep)
		}
	}
	return s
}

// Most is the number of the last, which is the whole result.
func (s Shortenings) Most() int {
	n := s.cuts
	for _, t := range s.whole.All() {
		n += max(len(t.Steps), 1)
	}
	return n
}

// At returns a shortening. Number 0 has no turn.
func (s Shortenings) At(n int) Result {
	r, parts := s.whole, n
	if n > 0 {
		parts = max(n-s.cuts, 1)
	}
	r.Opening, r.Turns = nil, nil
	for _, t := range s.whole.All() {
		if parts <= 0 {
			r.OmittedTurns = append(r.OmittedTurns, t.Number)
			if t.Number > 0 { // the opening's spend is always elsewhere
				r.Elsewhere.merge(&t.Share)
			}
			continue
		}
		kept := min(parts, len(t.Steps))
		from := min(max(t.focus(r.Line)-kept/2, 0), len(t.Steps)-kept)
		t.StepsBefore, t.StepsAfter = t.StepsBefore+from, t.StepsAfter+len(t.Steps)-from-kept
		if from+kept < len(t.Steps) && r.Line == 0 {
			r.NextLine = t.Steps[from+kept].Line
		}
		t.Steps, parts = t.Steps[from:from+kept], parts-max(kept, 1)
		if n <= s.cuts {
			t.Steps = []*Step{t.Steps[0].cut(n * cutStep)}
		}
		if t.Number == 0 {
			r.Opening = &t
		} else {
			r.Turns = append(r.Turns, t)
		}
	}
	r.OmittedCount, r.OmittedTurns = len(r.OmittedTurns), r.OmittedTurns[:min(len(r.OmittedTurns), namedOmissions)]
	return r
}

const namedOmissions = 5

// focus is the index of the step to keep longest: the longest at a place, else the first.
func (t *Turn) focus(line int) int {
	best := max(slices.IndexFunc(t.Steps, func(s *Step) bool { return s.At(line) }), 0)
	for i, s := range t.Steps {
		if s.Line == line && s.Text.length() > t.Steps[best].Text.length() {
			best = i
		}
	}
	return best
}

func (s Step) cut(characters int) *Step {
	s.Text = s.Text.cut(characters)
	if s.Result != nil {
		result := *s.Result
		result.Text = result.Text.cut(characters)
		result.Nested = slices.Clone(result.Nested)
		for i := range result.Nested {
			result.Nested[i].Error = result.Nested[i].Error.cut(characters)
		}
		s.Result = &result
	}
	return &s
}

func (t *Text) length() int {
	if t == nil {
		return 0
	}
	return utf8.RuneCountInString(t.Start) + utf8.RuneCountInString(t.End)
}

// cut keeps so many characters, a third of them from the end.
func (t *Text) cut(characters int) *Text {
	if t.length() <= characters {
		return t
	}
	start, rest := firstRunes(t.Start, characters-characters/3), t.End
	if t.Omitted == 0 {
		rest = t.Start[len(start):]
	}
	end := lastRunes(rest, characters/3)
	cut := &Text{Start: start, End: end}
	cut.Omitted = t.Omitted + t.length() - cut.length()
	cut.OmittedLines = t.OmittedLines + max(strings.Count(t.Start+t.End, "\n")-strings.Count(start+end, "\n")-1, 0)
	return cut
}
