package review

import (
	"fmt"
	"testing"
	"time"

	"piscope/internal/analyzetest"
	"piscope/internal/redact"
	st "piscope/internal/sessiontest"
)

func reviewOf(t *testing.T, form Form, sessions ...*st.Session) Result {
	t.Helper()
	reviewer, finder := New(redact.New(), form), NewStruggleFinder(redact.New(), StruggleOptions{})
	return reviewer.Result(analyzetest.History(t, sessions...).Scan(reviewer, finder), finder)
}

func reviewSession(cwd, prompt string) *st.Session {
	s := st.New("shop", cwd, time.Date(2026, 7, 1, 9, 0, 0, 0, time.UTC))
	s.User(prompt)
	return s
}

func commandRun(s *st.Session, command, output string) {
	s.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", command), Result: st.Result{Text: output}})
}

func fileWrite(s *st.Session, path string, failed bool) {
	s.Run(st.Reply{}, st.Step{Tool: "write", Args: st.Object("path", path, "content", "x"), Result: st.Result{Text: "done", IsError: failed}})
}

func TestFilesAreOneRowUnderAnySpelling(t *testing.T) {
	for cwd, spellings := range map[string][]string{
		"/work/shop":     {"./src/a.go", "/work/shop/src/a.go", "../shop/src/a.go", "@src/b/../a.go"},
		"/home/ann/shop": {"~/shop/src/a.go", "src/a.go", "~/shop/../shop/src/a.go", "/home/ann/shop/src/a.go"},
		`C:\work\shop`:   {`src\a.go`, `c:\WORK\shop\src\a.go`, `.\SRC\A.go`, "C:/work/shop/src/a.go"},
	} {
		s := reviewSession(cwd, "One")
		fileWrite(s, "/etc/hosts", false)
		fileWrite(s, spellings[0], false)
		fileWrite(s, spellings[1], false)
		s.User("Two")
		fileWrite(s, spellings[1], true)
		s.User("Three")
		fileWrite(s, spellings[2], false)
		fileWrite(s, spellings[3], false)
		got := ""
		for _, f := range reviewOf(t, OneSession, s).Files {
			got += fmt.Sprintln(f.Path, f.Edits, f.Turns, f.Line)
		}
		if want := "src/a.go 4 [1 3] 16\n/etc/hosts 1 [1] 4\n"; got != want {
			t.Errorf("%s: got\n%swant\n%s", cwd, got, want)
		}
	}
}

func TestAnAmendReplacesItsCommit(t *testing.T) {
	s := reviewSession("/work", "Commit")
	commandRun(s, "git commit -m One", "[main 1111111] One")
	commandRun(s, "git commit -m Two", "[main 2222222] Two")
	commandRun(s, "git commit --amend -m Better", "[main 3333333] Better")
	commandRun(s, "git commit -q --amend --no-edit", "")
	commandRun(s, "cat commit.log", "[main 1111111] One")
	got := ""
	for _, c := range reviewOf(t, OneSession, s).Commits {
		got += fmt.Sprintf("%s %s %d;", c.Hash, c.Subject, c.Amends)
	}
	if want := "1111111 One 0; Better 2;"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHowASessionEnded(t *testing.T) {
	s := reviewSession("/work", "/model")
	s.Reply(st.Reply{Stop: "aborted"})
	s.User("Fix the cart") // line 4
	commandRun(s, "go test ./...", "ok  \tshop\t0.1s")
	fileWrite(s, "a.go", false)
	commandRun(s, "go test ./... | head", "--- FAIL: TestCart (0.00s)\nFAIL\tshop\t0.1s") // its result is line 10
	fileWrite(s, "a.go", false)
	fileWrite(s, "b.go", true)
	s.Reply(st.Reply{Stop: "aborted"})
	s.Reply(st.Reply{Text: "All\n\ndone."})
	s.User("Thanks")
	r := reviewOf(t, OneSession, s)
	if first, last := *r.Session.LaterPrompt, *r.Session.LastReply; r.Session.FirstPrompt.Text != "/model" || first != (Quote{4, 2, "Fix the cart"}) || last != (Quote{16, 2, "All done."}) {
		t.Errorf("first prompt %v, last reply %v", first, last)
	}
	if c := r.LastCheck; c.Line != 10 || *c.Passed || !c.Hidden || c.EditsAfter != 1 {
		t.Errorf("last check: %+v", c)
	}
	if len(r.HiddenFailures) != 1 || r.HiddenFailures[0].Line != 10 {
		t.Errorf("hidden: %+v", r.HiddenFailures)
	}
	if i := r.Interruptions; len(i) != 2 || i[0].Next.Text != "Fix the cart" || i[1].Line != 15 || i[1].Next != nil {
		t.Errorf("the second was followed by a reply, not a prompt: %+v", i)
	}
}

func TestAForkRepeatsNothingInAHistory(t *testing.T) {
	s := reviewSession("/work", "Go")
	fileWrite(s, "a.go", false)
	commandRun(s, "git commit -am One", "[main 1111111] One")
	s.Reply(st.Reply{Stop: "aborted"})
	fork := s.Fork("fork", s.Leaf(), s.Now().Add(time.Hour))
	fork.User("Another way")
	fileWrite(fork, "a.go", false)
	r := reviewOf(t, History, s, fork)
	if r.Counts != (Counts{Files: 1, Commits: 1, Interruptions: 1}) || r.Files[0].Edits != 2 || r.SessionCount != 2 || r.Session != nil {
		t.Errorf("%+v", r)
	}
	if first := reviewOf(t, OneSession, fork).Session.FirstPrompt; first.Text != "Another way" {
		t.Errorf("the fork was for %q", first.Text)
	}
}

func TestOneCallIsOneEditOfAFile(t *testing.T) {
	s := reviewSession("/work", "Go")
	s.Run(st.Reply{}, st.Step{Tool: "edit", Args: st.Object("path", "/work/a.go", "input", "*** Update File: a.go\n*** Add File: b.go")})
	if files := reviewOf(t, OneSession, s).Files; len(files) != 2 || files[0].Edits != 1 {
		t.Errorf("%+v", files)
	}
}
