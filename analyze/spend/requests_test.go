package spend_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func TestFactsTellRequestsApart(t *testing.T) {
	s := st.New("facts", "/app", analyzetest.Now.Add(-time.Hour))
	s.Model(st.Haiku)
	s.User("go")
	s.Reply(st.Reply{Stop: "error"})
	s.Reply(st.Reply{Text: "ok", NoUsage: true})
	s.Run(st.Reply{Usage: st.Haiku.Price(100, 0, 0, 0)}, st.Step{Tool: "search", Result: st.Result{Usage: st.Haiku.Price(0, 0, 0, 0)}})
	// Prime Agent adds what a reply's sub-agents spent in a later entry.
	reply := s.Reply(st.Reply{Text: "done", Usage: st.Haiku.Price(500, 0, 0, 0)})
	revision := fmt.Sprintf(`{"type":"child_usage_attributed","id":"r","parentId":%[1]q,"timestamp":"2026-07-10T09:00:00.000Z","targetId":%[1]q,`+
		`"childUsage":{"input":60},"aggregateUsage":{"input":560}}`, reply)
	var got []string
	analyzetest.Text(t, string(s.Bytes())+revision).Scan(&spend.RequestFacts{Emit: func(row *spend.RequestFact) {
		got = append(got, fmt.Sprintf("%s %d %s", row.Source, row.Tokens, analyze.OrZero(row.CountsAs)))
	}})
	want := []string{"replies 0 failedRequest", "replies 0 request", "replies 100 request", "tools 0 ", "replies 500 request", "delegated 60 request"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
