package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"piscope/analyze/timeline"
)

func TestFollowPrintsWhatIsAppended(t *testing.T) {
	const header = `{"type":"session","version":3,"id":"s","timestamp":"2026-03-01T09:00:00Z","cwd":"/app"}` + "\n"
	prompt := func(text string) string {
		return `{"type":"message","timestamp":"2026-03-01T09:00:01Z","message":{"role":"user","content":"` + text + `"}}` + "\n"
	}
	for _, format := range []string{"table", "json", "jsonl"} {
		path := putFile(t, filepath.Join(t.TempDir(), "s.jsonl"), header+prompt("one")+prompt("two")+prompt("three")[:30])
		ctx, interrupt := context.WithCancel(t.Context())
		r, w := io.Pipe()
		var stderr strings.Builder
		env, status := shell{}.env(t, w, &stderr), make(chan int, 1)
		go func() {
			status <- Run(ctx, []string{"timeline", path, "--follow", "--tail", "1", "--detail", "--format", format}, env)
			_ = w.Close()
		}()
		lines := bufio.NewScanner(r)
		expect := func(text string) {
			t.Helper()
			if !lines.Scan() || !strings.Contains(lines.Text(), text) || strings.HasPrefix(lines.Text(), "{") == (format == "table") {
				t.Fatalf("%s: got %q, want %q", format, lines.Text(), text)
			}
		}
		expect("two")
		file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := file.WriteString(prompt("three")[30:] + prompt("four")); err != nil || file.Close() != nil {
			t.Fatal("could not append")
		}
		expect("three")
		expect("four")
		interrupt()
		if more, got := lines.Scan(), <-status; more || got != 0 || stderr.Len() > 0 {
			t.Errorf("%s: status %d, then %q and %q", format, got, lines.Text(), stderr.String())
		}
	}
}

func TestJSONLinesAreTheUnfoldedRows(t *testing.T) {
	sh := demoShell(t)
	for _, flags := range []string{"", "--tail 3", "--limit 2", "--category tool --last 5m", "--search bash --all-branches"} {
		args := append([]string{"timeline", "fixtures/session.jsonl", "--no-compact"}, strings.Fields(flags)...)
		rows := runJSON[timeline.Result](t, sh, args...).Rows
		lines := strings.Split(strings.TrimSpace(sh.ok(t, append(args, "--format", "jsonl")...).Stdout), "\n")
		if len(lines) != len(rows) {
			t.Fatalf("%s: %d lines for %d rows", flags, len(lines), len(rows))
		}
		for i, line := range lines {
			if v := decodeJSON[timeline.Event](t, line); v.Number != rows[i].Number || v.Summary != rows[i].Summary {
				t.Errorf("%s: got %s, want event %d", flags, line, rows[i].Number)
			}
		}
	}
}
