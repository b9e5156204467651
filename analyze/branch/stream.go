package branch

import (
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/tokenize"
)

// place finds what a stream's compaction kept. A stream's messages have no ids, but
// Pi reports its estimate of the context afterwards, which only one cut adds up to.
func (t *Tree) place(e *record.Entry, prompt *PromptVersion) {
	estimate := int64(tokenize.FromUnits(analyze.BlocksUnits(e.Blocks)))
	t.estimates.Set(e, estimate)
	namesAnother := e.Event.NamesTarget
	if e.Target != record.NoEntry || !namesAnother {
		keepsNothing := e.Kind == record.Compaction && !namesAnother
		t.unplaced = t.unplaced && !keepsNothing
		return
	}
	if e.Kind == record.Compaction && e.Event.TokensAfter > 0 {
		kept := e.Event.TokensAfter - estimate - int64(tokenize.FromUnits(prompt.Prompt().Units()))
		if first, found := t.lastMessages(e.Parent, kept); found {
			t.path.steps.At(int32(e.Index)).target, t.unplaced = first, false
			return
		}
	}
	t.unplaced = true
}

// lastMessages finds the entry from which the context at leaf has exactly so many tokens.
func (t *Tree) lastMessages(leaf int32, tokens int64) (first int32, found bool) {
	t.path.rebuild(leaf)
	first = record.NoEntry
	for _, at := range slices.Backward(t.path.Entries()) {
		content := t.path.Content(at)
		if tokens > 0 && content != record.NoEntry && !t.path.is(at, isCompaction) {
			first, tokens = at, tokens-t.estimates.At(content)
		}
	}
	return first, tokens == 0
}
