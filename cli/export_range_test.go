package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	st "piscope/internal/sessiontest"
)

// exportOf exports a session with the flags, and returns a shell that has it as out.
func exportOf(t *testing.T, s *st.Session, out string, flags ...string) (shell, string) {
	t.Helper()
	sh := shell{Home: t.TempDir()}
	putFile(t, filepath.Join(sh.Home, "in.jsonl"), string(s.Bytes()))
	sh.ok(t, append([]string{"export", "in.jsonl", "--output", out}, flags...)...)
	text, err := os.ReadFile(filepath.Join(sh.Home, out))
	if err != nil {
		t.Fatal(err)
	}
	return sh, string(text)
}

func TestExportOfTurns(t *testing.T) {
	for _, out := range []string{"out.jsonl", "out.md"} {
		_, text := exportOf(t, st.Numbered(1, "first DB_PASSWORD="+shapeless, "second "+shapeless, "third", "fourth"), out, "--turns", "2-3")
		for word, want := range map[string]bool{"first": false, "second": true, "third": true, "fourth": false, shapeless: false,
			"whole session": false, "Spend of this part": out == "out.md"} {
			if strings.Contains(text, word) != want {
				t.Errorf("%s: holds %q is not %v:\n%s", out, word, want, text)
			}
		}
	}
}

func TestExportOfTimesIsAWholeSessionWithTheirSpend(t *testing.T) {
	for seed := uint64(1); seed < 30; seed += 3 { // those with no lost lines
		start := testNow.AddDate(0, 0, -9)
		s, _ := st.Random(seed, 50, start)
		at := func(share time.Duration) string {
			return start.Add(s.Now().Sub(start) * share / 10).Format(time.RFC3339)
		}
		span := []string{[]string{"--since", "--until"}[seed%2], at(5)}
		s.User("Last.")
		s.Reply(st.Reply{Text: "Done."})
		sh, _ := exportOf(t, s, "out.jsonl", span...)
		want := runJSON[analyze.Total](t, sh, append([]string{"usage", "in.jsonl"}, span...)...)
		if got := runJSON[analyze.Total](t, sh, "usage", "out.jsonl"); got.Spend != want.Spend {
			t.Errorf("seed %d: the export has %+v, want %+v", seed, got.Spend, want.Spend)
		}
		if warned := sh.ok(t, "context", "out.jsonl").Stderr; strings.Contains(warned, "parent") {
			t.Errorf("seed %d: %s", seed, warned)
		}
	}
}

func TestExportRefusals(t *testing.T) {
	sh := historyShell(t, st.Numbered(1, "one"), st.Numbered(2, "two"))
	sh.Home = t.TempDir()
	for args, want := range map[string]string{
		"00000001 -o s.HTML":           "1 piscope report --detail",
		"00000001 -o s.md --turns 2":   "2 no message is in that range",
		"00000001 -o s.md --turns 3-2": "1 expected turns from 1",
		"-A -o out --turns 1":          "1 needs one session",
		"-A -o out --since 2030-01-01": "2 no message is in that range",
	} {
		out := sh.run(t, strings.Fields("export "+args)...)
		status, message, _ := strings.Cut(want, " ")
		if fmt.Sprint(out.Status) != status || !strings.Contains(out.Stderr, message) {
			t.Errorf("%s: %+v, want %s", args, out, want)
		}
	}
	if left := treeOf(t, sh.Home); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}
