package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze/turns"
	"piscope/internal/sessiontest"
)

func TestHiddenFailuresAreMarkedButAreNoErrors(t *testing.T) {
	const red = "src/a.ts(1,1): error TS2304: Cannot find name 'tide'."
	s := sessiontest.New("hidden", "/home/dev/shop", time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC))
	for _, command := range []string{"cat old.log", "npx tsc | head"} {
		s.User("go on")
		s.Run(sessiontest.Reply{}, sessiontest.Step{Tool: "bash", Args: sessiontest.Object("command", command), Result: sessiontest.Result{Text: red}})
	}
	s.Bash(sessiontest.Bash{Command: "npx tsc | tail", Output: red})
	s.Bash(sessiontest.Bash{Command: "npx tsc", Output: red, ExitCode: 2}) // its status hides nothing
	sh := shell{Cwd: t.TempDir()}
	if err := os.WriteFile(filepath.Join(sh.Cwd, "s.jsonl"), s.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	shown := runJSON[turns.Result](t, sh, "show", "s.jsonl", "--failed").Turns
	if len(shown) != 1 || shown[0].Number != 2 || shown[0].HiddenFailures != 2 || shown[0].Errors != 0 {
		t.Errorf("show: %+v", shown)
	}
	found := runJSON[searchResult](t, sh, "search", "--failed", "s.jsonl").Matches
	if len(found) != 2 || !found[0].Hidden || found[0].Failed || found[0].Subject != "npx tsc | head" {
		t.Errorf("search: %+v", found)
	}
	if out := sh.ok(t, "doctor", "s.jsonl").Stdout; !strings.Contains(out, "2 commands failed with no error flag") {
		t.Errorf("doctor:\n%s", out)
	}
}
