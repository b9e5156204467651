package whatif

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

// BenchmarkReplay runs a session of 600 requests under a threshold that changes most of them.
func BenchmarkReplay(b *testing.B) {
	s := st.New("s", "/work", analyzetest.Now)
	s.Model(st.Sonnet)
	for range 60 {
		s.User("Go on.")
		for range 9 {
			s.Run(st.Reply{Duration: 8 * time.Second}, st.Step{Tool: "read", Result: st.Result{Text: strings.Repeat("abcd", 800)}})
		}
		s.Reply(st.Reply{Text: "Done."})
	}
	h := NewHistory(Options{Models: analyze.Models{Lookup: analyzetest.Model}, Policy: analyzetest.Policy, Zone: time.UTC, Redactor: redact.New()})
	analyzetest.History(b, s).Scan(h)
	for b.Loop() {
		r := replay{tape: h.tapes[0], trial: &trial{Change: Change{CompactAt: 60_000}, caution: h.caution()}}
		if r.run(); r.out.drops == 0 {
			b.Fatal("the replay added no compaction")
		}
	}
}
