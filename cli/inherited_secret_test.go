package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	st "piscope/internal/sessiontest"
)

// inherited is a secret that only its name gives away.
const inherited = "plum" + "Tree81" + "walks"

// heir is a session that names the secret, and one that it started, which only uses it.
func heir() (parent, child *st.Session) {
	parent, child = st.Numbered(1, "DB_PASSWORD="+inherited), st.Numbered(2, "log in with "+inherited)
	child.Parent = parent.Path()
	for range 4 {
		child.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "./login "+inherited), Result: st.Result{Text: "error: refused " + inherited, IsError: true}})
	}
	return parent, child
}

func TestAParentsSecretIsMaskedInItsOffspring(t *testing.T) {
	t.Parallel()
	places := map[string]func(sh shell, parent, child *st.Session) string{
		"in the history": func(sh shell, parent, child *st.Session) string {
			saveSessions(t, sh.sessionsDir(), parent)
			return tempFile(t, "child.jsonl", string(child.Bytes()))
		},
		"as recorded": func(_ shell, parent, child *st.Session) string {
			child.Parent = tempFile(t, "parent.jsonl", string(parent.Bytes()))
			return tempFile(t, "child.jsonl", string(child.Bytes()))
		},
		"beside it": func(_ shell, parent, child *st.Session) string { return saveSessions(t, t.TempDir(), parent, child)[1] },
		"above it": func(_ shell, parent, child *st.Session) string {
			child.Parent = ""
			folder := strings.TrimSuffix(saveSessions(t, t.TempDir(), parent)[0], ".jsonl")
			return putFile(t, filepath.Join(folder, "a1", "run-0", "session.jsonl"), string(child.Bytes()))
		},
		"at one remove": func(_ shell, parent, child *st.Session) string {
			between := parent.Fork("between", "", parent.Now())
			child.Parent = between.Path()
			return saveSessions(t, t.TempDir(), parent, between, child)[2]
		},
	}
	for name, place := range places {
		sh := historyShell(t)
		sh.Cwd = t.TempDir()
		parent, child := heir()
		file := place(sh, parent, child)
		for _, line := range []string{
			"show", "review", "search refused", "timeline --detail", "tools --errors", "export -o out", "export --as markdown -o out", "report --detail -o out",
		} {
			out := sh.ok(t, append(strings.Fields(line), file)...)
			written, _ := os.ReadFile(filepath.Join(sh.Cwd, "out")) // most write none
			_ = os.Remove(filepath.Join(sh.Cwd, "out"))
			if text := out.Stdout + string(written); strings.Contains(text, inherited) || !strings.Contains(text, " [REDACTED]") {
				t.Errorf("with the parent %s, %s does not mask its secret", name, line)
			}
		}
	}
}

func TestAParentsSecretIsMaskedInAHistory(t *testing.T) {
	t.Parallel()
	parent, child := heir()
	sh := historyShell(t, parent, child)
	screens := []string{sh.browse(t, 200, 60).shows("log in with").screen(), sh.browse(t, 200, 60).press("enter").screen()}
	for _, args := range [][]string{{"search", "refused"}, {"review"}, {"tools", "--errors"}, {"show", "00000002"}} {
		screens = append(screens, sh.ok(t, args...).Stdout)
	}
	if i := slices.IndexFunc(screens, func(s string) bool { return strings.Contains(s, inherited) }); i >= 0 {
		t.Errorf("the secret is in:\n%s", screens[i])
	}
	if out := sh.run(t, "search", inherited); strings.Contains(out.Stdout, "00000002") {
		t.Errorf("a search confirms the secret:\n%s", out.Stdout)
	}
}
