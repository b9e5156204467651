package window

import (
	"slices"
	"testing"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// growthOf chains the entries that name no parent, and follows the last one's branch.
func growthOf(t *testing.T, entries ...record.Entry) *GrowthResult {
	t.Helper()
	var tree branch.Tree
	session := new(record.Session)
	for i := range entries {
		e := &entries[i]
		e.Session, e.Index, e.Line, e.ID = session, i, i+2, string(rune('a'+i))
		if e.Role != "" {
			e.Kind = record.Message
		}
		if e.Target = record.NoEntry; !e.Jump {
			e.Parent = int32(i - 1)
		}
		tree.Add(e)
	}
	b, err := tree.Branch()
	if err != nil {
		t.Fatal(err)
	}
	g := NewGrowth(b, nil)
	reader := work.NewReader(g)
	for i := range entries {
		reader.Add(&entries[i])
	}
	reader.End(session)
	return g.Result()
}

func replyMeasuring(size int64, blocks ...record.Block) record.Entry {
	return record.Entry{Role: record.Assistant, Usage: record.Usage{Reported: size}, Blocks: blocks}
}

func TestGrowthNamesJumpsOnTheBranch(t *testing.T) {
	text := func(units int) []record.Block { return []record.Block{{Text: record.Text{Units: units}}} }
	g := growthOf(t,
		replyMeasuring(1000, record.Block{Kind: record.CallBlock, CallID: "1", Tool: "read", Text: record.Text{Raw: []byte("main.go")}}),
		replyMeasuring(90_000), // left behind
		record.Entry{Marks: record.Marks{Jump: true, Parent: 0}, Role: record.ToolResult, CallID: "1", Tool: "read", Blocks: text(8001)},
		record.Entry{Role: record.Assistant, Stop: record.StopAborted, Usage: record.Usage{Reported: 7}, Blocks: text(50_000)},
		replyMeasuring(3100),
		record.Entry{Kind: record.Compaction, Blocks: text(400)},
		replyMeasuring(500),
		record.Entry{Role: record.System, Prompt: &record.PromptChange{Units: 12_000}},
		record.Entry{Role: record.User, Blocks: text(40)},
		replyMeasuring(3600),
	)
	if len(g.Points) != 4 || len(g.Jumps) != 2 {
		t.Fatalf("got %+v, want 4 points and 2 jumps", g)
	}
	if p := g.Points; p[0].Change != nil || *p[2].Change != -2600 || !p[2].Compacted || p[3].Compacted || g.CompactedSince {
		t.Errorf("points = %+v", p)
	}
	for i, want := range []analyze.Item{
		{Kind: analyze.PromptText, Tokens: 3000, Position: record.Position{Line: 9}},
		{Kind: analyze.ToolOutput, Name: "read", Subject: "main.go", Tokens: 2001, Position: record.Position{Line: 4}},
	} {
		if got := *g.Jumps[i].Largest; got != want {
			t.Errorf("jump %d = %+v, want %+v", i, got, want)
		}
	}
}

func TestGrowthKeepsTheFiveLargestJumps(t *testing.T) {
	var entries []record.Entry
	for _, size := range []int64{100, 101, 106, 108, 117, 122, 125, 129, 129} {
		entries = append(entries, replyMeasuring(size))
	}
	var got []int
	for _, j := range growthOf(t, entries...).Jumps {
		got = append(got, j.Request)
	}
	if want := []int{5, 3, 6, 8, 7}; !slices.Equal(got, want) {
		t.Errorf("requests = %v, want %v", got, want)
	}
}
