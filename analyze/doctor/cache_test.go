package doctor

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/cache"
	"piscope/internal/record"
)

func TestCacheCheckJudgesTheRealLoss(t *testing.T) {
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	say := analyze.Phrasing{
		Count: count, Tokens: count, Plural: func(n int64, noun string) string { return count(n) + " " + noun },
		Cost:    func(d analyze.Dollars) string { return fmt.Sprintf("$%.2f", float64(d)) },
		Command: func(name string, _ *record.Session, _ ...string) string { return name },
	}
	lost := func(cost analyze.Dollars, loss cache.Loss) cache.Lost {
		return cache.Lost{LostCount: 1, LostTokens: 5000, LostCost: cost, Losses: []cache.Loss{loss}}
	}
	idle := cache.Loss{Cause: cache.CauseIdle}
	unpriced := lost(0, idle)
	unpriced.LostEstimate, unpriced.LostGaps.UnpricedMissed = 0.5, 5000
	for _, c := range []struct {
		lost  cache.Lost
		level analyze.Level
		says  string
	}{
		{cache.Lost{NotLost: []cache.NotLost{{Reason: cache.NoCache, Count: 3}}}, analyze.OK, "Nothing was lost to the cache, though Pi's rule counts 3"},
		{cache.Lost{NotLost: []cache.NotLost{{Reason: cache.NoCache, Count: 1}, {Reason: cache.BadUsage, Count: 2}}}, analyze.Unknown, "behind 2 cannot be right"},
		{lost(0.19, idle), analyze.Info, "5000 tokens: $0.19 of $1.00 spent. Costliest cause: idle. Pi's rule counts 2 more"},
		{lost(0.25, cache.Loss{Cause: cache.CauseNewPrompt, Likely: "Likely so."}), analyze.Warn, "full misses at new prompts. Likely so."},
		{unpriced, analyze.Info, "at an unknown cost (an estimated $0.50 at list prices)"},
	} {
		var facts Facts
		facts.Total.Cost = 1
		facts.Cache = cache.Result{MissCount: 3, MissedTokens: 90000, MissedCost: 0.9, Lost: c.lost}
		if f := (diagnosis{facts, say}).cache()[0]; f.Level != c.level || !strings.Contains(f.Message, c.says) {
			t.Errorf("got %s %q, want %s %q", f.Level, f.Message, c.level, c.says)
		}
	}
}
