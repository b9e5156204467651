package browsertest

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/cli"
	st "piscope/internal/sessiontest"
)

// A shell is where piscope runs: with an empty home, in UTC, at sessiontest.Now.
type shell struct {
	Cwd      string // default: the home
	AgentDir string // PI_CODING_AGENT_DIR
}

// demoShell is at the root of the repository, with the demo history.
func demoShell(t testing.TB) shell {
	t.Helper()
	dir, err := filepath.Abs("../../..")
	must(t, err)
	return shell{Cwd: dir, AgentDir: "fixtures/agent"}
}

// historyShell has a new agent directory that holds the given sessions.
func historyShell(t testing.TB, sessions ...*st.Session) shell {
	t.Helper()
	sh := shell{AgentDir: t.TempDir()}
	must(t, os.Mkdir(filepath.Join(sh.AgentDir, "sessions"), 0o700))
	for _, s := range sessions {
		_, err := s.Save(filepath.Join(sh.AgentDir, "sessions"))
		must(t, err)
	}
	return sh
}

// ok runs a command that must succeed, and returns its standard output.
func (sh shell) ok(t testing.TB, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	home, vars := t.TempDir(), map[string]string{"NO_COLOR": "1", "PI_CODING_AGENT_DIR": sh.AgentDir}
	status := cli.Run(t.Context(), args, cli.Env{
		Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return vars[name] },
		Cwd: cmp.Or(sh.Cwd, home), Home: home, Now: func() time.Time { return st.Now }, Local: time.UTC, Width: 80,
	})
	if status != 0 {
		t.Fatalf("piscope %q: status %d\n%s", args, status, &stderr)
	}
	return stdout.String()
}

// tempFile writes a file in a new folder, and returns its path.
func tempFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// reportFixtures has a file of each format, relative to the repository.
var reportFixtures = map[string]string{
	"session":               "fixtures/session.jsonl",
	"version 1":             "fixtures/agent/sessions/--home-dev-notes--/2026-06-10T19-42-17-754Z_1f6a90c3-27be-4d15-8a40-c9d3e7b1552e.jsonl",
	"damaged":               "fixtures/odd/damaged.jsonl",
	"unpriced":              "fixtures/odd/unpriced.jsonl",
	"loop trace":            "fixtures/traces/agent-loop-2026-06-22T09-57-00-000Z.json",
	"stream":                "fixtures/traces/json-mode.jsonl",
	"debug export":          "fixtures/traces/debug-export-20260709-133900.jsonl",
	"Markdown debug export": "fixtures/traces/debug-export-20260709-133900.md",
}

// saveReport writes a report and returns its path.
func saveReport(t testing.TB, sh shell, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	sh.ok(t, append([]string{"report", "--output", path}, args...)...)
	return path
}

// inEachFormat saves a session as itself, a loop trace, a stream and one of a history.
func inEachFormat(t testing.TB, s *st.Session, storedSummary string) map[string]string {
	t.Helper()
	trace := strings.NewReplacer(`"Agent loop started"`, string(st.JSON(storedSummary)), `"Message end: user"`, string(st.JSON(storedSummary)))
	return map[string]string{
		"session": tempFile(t, "session.jsonl", string(s.Bytes())),
		"trace":   tempFile(t, "trace.json", trace.Replace(string(s.LoopTrace()))),
		"stream":  tempFile(t, "stream.jsonl", string(s.Stream())),
		"history": filepath.Join(historyShell(t, s, st.Numbered(1, "hello")).AgentDir, "sessions"),
	}
}

// wantAbsent fails the test for each text that the page holds.
func wantAbsent(t testing.TB, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if i := strings.Index(page, text); i >= 0 {
			t.Errorf("the page has %q: %s", text, page[max(i-150, 0):min(i+50, len(page))])
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
