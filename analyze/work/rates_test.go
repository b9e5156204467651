package work_test

import (
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
)

func TestRatesOf(t *testing.T) {
	u := record.Usage{Input: 2, Output: 4, CacheRead: 8, CacheWrite: 6}
	for name, c := range map[string]struct {
		usage record.Usage
		cost  record.Cost
		want  work.Rates
	}{
		"every kind": {
			u, record.Cost{Input: 2, Output: 20, CacheRead: 1, CacheWrite: 12}, work.Rates{Input: 1, Output: 5, CacheRead: 0.125, CacheWrite: 2, Uncached: 1.75},
		},
		"only a total":           {u, record.Cost{Total: 9}, work.Rates{}},
		"a router's placeholder": {u, record.Cost{Input: -2, Output: -4, Total: -6}, work.Rates{}},
		"a cost for no tokens":   {record.Usage{Output: 2}, record.Cost{Input: 1, Output: 1}, work.Rates{Output: 0.5}},
	} {
		if got := work.RatesOf(&c.usage, &c.cost); got != c.want {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestApportionKeepsTheTotal(t *testing.T) {
	u := &record.Usage{Input: 10, Output: 10, CacheWrite: 10}
	got, ok := work.Apportion(8, u, record.Cost{Input: 1, Output: 3, CacheRead: 5, CacheWrite: -1})
	if want := (record.Cost{Input: 2, Output: 6, Total: 8}); got != want || !ok {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got, ok := work.Apportion(8, u, record.Cost{CacheRead: 8}); ok {
		t.Errorf("with no part for any of its tokens: %+v", got)
	}
}
