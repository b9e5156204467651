package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze/spend"
	"piscope/internal/sessiontest"
)

// namedSession has one reply of 110 tokens, an hour before testNow.
func namedSession(id, name string) *sessiontest.Session {
	s := sessiontest.New(id, "/home/dev/app", testNow.Add(-time.Hour))
	s.Name(name)
	s.User("Hello.")
	s.Reply(sessiontest.Reply{Text: "Hello.", Usage: sessiontest.Sonnet.Price(100, 10, 0, 0)})
	return s
}

func TestTargets(t *testing.T) {
	sh := historyShell(t, namedSession("abc", "Twin"), namedSession("abc111", "Twin"), namedSession("abd222", "Fix the build"))
	sh.Stdin = string(namedSession("piped", "").Bytes())
	for target, want := range map[string]string{
		"abc": "abc", "abc1": "abc111", "abd": "abd222", "Fix the build": "abd222", "fix THE build": "abd222", "-": "piped",
	} {
		if got := runJSON[spend.StatsResult](t, sh, "stats", target); *got.Session.ID != want || got.Tokens.Total != 110 {
			t.Errorf("%q: got %s with %d tokens, want %s with 110", target, *got.Session.ID, got.Tokens.Total, want)
		}
	}
	if got := runJSON[spend.StatsResult](t, sh, "stats", "abd", sh.sessionsDir(), "abd222"); got.Ledger.Recorded.Tokens.Total != 330 {
		t.Errorf("a file named three ways was not read once: %+v", got.Ledger)
	}
	for _, c := range []struct {
		args, mention string
		status        int
	}{
		{"ab", "abd222", 3}, {"Twin", "abc111", 3}, {"zzz", "zzz", 2}, {"--sessions-dir nowhere", "nowhere", 2},
	} {
		out := sh.run(t, strings.Fields("stats "+c.args)...)
		if out.Status != c.status || out.Stdout != "" || !strings.Contains(out.Stderr, c.mention) {
			t.Errorf("%s: got %+v, want status %d and a mention of %s", c.args, out, c.status, c.mention)
		}
	}
}

func TestOutputIsTheSameInAnyCheckout(t *testing.T) {
	here, there := demoShell(t), demoShell(t)
	there.Cwd = filepath.Join(t.TempDir(), strings.Repeat("long name ", 8)+"clone")
	if err := os.CopyFS(filepath.Join(there.Cwd, "fixtures"), os.DirFS(filepath.Join(here.Cwd, "fixtures"))); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"stats", "sessions --json", "usage --workspace .", "stats missing"} {
		if a, b := here.run(t, strings.Fields(line)...), there.run(t, strings.Fields(line)...); a != b {
			t.Errorf("%s\n here: %+v\nthere: %+v", line, a, b)
		}
	}
}

func TestJSONHoldsItsWarnings(t *testing.T) {
	sh := historyShell(t)
	path := saveSessions(t, sh.sessionsDir(), namedSession("one", ""))[0]
	putFile(t, path, fileText(t, path)+`{"type":"mess`)
	out := sh.run(t, "usage", "--json", "--strict")
	got := decodeJSON[envelope](t, out.Stdout).Warnings
	if len(got) != 1 || got[0].Code != "cut-line" || got[0].File != path || got[0].Line != 5 {
		t.Errorf("want a cut line at %s:5, got %+v", path, got)
	}
	if out.Status != 4 || out.Stderr != "piscope: --strict: 1 warning\n" {
		t.Errorf("status %d, stderr %q", out.Status, out.Stderr)
	}
}
