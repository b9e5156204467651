package change

import (
	"piscope/analyze"
	"piscope/analyze/whatif"
)

// A Forecast sets what a change would have saved in the earlier period beside what followed.
// A saving is negative if the change costs more.
type Forecast struct {
	// Args are the flags with which whatif replays the change.
	Args []string `json:"args"`
	// CautiousSaving and Saving are whatif's, for the whole earlier period.
	CautiousSaving analyze.Dollars `json:"cautiousSaving"`
	Saving         analyze.Dollars `json:"saving"`
	PerPrompt      Savings         `json:"perPrompt"`
	Outcome        Outcome         `json:"outcome"`
}

// Savings are for one prompt: the two that were predicted, and the fall in its cost that followed.
type Savings struct {
	CautiousSaving analyze.Dollars `json:"cautiousSaving"`
	Saving         analyze.Dollars `json:"saving"`
	Observed       analyze.Dollars `json:"observedSaving"`
}

// An Outcome is how the observed saving, give or take the margin, stands to the predicted range.
type Outcome string

// The outcomes.
const (
	AsPredicted Outcome = "asPredicted"
	Better      Outcome = "better"
	Worse       Outcome = "worse"
	Unclear     Outcome = "unclear" // it fits the prediction, and no change as well
	Untested    Outcome = "tooFewSessions"
)

// Compare sets the prediction for Split.Observed beside what followed.
func (r *Result) Compare(p *whatif.Prediction) {
	prompts := analyze.Dollars(r.Before.Prompts)
	each := Savings{p.CautiousSaving / prompts, p.Saving / prompts, *r.Before.CostPerPrompt - *r.After.CostPerPrompt}
	r.Prediction = &Forecast{Args: p.Args, CautiousSaving: p.CautiousSaving, Saving: p.Saving, PerPrompt: each, Outcome: r.outcomeOf(each)}
}

func (r *Result) outcomeOf(s Savings) Outcome {
	if r.Margin == nil {
		return Untested
	}
	const replayError = 0.03 // of the cost, on work that is the same
	slack := max(*r.Margin, replayError**r.Before.CostPerPrompt)
	switch {
	case s.Observed < s.CautiousSaving-slack:
		return Worse
	case s.Observed > s.Saving+slack:
		return Better
	case r.Verdict == WithinSpread || r.Verdict == Same:
		return Unclear
	}
	return AsPredicted
}
