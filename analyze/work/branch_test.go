package work_test

import (
	"fmt"
	"slices"
	"testing"

	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

// replyWatcher is given each reply, with the parts that it asks for.
type replyWatcher struct {
	parts work.Parts
	see   func(e *work.Step)
}

func (w replyWatcher) Needs() work.Parts { return w.parts }
func (replyWatcher) End(*record.Session) {}
func (w replyWatcher) Add(e *work.Step) {
	if e.Role == record.Assistant {
		w.see(e)
	}
}

func TestPastFollowsTheBranch(t *testing.T) {
	s := st.New("s", "/work", analyzetest.Now)
	s.Model(st.Sonnet)
	reply := func(tokens int, stop string) string {
		return s.Reply(st.Reply{Text: "ok", Stop: stop, Usage: st.Sonnet.Price(tokens, 5, 0, 0)})
	}
	prompt := s.User("one")
	first := reply(100, "")
	s.User("two")
	reply(200, "")
	s.BranchTo(first)
	failed := reply(300, record.StopAborted)
	reply(400, "")
	s.Edit(failed, "")
	last := reply(500, "")
	s.Edit(prompt, "shorter")
	reply(600, "")
	s.Compact(last, st.Summary{Text: "summary"})
	reply(50, "")
	other := st.New("t", "/work", s.Now())
	other.Model(st.Sonnet)
	other.Reply(st.Reply{Text: "ok"})

	var got []string
	analyzetest.History(t, s, other).Scan(replyWatcher{work.Pasts, func(e *work.Step) {
		p := e.Past
		got = append(got, fmt.Sprintf("sent %d, now %d, measured %d, asked %v, edited %v", p.Request.Tokens, p.Request.Current(), p.Measure.Tokens, p.Asked, p.Edited))
	}})
	want := []string{
		"sent 0, now 0, measured 0, asked true, edited false",
		"sent 100, now 100, measured 105, asked true, edited false",
		"sent 100, now 100, measured 105, asked false, edited false", // not the reply that the file has before it
		"sent 300, now 300, measured 105, asked false, edited false", // Pi takes no measure from a failure
		"sent 400, now 400, measured 405, asked false, edited false", // and never sent the reply that was edited
		"sent 500, now 500, measured 505, asked false, edited true",
		"sent 600, now 0, measured 605, asked false, edited false",
		"sent 0, now 0, measured 0, asked false, edited false", // another session
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestOnlyThePartsAskedForAreFollowed(t *testing.T) {
	s := st.New("s", "/work", analyzetest.Now)
	s.Model(st.Sonnet)
	s.System(st.System{Sections: []st.Section{{Name: "rules", Text: "12345678"}}})
	s.User("go")
	s.Reply(st.Reply{Text: "ok"})
	for parts, want := range map[work.Parts]string{0: "", work.Prompts: "2 tokens;", work.Contexts: "[0 1 2];", work.Prompts | work.Contexts: "2 tokens;[0 1 2];"} {
		got := ""
		analyzetest.History(t, s).Scan(replyWatcher{parts, func(e *work.Step) {
			if e.InForce != nil {
				e.Cursor.MoveTo(e.InForce)
				got += fmt.Sprintf("%d tokens;", e.Cursor.Estimate())
			}
			if e.Context != nil {
				got += fmt.Sprintf("%v;", e.Context.Entries())
			}
		}})
		if got != want {
			t.Errorf("parts %b gave %q, want %q", parts, got, want)
		}
	}
}
