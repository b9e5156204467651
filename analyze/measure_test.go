package analyze_test

import (
	"testing"

	"piscope/analyze"
)

func TestMeasureFollowsMostOfTheTokens(t *testing.T) {
	for _, c := range []struct {
		unpriced, estimated int64 // of 100
		want                analyze.Measure
	}{
		{0, 0, analyze.ByCost}, {10, 10, analyze.ByCost}, {50, 0, analyze.ByCost},
		{51, 26, analyze.ByEstimate}, {100, 100, analyze.ByEstimate},
		{90, 45, analyze.ByTokens}, {100, 0, analyze.ByTokens},
	} {
		if got := analyze.MeasureOf(100, c.unpriced, c.estimated); got != c.want {
			t.Errorf("%d unpriced, %d of them estimated: by %s, want %s", c.unpriced, c.estimated, got, c.want)
		}
	}
}
