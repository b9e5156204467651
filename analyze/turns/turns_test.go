package turns_test

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"piscope/analyze/turns"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func read(t *testing.T, s *st.Session, o turns.Options, c turns.Choice) turns.Result {
	t.Helper()
	in := analyzetest.History(t, s)
	o.Branch, o.Steps = in.Branch(""), func(int) bool { return true }
	r := turns.NewReader(o)
	in.Scan(r)
	return r.Result(c)
}

func begin() *st.Session {
	s := st.New("talk", "/home/dev/app", analyzetest.Now.Add(-time.Hour))
	s.Model(st.Haiku) // line 2
	return s
}

// paid costs $1 for each million tokens.
func paid(input int) *st.Usage { return st.Haiku.Price(input, 0, 0, 0) }

func TestFiguresOfEachTurn(t *testing.T) {
	s := begin()
	s.User("first") // line 3
	s.Run(st.Reply{Usage: paid(1000)}, st.Step{Tool: "bash", Result: st.Result{Text: "no", IsError: true}}, st.Step{Tool: "read"})
	fork := s.Reply(st.Reply{Text: "done", Usage: paid(3000)})
	s.User("dropped") // line 8
	s.Reply(st.Reply{Calls: []st.Call{s.Call("bash", nil)}, Usage: paid(50000)})
	s.BranchTo(fork)
	s.User("kept") // line 10
	s.Reply(st.Reply{Stop: "error", Error: "overloaded"})
	s.Reply(st.Reply{Text: "ok", Usage: paid(3500)})

	type figures struct {
		line                                                  int
		micros, requests, failed, calls, errors, open, growth int64
		abandoned                                             bool
	}
	var got []figures
	result := read(t, s, turns.Options{}, turns.Choice{})
	for _, u := range result.Turns {
		got = append(got, figures{u.Line, int64(math.Round(float64(u.Cost) * 1e6)), u.Requests, u.FailedRequests, u.Calls, u.Errors, u.Unfinished, *u.Growth, u.Abandoned})
	}
	want := []figures{{3, 4000, 2, 0, 2, 1, 0, 3000, false}, {8, 50000, 1, 0, 1, 0, 1, 47000, true}, {10, 3500, 1, 1, 0, 0, 0, 500, false}}
	if !reflect.DeepEqual(got, want) || result.Opening != nil {
		t.Errorf("got %+v and opening %v, want %+v", got, result.Opening, want)
	}
	for name, c := range map[string]struct {
		choice    turns.Choice
		lines     []int
		elsewhere int64
	}{
		"costliest": {turns.Choice{ByCost: true, Limit: 2}, []int{8, 3}, 3500},
		"failed":    {turns.Choice{Failed: true}, []int{3, 10}, 50000},
		"range":     {turns.Choice{First: 2, Last: 2}, []int{8}, 7500},
	} {
		r := read(t, s, turns.Options{}, c.choice)
		var lines []int
		for _, u := range r.Turns {
			lines = append(lines, u.Line)
		}
		if !reflect.DeepEqual(lines, c.lines) || r.Elsewhere.Tokens.Total != c.elsewhere {
			t.Errorf("%s: lines %v and %d tokens elsewhere", name, lines, r.Elsewhere.Tokens.Total)
		}
	}
}

func TestTurnsAddUpAndEveryLineOpens(t *testing.T) {
	for seed := range uint64(8) {
		s, truth := st.Random(seed, 25, analyzetest.Now.Add(-time.Hour))
		r := read(t, s, turns.Options{Folds: new(turns.Folds)}, turns.Choice{})
		cost, calls := r.Elsewhere.Cost, int64(0)
		for _, u := range r.Turns {
			cost, calls = cost+u.Cost, calls+u.Calls
		}
		if math.Abs(float64(cost-r.Cost)) > 1e-9 || int(calls) != len(truth.Calls) {
			t.Errorf("seed %d: $%v of $%v, %d calls of %d", seed, cost, r.Cost, calls, len(truth.Calls))
		}
		for _, call := range truth.Calls {
			if call.ResultLine == 0 {
				continue
			}
			at, found := read(t, s, turns.Options{Line: call.ResultLine}, turns.Choice{Around: 1}), false
			for _, step := range at.All()[0].Steps {
				found = found || step.At(call.ResultLine) && step.Name == call.Tool && step.Result.Failed == call.Failed
			}
			if !found {
				t.Errorf("seed %d: line %d does not show its call of %s", seed, call.ResultLine, call.Tool)
			}
		}
	}
}

