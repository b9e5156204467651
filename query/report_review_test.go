package query

import (
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/why"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
	"piscope/report"
)

func TestALargeHistorysReportLeavesOutWhatIsSlow(t *testing.T) {
	dir, s := t.TempDir(), st.New("long", "/home/dev/shop", time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC))
	s.User("go")
	for i := range 70 {
		s.Run(st.Reply{}, st.Step{Tool: "read", Result: st.Result{Text: strings.Repeat("abc ", 1+12_000*max(1-i/10, 0))}})
	}
	s.Reply(st.Reply{Stop: "error", Error: "Your credit balance is too low."})
	if _, err := s.Save(dir); err != nil {
		t.Fatal(err)
	}
	for _, large := range []bool{false, true} {
		in, _ := open(t, dir, store.Request{})
		if large {
			in.Sessions[0].Size = mostReviewed + 1
		}
		var own why.SessionResult
		r := &Report{in: in, ReportOptions: ReportOptions{Say: report.Phrasing(nil)}}
		h, err := r.History(t.Context(), 1, func(r why.SessionResult) { own = r })
		if err != nil || len(own.Sources) == 0 || len(h.Plans.Plans) == 0 {
			t.Fatalf("large=%t: %d sources, %d plans, error %v", large, len(own.Sources), len(h.Plans.Plans), err)
		}
		replayed := slices.ContainsFunc(own.Advice, func(a why.Advice) bool { return a.Basis == why.Replayed })
		got := [...]bool{replayed, h.SessionsReplayed, h.Review != nil, len(h.Limits.Hits) == 1, !h.LimitsUnread}
		if slices.Contains(got[:], large) {
			t.Errorf("large=%t: replayed, said so, reviewed, with the limit, said so: %v", large, got)
		}
	}
}
