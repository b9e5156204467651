package cli

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // as in main

	"piscope/analyze"
	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

var testNow = sessiontest.Now

// A shell is where a test runs piscope: in UTC at testNow, on a terminal of 80
// columns with NO_COLOR set. Its zero value has an empty home and nothing else.
type shell struct {
	Home     string            // default: a new temporary directory
	Cwd      string            // default: Home
	AgentDir string            // PI_CODING_AGENT_DIR
	Vars     map[string]string // other variables; these override the defaults
	Stdin    string
}

// demoShell is at the root of the repository, with the demo history.
func demoShell(t testing.TB) shell {
	t.Helper()
	return shell{Cwd: repoRoot(t), AgentDir: "fixtures/agent"}
}

// historyShell has a new agent directory that holds the given sessions.
func historyShell(t testing.TB, sessions ...*sessiontest.Session) shell {
	t.Helper()
	sh := shell{AgentDir: t.TempDir()}
	saveSessions(t, sh.sessionsDir(), sessions...)
	return sh
}

func (sh shell) sessionsDir() string { return filepath.Join(sh.AgentDir, "sessions") }

// env is for a test that has to change more than a shell can.
func (sh shell) env(t testing.TB, stdout, stderr io.Writer) Env {
	t.Helper()
	if sh.Home == "" {
		sh.Home = t.TempDir()
	}
	defaults := map[string]string{"NO_COLOR": "1", "PI_CODING_AGENT_DIR": sh.AgentDir}
	return Env{
		Stdin: strings.NewReader(sh.Stdin), Stdout: stdout, Stderr: stderr,
		Getenv: func(name string) string {
			if value, ok := sh.Vars[name]; ok {
				return value
			}
			return defaults[name]
		},
		Cwd: cmp.Or(sh.Cwd, sh.Home), Home: sh.Home,
		Now: func() time.Time { return testNow }, Local: time.UTC, Width: 80,
	}
}

// An outcome is all that a run gave back.
type outcome struct {
	Stdout, Stderr string
	Status         int
}

func (sh shell) run(t testing.TB, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := Run(t.Context(), args, sh.env(t, &stdout, &stderr))
	return outcome{stdout.String(), stderr.String(), status}
}

// ok is run for a command that must succeed.
func (sh shell) ok(t testing.TB, args ...string) outcome {
	t.Helper()
	out := sh.run(t, args...)
	if out.Status != 0 {
		t.Fatalf("piscope %q: status %d\n%s", args, out.Status, out.Stderr)
	}
	return out
}

// envelope is what every JSON document has beside its result. Embed it next to
// a result type to decode both.
type envelope struct {
	Schema   string           `json:"schema"`
	Scope    string           `json:"scope"`
	Warnings []record.Problem `json:"warnings"`
}

// runJSON adds --json to a command that must succeed, and decodes its output.
func runJSON[T any](t testing.TB, sh shell, args ...string) T {
	t.Helper()
	return decodeJSON[T](t, sh.ok(t, append(args[:len(args):len(args)], "--json")...).Stdout)
}

func decodeJSON[T any](t testing.TB, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return v
}

// saveSessions writes sessions below dir as Pi lays them out, and returns their paths.
func saveSessions(t testing.TB, dir string, sessions ...*sessiontest.Session) []string {
	t.Helper()
	paths := make([]string, len(sessions))
	for i, s := range sessions {
		paths[i] = putFile(t, filepath.Join(dir, s.RelPath()), string(s.Bytes()))
	}
	return paths
}

// putFile writes a file and any missing folders, and returns its path.
func putFile(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func tempFile(t testing.TB, name, text string) string {
	t.Helper()
	return putFile(t, filepath.Join(t.TempDir(), name), text)
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// repoRoot relies on go test running in the package's directory.
func repoRoot(t testing.TB) string {
	t.Helper()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// sameSpend allows for JSON rounding each cost to a billionth.
func sameSpend(a, b analyze.Spend) bool {
	return a.Tokens == b.Tokens && math.Abs(float64(a.Cost-b.Cost)) < 1e-8
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// seeds is how many of a property's cases to try: a quarter of them with -short.
func seeds(all uint64) uint64 { return pick(testing.Short(), all/4, all) }

// fill is text of so many tokens at chars/4.
func fill(tokens int) string { return strings.Repeat("abcd", tokens) }

func sameCost(got analyze.Dollars, want float64) bool { return math.Abs(float64(got)-want) < 1e-8 }
