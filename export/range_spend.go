package export

import (
	"slices"

	"piscope/analyze/work"
	"piscope/export/rewrite"
	"piscope/internal/record"
)

// shares holds the entries of a range that could be billed otherwise without the rest of the input.
type shares map[entryPlace]*share

type share struct {
	*record.Share
	charges []record.Charge
}

// An entryPlace is the same in every pass, whichever other files are read.
type entryPlace struct {
	path   string
	offset int64
	index  int
}

func placeOf(e *record.Entry) entryPlace {
	return entryPlace{e.Session.Path, e.Session.Offset, e.Index}
}

// An entryKey is what a plain copy has in common with its original.
type entryKey struct {
	id   string
	time int64
}

// rangeSpend adds up a range by the pipeline's own filter, whatever the cutter
// keeps, and fills in the Range's shares.
type rangeSpend struct {
	Range
	totals    work.Totals
	originals map[entryKey]struct{} // the entries in the range that have spend
	turn      int
}

func (r *rangeSpend) Add(e *record.Entry) {
	if e.StartsTurn() {
		r.turn++
	}
	if e.Filtered || e.Repeat || r.turn < r.First || r.Last > 0 && r.turn > r.Last {
		return
	}
	r.totals.Add(&work.Step{Entry: e})
	delegates := rewrite.Delegates(e)
	if !e.HasUsage && !delegates {
		return
	}
	key := entryKey{e.ID, e.Time}
	_, hasOriginal := r.originals[key]
	if !e.Copy && (len(e.Charges) > 0 || e.Role != record.ToolResult && !rewrite.Amends(e.Kind)) { // else it may be dropped
		r.originals[key] = struct{}{}
	}
	if e.Copy && !hasOriginal || !e.Copy && delegates {
		r.shares[placeOf(e)] = &share{e.Share(), slices.Clone(e.Charges)}
	}
}

func (r *rangeSpend) End(*record.Session) { r.turn = 0 }
