package work_test

import (
	"slices"
	"testing"

	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
)

type contextSizes []int64

func (c *contextSizes) Add(e *work.Step) {
	if e.SentContext() {
		*c = append(*c, e.ContextSize())
	}
}

func (*contextSizes) End(*record.Session) {}

func TestCachedTokensInTheInputCountOnceInTheContext(t *testing.T) {
	s := st.New("s", "/home/dev/app", analyzetest.Now)
	s.Model(st.Sonnet)
	for _, u := range [][3]int{{20003, 0, 20000}, {21003, 20000, 1000}, {3, 21000, 1000}} {
		s.Reply(st.Reply{Text: "ok", Usage: st.Sonnet.Price(u[0], 10, u[1], u[2])})
	}
	var got contextSizes
	analyzetest.History(t, s).Scan(&got)
	if want := (contextSizes{20013, 21013, 22013}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
