package cli

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// pageApp is a run over the fixtures' history. Anything that it prints goes to the buffer.
func pageApp(t *testing.T) (*app, *bytes.Buffer) {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	out := new(bytes.Buffer)
	return &app{globalFlags: globalFlags{AgentDir: "fixtures/agent"}, env: Env{
		Stdout: out, Stderr: out, Getenv: func(string) string { return "" }, Cwd: root, Home: t.TempDir(), Local: time.UTC, Width: 80,
		Now: func() time.Time { return time.Date(2026, 7, 10, 0, 0, 0, 0, time.UTC) },
	}}, out
}

func TestEveryLinkOfAPageOpens(t *testing.T) {
	a, printed := pageApp(t)
	var running sync.WaitGroup
	for _, line := range []string{
		"why", "why --all", "why --server harbor-db", "whatif", "tools --since 2026-06-20", "tools --errors", "tree", "sessions", "search reserve",
		"review -A", "review 7c1e4b52", "context 7c1e4b52", "context 7c1e4b52 --all --detail --growth", "show 5f19d84c", "show 7c1e4b52 --list",
	} {
		running.Go(func() {
			page, err := a.runner()(t.Context(), strings.Fields(line))
			if err != nil {
				t.Errorf("%s: %v", line, err)
				return
			}
			followed := make(map[string]bool)
			for _, l := range page.Lines(50) {
				if command := strings.Join(l.Link.Args, " "); !l.Link.IsZero() && !followed[command] {
					followed[command] = true
					if _, err := a.runner()(t.Context(), l.Link.Args); err != nil {
						t.Errorf("%s: %q leads to %s: %v", line, l.Text, command, err)
					}
				}
			}
			if len(followed) == 0 {
				t.Errorf("%s has no link", line)
			}
		})
	}
	running.Wait()
	if printed.Len() > 0 {
		t.Errorf("printed %q", printed)
	}
}

func TestAPageIsWhatItsCommandPrints(t *testing.T) {
	a, printed := pageApp(t)
	page, err := a.runner()(t.Context(), []string{"why"})
	if err != nil {
		t.Fatal(err)
	}
	var drawn strings.Builder
	for _, l := range page.Lines(80) {
		drawn.WriteString(l.Text + "\n")
	}
	Run(t.Context(), []string{"why", "--agent-dir", a.AgentDir, "--color", "never"}, a.env)
	if drawn.String() != printed.String() {
		t.Errorf("drew\n%s\nprinted\n%s", &drawn, printed)
	}
}

func TestAResultLeadsToTheSubAgentThatItReports(t *testing.T) {
	a, _ := pageApp(t)
	page, err := a.runner()(t.Context(), []string{"show", "5f19d84c"})
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	for _, l := range page.Lines(80) {
		if strings.Contains(l.Text, "↳ sub-agent") {
			files = append(files, filepath.ToSlash(l.Link.File))
		}
	}
	if !slices.ContainsFunc(files, func(file string) bool { return strings.HasSuffix(file, "e3a1c7f0/run-0/session.jsonl") }) {
		t.Errorf("sub-agents: %q", files)
	}
}

func TestRunnerRefusesWhatIsNoPageAndStopsWithItsContext(t *testing.T) {
	a, _ := pageApp(t)
	for _, line := range []string{"", "export 7c1e4b52 --output " + t.TempDir(), "timeline --follow", "why --help", "show no-such-session"} {
		if page, err := a.runner()(t.Context(), strings.Fields(line)); page != nil || err == nil {
			t.Errorf("%q gave a page, or no error", line)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := a.runner()(ctx, []string{"why"}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}
