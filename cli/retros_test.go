package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"piscope/analyze/agents"
	"piscope/internal/sessiontest"
)

// firstRunRef is the collector's ref for run-1 of supi-agent.
const firstRunRef = "R-e29c34d58842cb01"

func TestRetrosCreditTheOriginalInScope(t *testing.T) {
	sh := historyShell(t, sessiontest.Retros("clone", "/w/shop-fix", time.Hour, "edited"),
		sessiontest.Retros("backup", "/w/shop", 2*time.Hour, "first"), sessiontest.Retros("original", "/w/shop", 3*time.Hour, "first"))
	for _, c := range []struct {
		workspace, session string
		copies, conflicts  int
	}{{"/w", "original", 2, 1}, {"/w/shop", "original", 1, 0}, {"/w/shop-fix", "clone", 0, 0}} {
		got := runJSON[agents.RetrosResult](t, sh, "retros", "--workspace", c.workspace).Records
		if len(got) != 1 {
			t.Fatalf("%s: %d records", c.workspace, len(got))
		}
		if r := got[0]; r.Ref != firstRunRef || *r.SessionID != c.session || r.Copies != c.copies || len(r.Conflicts) != c.conflicts {
			t.Errorf("%s: %+v", c.workspace, r)
		}
	}
}

func TestRetrosCoverageAndWarningsUnderBudget(t *testing.T) {
	sh := historyShell(t)
	text := string(sessiontest.Retros("a", "/w", time.Hour, "one", "two").Bytes())
	putFile(t, filepath.Join(sh.sessionsDir(), "a.jsonl"), strings.Replace(text, "completed", "odd", 1)+strings.Repeat("{oops\n", 30))
	putFile(t, filepath.Join(sh.sessionsDir(), "b.jsonl"), "not a session\n")
	got := runJSON[agents.RetrosResult](t, sh, "retros", "-A", "--budget", "1500")
	want := agents.RetroCoverage{ScopedSessions: 1, ReadFailures: 1, MalformedEntries: 31, UniqueReports: 1, ReturnedReports: 1}
	if got.Coverage != want || len(got.Records) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestRetrosBudget(t *testing.T) {
	texts := make([]string, 12)
	for i := range texts {
		texts[i] = strings.Repeat("é \"<x> ", 1+i*37%90)
	}
	texts[11] = strings.Repeat("newest and too long ", 1000)
	sh := historyShell(t, sessiontest.Retros("a", "/w", time.Hour, texts...))
	all := runJSON[agents.RetrosResult](t, sh, "retros", "-A").Records
	for _, format := range []string{"json", "table", "markdown", "csv"} {
		for budget := 1800; budget < 12000; budget += 487 {
			out := sh.ok(t, "retros", "-A", "--format", format, "--budget", fmt.Sprint(budget))
			if len(out.Stdout) > budget || !strings.Contains(out.Stdout, "é") {
				t.Fatalf("%s in %d bytes took %d:\n%s", format, budget, len(out.Stdout), out.Stdout)
			}
			for _, r := range all {
				if n := strings.Count(out.Stdout+out.Stderr, r.Ref); n != 1 {
					t.Fatalf("%s in %d bytes names %s %d times", format, budget, r.Ref, n)
				}
			}
		}
	}
	if out := sh.run(t, "retros", "-A", "--json", "--budget", "300"); out.Status != 1 || out.Stdout != "" {
		t.Errorf("an envelope over budget: %+v", out)
	}
}

func TestRetrosEvidence(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3x", 9)
	sh := historyShell(t, sessiontest.Retros("a", "/w", time.Hour, "saw "+secret, strings.Repeat("long ", 4000), "short"))
	file := filepath.Join(t.TempDir(), "e.json")
	if got := runJSON[agents.RetrosResult](t, sh, "retros", "-A", "--limit", "2", "--output", file); len(got.Records) != 1 || len(got.OmittedRefs) != 1 {
		t.Errorf("%d shown, omitted %v", len(got.Records), got.OmittedRefs)
	}
	saved := fileText(t, file)
	if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 || strings.Contains(saved, secret) {
		t.Errorf("the evidence is not private: %v, %v", info, err)
	}
	want := runJSON[agents.RetrosResult](t, sh, "retros", "-A")
	resaved := putFile(t, file+".txt", "\ufeff"+strings.ReplaceAll(saved, "\n", "\r\n"))
	for _, path := range []string{file, resaved} {
		if got := runJSON[agents.RetrosResult](t, sh, "retros", path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s differs from the history", path)
		}
	}
	for message, args := range map[string][]string{
		"never overwritten": {"-A", "--output", file},
		"read alone":        {file, file},
		"damaged at line":   {putFile(t, file+".cut", saved[:len(saved)/2])},
		"has version 2":     {putFile(t, file+".new", strings.Replace(saved, `"version": 1`, `"version": 2`, 1))},
	} {
		if out := sh.run(t, append([]string{"retros"}, args...)...); out.Status != 1 || !strings.Contains(out.Stderr, message) {
			t.Errorf("%s: %+v", message, out)
		}
	}
	if fileText(t, file) != saved {
		t.Error("the evidence changed")
	}
}

func BenchmarkRetrosBudget(b *testing.B) {
	texts := make([]string, 5000)
	for i := range texts {
		texts[i] = strings.Repeat("some words ", 20+i%50)
	}
	sh := historyShell(b, sessiontest.Retros("a", "/w", time.Hour, texts...))
	for b.Loop() {
		sh.ok(b, "retros", "-A", "--json", "--budget", "1000000")
	}
}
