package doctor_test

import (
	"testing"

	"piscope/analyze/doctor"
	"piscope/internal/record"
	"piscope/report"
)

func TestAThresholdThatIsTooLow(t *testing.T) {
	for _, c := range []struct {
		name            string
		window, reserve int64
		auto            bool
		want            int
	}{
		{"the default", 200_000, 16_384, true, 0},
		{"just enough room", 200_000, 170_000, true, 0},
		{"too little", 200_000, 170_001, true, 1},
		{"the window fell below the reserve", 500_000, 938_576, true, 1},
		{"compaction is off", 500_000, 938_576, false, 0},
		{"an unknown window", 0, 938_576, true, 0},
	} {
		at := doctor.Threshold{Model: "a/b", Window: c.window, Policy: record.Policy{Reserve: c.reserve, KeepRecent: 20_000, AutoCompact: c.auto}}
		say := report.Phrasing(func(name string, _ *record.Session, _ ...string) string { return name })
		if got := findings(doctor.Diagnose(doctor.Facts{Thresholds: []doctor.Threshold{at, at}}, say), "threshold"); len(got) != c.want {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}
