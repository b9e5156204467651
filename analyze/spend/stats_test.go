package spend_test

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/analyzetest"
)

func TestStatsEqualPiFigures(t *testing.T) {
	type counts struct{ Entries, UserMessages, AssistantMessages, ToolCalls, ToolResults, TotalMessages int64 }
	type figures struct {
		SessionID string
		counts
		analyze.Spend
	}
	pi := analyzetest.PiFigures[figures](t)
	for file, want := range pi {
		t.Run(filepath.Base(file), func(t *testing.T) {
			stats, sessions := new(spend.Stats), new(spend.Sessions)
			total := analyzetest.Fixture(t, file).Scan(stats, sessions)
			r := stats.Result(sessions.Result(total, spend.ByActivity, 1))
			if got := r.Ledger.Recorded; got.Tokens != want.Tokens || math.Abs(float64(got.Cost-want.Cost)) > 1e-8 {
				t.Errorf("recorded %+v, Pi has %+v", r.Ledger.Recorded, want.Spend)
			}
			got := counts{r.Entries.Total, r.Messages.User, r.Messages.Assistant, r.ToolCalls.Total, r.Messages.ToolResult, r.Messages.Total}
			if got != want.counts || *r.Session.ID != want.SessionID {
				t.Errorf("%s has %+v, Pi has %s with %+v", *r.Session.ID, got, want.SessionID, want.counts)
			}
		})
	}
	err := fs.WalkDir(os.DirFS("../../fixtures"), "agent/sessions", func(file string, _ fs.DirEntry, err error) error {
		if _, ok := pi[file]; !ok && strings.HasSuffix(file, ".jsonl") {
			t.Errorf("pi-figures.json lacks %s", file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
