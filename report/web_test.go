package report

import (
	"fmt"
	"strings"
	"testing"

	"piscope/analyze/cache"
	"piscope/analyze/review"
	"piscope/analyze/why"
)

func TestWebGivesTheRemedyOfAnUnusedCacheOnce(t *testing.T) {
	const step = "Turn the cache on."
	cached := cache.Result{Unused: []cache.Unused{{Model: "p/a", Step: step}, {Model: "p/b", Step: step}}}
	cached.Tokens.Input = 1000
	tip := why.Advice{Rule: unusedCacheRule, Step: step, Basis: why.RuleOfThumb}
	for _, tips := range [][]why.Advice{nil, {tip, tip}} {
		advised := why.Result{Sources: []why.SourceCost{{Share: 1}}, Advice: tips}
		text := fmt.Sprint(*Web{}.Why(advised, [][]why.CostlyItem{nil}), *Web{}.Cache(cached, tips, nil))
		if n := strings.Count(text, step); n != 1 {
			t.Errorf("with %d tips the step is given %d times", len(tips), n)
		}
	}
}

func TestWebNamesTheCommandThatListsMoreStruggles(t *testing.T) {
	r := review.Result{SessionCount: 2, Struggles: make([]review.Struggle, 1)}
	r.Counts.Struggles = 3
	if text := fmt.Sprint(*Web{}.Review(r, false)); !strings.Contains(text, "2 more · piscope review --limit 0 shows all") {
		t.Errorf("got %s", text)
	}
}
