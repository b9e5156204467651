package cli

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	st "piscope/internal/sessiontest"
)

// In each history, /a spent 1 token and /b spent 10.
func TestWorkspacesAddUpWithoutLinksInHeaders(t *testing.T) {
	spend := func(s *st.Session, tokens int) *st.Session {
		s.Reply(st.Reply{Text: "Done.", Usage: st.Sonnet.Price(tokens, 0, 0, 0)})
		return s
	}
	fork := func(s *st.Session, id string) *st.Session { return s.Fork(id, s.Leaf(), s.Now().Add(time.Hour)) }
	source := spend(st.New("source", "/a", testNow), 1)
	// A fork keeps its source's workspace, so these are moved as `pi --fork` would.
	moved := func(s *st.Session) string { return strings.Replace(string(s.Bytes()), `"cwd":"/a"`, `"cwd":"/b"`, 1) }
	parentOf := func(file string) string {
		s := spend(st.New("parent", "/a", testNow), 1)
		used := st.Sonnet.Price(10, 0, 0, 0)
		details := st.Object("runId", "r", "results", []any{st.Object("sessionFile", file, "usage", used)})
		s.Result(s.Call("subagent", nil), st.Result{Details: details, Usage: used})
		return string(s.Bytes())
	}
	child := string(spend(st.New("child", "/b", testNow.Add(time.Minute)), 10).Bytes())

	for name, files := range map[string]map[string]string{
		"renamed source":      {"kept.jsonl": string(source.Bytes()), "fork.jsonl": moved(spend(fork(source, "fork"), 10))},
		"fork of a gone fork": {source.FileName(): string(source.Bytes()), "fork.jsonl": moved(spend(fork(fork(source, "gone"), "fork"), 10))},
		"sub-agent elsewhere": {"p.jsonl": parentOf("/old/child.jsonl"), "child.jsonl": child},
		"sub-agent's backup":  {"p.jsonl": parentOf("/old/p/r/run-0/session.jsonl"), "p/r/run-0/session.jsonl.bak": child},
	} {
		sh := historyShell(t)
		for file, text := range files {
			putFile(t, filepath.Join(sh.sessionsDir(), file), text)
		}
		for scope, want := range map[string]int64{"-A": 11, "--workspace=/a": 1, "--workspace=/b": 10} {
			for _, command := range []string{"usage", "why", "tree"} {
				if got := decodeJSON[analyze.Total](t, sh.ok(t, command, scope, "--json").Stdout).Tokens.Total; got != want {
					t.Errorf("%s: %s %s has %d tokens, want %d", name, command, scope, got, want)
				}
			}
		}
	}
}
