package doctor

import (
	"slices"
	"testing"

	"piscope/analyze"
	"piscope/internal/record"
)

func TestDiagnoseSortsWarningsIntoChecks(t *testing.T) {
	r := Diagnose(Facts{Problems: []record.Problem{
		{Code: record.CutLine}, {Code: record.BrokenLine}, {Code: record.BrokenLine}, {Code: record.IncompleteTrace},
	}}, analyze.Phrasing{Plural: func(_ int64, noun string) string { return noun }})
	var got []string
	for _, f := range r.Findings {
		got = append(got, string(f.Level)+" "+f.Check)
	}
	if want := []string{"warn sessions", "warn files", "warn trace-dropped", "info files", "unknown limit", "unknown loop"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
