package cli

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/internal/sessiontest"
)

func TestASecretInAWorkspacesPathIsMasked(t *testing.T) {
	const secret = "tr0ub4dorXq7"
	s := sessiontest.New("own", "/work/"+secret+"/shop", testNow.Add(-time.Hour))
	s.User("fix the cart")
	s.Reply(sessiontest.Reply{Text: "Set DB_PASSWORD=" + secret + " first."})
	sh := historyShell(t, s)
	for _, line := range []string{
		"usage --by project", "usage --by workspace", "usage --by day,project --max-cost 100", "sessions", "search cart", "overview", "stats",
		"facts sessions", "facts requests", "review", "doctor", "status", "cache",
	} {
		for _, format := range []string{"", " --json", " --format csv"} {
			got := sh.run(t, strings.Fields(line+" -A"+format)...)
			if text := got.Stdout + got.Stderr; strings.Contains(text, secret) || format == " --json" && strings.HasPrefix(line, "usage") && !strings.Contains(text, "/work/[REDACTED]/shop") {
				t.Errorf("%s%s shows the secret, or no workspace:\n%s", line, format, text)
			}
		}
	}
}

func TestASecretInAFilesPathIsMasked(t *testing.T) {
	const secret = "tr0ub4dorXq7"
	text := strings.ReplaceAll(fileText(t, filepath.Join(repoRoot(t), "fixtures/session.jsonl")), "/home/dev/harbor", "/work/"+secret)
	text += `{"type":"message","id":"0a0a0a0a","timestamp":"2026-07-09T14:00:00Z","message":{"role":"user","content":"DB_PASSWORD=` + secret + `"}}` + "\n"
	sh := shell{Home: t.TempDir(), AgentDir: "agent"}
	putFile(t, filepath.Join(sh.Home, "agent/sessions/--work-"+secret+"--/a.jsonl"), text)
	for _, line := range []string{"cache", "mcp --calls", "doctor", "status", "review", "why", "tree", "tools --errors"} {
		if got := sh.ok(t, strings.Fields(line+" -A --json")...).Stdout; strings.Contains(got, secret) || !strings.Contains(got, "--work-[REDACTED]") {
			t.Errorf("%s shows the secret, or no file", line)
		}
	}
}
