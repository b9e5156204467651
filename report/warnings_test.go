package report

import (
	"slices"
	"testing"

	"piscope/internal/record"
	"piscope/render"
)

func TestWarningsFoldByFileOnlyAmongSeveralFiles(t *testing.T) {
	one := []record.Problem{
		{Code: record.BrokenLine, File: "a", Line: 3, Message: "bad"},
		{Code: record.MissingParent, File: "a", Line: 4, Message: "orphan"},
		{Code: record.BrokenLine, File: "a", Line: 7, Message: "bad"},
		{Code: record.MissingParent, File: "a", Line: 8, Message: "orphan"},
		{Code: record.Unreadable, File: "a", Message: "ends early"},
	}
	if got := Untold(one, render.View{}); !slices.Equal(got, one) {
		t.Errorf("one file: %v", got)
	}
	other := record.Problem{Code: record.CutLine, File: "b", Line: 9, Message: "cut"}
	want := []record.Problem{one[0], one[4], other}
	want[0].Message = "bad; also missing-parent at :4, :8; also broken-line at :7"
	if got := Untold(append(one, other), render.View{}); !slices.Equal(got, want) {
		t.Errorf("two files: %v", got)
	}
}
