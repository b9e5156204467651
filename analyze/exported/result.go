// Package exported is the result of an export, which the engine fills in and a view presents.
package exported

import (
	"cmp"
	"maps"
	"slices"

	"piscope/analyze"
	"piscope/internal/record"
)

// A Result is what an export wrote, or would write, and what it left out. It
// never holds a removed value.
type Result struct {
	Output *string `json:"output"` // nil in a dry run that names none
	As     string  `json:"as"`
	Keep   string  `json:"keep"`
	DryRun bool    `json:"dryRun"`
	// Checked is set when the files were read back and scanned again, and
	// TotalsChecked when their figures were compared with the input's too.
	Checked       bool   `json:"checked"`
	TotalsChecked bool   `json:"totalsChecked"`
	Files         []File `json:"files"`
	Messages      int64  `json:"messages"`
	ToolCalls     int64  `json:"toolCalls"`
	analyze.Spend
	// Learned counts the distinct secrets that were then masked everywhere.
	Learned int       `json:"learnedSecrets"`
	Removed []Removal `json:"removed"`
	// Places is filled in by a dry run only. PlacesOmitted counts those past its cap.
	Places        []RemovalAt `json:"places"`
	PlacesOmitted int64       `json:"placesOmitted"`
	// StillRandom is what is left for a person to look at. It quotes nothing.
	StillRandom Review `json:"stillRandom"`
	Caution     string `json:"caution"`
}

// Caution goes with every report on an export.
const Caution = "Pattern matching cannot promise to find every secret. Read the export before you share it."

// A File pairs an input with the file made from it.
type File struct {
	Input  string  `json:"input"`
	Output *string `json:"output"`
	Bytes  int64   `json:"bytes"`
}

// A Removal counts the things of one kind that were masked or left out.
type Removal struct {
	Kind   string `json:"kind"`
	Secret bool   `json:"secret"`
	Count  int64  `json:"count"`
}

// A RemovalAt is a Removal on one line of the input.
type RemovalAt struct {
	record.Position
	Removal
}

// mostPlaces bounds the memory of a dry run, for secrets and for the rest.
const mostPlaces = 50_000

// Removals accumulates what an export removes.
type Removals struct {
	// Locate keeps the file and line of each removal.
	Locate bool

	counts          map[Removal]int64 // keyed without Count
	secrets, others []RemovalAt
	omitted         int64
}

// Add counts a removal. Those of one line must come together.
func (r *Removals) Add(at RemovalAt) {
	if r.counts == nil {
		r.counts = map[Removal]int64{}
	}
	r.counts[Removal{Kind: at.Kind, Secret: at.Secret}] += at.Count
	if !r.Locate {
		return
	}
	list := &r.others
	if at.Secret {
		list = &r.secrets
	}
	for i := len(*list) - 1; i >= 0 && (*list)[i].Position == at.Position; i-- {
		if (*list)[i].Kind == at.Kind {
			(*list)[i].Count += at.Count
			return
		}
	}
	if len(*list) == mostPlaces {
		r.omitted += at.Count
		return
	}
	*list = append(*list, at)
}

// Fill writes the removals into x.
func (r *Removals) Fill(x *Result) {
	x.Removed, x.Places, x.PlacesOmitted = r.Counts(), slices.Concat(r.secrets, r.others), r.omitted
}

// Counts lists the removals by kind, secrets first.
func (r *Removals) Counts() []Removal {
	list := slices.AppendSeq([]Removal{}, maps.Keys(r.counts))
	for i, key := range list {
		list[i].Count = r.counts[key]
	}
	slices.SortFunc(list, func(a, b Removal) int {
		switch {
		case a.Secret == b.Secret:
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind))
		case a.Secret:
			return -1
		}
		return 1
	})
	return list
}
