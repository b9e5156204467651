package review_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"piscope/analyze/review"
	"piscope/internal/analyzetest"
	st "piscope/internal/sessiontest"
)

// A play is a session in which each request costs $0.30 and takes ten seconds.
type play struct{ *st.Session }

func newPlay(n int) play {
	p := play{st.New(fmt.Sprintf("%08d-0000-4000-8000-000000000000", n), "/home/dev/shop", time.Date(2026, 7, n, 9, 0, 0, 0, time.UTC))}
	p.User("Mend the cart.")
	return p
}

func paidReply() st.Reply {
	return st.Reply{Usage: st.Sonnet.Price(100_000, 0, 0, 0), Duration: 10 * time.Second}
}

func passing(command, output string) st.Step {
	return st.Step{Tool: "bash", Args: st.Object("command", command), Result: st.Result{Text: output}}
}

func failing(command, output string) st.Step {
	step := passing(command, output+"\n\nCommand exited with code 1")
	step.Result.IsError = true
	return step
}

func editing(path string) st.Step {
	return st.Step{Tool: "edit", Args: st.Object("path", path, "oldText", "a", "newText", "b"), Result: st.Result{Text: "Done."}}
}

func mismatch(path string) st.Step {
	step := editing(path)
	step.Result = st.Result{IsError: true, Text: "Could not find the exact text in " + path + "."}
	return step
}

func redTest(name string) st.Step {
	return failing("go test ./cart", "--- FAIL: "+name+" (0.00s)\nFAIL\nFAIL\tshop/cart\t0.01s")
}

func typeError(file string) st.Step {
	return failing("npx tsc --noEmit", file+"(3,1): error TS2322: Type 'string' is not assignable to type 'number'.")
}

const refused = "error: connection refused"

var greenTest = passing("go test ./cart", "ok  \tshop/cart\t0.01s")

// each makes a request for each step.
func (p play) each(steps ...st.Step) {
	for _, step := range steps {
		p.Run(paidReply(), step)
	}
}

func (p play) reads(n int) {
	for i := range n {
		p.each(passing(fmt.Sprintf("cat note%d.txt", i), "text"))
	}
}

// turns lets the agent work and finish, or be stopped if the prompt that follows starts with ^.
func (p play) turns(prompts ...string) {
	for _, prompt := range prompts {
		p.reads(1)
		text, stopped := strings.CutPrefix(prompt, "^")
		if stopped {
			p.Reply(st.Reply{Stop: "aborted"})
		} else {
			p.Reply(st.Reply{Text: "Done."})
		}
		p.User(text)
	}
}

func (p play) errors(n int) {
	for range n {
		p.Reply(st.Reply{Stop: "error", Error: "529 overloaded"})
	}
}

func findStruggles(t *testing.T, o review.StruggleOptions, sessions ...*st.Session) *review.StruggleFinder {
	t.Helper()
	f := review.NewStruggleFinder(nil, o)
	analyzetest.History(t, sessions...).Scan(f)
	return f
}

