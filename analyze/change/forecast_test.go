package change_test

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/change"
	"piscope/analyze/whatif"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

func observedIn(t *testing.T, files map[string]string) string {
	t.Helper()
	split, r := splitOf(t, files)
	return strings.Join(split.Observed(&r).Args(), " ")
}

func TestObservedHabits(t *testing.T) {
	for _, c := range []struct {
		before, after habit
		want          string
	}{
		{after: habit{base: 30_000}},
		{after: habit{model: st.Haiku}, want: "--use-model anthropic/claude-haiku-4-5"},
		{after: habit{model: st.Haiku, free: true}},
		{after: habit{long: true}, want: "--cache long"},
		{before: habit{long: true}, want: "--cache short"},
		{after: habit{warm: true}, want: "--warming idle"},
		{before: habit{warm: true}, want: "--warming off"},
		{before: habit{warm: true}, after: habit{long: true}, want: "--cache long"},
		{after: habit{compact: true}, want: "--compact-at anthropic/claude-sonnet-4-6=10k"},
		{after: habit{compact: true, model: st.Haiku}, want: "--use-model anthropic/claude-haiku-4-5 --compact-at 10k"},
		{before: habit{compact: true}},
		{before: habit{mcp: true}, want: "--without mcp:db"},
		{after: habit{mcp: true}},
	} {
		files := map[string]string{}
		c.before.files(0, files)
		c.after.files(1, files)
		if got := observedIn(t, files); got != c.want {
			t.Errorf("%+v, then %+v: %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

// worked is a session on a day beside the split.
func worked(day int, do func(*st.Session)) string {
	at := splitAt.AddDate(0, 0, day)
	s := st.New(at.Format(time.DateOnly), "/work/shop", at)
	s.Model(st.Sonnet)
	s.User("Go.")
	do(s)
	return string(s.Bytes())
}

func TestOnlyResultsOfOneSizeShowACap(t *testing.T) {
	results := func(sizes ...int) func(*st.Session) {
		return func(s *st.Session) {
			for _, size := range sizes {
				s.Run(st.Reply{}, st.Step{Tool: "read", Result: st.Result{Text: strings.Repeat("x", size)}})
			}
		}
	}
	for _, c := range []struct {
		sizes []int
		want  string
	}{
		{[]int{8040, 300, 8110, 7990}, "--cap-results 2k"},
		{[]int{8040, 300, 8110, 5000}, ""},
		{[]int{51_200, 51_210, 51_190}, ""},
	} {
		if got := observedIn(t, map[string]string{"a.jsonl": worked(-1, results(120_000)), "b.jsonl": worked(1, results(c.sizes...))}); got != c.want {
			t.Errorf("%v: %q, want %q", c.sizes, got, c.want)
		}
	}
}

func TestACompactionByHandIsNoThreshold(t *testing.T) {
	reply := func(s *st.Session, tokens int) { s.Reply(st.Reply{Usage: st.Sonnet.Price(tokens, 10, 0, 0)}) }
	got := observedIn(t, map[string]string{
		"a.jsonl": worked(-1, func(s *st.Session) { reply(s, 90_000) }),
		"b.jsonl": worked(1, func(s *st.Session) {
			reply(s, 40_000)
			s.Compact("", st.Summary{Text: "So far."})
			reply(s, 90_000)
		}),
	})
	if got != "" {
		t.Errorf("took it as %q", got)
	}
}

func TestAThresholdTakesACompactionInARunOrThreeAlike(t *testing.T) {
	const threshold = "--compact-at anthropic/claude-sonnet-4-6=40k"
	for _, c := range []struct {
		sizes  []int
		midRun bool
		want   string
	}{
		{[]int{40_000}, false, ""},
		{[]int{39_000, 41_000}, false, ""},
		{[]int{15_000, 40_000, 45_000}, false, ""},
		{[]int{39_000, 40_000, 41_000}, false, threshold},
		{[]int{40_000}, true, threshold},
	} {
		got := observedIn(t, map[string]string{
			"a.jsonl": worked(-1, func(s *st.Session) { s.Reply(st.Reply{Usage: st.Sonnet.Price(90_000, 10, 0, 0)}) }),
			"b.jsonl": worked(1, func(s *st.Session) {
				for _, size := range c.sizes {
					if reply := (st.Reply{Usage: st.Sonnet.Price(size, 10, 0, 0)}); c.midRun {
						s.Run(reply, st.Step{Tool: "bash"})
					} else {
						s.Reply(reply)
					}
					s.Compact("", st.Summary{Text: "So far."})
				}
			}),
		})
		if got != c.want {
			t.Errorf("%+v: took it as %q", c, got)
		}
	}
}

func TestWarmingDuringARunIsStreaming(t *testing.T) {
	got := observedIn(t, map[string]string{
		"a.jsonl": worked(-1, func(s *st.Session) { s.Reply(st.Reply{Text: "Done."}) }),
		"b.jsonl": worked(1, func(s *st.Session) {
			s.Reply(st.Reply{Calls: []st.Call{s.Call("bash", nil)}})
			s.Usage(record.CacheWarm, st.Sonnet.Price(0, 0, 10_000, 0))
		}),
	})
	if got != "--warming streaming" {
		t.Errorf("took it as %q", got)
	}
}

// Ten prompts cost $1 each, and $2 to $3 of that was to be saved.
func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		after, margin analyze.Dollars
		verdict       change.Verdict
		want          change.Outcome
	}{
		{0.75, 0.1, change.Cheaper, change.AsPredicted},
		{0.85, 0.1, change.Cheaper, change.AsPredicted},
		{0.69, 0, change.Cheaper, change.AsPredicted},
		{0.55, 0.1, change.Cheaper, change.Better},
		{0.95, 0.1, change.WithinSpread, change.Worse},
		{0.75, 0.4, change.WithinSpread, change.Unclear},
		{0.75, 0, change.TooFew, change.Untested},
	} {
		r := change.Result{
			Before: change.Side{Prompts: 10, CostPerPrompt: new(analyze.Dollars(1))}, After: change.Side{Prompts: 40, CostPerPrompt: &c.after},
			Verdict: c.verdict,
		}
		if c.verdict != change.TooFew {
			r.Margin = &c.margin
		}
		r.Compare(&whatif.Prediction{CautiousSaving: 2, Saving: 3})
		if p := r.Prediction; p.Outcome != c.want || !near(p.PerPrompt.CautiousSaving, 0.2) || !near(p.PerPrompt.Saving, 0.3) || !near(p.PerPrompt.Observed, float64(1-c.after)) {
			t.Errorf("%+v: %+v", c, p)
		}
	}
}

func TestAServerWithTwoUnderscoresInItsNameIsSeenToGo(t *testing.T) {
	declaring := func(tools ...st.Tool) func(*st.Session) {
		return func(s *st.Session) {
			s.System(st.System{Content: "Help.", Tools: tools})
			s.Reply(st.Reply{Text: "Done."})
		}
	}
	got := observedIn(t, map[string]string{
		"a.jsonl": worked(-1, declaring(st.Tool{Name: "mcp__team__wiki__find"}, st.Tool{Name: "mcp__team__wiki__get"})),
		"b.jsonl": worked(1, declaring(st.Tool{Name: "read"})),
	})
	if got != "--without mcp:team__wiki" {
		t.Errorf("took it as %q", got)
	}
}
