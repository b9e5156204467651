package query

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	"piscope/internal/record"
	st "piscope/internal/sessiontest"
	"piscope/internal/store"
)

// A watchedHistory is a folder, and a feed over it that the test steps.
type watchedHistory struct {
	t        *testing.T
	dir      string
	feeding  *feeding
	listings []*Listing
	read     map[string]bool // the ids that the last step read
}

var feedStart = time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC)

func watched(t *testing.T) *watchedHistory {
	t.Helper()
	h := &watchedHistory{t: t, dir: t.TempDir()}
	h.feeding = newFeeding(func(l *Listing) { h.listings = append(h.listings, l) })
	return h
}

// spend adds a turn to a session, and saves it at a path or else where Pi would.
func (h *watchedHistory) spend(s *st.Session, dollars int, path ...string) string {
	s.User("go")
	s.Reply(st.Reply{Text: "done", Usage: st.Dollars(dollars)})
	file := filepath.Join(h.dir, append(path, s.RelPath())[0])
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, s.Bytes(), 0o600)); err != nil {
		h.t.Fatal(err)
	}
	return file
}

// step refreshes the feed, which must have seen a reason to, and returns each row's id and cost.
func (h *watchedHistory) step() string {
	h.t.Helper()
	if !h.feeding.due() {
		h.t.Fatal("the change went unnoticed")
	}
	in, _ := open(h.t, h.dir, store.Request{})
	h.read = make(map[string]bool)
	in.Progress = func(sessions []*record.Session, _ map[*record.Session]bool) (func(int64), func()) {
		for _, s := range sessions {
			h.read[s.ID] = true
		}
		return func(int64) {}, func() {}
	}
	h.feeding.auditAt = time.Now().Add(time.Hour)
	if err := h.feeding.refresh(h.t.Context(), in); err != nil {
		h.t.Fatal(err)
	}
	return costs(h.feeding.last.Rows)
}

func costs(rows []Listed) string {
	var words []string
	for _, row := range rows {
		words = append(words, fmt.Sprintf("%s=%g", *row.ID, float64(row.Cost)))
	}
	return strings.Join(words, " ")
}

func TestFeedFollowsChangesAndReadsOnlyTheirFamily(t *testing.T) {
	h := watched(t)
	root, other := st.New("root", "/home/dev/shop", feedStart), st.New("other", "/home/dev/blog", feedStart.AddDate(0, 0, -1))
	rootFile := h.spend(root, 1)
	h.spend(other, 1000)
	fork := root.Fork("fork", root.Leaf(), feedStart.Add(time.Hour))
	h.spend(fork, 10)
	for _, c := range []struct {
		name   string
		change func()
		want   string
		total  analyze.Dollars
	}{
		{"at first", func() {}, "fork=10 root=1 other=1000", 1011},
		{"a new turn", func() { h.spend(fork, 20) }, "fork=30 root=1 other=1000", 1031},
		{"a sub-agent", func() {
			h.spend(st.New("child", "/home/dev/shop", feedStart.Add(2*time.Hour)), 100, strings.TrimSuffix(root.RelPath(), ".jsonl")+"/job/run-0/session.jsonl")
		}, "child=100 fork=30 root=1 other=1000", 1131},
		{"the fork's source is removed", func() { _ = os.Remove(rootFile) }, "child=100 fork=31 other=1000", 1131},
	} {
		c.change()
		if got := h.step(); got != c.want || *h.feeding.last.Total.KnownCost() != c.total {
			t.Errorf("%s: got %s and %v, want %s and %v", c.name, got, h.feeding.last.Total.Cost, c.want, c.total)
		}
		if h.read["other"] != (c.name == "at first") {
			t.Errorf("%s: read %v", c.name, h.read)
		}
	}
	if first := h.listings[0]; first.Total != nil || len(first.Rows) != 3 || first.Rows[0].SessionWork != nil || first.Groups(spend.Day) != nil {
		t.Errorf("the first listing should have three rows and no spend: %+v", first)
	}
	var got []string
	for _, by := range []spend.Dimension{spend.Day, spend.Project} {
		for _, g := range h.feeding.last.Groups(by) {
			got = append(got, fmt.Sprintf("%s %g: %s", g.Key, float64(g.Cost), costs(g.Rows)))
		}
	}
	want := "2026-07-01 131: child=100 fork=31|2026-06-30 1000: other=1000|/home/dev/blog 1000: other=1000|/home/dev/shop 131: child=100 fork=31"
	if strings.Join(got, "|") != want {
		t.Errorf("groups: got %q, want %s", got, want)
	}
}

func TestFeedRestsWhileNothingChanges(t *testing.T) {
	h := watched(t)
	file := h.spend(st.New("root", "/home/dev/shop", feedStart), 1)
	for _, path := range []string{file, filepath.Dir(file), h.dir} {
		if err := os.Chtimes(path, feedStart, feedStart); err != nil {
			t.Fatal(err)
		}
	}
	if h.step(); h.feeding.due() {
		t.Error("it would read again")
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(file), "broken.jsonl"), []byte("no session\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := h.step(); got != "root=1" || len(h.feeding.last.Warnings) != 1 || len(h.read) > 0 {
		t.Errorf("with a damaged file: %s, warnings %v, read %v", got, h.feeding.last.Warnings, h.read)
	}
}

func TestFeedNeverListsALearnedSecret(t *testing.T) {
	const secret = "q8Zr2LmXv7Tn4KpW"
	h, s := watched(t), st.New("root", "/home/dev/shop", feedStart)
	s.User("log in with " + secret)
	s.Name("about " + secret)
	s.Run(st.Reply{}, st.Step{Tool: "read", Args: st.Object("path", ".env"), Result: st.Result{Text: "DB_PASSWORD=" + secret}})
	h.spend(s, 1)
	h.step()
	for _, l := range h.listings {
		if text := analyze.OrZero(l.Rows[0].Name) + analyze.OrZero(l.Rows[0].FirstPrompt); strings.Contains(text, secret) {
			t.Errorf("listed %q", text)
		}
	}
	if got := analyze.OrZero(h.feeding.last.Rows[0].FirstPrompt); !strings.HasPrefix(got, "log in with ") {
		t.Errorf("the first prompt is %q", got)
	}
}

func TestFeedRecoversFromAnErrorAndEndsWithItsContext(t *testing.T) {
	h := watched(t)
	h.spend(st.New("root", "/home/dev/shop", feedStart), 1)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var failOnce sync.Once
	feed := Feed{Poll: time.Millisecond, Open: func(_ context.Context, use func(*Input) error) (err error) {
		if failOnce.Do(func() { err = errors.New("not mounted") }); err != nil {
			return err
		}
		in, _ := open(t, h.dir, store.Request{})
		return use(in)
	}}
	var got []*Listing
	feed.Run(ctx, func(l *Listing) {
		if got = append(got, l); l.Total != nil {
			cancel()
		}
	})
	if last := got[len(got)-1]; got[0].Err == nil || last.Err != nil || costs(last.Rows) != "root=1" {
		t.Errorf("first %+v, last %+v", got[0], last)
	}
}