func TestFolding(t *testing.T) {
	folds := &turns.Folds{Output: turns.Fold{Start: 1, End: 1, Width: 5}}
	for text, want := range map[string]turns.Text{
		"a\nb\nc":                     {Start: "a\nb\nc"},
		"a\nb\nc\nd\nexit\n":          {Start: "a", Omitted: 7, OmittedLines: 3, End: "exit"},
		strings.Repeat("é", 30) + "!": {Start: "ééééé", Omitted: 21, End: "éééé!"},
	} {
		s := begin()
		s.User("go")
		s.Run(st.Reply{}, st.Step{Tool: "bash", Result: st.Result{Text: text}}) // lines 4 and 5
		result := func(line int) turns.Text {
			return *read(t, s, turns.Options{Folds: folds, Line: line}, turns.Choice{}).Turns[0].Steps[2].Result.Text
		}
		if got := result(0); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
		if got := result(5); got != (turns.Text{Start: strings.TrimSpace(text)}) {
			t.Errorf("%q is folded at its own place: %+v", text, got)
		}
	}
}

func TestTextIsMaskedBeforeItIsCutOrAbsent(t *testing.T) {
	const tail = "Xk3Xk3Xk3Xk3Xk3Xk3Xk3Xk3Xk3Xk3Xk3Xk3"
	s := begin()
	s.User("private ghp_" + tail)
	s.Run(st.Reply{Thinking: "private", Text: "private"},
		st.Step{Tool: "bash", Args: map[string]string{"command": "echo private"}, Result: st.Result{Text: strings.Repeat("private ", 9) + "ghp_" + tail}},
		st.Step{Tool: "login", Args: map[string]string{"password": "Xk3Xk3"}})
	short := turns.Fold{Start: 1, End: 1, Width: 12}
	for unwanted, folds := range map[string]*turns.Folds{"Xk3": {Prose: short, Output: short}, "private": nil} {
		out, _ := json.Marshal(read(t, s, turns.Options{Folds: folds}, turns.Choice{}))
		if strings.Contains(string(out), unwanted) || !strings.Contains(string(out), "login") {
			t.Errorf("%s is in %s", unwanted, out)
		}
	}
}

func TestBudgetKeepsBothEndsOfEveryText(t *testing.T) {
	s := begin()
	output := "first\n" + strings.Repeat("é middle\n", 98) + "exit 1"
	for range 50 {
		s.Run(st.Reply{}, st.Step{Tool: "bash", Result: st.Result{Text: output}})
	}
	for _, budget := range []int{1000, 5000, 20000} {
		folds := &turns.Folds{Output: turns.Fold{Start: 40, End: 30, Width: 100}}
		bytes := 0
		for _, step := range read(t, s, turns.Options{Folds: folds, Budget: budget}, turns.Choice{}).Opening.Steps {
			if step.Result == nil {
				continue
			}
			text := step.Result.Text
			kept := text.Start + text.End
			bytes += len(kept)
			if !strings.HasPrefix(kept, "first") || !strings.HasSuffix(kept, "exit 1") ||
				len([]rune(kept))+text.Omitted != 894 || strings.Count(kept, "\n")+2+text.OmittedLines != 100 {
				t.Fatalf("budget %d: %+v", budget, text)
			}
		}
		if bytes > budget || bytes < budget/2 {
			t.Errorf("kept %d bytes of a budget of %d", bytes, budget)
		}
	}
}

func TestUnpricedTurnsHaveAnEstimate(t *testing.T) {
	free := st.Model{Provider: "anthropic", ID: "claude-haiku-4-5"} // lists at $1 a million input tokens
	s := st.New("s", "/home/dev/app", analyzetest.Now)
	s.Model(free)
	for _, input := range []int{10000, 30000} {
		s.User("go")
		s.Reply(st.Reply{Text: "ok", Usage: free.Price(input, 0, 0, 0)})
	}
	r := read(t, s, turns.Options{}, turns.Choice{})
	if r.Cost != 0 || r.Estimate.Tokens != 40000 || math.Abs(float64(r.Turns[1].Estimate.Cost)-0.03) > 1e-9 {
		t.Errorf("cost %v, estimate %+v, of turn 2 %+v", r.Cost, r.Estimate, r.Turns[1].Estimate)
	}
}

func TestNestedFailuresAndARewindInsideATurn(t *testing.T) {
	s := begin()
	s.User("go")
	s.Run(st.Reply{}, st.Step{Tool: "codemode", Result: st.Result{Nested: []st.Nested{{Name: "read"}, {Name: "read", Error: "no file"}}}})
	fork := s.Leaf()
	s.Reply(st.Reply{Text: "dropped"}) // line 6
	s.BranchTo(fork)
	s.Reply(st.Reply{Text: "kept"})
	turn := read(t, s, turns.Options{Folds: new(turns.Folds)}, turns.Choice{Failed: true}).Turns[0]
	if turn.Errors != 0 || turn.NestedErrors != 1 || turn.AbandonedReplies != 1 || turn.Abandoned {
		t.Errorf("the turn is %+v, want one nested error and one abandoned reply", turn)
	}
	if said := turn.Steps[2].Result.Nested[1].Error; said == nil || said.Start != "no file" {
		t.Errorf("the nested failure says %+v", said)
	}
	for _, step := range turn.Steps {
		if want := step.Line == 6 && step.Kind == turns.Reply; step.Abandoned != want {
			t.Errorf("the %s at line %d: abandoned is %t", step.Kind, step.Line, step.Abandoned)
		}
	}
}
