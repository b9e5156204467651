package spend_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

var morning = time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)

func inputBy(in analyzetest.Input, d spend.Dimension) map[string]int64 {
	usage, input := spend.NewUsage(time.UTC, d), make(map[string]int64)
	for _, row := range usage.Result(in.Scan(usage), 0).Rows {
		input[row.Key] = row.Tokens.Input
	}
	return input
}

func sessionRows(in analyzetest.Input) []spend.SessionRow {
	sessions := new(spend.Sessions)
	return sessions.Result(in.Scan(sessions), spend.ByStart, 0).Rows
}

func TestARunGoesToTheModelThatAnswered(t *testing.T) {
	reply := func(model string, input int) any {
		return st.Object("role", "assistant", "provider", "proxy", "model", model, "usage", st.Object("input", input))
	}
	s := st.New("s", "/app", morning)
	run := st.Object("agent", "scout", "exitCode", 0, "model", "asked", "usage", st.Object("input", 41),
		"messages", []any{reply("refused", 0), reply("big", 40), reply("small", 1)})
	s.Result(s.Call("subagent", nil), st.Result{Details: st.Object("results", []any{run})})
	if got := inputBy(analyzetest.History(t, s), spend.Model); !maps.Equal(got, map[string]int64{"proxy/big": 41}) {
		t.Errorf("got %v", got)
	}
}

func TestChildrenInTasksAreSubagents(t *testing.T) {
	parent, child := st.New("p", "/app", morning), st.New("c", "/app", morning.Add(time.Second))
	parent.Reply(st.Reply{Usage: st.Haiku.Price(100, 0, 0, 0)})
	child.Reply(st.Reply{Usage: st.Haiku.Price(40, 0, 0, 0)})
	in := analyzetest.Files(t, map[string]string{"p.jsonl": string(parent.Bytes()), "p/tasks/" + child.FileName(): string(child.Bytes())})
	if got := inputBy(in, spend.AgentType); !maps.Equal(got, map[string]int64{"main": 100, "unknown": 40}) {
		t.Errorf("got %v", got)
	}
}

func TestAPrunersRunningTotalShowsOnce(t *testing.T) {
	s := st.New("s", "/app", morning)
	total := func(input int) string { return s.Custom("context-prune-stats", st.Object("totalInputTokens", input)) }
	first := total(1000)
	total(1500)
	total(1500)
	s.BranchTo(first)
	total(1200)
	s.Usage("context_prune", st.Haiku.Price(70, 0, 0, 0))
	fork := s.Fork("f", total(1270), s.Now().Add(time.Hour))
	fork.Custom("context-prune-stats", st.Object("totalInputTokens", 1273))
	got := analyzetest.History(t, s, fork).Scan()
	if got.Uncounted.Tokens.Total != 1000+500+200+3 || got.Tokens.Total != 70 {
		t.Errorf("%d tokens uncounted and %d counted", got.Uncounted.Tokens.Total, got.Tokens.Total)
	}
}

func TestAModelWithNoPriceCanBeTheMainOne(t *testing.T) {
	for input, want := range map[int]string{5000: "plan/own", 50: st.Haiku.Provider + "/" + st.Haiku.ID} {
		s, own := st.New("s", "/app", morning), st.Model{Provider: "plan", ID: "own"}
		s.Model(own)
		s.Reply(st.Reply{Usage: own.Price(input, 0, 0, 0)})
		s.Model(st.Haiku)
		s.Reply(st.Reply{Usage: st.Haiku.Price(100, 0, 0, 0)})
		if got := *sessionRows(analyzetest.History(t, s))[0].MainModel; got != want {
			t.Errorf("with %d tokens: got %s, want %s", input, got, want)
		}
	}
}

func TestASessionNeverEndsBeforeItStarts(t *testing.T) {
	s, later := st.New("s", "/app", morning), morning.AddDate(0, 1, 0)
	s.User("Go on.")
	first := s.Now()
	fork := s.Fork("f", s.Reply(st.Reply{Text: "Done."}), later)
	_, entries, _ := strings.Cut(string(s.Bytes()), "\n")
	for text, want := range map[string][2]time.Time{
		string(st.New("s", "/app", later).Bytes()) + entries: {first, s.Now()},
		string(fork.Bytes()): {later, later},
	} {
		row := sessionRows(analyzetest.Text(t, text))[0]
		if *row.Started != want[0].UnixMilli() || *row.LastActivity != want[1].UnixMilli() {
			t.Errorf("from %d to %d, want %v", *row.Started, *row.LastActivity, want)
		}
	}
}

func TestOrchestrationIsInTheLedger(t *testing.T) {
	const reply = `{"type":"message","id":"a","timestamp":"2026-07-01T09:00:00Z","message":{"role":"assistant",` +
		`"usage":{"input":100,"totalTokens":600,"orchestration":{"input":500}}}}` + "\n"
	got := analyzetest.Text(t, string(st.New("s", "/app", morning).Bytes())+reply+reply).Scan()
	if l := got.Ledger; got.Tokens.Total != 600 || l.Recorded.Tokens.Total != 1200 || l.Copies.Tokens.Total != 600 {
		t.Errorf("%d tokens, by the ledger %+v", got.Tokens.Total, l)
	}
}
