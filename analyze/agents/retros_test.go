package agents_test

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze/agents"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

func retros(in analyzetest.Input, filter agents.RetroFilter) agents.RetrosResult {
	list := &agents.Retros{Filter: filter}
	in.Scan(list)
	return list.Result(list.Problems())
}

// firstRunRef is the collector's ref for run-1 of supi-agent.
const firstRunRef = "R-e29c34d58842cb01"

func TestRetrosCreditTheOldestCopy(t *testing.T) {
	got := retros(analyzetest.History(t, st.Retros("clone", "/w", time.Hour, "edited"),
		st.Retros("backup", "/w", 2*time.Hour, "first"), st.Retros("original", "/w", 3*time.Hour, "first")), agents.RetroFilter{}).Records
	if len(got) != 1 || got[0].Ref != firstRunRef || *got[0].SessionID != "original" || got[0].Copies != 2 || len(got[0].Conflicts) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestRetroFilters(t *testing.T) {
	in := analyzetest.History(t, st.Retros("a", "/w", time.Hour, "apple", "pear", "quince")) // a second apart
	for _, c := range []struct {
		filter agents.RetroFilter
		want   string
	}{
		{agents.RetroFilter{}, "quince pear apple"},
		{agents.RetroFilter{Search: "PEAR"}, "pear"},
		{agents.RetroFilter{Refs: []string{firstRunRef}}, "apple"},
		{agents.RetroFilter{Status: "failed"}, ""},
		{agents.RetroFilter{Source: "supi-review"}, ""},
		{agents.RetroFilter{Covers: func(ms int64) bool { return ms > st.Now.UnixMilli() }}, "quince pear"},
	} {
		var texts []string
		for _, r := range retros(in, c.filter).Records {
			texts = append(texts, *r.Text)
		}
		if got := strings.Join(texts, " "); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.filter, got, c.want)
		}
	}
}
