package render

import (
	"slices"
	"testing"
)

func TestTablesNeverCutAPlace(t *testing.T) {
	for file, want := range map[string][]string{
		"7c1e4b52":                      {"a rather long descriptio…  7c1e4b52:1234"},
		"some/folder/of/sessions.jsonl": {"a rather long description of an item", "  some/folder/of/sessions.jsonl:1234"},
	} {
		table := &Table{Columns: []Column{{Fit: CutEnd}, {Fit: CutStart}}}
		table.Add(Text("a rather long description of an item"), Place(file, 1234))
		if got := (&terminal{Options: Options{Width: 40}}).table(table); !slices.EqualFunc(got, want, func(l Line, text string) bool { return l.Text == text }) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestWrappedLinesHang(t *testing.T) {
	for _, c := range []struct {
		line string
		code bool
		want []string
	}{
		{"+  sum = subtotal - discount", true, []string{"+  sum = subtotal", "     - discount"}},
		{"- some/long/path/to/file.go", false, []string{"- some/long/path/to/", "  file.go"}},
		{"+  it fits as it is.", true, []string{"+  it fits as it is."}},
	} {
		if got := (&terminal{Options: Options{Width: 20}}).hanging(pickedOut(c.line, "", Plain), 0, c.code); !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
