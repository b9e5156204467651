package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

func TestReviewMasksASecretThatOnlyALaterLineGivesAway(t *testing.T) {
	const secret = "Zk81mQv7Lp2xR4"
	var sessions []*st.Session
	for i := range 3 {
		s := st.New(fmt.Sprint("abcdef0", i), "/work/shop", testNow.Add(-time.Duration(i+1)*time.Hour))
		run := func(command, output string, failed bool) {
			s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", command), Result: st.Result{Text: output, IsError: failed}})
		}
		s.User("Deploy with " + secret)
		for range 3 {
			run("deploy "+secret, "Error: host refused "+secret+"\n\nCommand exited with code 1", true)
		}
		run("deploy "+secret+" --force", "Deployed", false)
		s.Run(st.Reply{}, st.Step{Tool: "write", Args: st.Object("path", secret+"/a.txt", "content", "x"), Result: st.Result{Text: "ok"}})
		run("git commit -a", "[main 1111111] Use "+secret, false)
		s.Reply(st.Reply{Stop: "aborted"})
		s.User(strings.Repeat("x ", 95) + secret) // cut in the middle of it
		run("cat .env", "DB_PASSWORD="+secret, false)
		s.Reply(st.Reply{Text: "It is " + secret})
		sessions = append(sessions, s)
	}
	sh := historyShell(t, sessions...)
	for _, line := range []string{"review", "review -A", "usage --by commit", "search --edited a.txt"} {
		for _, format := range []string{"table", "json", "csv", "markdown"} {
			if out := sh.ok(t, append(strings.Fields(line), "--format", format)...).Stdout; strings.Contains(out, secret[:4]) || !strings.Contains(out, "REDACTED") {
				t.Errorf("%s as %s:\n%s", line, format, out)
			}
		}
	}
	wantJSON(t, sh, `rows.#(key=="1111111").subject=Use [REDACTED]`, "usage", "--by", "commit")
	wantJSON(t, sh, `matches.0.prompt=Deploy with [REDACTED]`, "search", "--edited", "a.txt")
	wantJSON(t, sh, `sessionCount=1; struggles.#=1; commits.#=1`, "review")
	wantJSON(t, sh, `sessionCount=3; struggles.#=3; recurring.0.sessions=3`, "review", "--since", "1d")
}

func TestReviewClaimsNothingOfAFileWithoutText(t *testing.T) {
	sh, file := demoShell(t), filepath.Join(t.TempDir(), "bare.jsonl")
	sh.ok(t, "export", "7c1e4b52", "--keep", "metadata", "-o", file)
	if out := sh.ok(t, "review", file).Stdout; !strings.Contains(out, "in 1 session had their text removed") || strings.Contains(out, "none found") || strings.Contains(out, "no edit") {
		t.Error(out)
	}
}

func TestReviewOfTheNewestForkIsOfItsOwnWork(t *testing.T) {
	s := sessionSaying("Rename the cart")
	s.Reply(st.Reply{Stop: "aborted"})
	fork := s.Fork("fork", s.Leaf(), s.Now().Add(time.Minute))
	fork.User("Keep the old name")
	fork.Reply(st.Reply{Text: "Kept."})
	wantJSON(t, historyShell(t, s, fork), "session.sessionId=fork; session.firstPrompt.text=Keep the old name; session.status=completed", "review")
}
