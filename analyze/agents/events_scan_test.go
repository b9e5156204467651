package agents_test

import (
	"strings"
	"testing"
	"time"

	"piscope/analyze/agents"
	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
)

func events(in analyzetest.Input, q agents.EventQuery) agents.EventsResult {
	q.Redactor = redact.New()
	list := &agents.Events{Query: q}
	in.Scan(list)
	return list.Result(q.Redactor)
}

func addDebugEvent(s *st.Session, at time.Time, message string, more ...any) {
	s.Custom("supi-debug-event", st.Object(append([]any{
		"id", 1, "timestamp", at.UnixMilli(), "source", "lsp", "level", "info", "category", "c", "message", message,
	}, more...)...))
}

func TestEventsCountEveryMalformedLine(t *testing.T) {
	text := string(st.New("aaaa", "/w", st.Now).Bytes()) + strings.Repeat("oops\n\n42\n", 50) + `{"type":"cu`
	r := events(analyzetest.Text(t, text), agents.EventQuery{})
	if r.Malformed != 51 || r.Complete || r.EmptyReason != agents.NoMatches {
		t.Errorf("%+v", r)
	}
}

func TestEventsKeepTheTextAfterALoneSurrogate(t *testing.T) {
	s := st.New("aaaa", "/w", st.Now)
	addDebugEvent(s, st.Now, "TEXT")
	in := analyzetest.Text(t, strings.Replace(string(s.Bytes()), "TEXT", `a\ud800\u0062c`, 1))
	if r := events(in, agents.EventQuery{}); len(r.Events) != 1 || r.Events[0].Message != "a\ufffdbc" {
		t.Errorf("%+v", r.Events)
	}
}

func TestEventsCountCopiesOnceAndGoByTheirOwnTime(t *testing.T) {
	s := st.New("aaaa", "/w", st.Now.Add(-2*time.Hour))
	addDebugEvent(s, st.Now.AddDate(0, 0, -9), "old")
	fork := s.Fork("bbbb", s.Leaf(), st.Now.Add(-time.Hour))
	addDebugEvent(fork, st.Now, "new")
	in := analyzetest.History(t, s, fork)
	r := events(in, agents.EventQuery{})
	if r.Persisted != 2 || r.Copied != 1 || len(r.Events) != 2 || r.Events[0].Line != 3 || !strings.HasSuffix(r.Events[1].File, s.FileName()) {
		t.Errorf("%+v", r)
	}
	between := st.Now.AddDate(0, 0, -2).UnixMilli()
	for want, filter := range map[string]*scan.Filter{"new": {Since: between}, "old": {Until: between}} {
		in.Filter = *filter
		r := events(in, agents.EventQuery{Covers: filter.Covers})
		if r.Persisted != 2 || len(r.Events) != 1 || r.Events[0].Message != want {
			t.Errorf("%s: %+v", want, r)
		}
	}
}