func outline(struggles []review.Struggle) string {
	var all []string
	for _, s := range struggles {
		text := fmt.Sprintf("%s %d", s.Kind, s.Attempts)
		switch {
		case s.Worked != nil:
			text += ": " + strings.Join(slices.Concat(s.Worked.Edited, s.Worked.Ran, []string{s.Worked.Subject}), ", ")
		case !s.Resolved:
			text += " unresolved"
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func TestTellsStrugglesFromOrdinaryWork(t *testing.T) {
	code, tests, migrate := editing("cart/total.go"), editing("cart/total_test.go"), failing("bin/migrate up", refused)
	unable := failing("go test ./cart", refused)
	steps := func(steps ...st.Step) func(play) { return func(p play) { p.each(steps...) } }
	for _, c := range []struct {
		name string
		play func(play)
		want string
	}{
		{"one error under changing commands", steps(migrate, failing("dbtool sync", refused), migrate,
			passing("docker compose up -d db", "Started"), passing("bin/migrate up", "done")), "command 4: docker compose up -d db, bin/migrate up"},
		{"another success is no fix", steps(migrate, migrate, migrate, passing("bin/migrate --version", "2.1"), passing("mkdir out", "")), "command 3 unresolved"},
		{"a chore is no attempt", steps(slices.Concat(slices.Repeat([]st.Step{failing("python seed.py", refused)}, 3),
			[]st.Step{passing("rm seed.py", "")})...), "command 3 unresolved"},
		{"a server that never answers", func(p play) {
			for port := range 4 {
				p.each(passing(fmt.Sprintf("pkill -f next; nohup npx next dev -p 300%d > dev.log 2>&1 &", port), ""),
					passing(fmt.Sprintf(`sleep 9; curl -s -w "%%{http_code}" localhost:300%d; tail dev.log`, port), "000\nStarting..."),
					passing("curl -s localhost:3000 || echo down", "down"))
				p.reads(2 * port)
			}
			p.each(passing("docker compose up -d web", ""), passing("curl -s localhost:3000", "<html>"))
		}, "command 5: docker compose up -d web, curl -s localhost:3000"},
		{"a server that is slow to restart", func(p play) {
			for n := range 4 {
				p.each(code, passing("pkill node; node app.js &", ""), passing("curl -s localhost:3000 | head", ""),
					passing("sleep 2; curl -s localhost:3000", fmt.Sprint("page ", n)))
			}
		}, ""},
		{"one tool after another", steps(migrate, migrate, migrate, failing("dbtool sync", "fatal: no schema"),
			failing("python load.py", "KeyError: 'dsn'")), "command 5 unresolved"},
		{"a way round", steps(slices.Concat(slices.Repeat([]st.Step{failing("cp a.html out/", "cp: Operation not permitted")}, 3),
			[]st.Step{passing("rsync a.html out/", "")})...), "command 4: rsync a.html out/"},
		{"no comment, way home or prose in a fix", steps(migrate, migrate, migrate, editing("NOTES.md"),
			passing("# once more\ncd /home/dev/shop; bin/migrate up", "done")), "command 4: bin/migrate up"},
		{"two failures", steps(migrate, migrate, passing("bin/migrate up", "done")), ""},
		{"parallel failures", func(p play) { p.Run(paidReply(), migrate, migrate, migrate, migrate) }, ""},
		{"failures far apart", func(p play) {
			for range 3 {
				p.each(migrate)
				p.reads(20)
			}
		}, ""},
		{"failures that are only close", steps(failing("bin/a", "error: no licence"), failing("bin/b", "fatal: disk full"), migrate), ""},
		{"empty searches", steps(failing("grep -r total a", ""), failing("grep -r total b", ""), failing("grep -r total c", "")), ""},
		{"polling", steps(slices.Repeat([]st.Step{failing("sleep 5; curl -f localhost:80", refused)}, 6)...), ""},
		{"restarting a server", func(p play) {
			for i := range 3 {
				p.each(failing(fmt.Sprintf("pkill shop; nohup bin/shop --try %d & sleep 2; curl -f localhost:80", i), refused))
			}
		}, "command 3 unresolved"},
		{"bisecting", func(p play) {
			for i := range 4 {
				p.each(redTest("TestSum"), passing("git bisect bad", fmt.Sprint("Bisecting: ", 4-i, " left")))
			}
		}, ""},
		{"a loop of successes", steps(slices.Repeat([]st.Step{passing("git diff", "none")}, 6)...), "command 6 unresolved"},

		{"edits that do not apply", steps(mismatch("a.go"), mismatch("/home/dev/shop/a.go"), mismatch("a.go"), editing("b.go"), editing("a.go")), "edit 4: b.go, a.go"},
		{"an edit made by other means", steps(mismatch("a.go"), mismatch("a.go"), mismatch("a.go"), passing("sed -i s/a/b/ a.go", "")), "edit 4: sed -i s/a/b/ a.go"},
		{"mismatches in three files", steps(mismatch("a.go"), mismatch("b.go"), mismatch("c.go")), ""},

		{"a test that stays red", steps(redTest("TestSum"), code, redTest("TestSum"), code, redTest("TestSum"), editing("cart/tax.go"), greenTest),
			"check 4: cart/tax.go, go test ./cart"},
		{"other tests passing", steps(redTest("TestSum"), code, redTest("TestSum"), code, redTest("TestSum"), passing("go test ./mail", "ok  \tshop/mail\t0.01s")),
			"check 3 unresolved"},
		{"tests that at last run", steps(unable, unable, unable, passing("bin/db start", ""), redTest("TestSum"), code, greenTest), "command 4: bin/db start, go test ./cart"},
		{"tests written first", steps(tests, redTest("TestA"), code, greenTest, tests, redTest("TestB"), code, greenTest, tests, redTest("TestC"), code, greenTest), ""},
		{"one error after another", steps(typeError("a.ts"), code, typeError("b.ts"), code, typeError("c.ts"), code, typeError("d.ts")), ""},
		{"a second look at a red test", steps(redTest("TestSum"), redTest("TestSum"), code, redTest("TestSum"), code, greenTest), ""},

		{"a provider", func(p play) { p.errors(3); p.reads(1) }, "provider 4: anthropic/claude-sonnet-4-6"},
		{"a provider's hiccups", func(p play) { p.errors(2); p.reads(1); p.errors(2) }, ""},

		{"a user who keeps stopping", func(p play) { p.turns("^nicht so", "^die andere Datei", "^lass das", "Danke.") }, "user 4"},
		{"a user who keeps correcting", func(p play) { p.turns("No, the other file.", "It still fails.", "^That's not it.") }, "user 3 unresolved"},
		{"a user who adds to the task", func(p play) { p.turns("^continue", "^also the docs", "^btw, use tabs", "No need to test.") }, ""},
		{"aborts for a typo", func(p play) {
			for range 4 {
				p.Reply(st.Reply{Stop: "aborted"})
				p.User("Mend the cart's total.")
			}
		}, ""},
	} {
		p := newPlay(1)
		c.play(p)
		if got := outline(findStruggles(t, review.StruggleOptions{}, p.Session).Struggles()); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStruggleHasItsPlaceSpendAndTime(t *testing.T) {
	p := newPlay(1)
	p.reads(1)
	p.each(failing("bin/migrate up", refused), failing("bin/migrate up -v", refused))
	p.Wait(9 * time.Hour)
	p.User("Good morning.")
	p.each(failing("bin/migrate up", refused), passing("bin/migrate up --local", "done"))
	p.reads(2)
	got := findStruggles(t, review.StruggleOptions{}, p.Session).Struggles()
	if len(got) != 1 {
		t.Fatalf("%+v", got)
	}
	// The header, the prompt and a read take four lines, and the first call the fifth.
	if s := got[0]; s.Line != 6 || s.EndLine != 13 || s.Obstacle != refused || s.Requests != 4 || math.Abs(float64(s.Cost)-1.2) > 1e-9 || s.ActiveMs/1000 != 40 {
		t.Errorf("%+v", s)
	}
}

func TestNoRequestIsInTwoStruggles(t *testing.T) {
	p := newPlay(1)
	red, code := redTest("TestSum"), editing("a.go")
	p.each(red, code, red, mismatch("a.go"), mismatch("a.go"), mismatch("a.go"), code, red, code, greenTest)
	var shared float64
	got := findStruggles(t, review.StruggleOptions{Share: func(r review.RequestSpend) { shared += float64(r.Cost) }}, p.Session).Struggles()
	if len(got) != 2 || got[0].Kind != review.CheckStruggle || got[0].Requests != 6 || got[1].Requests != 4 || math.Abs(shared-3) > 1e-9 {
		t.Errorf("$%v of %+v", shared, got)
	}
}

func TestForksAndBranchesOfAStruggle(t *testing.T) {
	p := newPlay(1)
	start := p.Leaf()
	p.each(slices.Repeat([]st.Step{failing("bin/migrate up", refused)}, 3)...)
	fork := p.Fork("fork", p.Leaf(), p.Now().Add(time.Minute))
	p.BranchTo(start)
	p.each(passing("bin/migrate up", "done"))
	if got := outline(findStruggles(t, review.StruggleOptions{}, p.Session, fork).Struggles()); got != "command 3 unresolved" {
		t.Error(got)
	}
}

func TestUnpricedStrugglesRankByTokens(t *testing.T) {
	var sessions []*st.Session
	for n := 1; n <= 2; n++ {
		p := newPlay(n)
		for range 3 {
			p.Run(st.Reply{Usage: st.Model{}.Price(1000*n, 0, 0, 0)}, failing("bin/migrate up", refused))
		}
		sessions = append(sessions, p.Session)
	}
	got := findStruggles(t, review.StruggleOptions{}, sessions...).Struggles()
	if len(got) != 2 || got[0].Unpriced != 6000 || got[0].KnownCost() != nil {
		t.Errorf("%+v", got)
	}
}

func TestAFilteredReplyStillEndsAProvidersErrors(t *testing.T) {
	p := newPlay(1)
	p.errors(3)
	p.Model(st.Codex)
	p.reads(1)
	f := review.NewStruggleFinder(nil, review.StruggleOptions{})
	in := analyzetest.History(t, p.Session)
	in.Filter.Until = p.Now().Add(-5 * time.Second).UnixMilli()
	in.Scan(f)
	if got := f.Struggles(); outline(got) != "provider 3: openai/gpt-5.3-codex" || !got[0].Empty() {
		t.Errorf("%+v", got)
	}
}
