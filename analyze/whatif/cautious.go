package whatif

import (
	"slices"

	"piscope/analyze/carry"
)

// A caution makes a replay the cautious one, in which the agent pays to get back the
// context that a change drops. The zero value is the plain replay.
type caution struct {
	on bool
	// reread is the tokens that the agent reads again after each added compaction.
	reread int64
}

// caution is what the record shows of the agent, once all of it is read.
func (h *History) caution() caution {
	// The mean of twelve compactions in real sessions stands in for too few of the user's own.
	const usualReread, enoughCompactions = 12_000, 5
	if h.rereads.Compactions < enoughCompactions {
		return caution{on: true, reread: usualReread}
	}
	return caution{on: true, reread: *h.rereads.PerCompaction}
}

// tryCautious makes both replays of each change. One that drops no context needs only the first.
func (h *History) tryCautious(changes ...Change) {
	h.try(changes...)
	h.tryWith(h.caution(), slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return h.outcome(c).drops == 0 }))
}

// cautious is the outcome of a change if the agent pays to get back the context that it drops.
func (h *History) cautious(c Change) *outcome {
	if plain := h.outcome(c); plain.drops == 0 {
		return plain
	}
	h.tryCautious(c)
	return h.outcomes[trialKey{c.key(), h.caution()}]
}

// cautiousSaving is the lesser saving of the two replays. What is read again moves
// compactions, and so may by chance save more.
func (h *History) cautiousSaving(c Change) (saved amounts) {
	plain, cautious := h.outcome(c), h.cautious(c)
	for lane := range saved {
		saved[lane] = -max(plain.sum(carry.Lane(lane)), cautious.sum(carry.Lane(lane)))
	}
	return saved
}

// breakEven is the tokens fetched after each drop at which the line through the two replays
// reaches no saving. It is nil unless the change saves, and fetching costs something.
func (h *History) breakEven(c Change) *int64 {
	gain, cautious := h.outcome(c).saved().worth(h.measure()), h.cautious(c)
	loss := gain - h.cautiousSaving(c).worth(h.measure())
	if gain <= 0 || loss <= 0 || cautious.fetched == 0 {
		return nil
	}
	return new(whole(cautious.fetched / float64(cautious.drops) * gain / loss))
}
