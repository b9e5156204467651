package spend_test

import (
	"fmt"
	"testing"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
)

func TestWaitBeforeACompaction(t *testing.T) {
	// The agent's last message is at 09:00 and the next prompt at 16:00.
	for _, c := range []struct {
		role, compacted string
		minutes         int64
	}{{"assistant", "15:00", 420}, {"assistant", "09:02", 418}, {"toolResult", "09:20", 400}} {
		stats := new(spend.Stats)
		analyzetest.Text(t, fmt.Sprintf(`{"type":"session","version":3,"id":"s","cwd":"/a"}
{"type":"message","id":"1","parentId":null,"timestamp":"2026-07-01T09:00:00Z","message":{"role":%q,"content":[]}}
{"type":"compaction","id":"2","parentId":"1","timestamp":"2026-07-01T%s:00Z","summary":"s","firstKeptEntryId":"1"}
{"type":"message","id":"3","parentId":"2","timestamp":"2026-07-01T16:00:00Z","message":{"role":"user","content":"go"}}
`, c.role, c.compacted)).Scan(stats)
		if got := analyze.OrZero(stats.Result(spend.SessionsResult{}).Time.User); got != c.minutes*60000 {
			t.Errorf("%+v: waited %d ms", c, got)
		}
	}
}
