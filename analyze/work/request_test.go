package work_test

import (
	"slices"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

// onStep is a consumer that calls itself with each step.
type onStep func(*work.Step)

func (f onStep) Add(e *work.Step)  { f(e) }
func (onStep) End(*record.Session) {}

func prompted() *st.Session {
	s := st.New("first", "/app", analyzetest.Now.Add(-time.Hour))
	s.Model(st.Haiku)
	s.User("go") // line 3
	return s
}

func TestWhatCountsAsARequest(t *testing.T) {
	paid, free := st.Haiku.Price(100, 10, 0, 0), st.Haiku.Price(0, 0, 0, 0)
	reply := func(r st.Reply) func(*st.Session) { return func(s *st.Session) { s.Reply(r) } }
	summary := func(sum st.Summary) func(*st.Session) { return func(s *st.Session) { s.Compact("", sum) } }
	result := func(u *st.Usage) func(*st.Session) {
		return func(s *st.Session) { s.Result(s.Call("search", nil), st.Result{Usage: u}) }
	}
	for name, c := range map[string]struct {
		add                       func(*st.Session)
		requests, failed, replies int64
	}{
		"a reply":                       {reply(st.Reply{Text: "ok", Usage: paid}), 1, 0, 1},
		"a reply with no tokens":        {reply(st.Reply{Text: "ok", Usage: free}), 1, 0, 1},
		"a reply with no usage":         {reply(st.Reply{Text: "ok", NoUsage: true}), 1, 0, 1},
		"an error":                      {reply(st.Reply{Stop: "error"}), 0, 1, 0},
		"an error with no usage":        {reply(st.Reply{Stop: "error", NoUsage: true}), 0, 1, 0},
		"an abort with text, no tokens": {reply(st.Reply{Stop: "aborted", Text: "so", Usage: free}), 0, 1, 0},
		"an abort that was charged":     {reply(st.Reply{Stop: "aborted", Usage: paid}), 1, 0, 1},
		"a summary":                     {summary(st.Summary{Usage: paid}), 1, 0, 0},
		"a summary with no tokens":      {summary(st.Summary{Usage: free}), 1, 0, 0},
		"a summary with no usage":       {summary(st.Summary{NoUsage: true}), 0, 0, 0}, // an extension may have written it
		"a cache refresh":               {func(s *st.Session) { s.Warm() }, 1, 0, 0},
		"a tool that spent":             {result(paid), 1, 0, 0},
		"a tool that spent nothing":     {result(free), 0, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := prompted()
			c.add(s)
			var last analyze.RequestCounts
			var replies int64
			total := analyzetest.History(t, s).Scan(onStep(func(e *work.Step) {
				last = e.RequestCounts()
				for r := range e.Requests {
					if r.Reply && r.Model == "anthropic/claude-haiku-4-5" {
						replies++
					}
				}
			}))
			want := analyze.RequestCounts{Requests: c.requests, FailedRequests: c.failed}
			if last != want || total.RequestCounts != want || replies != c.replies {
				t.Errorf("the step has %v, the total %v, with %d replies; want %v with %d", last, total.RequestCounts, replies, want, c.replies)
			}
		})
	}
}

func TestCopiesAndFilteredEntriesAddNoRequests(t *testing.T) {
	s := prompted()
	s.Reply(st.Reply{Stop: "error"})
	s.Reply(st.Reply{Text: "ok", NoUsage: true})
	fork := s.Fork("second", s.Reply(st.Reply{Text: "ok", Usage: st.Haiku.Price(100, 0, 0, 0)}), s.Now().Add(time.Minute))
	fork.Reply(st.Reply{Text: "ok", Usage: st.Haiku.Price(20, 0, 0, 0)})
	in := analyzetest.History(t, s, fork)
	if total := in.Scan(); total.Requests != 3 || total.FailedRequests != 1 || total.Tokens.Total != 120 || total.Ledger.Copies.Tokens.Total != 100 {
		t.Errorf("with the fork: %+v", total)
	}
	in.Filter.Since = s.Now().Add(time.Second).UnixMilli()
	if total := in.Scan(); total.Requests != 1 || total.FailedRequests != 0 || total.Tokens.Total != 20 {
		t.Errorf("since the fork: %+v", total)
	}
}

func TestTurnsFollowTheFileWhateverTheFilter(t *testing.T) {
	s := prompted()
	first := s.Reply(st.Reply{Text: "ok"})
	s.User("abandoned") // line 5
	s.BranchTo(first)
	s.User("kept") // line 6
	s.Bash(st.Bash{Command: "ls"})
	in := analyzetest.History(t, s, s.Fork("second", first, s.Now().Add(time.Minute)))
	in.Filter.Since = s.Now().UnixMilli()
	var got []work.Turn
	in.Scan(onStep(func(e *work.Step) { got = append(got, e.Turn) }))
	one, two, three := work.Turn{Number: 1, Line: 3}, work.Turn{Number: 2, Line: 5}, work.Turn{Number: 3, Line: 6}
	if want := []work.Turn{{}, one, one, two, three, three, {}, one, one}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
