package cli

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"piscope/analyze/turns"
	st "piscope/internal/sessiontest"
)

func TestPrintedPlacesOpen(t *testing.T) {
	place := regexp.MustCompile(`(\S*[0-9a-f]{8}|\S+\.jsonl):(\d+)`)
	inHistory, elsewhere := demoShell(t), shell{Cwd: repoRoot(t)}
	for _, c := range []struct {
		sh   shell
		line string
	}{
		{inHistory, "why --all"}, {inHistory, "cache 7c1e4b52"}, {inHistory, "tools --errors"},
		{elsewhere, "why fixtures/agent --all"}, {elsewhere, "retros fixtures/agent"}, {elsewhere, "cache fixtures/session.jsonl fixtures/brief.jsonl"},
	} {
		places := place.FindAllStringSubmatch(c.sh.ok(t, strings.Fields(c.line)...).Stdout, 4)
		if len(places) == 0 {
			t.Errorf("%s prints no place", c.line)
		}
		for _, p := range places {
			if r := runJSON[turns.Result](t, c.sh, "show", p[0]); strconv.Itoa(r.Line) != p[2] || len(r.All()) != 1 {
				t.Errorf("%s: show %s is at line %d, with %d turns", c.line, p[0], r.Line, len(r.All()))
			}
		}
	}
}

func TestSpellingsOfAPlace(t *testing.T) {
	sh := demoShell(t)
	for _, words := range [][]string{
		{"fixtures/session.jsonl:22"}, {"fixtures/session.jsonl:22:"}, {"(fixtures/session.jsonl:22)"}, {"7c1e4b52:22"}, {"Fix double booking:22"},
		{"fixtures/session.jsonl", "line", "22"}, {"fixtures/session.jsonl", "line 22"}, {"fixtures/session.jsonl", "line:22"},
	} {
		if r := runJSON[turns.Result](t, sh, append([]string{"show"}, words...)...); r.Line != 22 || r.Turns[0].Number != 2 {
			t.Errorf("show %q is at line %d", words, r.Line)
		}
	}
	for _, args := range []string{"show 7c1e4b52:9999", "show 7c1e4b52 --turns 7", "show fixtures/ffffffff:3"} {
		if out := sh.run(t, strings.Fields(args)...); out.Status != 2 {
			t.Errorf("%s: status %d, %s", args, out.Status, out.Stderr)
		}
	}
}

func TestPlacesInAJoinedFileOpen(t *testing.T) {
	var text []byte
	for _, id := range []string{"aaaa1111", "bbbb2222"} { // each has a header, a prompt, a call and its result
		s := doctorSession(id)
		s.Run(st.Reply{Text: id}, st.Step{Tool: "bash", Args: st.Object("command", id), Result: st.Result{Text: strings.Repeat(id, 900)}})
		text = append(text, s.Bytes()...)
	}
	file := putFile(t, filepath.Join(t.TempDir(), "all.jsonl"), string(text))
	for place, want := range map[string]string{":4": "aaaa1111", ":6": "bbbb2222", "#aaaa1111:4": "aaaa1111", "#bbbb2222:6": "bbbb2222"} {
		if r := runJSON[turns.Result](t, shell{}, "show", file+place); r.SessionID != want || !strings.HasSuffix(place, ":"+strconv.Itoa(r.Line)) {
			t.Errorf("%s opens line %d of %s", place, r.Line, r.SessionID)
		}
	}
	for _, place := range []string{"#aaaa1111:7", "#bbbb2222:3", ":9"} {
		if out := (shell{}).run(t, "show", file+place); out.Status != 2 {
			t.Errorf("%s: status %d\n%s", place, out.Status, out.Stdout)
		}
	}
}

func TestPlacesInStandardInputOpen(t *testing.T) {
	s := doctorSession("one")
	runCommands(s, "aaaaa")
	sh := shell{Stdin: string(s.Bytes())}
	if out := sh.ok(t, "doctor", "-").Stdout; !strings.Contains(out, " line 5\nsee") || !strings.Contains(out, "piscope show - line 5\n") {
		t.Error(out)
	}
	for _, args := range []string{"show - line 5", "show (stdin):5"} {
		if r := runJSON[turns.Result](t, sh, strings.Fields(args)...); r.Line != 5 {
			t.Errorf("%s opens line %d", args, r.Line)
		}
	}
	if out := historyShell(t, s).run(t, "show", "line", "5"); out.Status != 1 {
		t.Errorf("a line of no file opens:\n%s", out.Stdout)
	}
}

func TestAPlaceInADebugExportOpens(t *testing.T) {
	const file = "fixtures/traces/debug-export-20260709-133900.md" // a later entry is made from an earlier line
	if r := runJSON[turns.Result](t, shell{Cwd: repoRoot(t)}, "show", file+":40"); r.Line != 40 {
		t.Errorf("opens line %d", r.Line)
	}
}
