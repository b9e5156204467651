package browse

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	"piscope/query"
	"piscope/report"
)

// opened is a browser too small for a preview that has just opened its one session, and the work that this asked for.
func opened(t *testing.T, run report.Runner) (*Model, tea.Cmd) {
	t.Helper()
	m := New(t.Context(), Config{Run: run, Now: time.Now})
	m.Update(tea.WindowSizeMsg{Width: 80, Height: 12})
	m.Update(&query.Listing{Total: new(analyze.Spend), Rows: []query.Listed{{Target: "a.jsonl", SessionRow: spend.SessionRow{File: "a.jsonl"}}}})
	_, job := m.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
	return m, job
}

func TestKeysDoNotWaitAndLeavingCancels(t *testing.T) {
	started, ended := make(chan struct{}), make(chan tea.Msg)
	m, job := opened(t, func(ctx context.Context, _ []string) (*report.Page, error) {
		close(started)
		<-ctx.Done()
		return nil, ctx.Err()
	})
	go func() { ended <- job() }()
	<-started
	if !strings.Contains(m.screen(), "Reading…") {
		t.Errorf("while it reads:\n%s", m.screen())
	}
	m.Update(tea.KeyPressMsg{Code: tea.KeyEscape})
	m.Update(<-ended)
	if got := m.screen(); !strings.Contains(got, "Total of 1 session") || len(m.jobs) > 0 {
		t.Errorf("after leaving, %d jobs and\n%s", len(m.jobs), got)
	}
}

func TestAPanicIsAMessageInPlace(t *testing.T) {
	m, job := opened(t, func(context.Context, []string) (*report.Page, error) { panic("out of range") })
	if _, again := m.Update(job()); again != nil || !strings.Contains(m.screen(), "failed on this view: out of range") {
		t.Errorf("it runs again, or says nothing:\n%s", m.screen())
	}
}

func TestASlowViewOfManySessionsWaitsToBeAsked(t *testing.T) {
	var now time.Time
	m := New(t.Context(), Config{Now: func() time.Time { return now }, Run: func(context.Context, []string) (*report.Page, error) {
		now = now.Add(time.Second)
		return new(report.Page), nil
	}})
	grown := func(size int64) *query.Listing {
		return &query.Listing{Rows: []query.Listed{{Target: "a", Size: size}}}
	}
	m.turnTo("why")
	m.Update(grown(1))
	_, job := m.Update(tea.WindowSizeMsg{Width: 80, Height: 12})
	m.Update(job())
	if _, job = m.Update(grown(2)); job != nil || !strings.Contains(m.screen(), "files changed (R)") {
		t.Fatalf("it runs again, or says nothing:\n%s", m.screen())
	}
	_, job = m.Update(tea.KeyPressMsg{Code: 'R', Text: "R"})
	if m.Update(job()); strings.Contains(m.screen(), "files changed") {
		t.Errorf("after R:\n%s", m.screen())
	}
}

func TestAGroupsScopeChoosesItAlone(t *testing.T) {
	row := func(target, dir string) query.Listed {
		return query.Listed{Target: target, SessionRow: spend.SessionRow{Workspace: &dir}}
	}
	all := []query.Listed{row("a", "/w"), row("b", "/w/shop"), row("c", "/w/shop/api")}
	projects := []query.Group{{Key: "/w", Rows: all[:1]}, {Key: "/w/shop", Rows: all[1:]}}
	models := []query.Group{{Key: "p/gpt-5"}, {Key: "p/gpt-5-mini"}, {Key: record.NoModel, Rows: all[1:]}}
	days := []query.Group{{Key: "2026-07-02"}, {Key: "2026-07-01"}}
	for want, got := range map[string]Scope{
		"why a":                                        Scope{}.narrowed(spend.Project, projects[0], projects),
		"why --workspace /w/shop":                      Scope{}.narrowed(spend.Project, projects[1], projects),
		"why -A --model ^p/gpt-5$":                     Scope{}.narrowed(spend.Model, models[0], models),
		"why -A --model p/gpt-5-mini":                  Scope{}.narrowed(spend.Model, models[1], models),
		"why b c":                                      Scope{}.narrowed(spend.Model, models[2], models),
		"why -A --since 12h --until 2026-07-01":        Scope{Since: "12h"}.narrowed(spend.Day, days[1], days),
		"why -A --since 2026-07-02 --until 2026-07-02": Scope{Since: "12h"}.narrowed(spend.Day, days[0], days),
	} {
		if !slices.Equal(got.command("why"), strings.Fields(want)) {
			t.Errorf("got %q, want %s", got.command("why"), want)
		}
	}
}
