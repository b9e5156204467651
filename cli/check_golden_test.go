package cli

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"piscope/analyze/check"
	st "piscope/internal/sessiontest"
)

// unbranchedRun has what a stream can hold. placed is false if it does not tell what
// the last compaction kept.
func unbranchedRun(seed uint64) (s *st.Session, placed bool) {
	rng := rand.New(rand.NewPCG(seed, 1))
	text := func() string { return strings.Repeat("word ", 5+rng.IntN(900)) }
	s, placed = st.New("run", "/w", testNow), true
	s.Model(st.Sonnet)
	var prompts []string
	turn := func() {
		if len(prompts) == 0 || rng.IntN(3) == 0 {
			s.System(st.System{Sections: []st.Section{st.Tagged("rules", text())}, Tools: []st.Tool{{Name: "read", Description: text(), Parameters: st.Object("type", "object")}}})
		}
		prompts = append(prompts, s.User(text()))
		s.Run(st.Reply{Text: text()}, st.Step{Tool: "read", Result: st.Result{Text: text(), IsError: rng.IntN(3) == 0}})
		s.Reply(st.Reply{Text: text()})
	}
	moves := []func(){
		func() { s.Warm() },
		func() { s.Custom("state", 1) },
		func() { s.CustomMessage("note", text()) },
		func() { s.Edit(s.Reply(st.Reply{Stop: "error", Error: "overloaded"}), "") },
		func() { s.Edit(s.User(text()), "shorter") },
		func() {
			s.Compact("", st.Summary{Text: text(), FromHook: true})
			prompts, placed = nil, true
		},
		func() {
			hook := rng.IntN(3) == 0
			prompts = prompts[rng.IntN(len(prompts)):]
			s.Compact(prompts[0], st.Summary{Text: text(), FromHook: hook})
			placed = placed && !hook
		},
	}
	turn()
	for step := 0; step < 8 && placed; step++ {
		moves[rng.IntN(len(moves))]()
		turn()
	}
	return s, placed
}

func TestStreamHasTheFiguresOfItsSessionFile(t *testing.T) {
	sh, dir := historyShell(t), t.TempDir()
	parts := strings.Join(check.GoldenParts, ",") + ",wording"
	for seed := range uint64(25) {
		s, placed := unbranchedRun(seed)
		file, stream := putFile(t, filepath.Join(dir, "a.jsonl"), string(s.Bytes())), putFile(t, filepath.Join(dir, "b.jsonl"), string(s.Stream()))
		rows := runJSON[check.DiffResult](t, sh, "diff", file, stream, "--only", parts).Rows
		if !slices.ContainsFunc(rows, func(d check.Difference) bool { return d.Part == "prompt" }) {
			t.Errorf("seed %d: no prompt", seed)
		}
		for _, d := range rows {
			if unknowable := !placed && d.Part == "context" && d.Name == "messages"; unknowable {
				if d.After != nil {
					t.Errorf("seed %d: the stream gives %v tokens of messages that it cannot know", seed, *d.After)
				}
			} else if d.Movement != check.Same {
				t.Errorf("seed %d: %s", seed, st.JSON(d))
			}
		}
	}
}

// wordedRun has a section and a tool that say so, and calls an MCP tool so many times.
func wordedRun(workspace, section, parameter string, calls int) *st.Session {
	s := st.New("s", workspace, testNow)
	s.System(st.System{
		Sections: []st.Section{{Name: "rules", Text: section}, {Name: "cwd", Text: workspace}},
		Tools:    []st.Tool{{Name: "grep", Description: "Search.", Parameters: st.Object("pattern", st.Object("description", parameter))}},
	})
	for range calls {
		s.Wait(1 << 42) // over an hour, so the cache is lost
		s.User(fill(5000))
		s.Run(st.Reply{}, st.Step{Tool: "mcp__db__query"})
	}
	s.Reply(st.Reply{Text: "Done."})
	return s
}

func TestEveryPartCanFailAndGoUnjudged(t *testing.T) {
	sh := historyShell(t)
	sh.Cwd = t.TempDir()
	good := string(wordedRun("/w", "Be brief.", "A regexp.", 1).Bytes())
	other := string(wordedRun("/w", fill(90), "A regexp.", 3).Bytes())
	for _, part := range slices.Concat(check.GoldenParts, []string{"wording"}) {
		run := func(input string, status int, says string, args ...string) {
			t.Helper()
			putFile(t, filepath.Join(sh.Cwd, "run.jsonl"), input)
			out := sh.run(t, append([]string{"check", "run.jsonl", "--golden", part + ".json", "--only", part}, args...)...)
			if out.Status != status || !strings.Contains(out.Stdout+out.Stderr, says) {
				t.Errorf("%s, wanting %q: got %+v", part, says, out)
			}
		}
		run(good, 0, "Wrote", "--update")
		run(other+`{"type":"mess`, exitError, "was not written", "--update")
		run(good, 0, "match")
		run(other, exitCheckFailed, "do not match")
		run(good+`{"type":"mess`, exitCheckFailed, "cannot be judged")
	}
}

