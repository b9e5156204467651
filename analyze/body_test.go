package analyze

import (
	"testing"

	"piscope/internal/record"
)

func TestBody(t *testing.T) {
	edit := func(changes ...record.Change) record.Input { return record.Input{Changes: changes, Whole: true} }
	for _, c := range []struct {
		in     record.Input
		want   string
		isDiff bool
	}{
		{edit(record.Change{Old: "x\ny", New: "x\nz"}), " x\n-y\n+z", true},
		{edit(record.Change{Old: "a"}, record.Change{Old: "b\n", New: "b\nc\n"}), "-a\n@@\n b\n+c", true},
		{edit(record.Change{Patch: "*** create\n"}, record.Change{Patch: "@@\n+x"}), "*** create\n@@\n+x", true},
		{record.Input{Content: "x\ny", Whole: true}, "x\ny", false},
		{record.Input{Command: "make\nls", Whole: true}, "make\nls", false},
		// These would leave something out.
		{edit(record.Change{Old: "x", New: "y", All: true}), "@@ every occurrence\n-x\n+y", true},
		{record.Input{Command: "make"}, "", false},
	} {
		if got, isDiff := Body(c.in); got != c.want || isDiff != c.isDiff {
			t.Errorf("%+v: got %q, %v, want %q, %v", c.in, got, isDiff, c.want, c.isDiff)
		}
	}
}
