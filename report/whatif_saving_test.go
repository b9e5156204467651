package report

import (
	"testing"

	"piscope/analyze"
	"piscope/analyze/whatif"
)

func TestAnEstimateIsNotCalledRecorded(t *testing.T) {
	shift := whatif.Shift{Recorded: 10, Predicted: 7, Saving: 3}
	for want, s := range map[string]saving{
		"$10.00 recorded · saves $2.00 to $3.00 (20.0% to 30.0%)": {shift, 2, dollars, ""},
		"~$10.00 · saves ~$2.00 to ~$3.00 (20.0% to 30.0%)":       {shift, 2, estimated, ""},
		"~$10.00 → ~$7.00 · saves ~$3.00 (30.0%)":                 {shift, 3, estimated, ""},
	} {
		if got := s.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAWeekInAnotherMeasureIsNotFree(t *testing.T) {
	paid := whatif.Shift{Recorded: 3, Predicted: 2, Saving: 1}
	r := whatif.Result{}
	r.Weeks = []whatif.Row{
		{Key: "2026-07-06", Shift: paid, Estimate: &whatif.Shift{}}, {Key: "2026-07-13", Estimate: &paid},
		{Key: "2026-07-20", Shift: paid, Estimate: &whatif.Shift{}}, {Key: "2026-07-27", Estimate: &paid},
	}
	for measure, first := range map[analyze.Measure]string{analyze.ByCost: "2026-07-06", analyze.ByEstimate: "2026-07-13"} {
		r.RankedBy = measure
		if rows := weeksTable(&r).Rows; len(rows) != 2 || rows[0][0].String() != first {
			t.Errorf("by %s: got %v, want two weeks from %s", measure, rows, first)
		}
	}
}
