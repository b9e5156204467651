package page

import (
	"testing"

	"piscope/analyze/spend"
)

func TestAHistoryKeepsAnOldSessionThatAFindingCites(t *testing.T) {
	rows := make([]spend.SessionRow, pageSessions+3)
	rows[pageSessions+1].File = "cited"
	if got := latestOrCited(rows, map[string]bool{"cited": true}); len(got) != pageSessions+1 || got[pageSessions].File != "cited" {
		t.Errorf("%d rows, of which the last is %q", len(got), got[len(got)-1].File)
	}
}
