package spend_test

import (
	"slices"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// workHistory has four prompts. Haiku fails the first, which Sonnet then answers. The second
// is only aborted. The third and fourth are queued, and a fork copies all of it.
func workHistory(t *testing.T) analyzetest.Input {
	t.Helper()
	s := st.New("work", "/app", analyzetest.Now.Add(-time.Hour))
	reply := func(output int, took time.Duration) st.Reply {
		return st.Reply{Text: "ok", Usage: st.Sonnet.Price(100, output, 0, 0), Duration: took}
	}
	s.Model(st.Haiku)
	s.Thinking("low")
	s.User("one")
	s.Reply(st.Reply{Stop: "error"})
	s.Model(st.Sonnet)
	s.Run(reply(300, time.Second),
		st.Step{Tool: "edit"},
		st.Step{Tool: "edit", Result: st.Result{Text: "Could not find the exact text", IsError: true}},
		st.Step{Tool: "edit", Result: st.Result{Text: "Operation aborted", IsError: true}},
		st.Step{Tool: "bash", Result: st.Result{Text: "no", IsError: true}},
		st.Step{Tool: "script", Result: st.Result{Nested: []st.Nested{{Name: "edit", Error: "no match"}}}})
	s.Model(st.Haiku)
	s.User("two")
	s.Reply(st.Reply{Stop: "aborted"})
	s.Model(st.Sonnet)
	s.User("three")
	s.User("four")
	s.Thinking("high")
	s.Reply(reply(100, 3*time.Second))
	cut := reply(5, time.Minute)
	cut.Stop = "error"
	s.Reply(cut)
	return analyzetest.History(t, s, s.Fork("fork", s.Leaf(), s.Now()))
}

var allWork = spend.WorkCounts{
	Prompts: 4, Attempts: 5, ProviderErrors: 2, Aborts: 1, Edits: 3, FailedEdits: 2, Timed: 2, TimedOutput: 400, TimedMs: 4000,
}

func usageWithWork(in analyzetest.Input, by ...spend.Dimension) spend.UsageResult {
	u := spend.NewUsage(time.UTC, by...)
	u.WithWork()
	return u.Result(in.Scan(u), 0)
}

func TestWorkGoesToTheModelThatAnswered(t *testing.T) {
	r := usageWithWork(workHistory(t), spend.Thinking, spend.Model)
	want := map[string]spend.WorkCounts{
		"low anthropic/claude-haiku-4-5":   {Prompts: 1, Attempts: 2, ProviderErrors: 1, Aborts: 1},
		"low anthropic/claude-sonnet-4-6":  {Prompts: 1, Attempts: 1, Edits: 3, FailedEdits: 2, Timed: 1, TimedOutput: 300, TimedMs: 1000},
		"high anthropic/claude-sonnet-4-6": {Prompts: 2, Attempts: 2, ProviderErrors: 1, Timed: 1, TimedOutput: 100, TimedMs: 3000},
	}
	if len(r.Rows) != len(want) {
		t.Fatalf("%d rows, want %d", len(r.Rows), len(want))
	}
	for _, row := range r.Rows {
		if row.Work.WorkCounts != want[row.Key] {
			t.Errorf("%s: %+v, want %+v", row.Key, row.Work.WorkCounts, want[row.Key])
		}
		if known := row.Work.OutputTokensPerSecond != nil; known != (row.Requests > 0) {
			t.Errorf("%s: has a speed: %v", row.Key, known)
		}
	}
	w := r.Work
	got := []float64{*w.OutputTokensPerSecond, *w.RequestsPerPrompt, *w.TokensPerPrompt}
	if want := []float64{100, 0.75, 705.0 / 4}; !slices.Equal(got, want) || len(w.Thin) != 4 {
		t.Errorf("rates %v, want %v; thin: %v", got, want, w.Thin)
	}
}

func TestWorkAddsUpUnderEveryKey(t *testing.T) {
	in := workHistory(t)
	for _, d := range []spend.Dimension{
		spend.Hour, spend.Month, spend.Model, spend.Provider, spend.Thinking, spend.Project, spend.Commit, spend.Session, spend.Target, spend.AgentType,
	} {
		r := usageWithWork(in, d, spend.Day)
		if r.Work.WorkCounts != allWork {
			t.Errorf("%s: %+v, want %+v", d, r.Work.WorkCounts, allWork)
		}
		if d != spend.Model && d != spend.Thinking && d != spend.Hour && len(r.Rows) != 1 {
			t.Errorf("%s: the work has rows apart from its spend: %+v", d, r.Rows)
		}
	}
}

func TestFactsTellTheWork(t *testing.T) {
	var (
		sessions []spend.WorkCounts
		prompts  []int
		edits    []bool
	)
	workHistory(t).Scan(
		&spend.SessionFacts{Emit: func(row *spend.SessionFact) { sessions = append(sessions, *row.WorkCounts) }},
		&spend.RequestFacts{Emit: func(row *spend.RequestFact) { prompts = append(prompts, analyze.OrZero(row.Prompts)) }},
		spend.NewCallFacts(func(row *spend.CallFact) {
			if row.FailedEdit != nil {
				edits = append(edits, *row.FailedEdit)
			}
		}))
	if !slices.Equal(sessions, []spend.WorkCounts{allWork, {}}) {
		t.Errorf("sessions: %+v", sessions)
	}
	if want := []int{0, 1, 0, 2, 0}; !slices.Equal(prompts, want) {
		t.Errorf("prompts %v, want %v", prompts, want)
	}
	if want := []bool{false, true, true}; !slices.Equal(edits, want) {
		t.Errorf("failed edits %v, want %v", edits, want)
	}
}
