package check

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/analyze/calls"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

func factsOf(in analyzetest.Input) ProfileFacts {
	models := analyze.Models{Lookup: analyzetest.Model}
	f := ProfileFacts{Peaks: Peaks{Models: models}, Evidence: new(Evidence)}
	stats, sessions, misses, tools := new(spend.Stats), new(spend.Sessions), cache.NewTracker(models), calls.NewTools(redact.New(), false)
	total := in.Scan(stats, sessions, misses, tools, &f.Peaks, f.Evidence)
	f.Stats, f.Cache, f.Tools = stats.Result(sessions.Result(total, spend.ByActivity, 1)), misses.Result(total, 1), tools.Result(0, 0)
	f.Agents = sessions.Agents()
	return f
}

// finishedRun costs $0.05 for 50,000 tokens. Its context reaches 40,000 of 200,000, its
// prompt has 100 tokens, and one of its two calls fails.
func finishedRun() *st.Session {
	s := st.New("run", "/app", analyzetest.Now.Add(-time.Hour))
	s.Model(st.Haiku)
	s.System(st.System{Content: strings.Repeat("word", 100)})
	s.User("go")
	s.Run(st.Reply{Usage: st.Haiku.Price(10_000, 0, 0, 0)},
		st.Step{Tool: "read", Result: st.Result{Duration: time.Second}},
		st.Step{Tool: "bash", Result: st.Result{Text: "exit 1", IsError: true, Duration: time.Second}})
	s.Reply(st.Reply{Text: "done", Usage: st.Haiku.Price(40_000, 0, 0, 0)})
	return s
}

// outcome is "pass", "fail" or why the only budget could not be judged.
func outcome(t *testing.T, verdicts []Verdict) string {
	t.Helper()
	if len(verdicts) != 1 {
		t.Fatalf("%d verdicts", len(verdicts))
	}
	switch v := verdicts[0]; {
	case v.Passed:
		return "pass"
	case v.Unjudged != nil:
		return *v.Unjudged
	}
	return "fail"
}

func TestALimitPassesAtItsFigureAndFailsBelow(t *testing.T) {
	f := factsOf(analyzetest.History(t, finishedRun()))
	for actual, budget := range map[float64]func(*float64) Budgets{
		0.05:   func(n *float64) Budgets { return Budgets{Cost: n} },
		50_000: func(n *float64) Budgets { return Budgets{Tokens: n} },
		40_000: func(n *float64) Budgets { return Budgets{Context: n} },
		0.2:    func(n *float64) Budgets { return Budgets{ContextShare: n} },
		100:    func(n *float64) Budgets { return Budgets{PromptTokens: n} },
		0.5:    func(n *float64) Budgets { return Budgets{ToolErrorRate: n} },
	} {
		at, below := Judge(budget(&actual), f, nil), Judge(budget(new(actual*0.999)), f, nil)
		if got := outcome(t, at) + ", " + outcome(t, below); got != "pass, fail" {
			t.Errorf("%s at and below %v: %s", at[0].Budget, actual, got)
		}
	}
}

