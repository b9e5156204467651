package branch_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"piscope/analyze"
	"piscope/analyze/branch"
	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

// visitor is a consumer of every entry that is no repeat.
type visitor func(e *record.Entry)

func (v visitor) Add(e *work.Step) {
	if !e.Repeat {
		v(e.Entry)
	}
}

func (visitor) End(*record.Session) {}

func newSession() *st.Session {
	s := st.New("s", "/work", analyzetest.Now)
	s.Model(st.Sonnet)
	return s
}

// sends reports whether an entry of the context has content for a model.
func sends(e *record.Entry, model string) bool {
	o, held := branch.OriginOf(e)
	return held && branch.Sent(e) && slices.ContainsFunc(e.Blocks, func(b record.Block) bool {
		return analyze.BlockUnits(&b) > 0 && branch.AudienceOf(o.Of(&b).Kind, e.Model).Includes(model)
	})
}

func describe(v st.View) (messages []string) {
	for _, m := range v.Messages {
		messages = append(messages, fmt.Sprint(m.Line, m.Edited))
	}
	return messages
}

// The generator works out each request by walking to the root.
func TestPathFollowsEveryRequest(t *testing.T) {
	for seed := range uint64(25) {
		s, truth := st.Random(seed, 40, analyzetest.Now)
		var path branch.Path
		var entries []record.Entry
		var before []int32
		requests := truth.Requests
		analyzetest.History(t, s).Scan(visitor(func(e *record.Entry) {
			kept := *e
			kept.Blocks = slices.Clone(e.Blocks) // of which only the sizes are read
			entries = append(entries, kept)
			path.Arrive(e)
			var contents []int32
			for _, at := range path.Entries() {
				contents = append(contents, path.Content(at))
			}
			if n := path.Unchanged(); !slices.Equal(contents[:n], before[:n]) {
				t.Fatalf("seed %d, line %d: %v is said to start with %d of %v", seed, e.Line, contents, n, before)
			}
			before = contents
			if e.Role == record.Assistant && e.Usage.Prompt() > 0 {
				var got []string
				for i, at := range path.Entries() {
					edited, m := contents[i] != at, &entries[at]
					if contents[i] != record.NoEntry && (edited && branch.Sent(m) || sends(m, e.Model)) {
						got = append(got, fmt.Sprint(m.Line, edited))
					}
				}
				if want := describe(requests[0]); !slices.Equal(got, want) {
					t.Fatalf("seed %d, line %d: sent %v, want %v", seed, e.Line, got, want)
				}
				requests = requests[1:]
			}
			path.Enter(e)
		}))
		if len(requests) > 0 || path.Overworked(0) {
			t.Errorf("seed %d: %d requests were not met", seed, len(requests))
		}
	}
}

func TestBranchHoldsTheContextAtItsLeaf(t *testing.T) {
	for seed := range uint64(25) {
		s, truth := st.Random(seed, 40, analyzetest.Now)
		in := analyzetest.History(t, s)
		b := in.Branch("")
		var got []string
		leaf := 0
		in.Scan(visitor(func(e *record.Entry) {
			if b.InContext(e) && (b.Edited(e) && branch.Sent(e) || sends(e, b.Setting.Model)) {
				got = append(got, fmt.Sprint(e.Line, b.Edited(e)))
			}
			if b.IsLeaf(e) {
				leaf = e.Line
			}
		}))
		want := describe(truth.End)
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || leaf != truth.End.Line || b.Setting.Model != truth.End.Model {
			t.Errorf("seed %d: %v for %s at line %d, want %v for %s at %d", seed, got, b.Setting.Model, leaf, want, truth.End.Model, truth.End.Line)
		}
	}
}

func TestAnEditReplacesWhatTheModelLastSaw(t *testing.T) {
	s := newSession()       // entry 0
	prompt := s.User("one") // 1
	s.Edit(prompt, "two")   // 2
	s.Edit(prompt, "three") // 3
	s.Edit(prompt, "")      // 4 drops it
	s.Edit(prompt, "")      // 5 has nothing left to drop
	var path branch.Path
	var got []int32
	analyzetest.History(t, s).Scan(visitor(func(e *record.Entry) {
		path.Arrive(e)
		got = append(got, path.Replaced(e))
		path.Enter(e)
	}))
	if want := []int32{record.NoEntry, record.NoEntry, 1, 2, 3, record.NoEntry}; !slices.Equal(got, want) {
		t.Errorf("replaced %v, want %v", got, want)
	}
}

func TestChoosingTheLeaf(t *testing.T) {
	in := analyzetest.Text(t, `{"type":"session","version":3,"id":"s","timestamp":"2026-07-01T00:00:00Z","cwd":"/work"}
{"type":"label","id":"aa11","parentId":null}
{"type":"label","id":"aa22","parentId":"aa11"}
{"type":"label","id":"bb33","parentId":"aa22"}
{"type":"label","id":"aa","parentId":"aa11"}
`)
	for at, want := range map[string]struct {
		depth int
		err   error
	}{
		"": {2, nil}, "bb": {3, nil}, "aa": {2, nil}, "line:2": {1, nil}, "line:99": {2, nil},
		"a": {0, branch.ErrAmbiguousEntry}, "cc": {0, branch.ErrNoEntry}, "line:1": {0, branch.ErrNoEntry},
	} {
		tree := &branch.Tree{At: at}
		in.Scan(work.Entries(tree))
		if b, err := tree.Branch(); !errors.Is(err, want.err) || err == nil && b.Leaf != want.depth {
			t.Errorf("at %q: %+v, %v; want %+v", at, b, err, want)
		}
	}
}

func TestAStreamsCompactionIsPlacedByItsSize(t *testing.T) {
	s := newSession()
	s.User("dropped from the context")
	s.Reply(st.Reply{Text: "also dropped"})
	kept := s.User("kept")
	s.Reply(st.Reply{Text: "kept too"})
	s.Compact(kept, st.Summary{Text: "summary"})
	in := analyzetest.Text(t, string(s.Stream()))
	b := in.Branch("")
	var got []string
	in.Scan(visitor(func(e *record.Entry) {
		if b.InContext(e) && len(e.Blocks) > 0 {
			got = append(got, e.Blocks[0].Text.String())
		}
	}))
	if want := []string{"kept", "kept too", "summary"}; b.Unplaced || !slices.Equal(got, want) {
		t.Errorf("the context has %q (unplaced: %v), want %q", got, b.Unplaced, want)
	}
}
