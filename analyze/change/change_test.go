package change_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/change"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

var splitAt = time.Date(2026, 7, 5, 0, 0, 0, 0, time.UTC)

// A habit is how someone works in one period. In the zero habit, a session has one
// prompt and two requests: one writes 10,000 tokens, and the next reads them and writes 2,000.
// Each has 100 of input and 500 of output.
type habit struct {
	sessions, base, output int
	model                  st.Model
	unasked                bool // every second session has no prompt of its own
	lose, long, warm, mcp  bool
	compact, free          bool
	cwd                    string
}

func (h habit) files(side int, into map[string]string) {
	m, base, output := cmp.Or(h.model, st.Sonnet), cmp.Or(h.base, 10_000), cmp.Or(h.output, 500)
	for i := range cmp.Or(h.sessions, 6) {
		id := fmt.Sprint("s", side, "-", i)
		s := st.New(id, cmp.Or(h.cwd, "/work/shop"), splitAt.AddDate(0, 0, 2*side-1).Add(time.Duration(i)*time.Hour))
		s.Model(m)
		tools := []st.Tool{{Name: "read"}}
		if h.mcp {
			tools = append(tools, st.Tool{Name: "mcp__db__query"}, st.Tool{Name: "mcp__db__list"})
		}
		s.System(st.System{Content: "Help.", Tools: tools})
		if !h.unasked || i%2 == 0 {
			s.User("Go.")
		}
		rates := m
		if h.long {
			rates.Rates.CacheWrite = 2 * m.Rates.Input
		}
		if h.free && i%2 == 0 {
			rates = st.Model{}
		}
		s.Reply(st.Reply{Usage: rates.Price(100, output, 0, base)})
		if h.lose {
			s.Reply(st.Reply{Usage: rates.Price(100, output, 0, base+2100)})
		} else {
			s.Reply(st.Reply{Usage: rates.Price(100, output, base+100, 2000)})
		}
		if h.warm {
			s.Usage(record.CacheWarm, m.Price(0, 0, 10_000, 0))
		}
		if h.compact {
			s.Compact("", st.Summary{Text: "So far.", Usage: m.Price(10_000, 0, 0, 0)})
		}
		text := s.Bytes()
		for _, n := range []int{base, 2000, base + 2100} {
			if h.long {
				text = bytes.ReplaceAll(text, fmt.Appendf(nil, `"cacheWrite":%d,`, n), fmt.Appendf(nil, `"cacheWrite":%d,"cacheWrite1h":%[1]d,`, n))
			}
		}
		into[id+".jsonl"] = string(text)
	}
}

func compare(t *testing.T, files map[string]string) change.Result {
	t.Helper()
	_, r := splitOf(t, files)
	return r
}

func splitOf(t *testing.T, files map[string]string) (*change.Split, change.Result) {
	t.Helper()
	at, week := splitAt.UnixMilli(), (7 * 24 * time.Hour).Milliseconds()
	split := change.NewSplit(analyze.Period{Since: at - week, Until: at - 1}, analyze.Period{Since: at, Until: at + week - 1}, analyze.Models{Lookup: analyzetest.Model})
	analyzetest.Files(t, files).Scan(split)
	return split, split.Result(0, func(s *record.Session) string { return s.ID })
}

func compareHabits(t *testing.T, before, after habit) change.Result {
	t.Helper()
	files := map[string]string{}
	before.files(0, files)
	after.files(1, files)
	return compare(t, files)
}

func near(got analyze.Dollars, want float64) bool { return math.Abs(float64(got)-want) < 1e-9 }

// session is the cost of one in the zero habit: 200 of input, 1,000 of output, 10,100 read and 12,000 written.
const session = (200*3 + 1000*15 + 10_100*0.3 + 12_000*3.75) / 1e6

func TestEachCauseMovesOnlyItsFactor(t *testing.T) {
	type costs = map[change.Factor]float64
	for name, c := range map[string]struct {
		before, after habit
		want          costs
		changed       string
	}{
		"nothing":          {},
		"more prompts":     {after: habit{sessions: 12}, want: costs{change.Prompts: 6 * session}},
		"more requests":    {after: habit{sessions: 12, unasked: true}, want: costs{change.Requests: 6 * session}},
		"larger context":   {after: habit{base: 30_000}, want: costs{change.Context: 6 * 20_000 * (3.75 + 0.3) / 1e6}},
		"lost cache":       {after: habit{lose: true}, want: costs{change.CacheLoss: 6 * 10_100 * (3.75 - 0.3) / 1e6}},
		"longer replies":   {after: habit{output: 1500}, want: costs{change.Output: 6 * 2000 * 15 / 1e6}},
		"one-hour cache":   {after: habit{long: true}, want: costs{change.Upkeep: 6 * 12_000 * (6 - 3.75) / 1e6}, changed: "longCache"},
		"warming":          {after: habit{warm: true}, want: costs{change.Upkeep: 6 * 10_000 * 0.3 / 1e6}, changed: "warming"},
		"compaction":       {after: habit{compact: true}, want: costs{change.Summaries: 6 * 10_000 * 3 / 1e6}, changed: "compactAt"},
		"half unpriced":    {after: habit{free: true}, want: costs{change.Unpriced: -3 * session}},
		"a server removed": {before: habit{mcp: true}, changed: "server db"},
		"cheaper model": {
			after: habit{model: st.Haiku}, want: costs{change.Price: -4 * session},
			changed: "model anthropic/claude-haiku-4-5,model anthropic/claude-sonnet-4-6",
		},
		"cheaper model, same loss": {
			before: habit{lose: true}, after: habit{lose: true, model: st.Haiku}, want: costs{change.Price: -4 * (session + 10_100*3.45/1e6)},
			changed: "model anthropic/claude-haiku-4-5,model anthropic/claude-sonnet-4-6",
		},
		// Each is weighed at the mean of the other: 2/3 of Sonnet's price, and 12 sessions.
		"two causes": {
			after: habit{sessions: 18, model: st.Haiku}, want: costs{change.Prompts: 8 * session, change.Price: -8 * session},
			changed: "model anthropic/claude-haiku-4-5,model anthropic/claude-sonnet-4-6",
		},
	} {
		r := compareHabits(t, c.before, c.after)
		if len(r.Change) != 10 {
			t.Fatalf("%s: %d factors", name, len(r.Change))
		}
		for _, e := range r.Change {
			if !near(e.Cost, c.want[e.Factor]) {
				t.Errorf("%s: %s moved by %v, want %v", name, e.Factor, e.Cost, c.want[e.Factor])
			}
		}
		var changed []string
		for _, s := range r.Changed {
			changed = append(changed, strings.TrimSpace(string(s.Name)+" "+s.Of))
		}
		if got := strings.Join(changed, ","); got != c.changed {
			t.Errorf("%s: settings %q, want %q", name, got, c.changed)
		}
	}
}

