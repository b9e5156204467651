package cli

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze"
	"piscope/analyze/spend"
)

// sameSpend allows for JSON rounding each cost to a billionth.
func sameSpend(a, b analyze.Spend) bool {
	return a.Tokens == b.Tokens && math.Abs(float64(a.Cost-b.Cost)) < 1e-8
}

func TestStatsEqualPiFigures(t *testing.T) {
	type counts struct{ Entries, UserMessages, AssistantMessages, ToolCalls, ToolResults, TotalMessages int64 }
	type figures struct {
		SessionID string
		counts
		analyze.Spend
	}
	sh := demoShell(t)
	dir := filepath.Join(sh.Cwd, "fixtures")
	pi := decodeJSON[struct{ Files map[string]figures }](t, fileText(t, filepath.Join(dir, "pi-figures.json")))
	for file, want := range pi.Files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			r := runJSON[spend.StatsResult](t, sh, "stats", "fixtures/"+file)
			if !sameSpend(r.Ledger.Recorded, want.Spend) {
				t.Errorf("recorded %+v, Pi has %+v", r.Ledger.Recorded, want.Spend)
			}
			got := counts{r.Entries.Total, r.Messages.User, r.Messages.Assistant, r.ToolCalls.Total, r.Messages.ToolResult, r.Messages.Total}
			if got != want.counts || *r.Session.ID != want.SessionID {
				t.Errorf("%s has %+v, Pi has %s with %+v", *r.Session.ID, got, want.SessionID, want.counts)
			}
		})
	}
	err := fs.WalkDir(os.DirFS(dir), "agent/sessions", func(file string, _ fs.DirEntry, err error) error {
		if _, ok := pi.Files[file]; !ok && strings.HasSuffix(file, ".jsonl") {
			t.Errorf("pi-figures.json lacks %s", file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
