package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"piscope/analyze"
	"piscope/analyze/spend"
	st "piscope/internal/sessiontest"
)

func TestARepeatedSessionsDirReadsEachFolder(t *testing.T) {
	sh := shell{Home: t.TempDir()}
	var last string
	for i, dir := range []string{"desk", "lap,top"} {
		s := st.New(fmt.Sprint("session", i), "/w", testNow.Add(-time.Duration(i+1)*time.Hour))
		s.User("go")
		s.Reply(st.Reply{Usage: st.Sonnet.Price(100-i*90, 0, 0, 0)})
		last = saveSessions(t, filepath.Join(sh.Home, dir), s)[0]
	}
	both := func(args ...string) []string {
		return append(args, "--sessions-dir", "./desk", "--sessions-dir", "lap,top")
	}

	var rows []string
	for _, row := range runJSON[spend.UsageResult](t, sh, both("usage", "--by", "target", "--sessions-dir", "./desk")...).Rows {
		rows = append(rows, fmt.Sprint(row.Key, "=", row.Tokens.Total))
	}
	if got := strings.Join(rows, " "); got != "./desk=100 lap,top=10" {
		t.Errorf("by target: %s", got)
	}
	for id, want := range map[string]int64{"session0": 100, "session1": 10} {
		if got := runJSON[analyze.Total](t, sh, both("stats", id)...).Tokens.Total; got != want {
			t.Errorf("%s has %d tokens, want %d", id, got, want)
		}
	}
	if row := factRows[spend.FactPlace](t, sh, both("requests")...)[0]; *row.Target != "lap,top" || *row.Workspace != "/w" {
		t.Errorf("the oldest request is from %s in %s", *row.Target, *row.Workspace)
	}
	for status, args := range map[int][]string{
		2: both("usage", "--sessions-dir", "missing"),
		1: both("usage", "--sessions-dir", ""),
	} {
		if out := sh.run(t, args...); out.Status != status {
			t.Errorf("%q: status %d, want %d", args, out.Status, status)
		}
	}
	before := fileText(t, last)
	if out := sh.run(t, both("export", "session0", "--force", "--output", last)...); out.Status == 0 || fileText(t, last) != before {
		t.Errorf("a session of the other folder was replaced: %+v", out)
	}
}

func TestSuggestedCommandsReadEveryFolder(t *testing.T) {
	flags := "--sessions-dir fixtures/agent/sessions/--home-dev-harbor-- --sessions-dir fixtures/agent/sessions/--home-dev-notes--"
	if out := demoShell(t).ok(t, strings.Fields("why --json "+flags)...).Stdout; !strings.Contains(out, flags) {
		t.Errorf("no suggested command reads both folders:\n%s", out)
	}
}
