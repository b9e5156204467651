package whatif_test

import (
	"math"
	"slices"
	"testing"

	"piscope/analyze"
	"piscope/analyze/whatif"
	st "piscope/internal/sessiontest"
)

// homemade has no price anywhere. It reports cache reads and no writes.
var homemade = st.Model{Provider: "local", ID: "homemade", API: "openai-completions"}

func TestWorkWithNoPriceIsReplayedInWeightedTokens(t *testing.T) {
	// Requests of 11,000, 12,005 and 13,005 tokens, each of which reads the one before.
	session := func() *st.Session { return start("s", homemade).ask(1000).read(1000, 0).ask(1000).Session }
	r := replay(t, whatif.Change{CapResults: 400}, session())
	const recorded = 13_005 + 0.1*(11_000+11_000)
	if w := r.Weighted; w == nil || w.Recorded != recorded || w.Saving != 600 || w.CautiousSaving >= 0 || r.Pays() {
		t.Errorf("weighted tokens %+v, want %v with 600 saved, and a loss once they are fetched", w, recorded)
	}
	if r.RankedBy != analyze.ByTokens || r.Saving != 0 || r.Estimate != nil || len(r.NotReplayed) > 0 || r.Predicted.Unpriced != r.Recorded.Unpriced-600 {
		t.Errorf("got %+v", r)
	}

	r = replay(t, whatif.Change{Model: "anthropic/claude-sonnet-4-6"}, session())
	if got, want := float64(analyze.OrZero(r.OnModel)), (13_005*3.75+22_000*0.3)/1e6; math.Abs(got-want) > 1e-9 || r.Pays() {
		t.Errorf("on Sonnet it costs %v, want %v and no saving", got, want)
	}
}

func TestACompactionThatOnlyLosesTheCacheDoesNotPay(t *testing.T) {
	// Two requests follow it. They send far less, but the summary and the context after it are uncached.
	r := replay(t, whatif.Change{CompactAt: 100_000}, start("s", homemade).ask(slices.Repeat([]int{10_000}, 10)...).ask(10, 10).Session)
	if r.Predicted.Tokens.Total >= r.Recorded.Tokens.Total || r.Weighted.Saving >= 0 || r.Pays() {
		t.Errorf("tokens %d → %d, weighted %+v", r.Recorded.Tokens.Total, r.Predicted.Tokens.Total, r.Weighted)
	}
}

func TestTheSearchCountsWeightedTokensOnlyWhereTheyAreMostOfTheWork(t *testing.T) {
	long := func(id string, m st.Model, prompts int) *st.Session {
		return start(id, m).ask(slices.Repeat([]int{1000}, prompts)...).Session
	}
	r := replay(t, whatif.Change{}, long("a", homemade, 200), long("b", st.Sonnet, 10))
	if p := r.NeedsWindow; r.RankedBy != analyze.ByTokens || p == nil || p.Change.Threshold("local/homemade") == 0 || !p.Pays() {
		t.Errorf("mostly unpriced: by %s, %+v", r.RankedBy, p)
	}
	if r = replay(t, whatif.Change{}, long("a", homemade, 200), long("b", st.Sonnet, 300)); r.RankedBy != analyze.ByCost || r.NeedsWindow != nil {
		t.Errorf("mostly priced: by %s, %+v", r.RankedBy, r.NeedsWindow)
	}
}
