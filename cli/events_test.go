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

func TestEventsCountCopiesOnceAndGoByTheirOwnTime(t *testing.T) {
	s := st.New("aaaa", "/w", testNow.Add(-2*time.Hour))
	addDebugEvent(s, testNow.AddDate(0, 0, -9), "old")
	fork := s.Fork("bbbb", s.Leaf(), testNow.Add(-time.Hour))
	addDebugEvent(fork, testNow, "new")
	sh := historyShell(t, s, fork)
	r := runJSON[agents.EventsResult](t, sh, "events", "-A")
	if r.Persisted != 2 || r.Copied != 1 || len(r.Events) != 2 || r.Events[0].Line != 3 || !strings.HasSuffix(r.Events[1].File, s.FileName()) {
		t.Errorf("%+v", r)
	}
	for flag, want := range map[string]string{"--since": "new", "--until": "old"} {
		r := runJSON[agents.EventsResult](t, sh, "events", "-A", flag, "2d")
		if r.Persisted != 2 || len(r.Events) != 1 || r.Events[0].Message != want {
			t.Errorf("%s: %+v", flag, r)
		}
	}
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

func TestEventsCountEveryMalformedLine(t *testing.T) {
	text := string(st.New("aaaa", "/w", testNow).Bytes()) + strings.Repeat("oops\n\n42\n", 50) + `{"type":"cu`
	r := runJSON[agents.EventsResult](t, shell{Stdin: text}, "events", "-")
	if r.Malformed != 51 || r.Complete || r.EmptyReason != agents.NoMatches {
		t.Errorf("%+v", r)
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

func TestEventsKeepTheTextAfterALoneSurrogate(t *testing.T) {
	s := st.New("aaaa", "/w", testNow)
	addDebugEvent(s, testNow, "TEXT")
	sh := shell{Stdin: strings.Replace(string(s.Bytes()), "TEXT", `a\ud800\u0062c`, 1)}
	if r := runJSON[agents.EventsResult](t, sh, "events", "-"); len(r.Events) != 1 || r.Events[0].Message != "a\ufffdbc" {
		t.Errorf("%+v", r.Events)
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
