package whatif

import "piscope/analyze/carry"

// cautious is the outcome of a change if the agent pays to get back the context that it drops.
func (h *History) cautious(c Change) *outcome { return h.outcome(c) }

// cautiousSaving is the lesser saving of the two replays. What is read again moves
// compactions, and so may by chance save more.
func (h *History) cautiousSaving(c Change) (saved carry.Amounts) {
	plain, cautious := h.outcome(c), h.cautious(c)
	for lane := range saved {
		saved[lane] = -max(plain.sum(carry.Lane(lane)), cautious.sum(carry.Lane(lane)))
	}
	return saved
}

// cautiousGain ranks changes, as gain does.
func (h *History) cautiousGain(c Change) float64 {
	saved := h.cautiousSaving(c)
	return saved[carry.Recorded] + saved[carry.Estimated]
}
