package report

import (
	"testing"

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
