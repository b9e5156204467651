package export

import (
	"fmt"

	"piscope/analyze"
	"piscope/analyze/exported"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// figures accumulates the figures that an export must not change.
type figures struct {
	totals  work.Totals
	current fileFigures
	files   []fileFigures
}

type fileFigures struct {
	file            string
	messages, calls int64
	total           analyze.Total // of this file and those before it
}

// Add counts one entry. A repeated line is not exported, so it is not counted.
func (f *figures) Add(e *record.Entry) {
	if e.Repeat {
		return
	}
	f.totals.Add(&work.Step{Entry: e})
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
func (f *figures) End(s *record.Session) {
	f.current.file, f.current.total = s.File, f.totals.Result()
	f.files, f.current = append(f.files, f.current), fileFigures{}
}

// fill writes the figures into x. Counts are of what the files hold, copies
// included, while spend counts each request once.
func (f *figures) fill(x *exported.Result) {
	x.Spend = f.totals.Result().Spend
	for _, file := range f.files {
		x.Messages += file.messages
		x.ToolCalls += file.calls
	}
}

// compare names the first figure that differs in the export of the same files.
func (f *figures) compare(written *figures) error {
	if len(f.files) != len(written.files) {
		return fmt.Errorf("%d of %d files could be read back", len(written.files), len(f.files))
	}
	for i, want := range f.files {
		switch got := written.files[i]; {
		case got.messages != want.messages:
			return fmt.Errorf("%s has %d messages, but its export has %d", want.file, want.messages, got.messages)
		case got.calls != want.calls:
			return fmt.Errorf("%s has %d tool calls, but its export has %d", want.file, want.calls, got.calls)
		case counted(got.total) != counted(want.total):
			return fmt.Errorf("the ledger up to %s is %s, but that of the export is %s", want.file, ledgerWords(want.total), ledgerWords(got.total))
		}
	}
	return nil
}

// spent expects the files to hold the spend of a range of the input.
func (f *figures) spent(want analyze.Total) error {
	if got := f.totals.Result(); got.Spend != want.Spend || got.Requests != want.Requests {
		return fmt.Errorf("the range has %d requests and %s, but its export has %d and %s", want.Requests, ledgerWords(want), got.Requests, ledgerWords(got))
	}
	return nil
}

// counted leaves out the usage that no rule covers, which an export need not keep.
func counted(t analyze.Total) analyze.Total {
	t.Uncounted, t.FirstUncounted = analyze.Spend{}, record.Position{}
	return t
}

func ledgerWords(t analyze.Total) string {
	l := t.Ledger
	return fmt.Sprintf("$%.6f for %d tokens (%d recorded, %d in copies, %d delegated)",
		t.Cost, t.Tokens.Total, l.Recorded.Tokens.Total, l.Copies.Tokens.Total, l.Delegated.Tokens.Total)
}
