package scan

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/internal/record"
)

// A watch runs Follow one tick at a time.
type watch struct {
	t    *testing.T
	tick chan time.Time
	idle chan struct{}
	got  []string
}

func (w *watch) Add(e *record.Entry) {
	w.got = append(w.got, fmt.Sprintf("%s@%d", e.Blocks[0].Text.String(), e.Line))
}

func (w *watch) End(*record.Session) {}

func startWatch(t *testing.T, s *record.Session, want ...string) *watch {
	t.Helper()
	w := &watch{t: t, tick: make(chan time.Time), idle: make(chan struct{}, 1)}
	done := make(chan error)
	go func() {
		err := Follow(t.Context(), s, FollowOptions{
			Tick:     w.tick,
			CaughtUp: func() error { w.idle <- struct{}{}; return nil },
			Problem:  func(p record.Problem) { w.got = append(w.got, fmt.Sprintf("%s@%d", p.Code, p.Line)) },
		}, w)
		close(w.idle)
		done <- err
	}()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Errorf("Follow ended with %v", err)
		}
	})
	w.expect(want)
	return w
}

func (w *watch) expect(want []string) {
	w.t.Helper()
	if _, running := <-w.idle; !running || !slices.Equal(w.got, want) {
		w.t.Fatalf("got %q, want %q (running: %v)", w.got, want, running)
	}
	w.got = nil
}

// after takes the outcome of a change to the file, and checks the next poll.
func (w *watch) after(err error, want ...string) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
	w.tick <- time.Time{}
	w.expect(want)
}

const followHeader = `{"type":"session","id":"s","timestamp":"2026-03-01T09:00:00Z","cwd":"/app"}` + "\n"

// said is a version 1 entry. All have one time, so only their text differs.
func said(text string) string {
	return `{"type":"message","timestamp":"2026-03-01T09:00:01Z","message":{"role":"user","content":"` + text + `"}}` + "\n"
}

func saidWithID(text string) string { return `{"id":"` + text + `",` + said(text)[1:] }

func TestFollowAppends(t *testing.T) {
	s := save(t, "\ufeff"+followHeader+saidWithID("a")+saidWithID("b")[:20])[0]
	file, err := os.OpenFile(s.Path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	add := func(text string) error { _, err := file.WriteString(text); return err }

	w := startWatch(t, s, "a@2")
	w.after(nil)
	w.after(add(saidWithID("b")[20:]), "b@3")
	for _, c := range []byte(strings.TrimSpace(saidWithID("é")) + "\r") {
		w.after(add(string([]byte{c})))
	}
	w.after(add("\n"), "é@4")
	w.after(add("{oops\n"+saidWithID("c")), "c@6", "broken-line@5")
	long := strings.Repeat("x", 600<<10)
	w.after(add(said(long)[:500<<10]))
	w.after(add(said(long)[500<<10:]), long+"@7")
}

func TestFollowRewrites(t *testing.T) {
	s := save(t, followHeader+said("a")+said("b"))[0]
	write := func(text string) error { return os.WriteFile(s.Path, []byte(text), 0o600) }
	w := startWatch(t, s, "a@2", "b@3")

	migrated := followHeader + saidWithID("a") + saidWithID("b") + saidWithID("c")
	w.after(write(migrated), "c@4")
	w.after(write(""))
	w.after(write(followHeader + saidWithID("a")))
	w.after(write(migrated+saidWithID("d")), "d@5")
	w.after(write(migrated+saidWithID("e")), "e@5") // the same size

	w.after(os.Remove(s.Path), "unreadable@0")
	w.after(nil)
	w.after(os.Rename(save(t, migrated+saidWithID("f"))[0].Path, s.Path), "f@5")
	w.after(os.Rename(save(t, migrated+saidWithID("g"))[0].Path, s.Path), "g@5")
}

func TestFollowRefuses(t *testing.T) {
	plain := followHeader + said("a")
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	if _, err := z.Write([]byte(plain)); err != nil || z.Close() != nil {
		t.Fatal("could not compress")
	}
	for reason, content := range map[string]string{
		"gzip":     zipped.String(),
		"UTF-16":   "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"array":    "[" + followHeader + "," + said("a") + "]",
		"indented": "{\n" + plain[1:],
	} {
		o := FollowOptions{CaughtUp: func() error { return context.Canceled }}
		if err := Follow(t.Context(), save(t, content)[0], o); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", reason, err)
		}
	}
}
