package cli

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"piscope/analyze/turns"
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
