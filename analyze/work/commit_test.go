package work_test

import (
	"slices"
	"testing"
	"time"

	"piscope/analyze/work"
	"piscope/internal/analyzetest"
	"piscope/internal/record"
	"piscope/internal/sessiontest"
)

type commitList []work.Commit

func (*commitList) Needs() work.Parts   { return work.Calls }
func (l *commitList) Add(e *work.Step)  { *l = append(*l, e.Commits()...) }
func (*commitList) End(*record.Session) {}

func TestCommits(t *testing.T) {
	for _, c := range []struct {
		name, command, output string
		failed                bool
		want                  commitList
	}{
		{"printed", `git commit -am "Fix it"`, "hook\n[main (root-commit) 3f78685] Fix it\r\n 1 file changed", false, commitList{{"3f78685", "Fix it", false}}},
		{"push refused", `git commit -m A && git push`, "[main 3f78685] A\nerror: failed to push", true, commitList{{"3f78685", "A", false}}},
		{"two, one amending", `git commit -m A; git commit --amend -m B`, "[main 1111111] A\n[main 2222222] B", false, commitList{{"1111111", "A", false}, {"2222222", "B", true}}},
		{"quiet", `git -C web commit -qam "Say \"no\"" -m Body`, "(no output)", false, commitList{{"", `Say "no"`, false}}},
		{"quiet, then a log", `git commit -q --message='Fix it' && git log --oneline -2`, "abc1234 (HEAD -> main) Fix it\n0000000 Older", false, commitList{{"abc1234", "Fix it", false}}},
		{"here-document", "git commit -q -F - <<'EOF'\nFix it\n\nWhy.\nEOF", "", false, commitList{{"", "Fix it", false}}},
		{"substituted here-document", "git commit --quiet -m \"$(cat <<'EOF'\nFix it\n\nWhy.\nEOF\n)\"", "", false, commitList{{"", "Fix it", false}}},
		{"quiet amend", `git commit -q --amend --no-edit`, "", false, commitList{{"", "", true}}},
		{"quiet and failed", `git commit -qm A`, "Command exited with code 1", true, nil},
		{"refused behind a pipe", `git commit -qm A | tail -1; git log --oneline -1`, "nothing to commit, working tree clean\nabc1234 A", false, nil},
		{"no line, and not quiet", `git commit -m "use -q"`, "Blocked", false, nil},
		{"only written down", "cat > ship.sh <<EOF\ngit commit -qm A\nEOF", "", false, nil},
		{"a rehearsal", `git commit -q --dry-run -m A`, "", false, nil},
		{"an old log", `cat build.log`, "[main 3f78685] Fix it", false, nil},
	} {
		s := sessiontest.New("s", "/work", time.Unix(1e9, 0))
		s.User("Commit.")
		s.Run(sessiontest.Reply{}, sessiontest.Step{Tool: "bash", Args: sessiontest.Object("command", c.command), Result: sessiontest.Result{Text: c.output, IsError: c.failed}})
		var got commitList
		if analyzetest.History(t, s).Scan(&got); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
