package export

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/export/rewrite"
	"piscope/internal/record"
)

func playTranscript(w io.Writer, rules rewrite.Options) {
	text := func(s string) record.Text { return record.Text{Raw: []byte(s), Units: len(s)} }
	s := &record.Session{ID: "s1", Cwd: "/srv/walrus", Name: "<b>walrus</b>"}
	usage := record.Usage{Input: 100, Cost: record.Cost{Total: 1.5}}
	tr := newTranscript(w, s, rules, time.UTC)
	for _, e := range []record.Entry{
		{Role: record.User, Blocks: []record.Block{{Text: text(`# walrus\n<img> \u001b[2J`)}, {Kind: record.ImageBlock}}},
		{Role: record.Assistant, Model: "p/m", HasUsage: true, Usage: usage, Marks: record.Marks{Charges: []record.Charge{{Usage: usage}}}, Blocks: []record.Block{
			{Kind: record.ThinkingBlock, Text: text("pondering")},
			{Kind: record.CallBlock, Tool: "read", Args: record.Arguments{JSON: record.JSON{Raw: []byte(`{"path":"walrus"}`), Units: 17}}},
		}},
		{Role: record.ToolResult, Tool: "read", Blocks: []record.Block{{Text: text("```\\nwalrus")}}},
	} {
		e.Session, e.Kind = s, record.Message
		tr.add(&e, "")
	}
	tr.end(s, func(s analyze.Spend) string { return fmt.Sprintf("$%.2f (%d tokens)", s.Cost, s.Tokens.Total) })
}

func TestTranscriptKeepsSessionTextInert(t *testing.T) {
	var out strings.Builder
	var removed []string
	playTranscript(&out, rewrite.Options{OnRemove: func(kind string) { removed = append(removed, kind) }})
	for _, want := range []string{`# \<b\>walrus\</b\>`, `> \# walrus`, `> \<img\> ␛\[2J`, "````text\n```\nwalrus\n````", `{"path":"walrus"}`, "$1.50 (100 tokens)"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
	if strings.Contains(out.String(), "pondering") || !slices.Equal(removed, []string{"image", "thinking"}) {
		t.Errorf("removed %v from\n%s", removed, &out)
	}
}

func TestTranscriptOfMetadataHasOnlySizes(t *testing.T) {
	var out strings.Builder
	playTranscript(&out, rewrite.Options{Keep: rewrite.Metadata, OnRemove: func(string) {}})
	if strings.Contains(out.String(), "walrus") || !strings.Contains(out.String(), "17 characters") {
		t.Errorf("got\n%s", &out)
	}
}
