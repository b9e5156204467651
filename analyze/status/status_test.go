package status

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

var start = time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)

func watch(t *testing.T, sessions ...*st.Session) Result {
	t.Helper()
	in := analyzetest.History(t, sessions...)
	w := NewWatcher(in.First(), analyze.Models{Lookup: analyzetest.Model}, redact.New())
	in.Scan(w)
	return w.Result
}

// read adds a call whose result has so many tokens by chars/4, and no request after it.
func read(s *st.Session, path string, tokens int) {
	s.Run(st.Reply{}, st.Step{Tool: "read", Args: st.Object("path", path), Result: st.Result{Text: strings.Repeat("abc ", tokens)}})
}

func TestLargestIsStillInTheContext(t *testing.T) {
	for name, drop := range map[string]func(s *st.Session, before string){
		"abandoned": func(s *st.Session, before string) { s.BranchTo(before) },
		"edited":    func(s *st.Session, _ string) { s.Edit(s.Leaf(), "gone") },
		"compacted": func(s *st.Session, _ string) { s.Compact(s.User("next"), st.Summary{}) },
	} {
		s := st.New("root", "/home/dev/shop", start)
		before := s.User("go")
		read(s, "large.ts", 9000)
		if got := watch(t, s).Largest; got == nil || got.Subject != "large.ts" || got.Tokens != 9000 {
			t.Fatalf("got %+v, want large.ts at 9,000 tokens", got)
		}
		drop(s, before)
		s.User("again")
		read(s, "small.ts", 3000)
		if got := watch(t, s).Largest; got == nil || got.Subject != "small.ts" || got.Tokens != 3000 {
			t.Errorf("%s: got %+v, want small.ts at 3,000 tokens", name, got)
		}
	}
}

func TestMissesAreThoseSinceTheLastPromptOfTheRoot(t *testing.T) {
	pause := func(s *st.Session) *st.Session {
		s.User("go")
		read(s, "a.ts", 9000)
		s.Reply(st.Reply{Text: "done"})
		s.Wait(2 * time.Hour)
		s.User("more")
		s.Reply(st.Reply{Text: "done"})
		return s
	}
	root := pause(st.New("root", "/home/dev/shop", start))
	if r := watch(t, root); r.MissCount != 1 || r.Miss == nil {
		t.Errorf("%d misses after a pause, want 1", r.MissCount)
	}
	root.User("and more")
	root.Reply(st.Reply{Text: "done"})
	if r := watch(t, root, pause(st.New("other", "/home/dev/shop", start.Add(time.Minute)))); r.MissCount != 0 || r.Miss != nil {
		t.Errorf("%d misses in the next turn, want none", r.MissCount)
	}
}
