package whatif_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

// wasteful carries an unused server and large results through many requests.
func wasteful(id string, m st.Model) *run {
	r := start(id, m, "mcp__idle__x").ask(100)
	for range 12 {
		r.read(12_000, 0).ask(slices.Repeat([]int{500}, 8)...)
	}
	return r
}

func TestPlansAreReplaysThatPay(t *testing.T) {
	s := wasteful("s", st.Sonnet).Session
	r := replay(t, whatif.Change{}, s)
	if len(r.Plans) != 2 {
		t.Fatalf("%d plans, want one that compacts and one that gives up nothing", len(r.Plans))
	}
	for i, plan := range r.Plans {
		c := plan.Change
		if again := replay(t, c, s); plan.Saving <= 0 || again.Saving != plan.Saving {
			t.Errorf("%v saves %v, and %v when replayed", plan.Args, plan.Saving, again.Saving)
		}
		if c.Model != "" || c.CompactAt != 0 || c.CapResults != 0 {
			t.Errorf("%v is beyond what the search may try", plan.Args)
		}
		if i > 0 && plan.Saving > r.Plans[i-1].Saving {
			t.Errorf("plan %d saves more than the one before it", i+1)
		}
		if drops := c.Compacts(); drops != (plan.BreakEven != nil) {
			t.Errorf("%v has a break-even of %v", plan.Args, plan.BreakEven)
		}
	}
	if free := r.Plans[1].Args; !slices.Equal(free, []string{"--without", "mcp:idle"}) {
		t.Errorf("the plan that gives up nothing is %v", free)
	}
}

func TestNothingPaysOnAShortSession(t *testing.T) {
	if r := replay(t, whatif.Change{}, start("s", st.Sonnet).ask(100, 100).Session); len(r.Plans) != 0 || r.Saving != 0 {
		t.Errorf("plans: %+v", r.Plans)
	}
}

func TestAnUnusedServerIsNamedByWhatItsToolsShare(t *testing.T) {
	r := replay(t, whatif.Change{}, start("s", st.Sonnet, "mcp__a__b__x", "mcp__a__b__y__z").ask(slices.Repeat([]int{10}, 20)...).Session)
	if !slices.Equal(r.Args, []string{"--without", "mcp:a__b"}) || len(r.Notes) != 1 {
		t.Errorf("the plan is %v, with the notes %q", r.Args, r.Notes)
	}
}

func TestWarmingThatIsAlreadySetIsNoPlan(t *testing.T) {
	r := start("s", st.Sonnet).ask(40_000).read(10, 6*time.Minute).pause(0).ask(10)
	if warmed := replay(t, whatif.Change{Warming: record.WarmStreaming}, r.Session); warmed.Saving <= 0 {
		t.Fatalf("a refresh during the slow call saves %v", warmed.Saving)
	}
	if args := replay(t, whatif.Change{}, r.Session).Args; slices.Contains(args, "--warming") {
		t.Errorf("the plan is %v, though today's mode would send that refresh", args)
	}
}

func TestWeeksAddUpToTheSaving(t *testing.T) {
	r := wasteful("s", st.Sonnet).pause(7*24*time.Hour).ask(100, 100)
	result := replay(t, whatif.Change{CapResults: 2000}, r.Session)
	var sum analyze.Dollars
	var weeks []string
	for _, week := range result.Weeks {
		sum, weeks = sum+week.Saving, append(weeks, week.Key)
	}
	if !slices.Equal(weeks, []string{"2026-07-06", "2026-07-13"}) || math.Abs(float64(sum-result.Saving)) > 1e-9 {
		t.Errorf("the weeks %v save %v of %v", weeks, sum, result.Saving)
	}
}

func TestAThresholdBecomesAReserveForEachModel(t *testing.T) {
	r := replay(t, whatif.Change{CompactAt: 60_000}, wasteful("a", st.Sonnet).Session, start("b", st.Haiku).ask(100).Session)
	const want = `{"compaction":{"modelOverrides":{"anthropic/claude-haiku-4-5":{"reserveTokens":140000},"anthropic/claude-sonnet-4-6":{"reserveTokens":940000}}}}`
	if len(r.Steps) != 2 || r.Steps[0].Where != whatif.InSettings || strings.Join(strings.Fields(r.Steps[0].Text), "") != want {
		t.Errorf("steps: %+v", r.Steps)
	}
}

func TestRereadsAfterARecordedCompaction(t *testing.T) {
	r := start("s", st.Sonnet).ask(100).read(3000, 0).ask(100)
	r.Compact("", st.Summary{Text: fill(200), NoUsage: true})
	r.size, r.cached = 10_200, 10_000
	r.ask(100).read(3000, 0).ask(100)
	got := replay(t, whatif.Change{}, r.Session).Rereads
	if got.Compactions != 1 || math.Abs(float64(got.Tokens)-3000) > 10 {
		t.Errorf("%+v, want 3,000 tokens after one compaction", got)
	}
}

func TestAPlanIsDoubtfulWhenTheAgentRereadsMoreThanItSaves(t *testing.T) {
	for reread, want := range map[int]bool{100: false, 45_000: true} {
		r := start("s", st.Sonnet).ask(100).read(100, 0).ask(100)
		r.Compact("", st.Summary{Text: fill(200), NoUsage: true})
		r.size, r.cached = 10_200, 10_000
		r.ask(45_100-reread).read(reread, 0).ask(25_000).ask(slices.Repeat([]int{10}, 40)...)
		if got := replay(t, whatif.Change{CompactAt: 60_000}, r.Session); got.Saving <= 0 || got.Doubtful != want {
			t.Errorf("after %d tokens read again: saves %v, doubtful %v at a break-even of %d", reread, got.Saving, got.Doubtful, analyze.OrZero(got.BreakEven))
		}
	}
}

func TestTheLongCacheIsOfferedOnlyWhereItIsKnownToWork(t *testing.T) {
	rates := st.Rates{Input: 1.25, Output: 10, CacheRead: 0.125}
	for m, want := range map[st.Model]bool{
		{Provider: "openai", ID: "gpt-5", API: "openai-responses", Rates: rates}:              true,
		{Provider: "openrouter", ID: "openai/gpt-5", API: "openai-completions", Rates: rates}: false,
	} {
		s := start("s", m).ask(40_000, 100).pause(40 * time.Minute).ask(100).pause(40 * time.Minute).ask(100).Session
		if got := replay(t, whatif.Change{}, s); got.Change.Cache == whatif.LongCache != want {
			t.Errorf("at %s the plan is %v", m.Provider, got.Args)
		}
	}
}

func TestTheLeastThatWasCachedIsNoLimit(t *testing.T) {
	// Haiku is listed as caching nothing below 4,096 tokens, and here it cached 3,100.
	r := &run{Session: st.New("s", "/work", analyzetest.Now), model: st.Haiku, size: 3000}
	r.Model(st.Haiku)
	description := strings.Repeat("d", 4000-len(`{"name":"mcp__idle__x","description":"","parameters":{}}`))
	r.System(st.System{Sections: []st.Section{{Name: "rules", Text: fill(2000)}}, Tools: []st.Tool{{Name: "mcp__idle__x", Description: description}}})
	const want = 1000 * (1.25 + 2*0.1) / 1e6
	if got := replay(t, whatif.Change{Without: []string{"idle"}}, r.ask(100, 100, 100).Session).Saving; math.Abs(float64(got)-want) > 0.02*want {
		t.Errorf("saves %v, want %v", got, want)
	}
}
