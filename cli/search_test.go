package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze/search"
	"piscope/internal/sessiontest"
)

func TestSearchSiftsWithoutTelling(t *testing.T) {
	const secret = "ghp_" + "Xk29Lm38Qp47Rs56Tu65Vw74Yz83Ab92Cd01"
	dir, start := t.TempDir(), time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)
	write := func(id, prompt, tail string) {
		s := sessiontest.New(id, "/home/dev/shop", start)
		start = start.Add(time.Hour)
		s.User(prompt)
		if err := os.WriteFile(filepath.Join(dir, id+".jsonl"), append(s.Bytes(), tail...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("damaged", "use "+secret, "{broken\n")
	write("long", strings.Repeat("needl", 40_000)+"e", "") // the word lies in a later piece
	sh := shell{Cwd: dir}
	right, wrong := sh.ok(t, "search", secret[:12], "."), sh.ok(t, "search", "ghp_Xk29Lm99", ".")
	if right.Stderr != wrong.Stderr || !strings.Contains(right.Stdout, "Nothing matches") {
		t.Errorf("a right guess shows:\n%s%s", right.Stdout, right.Stderr)
	}
	if out := sh.ok(t, "search", "use", "."); !strings.Contains(out.Stderr, "damaged.jsonl:3") {
		t.Errorf("damage beside a match is not reported: %s", out.Stderr)
	}
	if r := runJSON[searchResult](t, sh, "search", "NEEDLE", "."); r.MatchCount != 1 || r.Sessions[0].Resume != "pi --session long.jsonl" {
		t.Errorf("%+v", r)
	}
}

func TestSearchTellsATargetFromText(t *testing.T) {
	sh := demoShell(t)
	if r := runJSON[searchResult](t, sh, "search", "--failed", "fixtures/session.jsonl"); r.SessionCount != 1 {
		t.Errorf("a file is not taken for a target: %+v", r)
	}
	if out := sh.ok(t, "search", "--failed", "report"); !strings.Contains(out.Stdout, `"report", failures`) {
		t.Errorf("a folder with no sessions is not taken for text:\n%s", out.Stdout)
	}
}

// searchResult is search.Result with its matches in a list.
type searchResult struct {
	search.Result
	Matches []search.Match `json:"matches"`
}

func TestSearchCountsTheEditsThatItLeavesOut(t *testing.T) {
	s := sessiontest.New("one", "/w", testNow)
	for _, prompt := range []string{"Start.", "Go on.", "Again.", "More.", "Finish."} {
		s.User(prompt)
		s.Run(sessiontest.Reply{}, sessiontest.Step{Tool: "write", Args: sessiontest.Object("path", "a.go", "content", prompt)})
	}
	if got := said(t, historyShell(t, s), "search --edited a.go --limit 3"); !strings.Contains(got, "5 matches in 1 session; 3 shown") || !strings.Contains(got, "… 2 more") {
		t.Error(got)
	}
}
