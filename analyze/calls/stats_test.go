package calls

import (
	"testing"

	"piscope/analyze/work"
	"piscope/internal/record"
)

func TestCallPercentiles(t *testing.T) {
	var tally callTally
	for ms := 1; ms <= 21; ms++ { // the shortest is the latest
		tally.add(work.Outcome{Status: record.CallOK, Timing: work.Recorded, Duration: float64(ms), Time: int64(100 - ms)})
	}
	for _, tc := range []struct {
		recent int
		want   [4]float64
	}{{0, [4]float64{11, 11, 20, 21}}, {4, [4]float64{2.5, 2, 4, 4}}, {1, [4]float64{1, 1, 1, 1}}} {
		s := tally.result(tc.recent)
		if got := [4]float64{*s.Mean, *s.P50, *s.P95, *s.Max}; got != tc.want || s.Calls != 21 {
			t.Errorf("recent %d: %d calls with mean, p50, p95, max %v, want 21 with %v", tc.recent, s.Calls, got, tc.want)
		}
	}
}
