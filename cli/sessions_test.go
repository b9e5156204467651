package cli

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	st "piscope/internal/sessiontest"
)

func TestASessionIsListedUnderTheModelThatSpentMost(t *testing.T) {
	subscription := st.Opus
	subscription.Rates = st.Rates{}
	for _, main := range []st.Model{st.Opus, subscription} {
		s := st.New("one", "/w", testNow)
		s.Model(main)
		s.Reply(st.Reply{Usage: main.Price(1000, 0, 0, 0)}) // worth $0.005
		s.Compact("", st.Summary{Text: "dearer, but no model's", Usage: st.Opus.Price(9000, 0, 0, 0)})
		s.Model(st.Haiku)
		s.Reply(st.Reply{Usage: st.Haiku.Price(4000, 0, 0, 0)}) // $0.004
		sh := historyShell(t, s)
		row := runJSON[spend.SessionsResult](t, sh, "sessions").Rows[0]
		if got := analyze.OrZero(row.MainModel) + " " + analyze.OrZero(row.Model); got != "anthropic/claude-opus-4-5 anthropic/claude-haiku-4-5" {
			t.Errorf("main and last model: %s", got)
		}
		if out := sh.ok(t, "sessions").Stdout; !strings.Contains(out, "opus-4-5") {
			t.Errorf("the table names another model:\n%s", out)
		}
	}
}

func TestFirstPrompts(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3x", 9)
	s := st.New("source", "/w", testNow)
	s.User("")
	first := s.User("Use\n" + token + " now")
	s.User("second")
	fork := s.Fork("fork", first, testNow.Add(time.Hour))
	fork.User("<skill name=\"review\" location=\"/s\">\nLong text.\n</skill>\n\nthe cart")
	sh := historyShell(t, s, fork, s.Fork("clone", first, testNow.Add(2*time.Hour)))
	want := map[string]string{"source": "Use [REDACTED] now", "fork": "/skill:review the cart", "clone": "Use [REDACTED] now"}
	got := make(map[string]string)
	for _, row := range runJSON[spend.SessionsResult](t, sh, "sessions", "--detail").Rows {
		got[*row.ID] = analyze.OrZero(row.FirstPrompt)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, format := range []string{"table", "json", "csv", "markdown"} {
		for _, detail := range []bool{false, true} {
			if out := sh.ok(t, "sessions", "--format", format, fmt.Sprint("--detail=", detail)).Stdout; strings.Contains(out, "/skill:review") != (detail || format == "table") {
				t.Errorf("as %s with detail %v:\n%s", format, detail, out)
			}
		}
	}
}

func TestWorkspacesAndNamesAt80Columns(t *testing.T) {
	for _, labels := range []map[string]string{
		{"/h/work/api": "work/api", "/h/side-projects/api": "side…/api", "/h/work/blog": " blog "},
		{"/h/client-one/api": "client-one", "/h/client-two/api": "client-two"},
		{"/h/the-shop-of-our-customer-frontend": "frontend", "/h/the-shop-of-our-customer-backend": "backend"},
	} {
		var sessions []*st.Session
		for dir := range labels {
			s := st.New(fmt.Sprint("session", len(sessions)), dir, testNow)
			s.Name("Fix the rounding of taxes on invoices that span two years")
			s.Reply(st.Reply{Text: dir})
			sessions = append(sessions, s)
		}
		sh := historyShell(t, sessions...)
		if out := sh.ok(t, "sessions", "--sort", "errors").Stdout; !strings.Contains(out, "Errs") {
			t.Errorf("the column that is sorted by was dropped:\n%s", out)
		}
		out := sh.ok(t, "sessions").Stdout
		for _, label := range labels {
			if !strings.Contains(out, label) || !strings.Contains(out, "Fix the rounding of") {
				t.Errorf("no room for %q and a name:\n%s", label, out)
			}
		}
	}
}
