package analyze

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"piscope/internal/record"
)

// An ExportReport is what an export wrote, or would write, and what it left out. It
// never holds a removed value.
type ExportReport struct {
	Output *string `json:"output"` // nil in a dry run that names none
	As     string  `json:"as"`
	Keep   string  `json:"keep"`
	DryRun bool    `json:"dryRun"`
	// Checked is set when the files were read back and scanned again, and
	// TotalsChecked when their figures were compared with the input's too.
	Checked       bool           `json:"checked"`
	TotalsChecked bool           `json:"totalsChecked"`
	Files         []ExportedFile `json:"files"`
	Messages      int64          `json:"messages"`
	ToolCalls     int64          `json:"toolCalls"`
	Spend
	// Learned counts the distinct secrets that were then masked everywhere.
	Learned int       `json:"learnedSecrets"`
	Removed []Removal `json:"removed"`
	// Places is filled in by a dry run only. PlacesOmitted counts those past its cap.
	Places        []RemovalAt `json:"places"`
	PlacesOmitted int64       `json:"placesOmitted"`
	Caution       string      `json:"caution"`
}

// ExportCaution goes with every report on an export.
const ExportCaution = "Pattern matching cannot promise to find every secret. Read the export before you share it."

// An ExportedFile pairs an input with the file made from it.
type ExportedFile struct {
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

// Fill writes the removals into x, secrets first.
func (r *Removals) Fill(x *ExportReport) {
	x.Removed = slices.AppendSeq([]Removal{}, maps.Keys(r.counts))
	for i, key := range x.Removed {
		x.Removed[i].Count = r.counts[key]
	}
	slices.SortFunc(x.Removed, func(a, b Removal) int {
		switch {
		case a.Secret == b.Secret:
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Kind, b.Kind))
		case a.Secret:
			return -1
		}
		return 1
	})
	x.Places, x.PlacesOmitted = slices.Concat(r.secrets, r.others), r.omitted
}

// ExportFigures accumulates the figures that an export must not change.
type ExportFigures struct {
	totals  Totals
	current fileFigures
	files   []fileFigures
}

type fileFigures struct {
	file            string
	messages, calls int64
	total           Total // of this file and those before it
}

// Add counts one entry. A repeated line is not exported, so it is not counted.
func (f *ExportFigures) Add(e *record.Entry) {
	if e.Repeat {
		return
	}
	f.totals.Add(e)
	if e.Kind == record.Message {
		f.current.messages++
	}
	for i := range e.Blocks {
		if e.Blocks[i].Kind == record.CallBlock {
			f.current.calls++
		}
	}
}

// End closes the figures of a file.
func (f *ExportFigures) End(s *record.Session) {
	f.current.file, f.current.total = s.File, f.totals.Result()
	f.files, f.current = append(f.files, f.current), fileFigures{}
}

// Fill writes the figures into x. Counts are of what the files hold, copies
// included, while spend counts each paid call once.
func (f *ExportFigures) Fill(x *ExportReport) {
	x.Spend = f.totals.Result().Spend
	for _, file := range f.files {
		x.Messages += file.messages
		x.ToolCalls += file.calls
	}
}

// Compare names the first figure that differs in the export of the same files.
func (f *ExportFigures) Compare(export *ExportFigures) error {
	if len(f.files) != len(export.files) {
		return fmt.Errorf("%d of %d files could be read back", len(export.files), len(f.files))
	}
	for i, want := range f.files {
		switch got := export.files[i]; {
		case got.messages != want.messages:
			return fmt.Errorf("%s has %d messages, but its export has %d", want.file, want.messages, got.messages)
		case got.calls != want.calls:
			return fmt.Errorf("%s has %d tool calls, but its export has %d", want.file, want.calls, got.calls)
		case got.total != want.total:
			return fmt.Errorf("the ledger up to %s is %s, but that of the export is %s", want.file, ledgerWords(want.total), ledgerWords(got.total))
		}
	}
	return nil
}

func ledgerWords(t Total) string {
	l := t.Ledger
	return fmt.Sprintf("$%.6f for %d tokens (%d recorded, %d in copies, %d delegated)",
		t.Cost, t.Tokens.Total, l.Recorded.Tokens.Total, l.Copies.Tokens.Total, l.Delegated.Tokens.Total)
}
