package record

import (
	"math"
	"testing"
)

func TestCostTakesTheHighestTierPassed(t *testing.T) {
	prices := Prices{Input: 1, Output: 10, CacheRead: 0.5, CacheWrite: 1.25, Tiers: []Tier{{Above: 4e6, Input: 3}, {Above: 3e6, Input: 2}}}
	for usage, want := range map[Usage]float64{
		{Input: 1e6, Output: 1e6, CacheRead: 1e6, CacheWrite: 1e6}: 12.75, // a prompt at a tier's edge
		{Input: 3.5e6}:                       7,
		{Input: 1e6, CacheRead: 4e6}:         3,
		{CacheWrite: 3e6, CacheWrite1h: 1e6}: 4.5,
		{CacheWrite: 1e6, CacheWrite1h: 2e6}: 2, // no more than was written
	} {
		if got := prices.Cost(&usage).Total; got != want {
			t.Errorf("%+v costs %v, want %v", usage, got, want)
		}
	}
}

func TestANegativeCostIsNoRefund(t *testing.T) {
	sum, routed := Usage{Input: 1, Cost: Cost{Total: 2}}, Usage{Output: 5, Cost: Cost{Total: -1}}
	if sum.Add(&routed); sum.Tokens() != 6 || sum.Dollars() != 2 || routed.Priced() || routed.Empty() {
		t.Errorf("got %+v", sum)
	}
}

func TestMinusLeavesNothingNegativeAndNoNoise(t *testing.T) {
	whole := Usage{Input: 10, Output: 1, Cost: Cost{Total: 0.1}}
	whole.Add(&Usage{Cost: Cost{Total: 0.2}})
	if got := whole.Minus(&Usage{Input: 4, Output: 2, Cost: Cost{Total: 0.3}}); got != (Usage{Input: 6}) {
		t.Errorf("got %+v", got)
	}
}

func TestPlausible(t *testing.T) {
	for dollars, want := range map[float64]bool{0: true, -1: true, 1e9: true, 1e10: false, 1e-320: false, math.Inf(-1): false, math.NaN(): false} {
		if Plausible(dollars) != want {
			t.Errorf("%v: want %v", dollars, want)
		}
	}
}
