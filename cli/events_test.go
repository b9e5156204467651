package cli

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze/agents"
	st "piscope/internal/sessiontest"
)

func addDebugEvent(s *st.Session, at time.Time, message string, more ...any) {
	s.Custom("supi-debug-event", st.Object(append([]any{
		"id", 1, "timestamp", at.UnixMilli(), "source", "lsp", "level", "info", "category", "c", "message", message,
	}, more...)...))
}

func TestEventsShowDetailOnlyWhenAsked(t *testing.T) {
	s := st.New("aaaa", "/w", testNow)
	addDebugEvent(s, testNow, "m", "cwd", "/thecwd", "data", st.Object("server", "thehost", "credentialHint", "hidden"))
	for _, format := range []string{"table", "json", "csv", "markdown"} {
		for flag, want := range map[string]bool{"--detail": true, "--detail=false": false} {
			out := shell{Stdin: string(s.Bytes())}.ok(t, "events", "-", "--format", format, flag).Stdout
			if strings.Contains(out, "thecwd") != want || strings.Contains(out, "thehost") != want || strings.Contains(out, "hidden") {
				t.Errorf("%s %s:\n%s", format, flag, out)
			}
		}
	}
}

func TestEventsFailUnlessEverythingWasRead(t *testing.T) {
	s := st.New("aaaa", "/w", testNow)
	for range 5000 {
		addDebugEvent(s, testNow, "m")
	}
	sh := historyShell(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stdout, packed bytes.Buffer
	if status := Run(ctx, []string{"events", "-A"}, sh.env(t, &stdout, io.Discard)); status != exitInterrupted || stdout.Len() > 0 {
		t.Errorf("interrupted: status %d, output %q", status, &stdout)
	}
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(s.Bytes()); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	for _, size := range []int{12, packed.Len() - 100} { // cut in the header, and in the entries
		putFile(t, filepath.Join(sh.sessionsDir(), "cut.jsonl.gz"), packed.String()[:size])
		if out := sh.run(t, "events", "-A"); out.Status == 0 || out.Stdout != "" || !strings.Contains(out.Stderr, "cut.jsonl.gz") {
			t.Errorf("cut at %d: status %d, %s", size, out.Status, out.Stderr)
		}
	}
}

func TestSearchOfEventsCannotProbe(t *testing.T) {
	const key = "sk-ant-api03-" + "Zq8vXw3LpN7rT2kYb5HdJ9mC4sF6gA1eUo0iRx"
	s := st.New("aaaa", "/w", testNow)
	addDebugEvent(s, testNow, "Request Timeout with "+key, "cwd", "/thecwd", "data", st.Object(
		"path", `C:\src "x"`, "note", key, "credentialHint", "plum", "headers", st.Object("x-team", "quince")))
	addDebugEvent(s, testNow, "other")
	sh := historyShell(t, s)
	for text, want := range map[string]int64{
		" tIMEOUT ": 1, "lsp": 2, "thecwd": 1, `c:\src "x"`: 1, "x-team": 1, "absent": 0, "Zq8vXw": 0, "plum": 0, "quince": 0,
	} {
		if r := runJSON[agents.EventsResult](t, sh, "events", "--search", text); r.Matched != want {
			t.Errorf("%q matches %d events, want %d", text, r.Matched, want)
		}
	}
	for text, want := range map[string]int{"request timeout": 1, "Zq8vXw": 0} {
		if r := runJSON[struct{ EventCount int }](t, sh, "timeline", "--search", text); r.EventCount != want {
			t.Errorf("%q matches %d events of the timeline, want %d", text, r.EventCount, want)
		}
	}
}

func TestEventsTakeDatesAsTheirOwnTime(t *testing.T) {
	s := st.New("aaaa", "/w", testNow)
	addDebugEvent(s, testNow.AddDate(0, 0, -9), "old")
	addDebugEvent(s, testNow, "new")
	if r := runJSON[agents.EventsResult](t, historyShell(t, s), "events", "--until", "2d"); len(r.Events) != 1 || r.Events[0].Message != "old" {
		t.Errorf("%+v", r)
	}
}
