package report

import (
	"testing"

	"piscope/analyze"
)

func TestARowsCostSaysWhenItLeavesTokensOut(t *testing.T) {
	for want, spent := range map[string]analyze.Spend{
		"$2.00":  {Cost: 2, Tokens: analyze.Tokens{Total: 3000}},
		"≥$2.00": {Cost: 2, Tokens: analyze.Tokens{Total: 3000}, Unpriced: 1000},
		"3k tok": {Tokens: analyze.Tokens{Total: 3000}, Unpriced: 3000},
	} {
		if got := TotalEntry(2, &spent).Cost.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
