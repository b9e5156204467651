package page

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"piscope/analyze"
	"piscope/analyze/spend"
	st "piscope/internal/sessiontest"
)

func TestDaysOfAHistoryKeepTheSessionsThatThePageLacks(t *testing.T) {
	rows := make([]spend.SessionRow, 2)
	for i, id := range []string{"kept", "left"} {
		rows[i].ID, rows[i].File, rows[i].SessionWork = &id, id+".jsonl", new(spend.SessionWork)
		rows[i].Cost = 1
	}
	usage := spend.UsageResult{}
	for i, row := range slices.Concat(rows, rows[1:]) {
		keys := []string{"2026-07-04", "m", *row.ID, filepath.Join(row.File, strings.Repeat("x", i/2))}
		usage.Rows = append(usage.Rows, spend.UsageRow{Keys: keys, KeyedSpend: analyze.KeyedSpend{Spend: analyze.Spend{Cost: analyze.Dollars(int(1) << i)}}})
	}
	days := daySpends(usage, rows[:1])
	if want := []DayShare{{Session: 0, Cost: 1}, {Session: -1, Cost: 6}}; len(days) != 1 || days[0].Cost != 7 || !slices.Equal(days[0].Sessions, want) {
		t.Errorf("got %+v, want $7 in %v", days, want)
	}
}

func TestSummariesThatDoNotFitAreTheCheapest(t *testing.T) {
	var sessions []*st.Session
	for i, dollars := range []int{2, 1, 3} {
		s, tool := st.Numbered(i+1, "go on"), "read"
		if dollars == 2 {
			tool = strings.Repeat("a ", summaryBytes/2)
		}
		s.Run(st.Reply{}, st.Step{Tool: tool, Result: st.Result{Text: "done"}})
		s.Reply(st.Reply{Text: "done", Usage: st.Dollars(dollars * 100)})
		sessions = append(sessions, s)
	}
	h := gjson.Get(element(request{}.page(t, history(t, sessions...)), "data"), "history")
	for i := range sessions {
		cost := h.Get(fmt.Sprintf("sessions.rows.%d.cost", i)).Num
		if has := h.Get(fmt.Sprintf("links.%d.summary", i)).IsObject(); cost == 0 || has != (cost > 201) {
			t.Errorf("the session of $%.0f has a summary: %v", cost, has)
		}
	}
}
