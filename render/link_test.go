package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestDrawnLinesKnowWhatLiesBehindThem(t *testing.T) {
	table := &Table{Columns: []Column{{Name: "What", Fit: Wrap, Least: 20}, {Name: "At", Drop: 1}, {Only: CSVOnly}}}
	table.Add(Text("a description that takes two lines"), Place("a-long-name.jsonl", 7))
	table.Add(Text("hidden"), Blank(), Place("b", 8))
	table.Add(Text("nothing"))
	facts := new(Facts)
	facts.Add("Next", Command("piscope why"))
	var v View
	v.Add(table, facts, &Dialogue{Passages: []Passage{{Head: []Cell{Text("failed").Tone(Bad)}, Text: Prose{Text: "no"}, Link: Link{File: "c", Line: 3}}}})
	lines, err := Draw(v, "", Options{Width: 24})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, l := range lines {
		if !l.Link.IsZero() {
			got = append(got, fmt.Sprintf("%s|%s:%d%v %t %t", strings.TrimSpace(l.Text), l.Link.File, l.Link.Line, l.Link.Args, l.Continues, l.Link.Failed))
		}
	}
	want := []string{
		"a description that takes|a-long-name.jsonl:7[] false false", "two lines|a-long-name.jsonl:7[] true false",
		"a-long-name.jsonl:7|a-long-name.jsonl:7[] true false", "hidden|b:8[] false false",
		"Next  piscope why|:0[why] false false", "failed|c:3[] false true", "│ no|c:3[] true true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestACommandLeadsToItsOwnWords(t *testing.T) {
	words := []string{"show", "it's a file; $x", "", `C:\a`, "日本"}
	line := "piscope"
	for _, word := range words {
		line += " " + ShellWord(word)
	}
	if got := LinkOf([]Cell{Command(line)}).Args; !slices.Equal(got, words) {
		t.Errorf("%s: got %q", line, got)
	}
	for _, c := range []Cell{Text("piscope why"), Command("pi --session x"), Command("piscope why | less")} {
		if link := LinkOf([]Cell{c}); !link.IsZero() {
			t.Errorf("%s leads to %v", c, link)
		}
	}
}