func TestAnotherWayOfCachingIsPrice(t *testing.T) {
	plain := st.Model{Provider: "local", ID: "plain", Rates: st.Rates{Input: 2, Output: 10}}
	for _, after := range []struct {
		model st.Model
		read  int
	}{{st.Codex, 10_000}, {plain, 0}} {
		old, now := st.New("old", "/work", splitAt.Add(-time.Hour)), st.New("now", "/work", splitAt)
		old.User("Go.")
		old.Reply(st.Reply{Usage: st.Sonnet.Price(0, 500, 0, 10_000)})
		old.Reply(st.Reply{Usage: st.Sonnet.Price(0, 500, 10_000, 2000)})
		now.Model(after.model)
		now.User("Go.")
		now.Reply(st.Reply{Usage: after.model.Price(10_000, 500, 0, 0)})
		now.Reply(st.Reply{Usage: after.model.Price(12_000-after.read, 500, after.read, 0)})
		r := compare(t, map[string]string{"old.jsonl": string(old.Bytes()), "now.jsonl": string(now.Bytes())})
		want := map[change.Factor]float64{change.Price: now.Spent().Cost.Total - old.Spent().Cost.Total}
		for _, e := range r.Change {
			if !near(e.Cost, want[e.Factor]) {
				t.Errorf("%s: %s moved by %v, want %v", after.model.ID, e.Factor, e.Cost, want[e.Factor])
			}
		}
	}
}

func TestFactorsAddUp(t *testing.T) {
	for seed := range uint64(30) {
		random, files := rand.New(rand.NewPCG(seed, 1)), map[string]string{}
		for i := range uint64(1 + random.IntN(4)) {
			s, _ := st.Random(seed*10+i, 1+random.IntN(60), splitAt.Add(time.Duration(random.IntN(40)-30)*time.Minute))
			files[fmt.Sprint(i, ".jsonl")] = string(s.Bytes())
		}
		r := compare(t, files)
		var sum analyze.Dollars
		for _, e := range r.Change {
			sum += e.Cost
		}
		if want := float64(*r.After.Cost - *r.Before.Cost); !near(sum, want) {
			t.Errorf("seed %d: the factors add up to %v, want %v", seed, sum, want)
		}
	}
}

func TestVerdictGoesByTheEvidence(t *testing.T) {
	for want, after := range map[change.Verdict]habit{
		change.Same: {sessions: 9}, change.Cheaper: {model: st.Haiku}, change.Dearer: {lose: true},
		change.TooFew: {model: st.Haiku, sessions: 4}, change.NoPrice: {free: true},
	} {
		if got := compareHabits(t, habit{}, after).Verdict; got != want {
			t.Errorf("%+v: %s, want %s", after, got, want)
		}
	}
	// One session of six costs d more. The mean rises by d/6, and so does its standard error.
	files := map[string]string{}
	habit{}.files(0, files)
	habit{}.files(1, files)
	habit{sessions: 1, output: 10_500}.files(1, files)
	if r, d := compare(t, files), 20_000*15/1e6; r.Verdict != change.WithinSpread || !near(*r.Margin, 2*d/6) {
		t.Errorf("one dear session: %s with a margin of %v", r.Verdict, *r.Margin)
	}
}

func TestUnknownCostHasNoFactors(t *testing.T) {
	r := compareHabits(t, habit{}, habit{sessions: 1, free: true})
	if r.After.Cost != nil || r.After.CostPerPrompt != nil || r.Change != nil || r.Verdict != change.NoPrice {
		t.Errorf("an unpriced period was taken as free: %+v", r)
	}
}

func TestWorktreesMoveAsOneProject(t *testing.T) {
	r := compareHabits(t, habit{sessions: 2}, habit{sessions: 1, model: st.Opus, cwd: "/work/shop/.worktrees/fix"})
	if len(r.Projects) != 1 || r.Projects[0].Project != "/work/shop" || !near(r.Projects[0].Change, -session/3) {
		t.Errorf("projects: %+v", r.Projects)
	}
	var order []string
	for _, s := range r.Sessions {
		order = append(order, s.Target)
	}
	if !slices.Equal(order, []string{"s1-0", "s0-0", "s0-1"}) {
		t.Errorf("sessions: %v", order)
	}
}
