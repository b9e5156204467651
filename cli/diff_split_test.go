package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze/change"
	"piscope/analyze/spend"
	"piscope/analyze/whatif"
	st "piscope/internal/sessiontest"
)

// dailyShell has a session at 08:00 on each of so many days up to today, July 10.
// Those of July cost $2 and the others $1.
func dailyShell(t *testing.T, days int) shell {
	t.Helper()
	var sessions []*st.Session
	for i := range days {
		at := testNow.AddDate(0, 0, -i).Add(-time.Hour)
		s := st.New(fmt.Sprintf("day%03d", i), "/work", at)
		s.User("Go.")
		s.Reply(st.Reply{Usage: st.Haiku.Price(0, pick(at.Month() == time.July, 400_000, 200_000), 0, 0)})
		sessions = append(sessions, s)
	}
	return historyShell(t, sessions...)
}

func TestSplitPeriods(t *testing.T) {
	sh := dailyShell(t, 70)
	for args, want := range map[string][2]float64{
		"--split 7d":                           {3*2 + 4, 14},
		"--split 2026-07":                      {9, 20}, // from 15:00 on June 21
		"--split 2026-07 --until 2026-07-05":   {5, 10},
		"--split 2026-07 --until 2027-01":      {9, 20},
		"--split 2026-07 --since 2026-06":      {30, 20},
		"--split yesterday --since 2026-07-08": {2, 4},
		"--split 2026-01-01 --until 2026-01":   {0, 0},
	} {
		r := runJSON[change.Result](t, sh, strings.Fields("diff "+args)...)
		if !sameCost(*r.Before.Cost, want[0]) || !sameCost(*r.After.Cost, want[1]) {
			t.Errorf("%s: $%v and $%v, want %v", args, *r.Before.Cost, *r.After.Cost, want)
		}
	}
}

func TestSplitSaysWhatIsAmiss(t *testing.T) {
	sh := dailyShell(t, 12)
	for args, want := range map[string]string{
		"--split 2026-08":                 "is in the future",
		"--split soon":                    "--split: \"soon\" is not a date",
		"--split 7d --until 8d":           "nothing comes after",
		"--split 7d --since 7d":           "nothing comes before",
		"--split 7d --only spend":         "compare two runs",
		"day001 day002 --since 7d":        "need --split",
		"day001":                          "needs two runs",
		"--split 2026-06":                 "period before the split",
		"--split 10m":                     "either period",
		"--split 30m --since 7d":          "period after the split",
		"--split 2026-07":                 "The oldest session is from 2026-06-29",
		"--split 2d --since 2026-07":      "differ in length",
		"--split 2026-07 --since 2026-06": "it takes 5 sessions",
	} {
		out := sh.run(t, strings.Fields("diff "+args)...)
		if text := strings.Join(strings.Fields(out.Stdout+out.Stderr), " "); !strings.Contains(text, want) {
			t.Errorf("%s: want %q in %s", args, want, text)
		}
	}
}

// Each of twelve days writes 100,000 tokens and gets 75,000: $1.50 on Sonnet until July 4, then $0.50 on Haiku.
func TestSplitSetsThePredictionBesideWhatFollowed(t *testing.T) {
	var sessions []*st.Session
	for i := range 12 {
		s, model := st.New(fmt.Sprint("day", i), "/work", testNow.AddDate(0, 0, -i).Add(-time.Hour)), pick(i < 6, st.Haiku, st.Sonnet)
		s.Model(model)
		s.User("Go.")
		s.Reply(st.Reply{Usage: model.Price(0, 75_000, 0, 100_000)})
		sessions = append(sessions, s)
	}
	sh := historyShell(t, sessions...)
	for args, want := range map[string]struct {
		saving  float64
		outcome change.Outcome
	}{
		"--split 6d":                            {6, change.AsPredicted},
		"--split 2026-07-05 --since 2026-07-02": {3, change.Untested},
	} {
		words := strings.Fields("diff " + args)
		p := runJSON[change.Result](t, sh, words...).Prediction
		if p == nil || !sameCost(p.Saving, want.saving) || !sameCost(p.PerPrompt.Saving, 1) || !sameCost(p.PerPrompt.Observed, 1) || p.Outcome != want.outcome {
			t.Fatalf("%s: %+v, want %+v", args, p, want)
		}
		_, rest, _ := strings.Cut(sh.ok(t, words...).Stdout, "piscope whatif")
		line, _, _ := strings.Cut(rest, "\n")
		repeat, _ := splitCommandLine("whatif" + line)
		if r := runJSON[whatif.Result](t, sh, repeat...); !sameCost(r.Saving, want.saving) {
			t.Errorf("%s saves $%v, want %v", repeat, r.Saving, want.saving)
		}
	}
	if p := runJSON[change.Result](t, sh, "diff", "--split", "2d").Prediction; p != nil {
		t.Errorf("predicted %+v with no change", p)
	}
}

func TestSplitNamesSessionsThatShowOpens(t *testing.T) {
	sh := demoShell(t)
	for _, targets := range []string{"", "fixtures/agent/sessions", "fixtures/session.jsonl"} {
		rows := runJSON[change.Result](t, sh, strings.Fields("diff --split 2026-07 --since 2026-01 --limit 4 "+targets)...).Sessions
		if len(rows) == 0 {
			t.Errorf("%q: no sessions", targets)
		}
		for _, row := range rows {
			if out := sh.ok(t, "show", row.Target, "--list", "--json").Stdout; !strings.Contains(out, row.ID) {
				t.Errorf("show %s is not session %s", row.Target, row.ID)
			}
		}
	}
}

func TestOverviewComparesAndProjects(t *testing.T) {
	sh := dailyShell(t, 70)
	for args, want := range map[string]struct {
		days           int
		cost, previous float64
		projected      bool
	}{
		"":                                {30, 40, 30, true},
		"--since today":                   {1, 2, 2, true},
		"--since 7d":                      {8, 14, 10, true},
		"--since 2026-07 --until 2026-07": {10, 20, 10, true},
		"--since 2026-06 --until 2026-06": {30, 30, 30, false},
		"--until yesterday":               {30, 39, 30, false},
	} {
		r := runJSON[spend.OverviewResult](t, sh, strings.Fields("overview "+args)...)
		if len(r.Days) != want.days || !sameCost(r.Cost, want.cost) || !sameCost(r.Ledger.Recorded.Cost, want.cost) || r.SessionCount > want.days ||
			!sameCost(r.Previous.Cost, want.previous) || (r.Projection != nil) != want.projected {
			t.Errorf("%q: %d days, $%v after $%v, projection %v; want %+v", args, len(r.Days), r.Cost, r.Previous.Cost, r.Projection, want)
		}
		if want.projected && !sameCost(*r.Projection.Cost, 20/9.375*31) { // $20 in 9 days and 9 hours
			t.Errorf("%q: projected $%v", args, *r.Projection.Cost)
		}
	}
	if r := runJSON[spend.OverviewResult](t, dailyShell(t, 2), "overview"); r.Projection.Cost != nil || !r.Previous.Partial {
		t.Errorf("two days of history gave %+v and %+v", r.Projection, r.Previous)
	}
	if out := sh.run(t, "--since", "2026-08"); out.Status != exitError || !strings.Contains(out.Stderr, "in the future") {
		t.Errorf("a start in the future gave %+v", out)
	}
}
