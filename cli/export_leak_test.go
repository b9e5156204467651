package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

const leakHeader = `{"type":"session","id":"s1","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/home/zed/app"}`

// leakShell has the lines as in.jsonl in its home, where it also writes.
func leakShell(t *testing.T, lines ...string) shell {
	t.Helper()
	sh := historyShell(t)
	sh.Home = t.TempDir()
	if err := os.WriteFile(filepath.Join(sh.Home, "in.jsonl"), []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return sh
}

func leakMessage(second, role, content string) string {
	return `{"type":"message","timestamp":"2026-01-01T00:00:` + second + `.000Z","message":{"role":"` + role + `","content":[` + content + `]}}`
}

func leakText(s string) string { return `{"type":"text","text":"` + s + `"}` }

// checkShared runs each command with an --output, which must hold "kept-word" and no home or "LEAK".
func checkShared(t *testing.T, sh shell, commands ...string) {
	t.Helper()
	for _, command := range commands {
		path := filepath.Join(t.TempDir(), "out")
		sh.ok(t, append(strings.Fields(command), filepath.Join(sh.Home, "in.jsonl"), "--output", path)...)
		text := fileText(t, path)
		if !strings.Contains(text, "kept-word") {
			t.Errorf("%s lost ordinary text", command)
		}
		for _, private := range []string{"LEAK", "/home/z"} {
			if at := strings.Index(text, private); at >= 0 {
				t.Errorf("%s wrote …%s…", command, text[max(at-40, 0):min(at+40, len(text))])
			}
		}
	}
}

func TestSharedFilesHoldNothingPrivate(t *testing.T) {
	keyLine := "LEAK" + strings.Repeat("a1B2c3", 10) + `\n`
	sh := leakShell(t, leakHeader,
		`{"type":"session_info","name":"kept-word LEAKbare9x81 in /home/zed/app"}`,
		leakMessage("01", "user", leakText("key ghp_"+"LEAK1a")+","+leakText("LEAK"+strings.Repeat("a1B2c3", 5)+" DB_PASSWORD=LEAKbare9x81")),
		leakMessage("02", "user", leakText("-----BEGIN PRIVATE"+` KEY-----\n`+keyLine)+","+leakText(keyLine)+","+leakText("-----END PRIVATE KEY-----")),
		leakMessage("03", "user", leakText(strings.Repeat("a", 110)+" /home/zed/cut/inside/the/name")),
		leakMessage("04", "user", leakText(`{\"type\":\"thinking\",\"thinking\":\"LEAK quoted\"}`)),
		leakMessage("05", "assistant", `{"type":"toolCall","id":"c","name":"fetch","arguments":{"path":"/home/zed/x",`+
			`"headers":{"X-Org":"LEAK"},"blocks":[{"type":"thinking","thinking":"LEAK"}]}}`))
	checkShared(t, sh, "export", "export --as markdown", "export --max-string 60", "report", "report --detail")
}

func TestReportDropsPartialMessagesOfALoopTrace(t *testing.T) {
	event := func(kind, text string) string {
		return `{"id":1,"timestamp":1767225600000,"category":"message","type":"` + kind + `","summary":"s","payload":` +
			`{"message":{"role":"assistant","content":[` + leakText(text) + `]}}}`
	}
	sh := leakShell(t, "["+event("message_start", "LEAK")+",", event("message_update", "ghp_LEAK")+",", event("message_end", "kept-word /home/zed")+"]")
	checkShared(t, sh, "export", "report --detail")
}

func TestEvidenceMasksBareRepeats(t *testing.T) {
	s := st.Retros("00000001-1111-4222-8333-444455556666", "/srv/app", time.Hour, "kept-word: tried LEAKbare9x81")
	s.User("DB_PASSWORD=LEAKbare9x81")
	checkShared(t, leakShell(t, string(s.Bytes())), "retros")
}