func TestBudgets(t *testing.T) {
	reply := func(r st.Reply) func(*st.Session) { return func(s *st.Session) { s.Reply(r) } }
	call := func(tool string, r st.Result) func(*st.Session) {
		return func(s *st.Session) { s.Run(st.Reply{}, st.Step{Tool: tool, Result: r}) }
	}
	unanswered := func(tool string) func(*st.Session) {
		return func(s *st.Session) { s.Reply(st.Reply{Calls: []st.Call{s.Call(tool, nil)}}) }
	}
	unknownModel := func(s *st.Session) {
		s.Model(st.Model{Provider: "local", ID: "mine"})
		s.Reply(st.Reply{Text: "ok", Usage: &st.Usage{Input: 7}})
	}
	forbid := func(tool string) Budgets { return Budgets{Forbid: []string{tool}} }
	require := func(tool string) Budgets { return Budgets{Require: []string{tool}} }
	unchanged, dollar := func(*st.Session) {}, Budgets{Cost: new(1.0)}
	for name, c := range map[string]struct {
		budget Budgets
		then   func(*st.Session)
		want   string
	}{
		"unpriced tokens":            {dollar, unknownModel, "7 tokens have no price"},
		"over, whatever is unpriced": {Budgets{Cost: new(0.04)}, unknownModel, "fail"},
		"a reply with no tokens":     {dollar, reply(st.Reply{Text: "ok", Usage: &st.Usage{}}), "a reply reports no tokens"},
		"a failed request":           {dollar, reply(st.Reply{Stop: "error"}), "pass"},
		"a sub-agent with no result": {dollar, unanswered("subagent"), "the usage of a sub-agent is not in the input"},
		"an unknown window":          {Budgets{ContextShare: new(0.5)}, unknownModel, "the window of local/mine is unknown"},
		"a call that may yet fail":   {Budgets{ToolErrorRate: new(0.6)}, unanswered("read"), "it depends on calls that have no result"},
		"room for it to fail":        {Budgets{ToolErrorRate: new(0.7)}, unanswered("read"), "pass"},
		"completed":                  {Budgets{Completed: true}, unchanged, "pass"},
		"aborted":                    {Budgets{Completed: true}, reply(st.Reply{Stop: "aborted"}), "fail"},
		"forbidden and not called":   {forbid("write"), unchanged, "pass"},
		"forbidden by a pattern":     {forbid("ba*"), unchanged, "fail"},
		"forbidden and only asked":   {forbid("write"), unanswered("write"), "fail"},
		"forbidden with a typo":      {forbid("bsah"), unchanged, "the run has no such tool, but called bash"},
		"a forbidden server":         {forbid("mcp__db"), call("mcp__db__query", st.Result{}), "fail"},
		"forbidden in a sub-agent":   {forbid("write"), unanswered("subagent"), "the calls of a sub-agent are not in the input"},
		"forbidden in a long script": {forbid("write"), call("codemode", st.Result{Nested: []st.Nested{{Name: "read"}}, Partial: true}), "a script made more calls"},
		"required and ran":           {require("read"), unchanged, "pass"},
		"required, ran and failed":   {require("bash"), unchanged, "pass"},
		"required and only asked":    {require("write"), unanswered("write"), "fail"},
		"required and refused":       {require("write"), call("write", st.Result{Text: "Tool write not found", IsError: true, Duration: time.Second}), "fail"},
		"required and blocked":       {require("write"), call("write", st.Result{Text: "not here", IsError: true}), "fail"},
	} {
		t.Run(name, func(t *testing.T) {
			s := finishedRun()
			c.then(s)
			if got := outcome(t, Judge(c.budget, factsOf(analyzetest.History(t, s)), nil)); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNoBudgetPassesOnPartOfARun(t *testing.T) {
	budget := Budgets{Tokens: new(1e9)}
	damage := []record.Problem{{Code: record.CutLine, File: "run.jsonl"}}
	if got := outcome(t, Judge(budget, factsOf(analyzetest.History(t, finishedRun())), damage)); !strings.HasPrefix(got, "part of the input is missing") {
		t.Errorf("with a cut line: %s", got)
	}
	if got := outcome(t, Judge(budget, factsOf(analyzetest.History(t)), nil)); got != "there are no sessions" {
		t.Errorf("with no file: %s", got)
	}
}

func TestWorkUnderWay(t *testing.T) {
	for events, want := range map[string]bool{
		"agent_start turn_start":                        true,
		"agent_start agent_end":                         false,
		"agent_start agent_end auto_retry_start":        true,
		"agent_start agent_end compaction_start":        true,
		"compaction_start compaction_end":               false,
		"agent_start agent_end agent_settled":           false,
		"agent_settled agent_start agent_end":           true,
		"auto_retry_start agent_start agent_end":        false,
		"agent_start agent_end auto_retry_end whatever": false,
	} {
		var u underWay
		for event := range strings.FieldsSeq(events) {
			u.follow(event)
		}
		if u.any() != want {
			t.Errorf("after %s: got %v", events, u.any())
		}
	}
}

func TestOneTypoApart(t *testing.T) {
	for pair, want := range map[string]bool{
		"bsah bash": true, "bas bash": true, "bassh bash": true, "bask bash": true,
		"bash bash": false, "ls lsp": false, "store1 store2": false, "bas* bash": false, "edit read": false,
	} {
		typed, name, _ := strings.Cut(pair, " ")
		if got := oneTypoApart(typed, name); got != want {
			t.Errorf("%s: got %v", pair, got)
		}
	}
}

func TestProfileOfARun(t *testing.T) {
	got := make(map[string]string)
	for _, m := range Profile(factsOf(analyzetest.History(t, finishedRun())), redact.New()) {
		got[m.Part+"/"+m.Name] = fmt.Sprint(analyze.OrZero(m.Value), m.Local)
	}
	for name, want := range map[string]string{
		"spend/cost": "0.05 false", "spend/model: anthropic/claude-haiku-4-5": "50000 false", "messages/prompts": "1 false",
		"messages/replies": "2 false", "context/peak": "40000 false", "tools/bash: errors": "1 false", "tools/error rate": "0.5 true",
	} {
		if got[name] != want {
			t.Errorf("%s: got %q, want %q", name, got[name], want)
		}
	}
}
