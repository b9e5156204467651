package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

const nameless = "q7Zx9Kq2Vb8Nw4Jt6Rm1Yc3Hd5Pf0Gs"

// exposedSession has seven prompts, in each of which a preview ends further into a random string.
func exposedSession(t *testing.T) string {
	t.Helper()
	s := st.New("00000001-1111-4222-8333-444455556666", "/Users/jdoe/app", time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	for n := range 7 {
		s.User("jdoe, ann@corp.example, 10.1.2.3 " + strings.Repeat("and so on ", n*2) + nameless)
		s.Reply(st.Reply{Text: "done"})
	}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	if err := os.WriteFile(path, s.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReportTakesStricterMasks(t *testing.T) {
	file := exposedSession(t)
	for flags, want := range map[string][2]bool{ // whether the random and the personal parts are left
		"":                              {false, true},
		"--mask known":                  {true, true},
		"--mask known,personal":         {true, false},
		"--mask personal":               {false, false},
		"--mask random":                 {false, true},
		"--mask random,personal":        {false, false},
		"--mask personal --mask random": {false, false},
	} {
		html, err := os.ReadFile(saveReport(t, demoShell(t), append(strings.Fields(flags), file, "--detail")...))
		if err != nil {
			t.Fatal(err)
		}
		for part, left := range map[string]bool{nameless[:4]: want[0], "jdoe": want[1], "ann@": want[1], "10.1.2": want[1]} {
			if strings.Contains(string(html), part) != left {
				t.Errorf("with %q, %s left is not %v", flags, part, left)
			}
		}
	}
}

func TestExportReviewGivesPlacesOnly(t *testing.T) {
	out := demoShell(t).ok(t, "export", exposedSession(t), "--mask", "known", "--output", filepath.Join(t.TempDir(), "out.jsonl"), "--allow-outside").Stdout
	for _, want := range []string{"from 7 lines", "Look at them", "line 2\n", "line 10\n", "and 2 more; --json lists 7"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if strings.Contains(out, nameless[:4]) {
		t.Errorf("the review quotes the string:\n%s", out)
	}
}
