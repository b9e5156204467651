package cli

import (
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
		"facts sessions", "facts requests",
	} {
		for _, format := range []string{"", " --json", " --format csv"} {
			got := sh.run(t, strings.Fields(line+" -A"+format)...)
			if text := got.Stdout + got.Stderr; strings.Contains(text, secret) || format == " --json" && !strings.Contains(text, "/work/[REDACTED]/shop") {
				t.Errorf("%s%s shows the secret, or no workspace:\n%s", line, format, text)
			}
		}
	}
}
