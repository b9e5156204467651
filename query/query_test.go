package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/whatif"
	"piscope/analyze/why"
	"piscope/internal/record"
	"piscope/internal/redact"
	"piscope/internal/scan"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
	"piscope/report"
)

// history has a session that cost $1, its sub-agent at $100 and, if asked for, a fork at $10.
// passes counts the readings of them.
func history(t *testing.T, withFork bool, req store.Request) (in *Input, passes *int) {
	t.Helper()
	dir, start := t.TempDir(), time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)
	save := func(s *st.Session, dollars float64, path string) {
		s.User("go")
		s.Reply(st.Reply{Text: "done", Usage: &st.Usage{Input: 10, Cost: st.Cost{Input: dollars, Total: dollars}}})
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, s.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	root := st.New("root", "/home/dev/shop", start)
	save(root, 1, root.RelPath())
	save(st.New("child", "/home/dev/shop", start.Add(time.Minute)), 100, strings.TrimSuffix(root.RelPath(), ".jsonl")+"/job/run-0/session.jsonl")
	if withFork {
		fork := root.Fork("fork", root.Leaf(), start.Add(time.Hour))
		save(fork, 10, fork.RelPath())
	}
	return open(t, dir, req)
}

func open(t *testing.T, dir string, req store.Request) (in *Input, passes *int) {
	t.Helper()
	passes = new(int)
	r := &Reader{
		Store:    store.Open(store.Options{Cwd: dir, Home: dir, Getenv: func(string) string { return "" }, SessionsDirs: []string{dir}}),
		Redactor: redact.New(), Zone: time.UTC, Now: time.Now,
		Progress: func([]*record.Session, map[*record.Session]bool) (func(int64), func()) {
			*passes++
			return func(int64) {}, func() {}
		},
	}
	t.Cleanup(func() { _ = r.Store.Close() })
	in, err := r.Open(t.Context(), req, scan.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	return in, passes
}

func TestStatusReadsAgainOnlyToLeaveOutAFork(t *testing.T) {
	for withFork, want := range map[bool]int{false: 1, true: 2} {
		in, passes := history(t, withFork, store.Request{Targets: []string{"root"}, Extent: store.OnlyOne})
		r, err := Status(t.Context(), in)
		if err != nil || r.Cost != 101 || r.SubAgents != 1 || *passes != want {
			t.Errorf("fork %t: $%v with %d sub-agents in %d passes, error %v; want $101 with 1 in %d", withFork, r.Cost, r.SubAgents, *passes, err, want)
		}
	}
}

func TestAHistoryReportTakesOnePass(t *testing.T) {
	in, passes := history(t, true, store.Request{})
	r, err := NewReport(t.Context(), in, ReportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	costs := map[string]analyze.Dollars{}
	h, err := r.History(t.Context(), 1, func(own why.SessionResult) {
		for _, source := range own.Sources {
			costs[own.Session.ID] += source.Cost
		}
	})
	if err != nil || h.Stats.Cost != 111 || *passes != 1 {
		t.Errorf("$%v in %d passes, error %v; want $111 in 1", h.Stats.Cost, *passes, err)
	}
	for id, want := range map[string]analyze.Dollars{"root": 1, "fork": 10, "child": 100} {
		if math.Abs(float64(costs[id]-want)) > 1e-4 {
			t.Errorf("the sources of %s add up to $%v, want $%v", id, costs[id], want)
		}
	}
}

func TestAQuestionEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, ask := range map[string]func(*Input) error{
		"stats":  func(in *Input) error { _, err := Stats(ctx, in); return err },
		"status": func(in *Input) error { _, err := Status(ctx, in); return err },
		"whatif": func(in *Input) error { _, err := Whatif(ctx, in, whatif.Change{}); return err },
		"report": func(in *Input) error {
			_, err := (&Report{in: in}).History(ctx, 1, func(why.SessionResult) {})
			return err
		},
	} {
		in, _ := history(t, false, store.Request{})
		if err := ask(in); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// A report adds up the replays of single sessions, each of which numbers its own weeks.
func TestTheReportsPlanIsWhatifsInEveryWeek(t *testing.T) {
	dir := t.TempDir()
	for week := range 3 {
		s := st.New(fmt.Sprint("week", week), "/home/dev/shop", time.Date(2026, 7, 1+7*week, 9, 0, 0, 0, time.UTC))
		s.User("go")
		for range 8 + week {
			s.Run(st.Reply{}, st.Step{Tool: "read", Result: st.Result{Text: strings.Repeat("abc ", 12_000)}})
		}
		for range 60 {
			s.Run(st.Reply{}, st.Step{Tool: "bash", Result: st.Result{Text: "ok"}})
		}
		s.Reply(st.Reply{Text: "done"})
		if _, err := s.Save(dir); err != nil {
			t.Fatal(err)
		}
	}
	in, _ := open(t, dir, store.Request{})
	want, err := Whatif(t.Context(), in, whatif.Change{})
	if err != nil || len(want.Weeks) != 3 || want.Saving <= 0 {
		t.Fatalf("whatif gives %+v, error %v; want a saving over three weeks", want.Prediction, err)
	}
	r := &Report{in: in, ReportOptions: ReportOptions{Say: report.Phrasing(nil)}}
	h, err := r.History(t.Context(), 1, func(why.SessionResult) {})
	same := func(a, b whatif.Row) bool { return a.Key == b.Key && math.Abs(float64(a.Saving-b.Saving)) < 1e-9 }
	if err != nil || !slices.EqualFunc(h.Plans.Weeks, want.Weeks, same) {
		t.Errorf("got %+v, error %v; want %+v", h.Plans.Weeks, err, want.Weeks)
	}
}
