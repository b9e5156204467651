package report

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"piscope/internal/record"
)

func playTranscript(w io.Writer, o TranscriptOptions) error {
	text := func(s string) record.Text { return record.Text{Raw: []byte(s), Units: len(s)} }
	s := &record.Session{ID: "s1", Cwd: "/srv/walrus", Name: "<b>walrus</b>"}
	usage := record.Usage{Input: 100, Cost: record.Cost{Total: 1.5}}
	tr := NewTranscript(w, o)
	for _, e := range []record.Entry{
		{Role: record.User, Blocks: []record.Block{{Text: text(`# walrus\n<img> \u001b[2J`)}, {Kind: record.ImageBlock}}},
		{Role: record.Assistant, Model: "p/m", HasUsage: true, Usage: usage, Marks: record.Marks{Charges: []record.Charge{{Usage: usage}}}, Blocks: []record.Block{
			{Kind: record.ThinkingBlock, Text: text("pondering")},
			{Kind: record.CallBlock, Tool: "read", Args: record.JSON{Raw: []byte(`{"path":"walrus"}`), Units: 17}},
		}},
		{Role: record.ToolResult, Tool: "read", Blocks: []record.Block{{Text: text("```\\nwalrus")}}},
	} {
		e.Session, e.Kind = s, record.Message
		tr.Add(&e)
	}
	tr.End(s)
	return tr.Err()
}

func TestTranscriptKeepsSessionTextInert(t *testing.T) {
	var out strings.Builder
	var removed []string
	if err := playTranscript(&out, TranscriptOptions{OnRemove: func(kind string) { removed = append(removed, kind) }}); err != nil {
		t.Fatal(err)
	}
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
	err := playTranscript(&out, TranscriptOptions{Metadata: true})
	if err != nil || strings.Contains(out.String(), "walrus") || !strings.Contains(out.String(), "17 characters") {
		t.Errorf("error %v, output\n%s", err, &out)
	}
}

func TestTranscriptReportsWriteError(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	if err := playTranscript(w, TranscriptOptions{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