func TestGoldenOfASessionWithNoPrompt(t *testing.T) {
	old := st.NewV1("old", "/w", testNow, st.Sonnet)
	old.User("Hello.")
	old.Reply(st.Reply{Text: "Hello."})
	dir := t.TempDir()
	fresh, full := filepath.Join(dir, "fresh.json"), filepath.Join(dir, "full.json")
	expect := func(s *st.Session, status int, golden string, args ...string) {
		t.Helper()
		if out := checkRun(t, s, append(args, "--allow-outside", "--golden", golden)...); out.Status != status {
			t.Errorf("%s %v: got %+v", golden, args, out)
		}
	}
	expect(old, exitError, fresh, "--update", "--only", "prompt,spend")
	expect(old, exitError, fresh, "--update", "--only", "wording")
	if _, err := os.Stat(fresh); err == nil {
		t.Error("a refused update wrote the file")
	}
	expect(old, 0, fresh, "--update")
	expect(old, 0, fresh)
	if text := fileText(t, fresh); strings.Contains(text, `"prompt"`) || !strings.Contains(text, `"version": 1`) {
		t.Errorf("got %s", text)
	}

	putFile(t, fresh, strings.Replace(fileText(t, fresh), `"parts": {`, `"parts": {"prompt": {},`, 1))
	expect(old, 0, fresh)
	expect(old, exitCheckFailed, fresh, "--only", "prompt")
	expect(old, exitCheckFailed, putFile(t, fresh, `{"format":"piscope/golden","version":1,"parts":{"prompt":{}}}`))

	expect(ciRun("s", "/w", testNow, 1000), 0, full, "--update")
	expect(old, exitError, full, "--update")
}

func TestWordingGolden(t *testing.T) {
	const secret = "API_KEY=madeUp0123456789madeUp"
	golden := filepath.Join(t.TempDir(), "wording.json")
	first := wordedRun("/app", "Read /opt/pi/README.md on 2026-01-02.\n"+secret, "A regexp. "+secret, 1)
	checkRun(t, first, "--golden", golden, "--only", "wording", "--update", "--allow-outside")
	checkRun(t, first, "--golden", golden, "--only", "spend", "--update", "--allow-outside")
	text := fileText(t, golden)
	if strings.Contains(text, "madeUp") || !strings.Contains(text, "Read <path> on <date>.") || !strings.Contains(text, `"version": 3`) {
		t.Errorf("got %s", text)
	}
	for _, c := range []struct {
		verb, parameter, says string
		status                int
	}{
		{"Read", "A regexp. ", "match", 0},
		{"Burn", "A regexp. ", "+Burn <path> on <date>.", exitCheckFailed},
		{"Read", "A string. ", `"description": "A string.`, exitCheckFailed},
	} {
		s := wordedRun(`C:\my work\app`, c.verb+` C:\Program Files\pi\README.md on 2027-11-30.`+"\r\n"+secret, c.parameter+secret, 1)
		out := checkRun(t, s, "--golden", golden, "--only", "wording", "--tolerance", "50%")
		if out.Status != c.status || !strings.Contains(out.Stdout, c.says) || strings.Contains(out.Stdout, "madeUp") {
			t.Errorf("%+v: got %+v", c, out)
		}
	}
}

func TestWordingSeesARouteChange(t *testing.T) {
	golden := filepath.Join(t.TempDir(), "wording.json")
	run := func(route string, flags ...string) int {
		return checkRun(t, wordedRun("/app", "Call "+route+" now.", "A regexp.", 1), append(flags, "--golden", golden, "--only", "wording")...).Status
	}
	run("/v1/users", "--update", "--allow-outside")
	if same, changed := run("/v1/users"), run("/v2/admin/delete"); same != 0 || changed != exitCheckFailed {
		t.Errorf("got %d and %d", same, changed)
	}

	putFile(t, golden, strings.NewReplacer(`"version": 3`, `"version": 2`, "/v1/users", "<path>").Replace(fileText(t, golden)))
	checkRun(t, wordedRun("/app", "Other.", "A regexp.", 1), "--golden", golden, "--only", "spend", "--update", "--allow-outside")
	if status := run("/v1/users"); status != 0 {
		t.Errorf("version 2 on an unchanged run: got %d", status)
	}
	run("/v1/users", "--update", "--allow-outside")
	if status := run("/v2/admin/delete"); status != exitCheckFailed {
		t.Errorf("version 2 after an update: got %d", status)
	}
}
