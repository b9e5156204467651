package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"piscope/analyze/spend"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

func TestDaysOfAHistoryKeepTheSessionsThatThePageLacks(t *testing.T) {
	tally := newDayTally(time.UTC)
	for i, id := range []string{"kept", "left", "also left"} {
		part := Slice{Spend: []ModelSpend{{Cost: float64(int(1) << i)}}}
		tally.sessions = append(tally.sessions, slicedSession{Session: &record.Session{ID: id}, slices: []Slice{part}})
	}
	rows := []spend.SessionRow{{ID: new("kept"), SessionWork: new(spend.SessionWork)}}
	var got []string
	for _, s := range tally.result(rows, strings.Clone, "").Slices {
		got = append(got, fmt.Sprint(s.Session, " $", s.Spend[0].Cost))
	}
	if want := []string{"0 $1", "-1 $6"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLabelsThatLookAlikeAreToldApart(t *testing.T) {
	got := distinct([]string{"A", "a", "a", "b"}, strings.ToLower, func(i int) string { return []string{"x", "y", "y", "z"}[i] })
	if want := []string{"a (x)", "a (y)", "a (y, 2)", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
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
