package cli

import (
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
	"piscope/render"
)

// piped is the output of a command that must succeed, when that is no terminal.
func (sh shell) piped(t testing.TB, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	env := sh.env(t, &stdout, &stderr)
	env.Width = 0
	if status := Run(t.Context(), args, env); status != 0 {
		t.Fatalf("piscope %q: status %d\n%s", args, status, stderr.String())
	}
	return stdout.String()
}

var (
	// A step is a command to run, or a sentence that offers a flag.
	stepPattern = regexp.MustCompile(`piscope (--)?[a-z]|(^|\. )(Add )?--[a-z]+ `)
	// A finding or a tip carries the command behind its own figure.
	evidencePattern = regexp.MustCompile(`(?m)^see  |Replayed:|^Figures  `)
)

// closingSteps counts the steps in the last three paragraphs of a screen, its title aside.
func closingSteps(screen string) (steps int) {
	paragraphs := strings.Split(strings.TrimSpace(screen), "\n\n")[1:]
	for _, p := range paragraphs[max(len(paragraphs)-3, 0):] {
		if !evidencePattern.MatchString(p) {
			steps += len(stepPattern.FindAllString(strings.Join(strings.Fields(p), " "), -1))
		}
	}
	return steps
}

func TestScreensEndWithAtMostOneStep(t *testing.T) {
	if got := closingSteps("Title\n\nAn estimate. --all shows more.\n\nRead on  piscope show a\nNext  piscope --help\n"); got != 3 {
		t.Fatalf("counted %d of 3 steps", got)
	}
	files, _ := filepath.Glob("../golden/*/*.txt")
	withOne := 0
	for _, file := range files {
		line, rest, _ := strings.Cut(fileText(t, file), "\n--- stdout\n")
		if strings.Contains(line, "help") || strings.Contains(line, "completion") || strings.HasPrefix(rest, "{") {
			continue
		}
		screen, _, _ := strings.Cut(rest, "--- stderr\n")
		switch steps := closingSteps(screen); {
		case steps > 1:
			t.Errorf("%s ends with %d next steps", file, steps)
		case steps == 1:
			withOne++
		}
	}
	if withOne == 0 {
		t.Error("no screen has a step")
	}
}

func TestLedgerShowsOnlyWhenItAdjusts(t *testing.T) {
	s := st.New("source", "/w", testNow.Add(-time.Hour))
	s.User("Go.")
	last := s.Reply(st.Reply{Usage: st.Dollars(2)})
	alone, forked := historyShell(t, s), historyShell(t, s, s.Fork("fork", last, testNow))
	for _, command := range []string{"overview", "usage", "sessions", "tree", "why", "cache", "whatif"} {
		if out := alone.ok(t, command).Stdout; strings.Contains(out, "Ledger") {
			t.Errorf("%s has a ledger that adjusts nothing:\n%s", command, out)
		}
		if out := forked.ok(t, command).Stdout; !strings.Contains(out, "$4.00 recorded − $2.00 copies + $0 delegated = $2.00") {
			t.Errorf("%s has no ledger for a fork:\n%s", command, out)
		}
	}
}

func TestUnpricedTokensAreSaidOnce(t *testing.T) {
	s := st.New("one", "/w", testNow.Add(-time.Hour))
	s.User("Go.")
	for _, m := range []st.Model{st.Opus, st.Haiku} {
		m.Rates = st.Rates{}
		s.Model(m)
		s.Reply(st.Reply{Usage: m.Price(300, 0, 0, 0)})
	}
	sh := historyShell(t, s)
	for _, command := range []string{"overview", "stats", "usage", "sessions", "tree", "why", "cache", "show"} {
		if out := sh.ok(t, command); strings.Count(out.Stdout, "not in the cost") != 1 || out.Stderr != "" {
			t.Errorf("%s:\n%s%s", command, out.Stdout, out.Stderr)
		}
	}
	if got := sh.ok(t, "usage", "--format", "csv").Stderr; strings.Count(got, "\n") != 1 || !strings.Contains(got, "600 tokens of") {
		t.Errorf("beside CSV: %s", got)
	}
	if got := sh.ok(t, "export", "one", "--dry-run").Stdout; !strings.Contains(got, "600 tokens · ?") {
		t.Errorf("an export's cost is not unknown:\n%s", got)
	}
	if got := runJSON[envelope](t, sh, "usage").Warnings; len(got) != 2 {
		t.Errorf("JSON has %v, want a warning for each model", got)
	}
	if out := sh.run(t, "usage", "--strict"); out.Status != exitCheckFailed || strings.Count(out.Stderr, "300 tokens of") != 2 {
		t.Errorf("--strict: status %d\n%s", out.Status, out.Stderr)
	}
}

func TestDoctorSaysALimitOnce(t *testing.T) {
	const limit = "429 Weekly limit reached"
	for _, c := range []struct {
		errors   []string
		provider string
	}{
		{[]string{limit}, ""},
		{[]string{"529 Overloaded", limit}, "provider: 1 of 2 replies (50.0%) ended in another error"},
	} {
		s := st.New("one", "/w", testNow)
		s.User("Go.")
		s.Model(st.Sonnet)
		for _, message := range c.errors {
			s.Reply(st.Reply{Stop: "error", Error: message})
		}
		sh := historyShell(t, s)
		out := sh.ok(t, "doctor").Stdout
		if !strings.Contains(out, "limit: An allowance") || !strings.Contains(out, c.provider) || strings.Contains(out, "provider:") != (c.provider != "") {
			t.Errorf("after %q:\n%s", c.errors, out)
		}
		want := "warn: " + render.Plural(strings.Count(out, "\nwarn "), "finding") + "\n"
		if failed := sh.run(t, "doctor", "--fail-on", "warn"); failed.Status != exitCheckFailed || !strings.HasSuffix(failed.Stderr, want) {
			t.Errorf("after %q, --fail-on says %q, want %q", c.errors, failed.Stderr, want)
		}
		wantJSON(t, sh, `findings.#(check=="provider")#.level=["warn"]`, "doctor")
	}
}

func TestFirstPromptsShowOnlyOnATerminal(t *testing.T) {
	const secret = "k9Zq2mXv7Lp4"
	s := st.New("one", "/w", testNow.Add(-time.Hour))
	s.Model(st.Sonnet)
	s.User("Try " + secret)
	s.Reply(st.Reply{Usage: st.Dollars(1)})
	s.User("It is DB_PASSWORD=" + secret)
	s.Wait(time.Minute)
	s.Reply(st.Reply{Stop: "error", Error: "429 Weekly limit reached"})
	sh := historyShell(t, s)
	for _, line := range []string{"overview", "sessions", "tree", "usage --by session", "usage --by day,session", "limits", "diff --split 1d"} {
		args := strings.Fields(line)
		if out := sh.ok(t, args...).Stdout; !strings.Contains(out, "› Try [RED") || strings.Contains(out, secret[:4]) {
			t.Errorf("%s on a terminal:\n%s", line, out)
		}
		out := sh.piped(t, args...)
		for _, format := range []string{"json", "csv", "markdown"} {
			out += sh.ok(t, append(args, "--format", format)...).Stdout
		}
		if strings.Contains(out, "Try ") {
			t.Errorf("%s gives a prompt unasked:\n%s", line, out)
		}
	}
}

func TestAFormatsNoteComesBeforeTheNextStep(t *testing.T) {
	out := demoShell(t).ok(t, "show", "--list", "fixtures/traces/json-mode.jsonl").Stdout
	if note, step := strings.Index(out, "stream covers one run"), strings.Index(out, "piscope show"); note < 0 || step < note {
		t.Errorf("the step is not last:\n%s", out)
	}
}

func TestUnpricedTokensAreSaidWhereTheyMatter(t *testing.T) {
	s := st.New("one", "/w", testNow.Add(-time.Hour))
	s.User("Go.")
	s.Reply(st.Reply{Usage: st.Dollars(2)})
	free := st.Haiku
	free.Rates = st.Rates{}
	s.Model(free)
	s.Reply(st.Reply{Usage: free.Price(300, 0, 0, 0)})
	sh := historyShell(t, s)
	for line, want := range map[string]int{
		"review": 1, "check one --require-completed": 0, "check one --max-cost 1": 1, "check one --max-cost 3": 1,
		"check one --golden spend.json --update": 1, "check one --golden messages.json --only messages --update": 0,
	} {
		if got := said(t, sh, line); strings.Count(got, "have no price") != want {
			t.Errorf("%s: %s", line, got)
		}
	}
	if got := sh.ok(t, "review").Stderr; got != "" {
		t.Errorf("a review leaves it to a warning: %s", got)
	}
}

func TestATerminalOnlyCountsDamagedFiles(t *testing.T) {
	sh := shell{AgentDir: t.TempDir()}
	for _, id := range []string{"one", "two"} {
		s := st.New(id, "/w", testNow)
		s.User("Go, " + id)
		putFile(t, filepath.Join(sh.sessionsDir(), s.RelPath()), string(s.Bytes())+"broken\nagain\n")
	}
	onTerminal := func(args ...string) string {
		var stdout, stderr strings.Builder
		env := sh.env(t, &stdout, &stderr)
		env.StderrIsTerminal = true
		env.Getenv = func(name string) string { // with no progress bar
			return map[string]string{"TERM": "dumb", "PI_CODING_AGENT_DIR": sh.AgentDir}[name]
		}
		Run(t.Context(), args, env)
		return stderr.String()
	}
	for line, want := range map[string]string{
		"usage":                "piscope: warning: 2 files have damaged lines; see `piscope doctor -A`\n",
		"usage --workspace /w": "piscope: warning: 2 files have damaged lines; see `piscope doctor --workspace /w`\n",
		"diff --split 1d":      "piscope: warning: 2 files have damaged lines; see `piscope doctor -A`\n",
		"doctor -A":            "",
	} {
		if got := onTerminal(strings.Fields(line)...); got != want {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
	var stderr strings.Builder
	inPi := shell{AgentDir: sh.AgentDir, Vars: map[string]string{"COLUMNS": "78"}}.env(t, io.Discard, &stderr)
	inPi.Width = 0
	if Run(t.Context(), []string{"usage"}, inPi); !strings.Contains(stderr.String(), "2 files have damaged lines") {
		t.Errorf("inside Pi: %s", &stderr)
	}
	for how, got := range map[string]string{"one file": onTerminal("usage", "one"), "--strict": onTerminal("usage", "--strict"), "a log": sh.ok(t, "usage").Stderr} {
		if !strings.Contains(got, "_one.jsonl:3: ") {
			t.Errorf("%s has no place: %s", how, got)
		}
	}
}

func TestATipNamesTheSessionToReview(t *testing.T) {
	old, newest := st.New("older", "/w", testNow.Add(-time.Hour)), st.New("newest", "/w", testNow)
	old.Model(st.Sonnet)
	old.User("Go.")
	for range 5 {
		old.Run(st.Reply{}, st.Step{Tool: "bash", Args: st.Object("command", "make deploy"), Result: st.Result{Text: "Error: no route to host", IsError: true}})
	}
	newest.User("Hello.")
	if got := said(t, historyShell(t, old, newest), "why --all"); !strings.Contains(got, "`piscope review older`") {
		t.Error(got)
	}
}

func TestAnOverviewOfAnEmptyWorkspaceHasOneStep(t *testing.T) {
	if out := demoShell(t).ok(t, "--workspace", "/nowhere").Stdout; !strings.Contains(out, "-A reads them") || strings.Contains(out, "--sessions-dir") {
		t.Error(out)
	}
}

func TestASessionWithNoIdFitsAmongThoseThatMoved(t *testing.T) {
	s := st.New("one", "/a/workspace/with/a/long/path", testNow.Add(-time.Hour))
	s.User("Go.")
	s.Reply(st.Reply{Usage: st.Dollars(2)})
	sh := shell{AgentDir: t.TempDir()}
	_, headless, _ := strings.Cut(string(s.Bytes()), "\n")
	putFile(t, filepath.Join(sh.sessionsDir(), s.RelPath()), headless)
	_, table, _ := strings.Cut(sh.ok(t, "diff", "--split", "1d").Stdout, "Sessions that moved most")
	for line := range strings.Lines(table) {
		if len([]rune(line)) > 81 {
			t.Errorf("too wide: %s", line)
		}
	}
	if !strings.Contains(table, "_one.jsonl") {
		t.Errorf("the file is not named: %s", table)
	}
}

func TestTheStepAfterAPlanReplaysItsThreshold(t *testing.T) {
	sh := demoShell(t)
	_, step, _ := strings.Cut(sh.ok(t, "whatif", "fixtures/long.jsonl").Stdout, "For another threshold, edit  piscope ")
	args, _ := splitCommandLine(strings.TrimSpace(step))
	if want := []string{"whatif", "fixtures/long.jsonl", "--compact-at", "anthropic/claude-sonnet-4-6=110k"}; !slices.Equal(args, want) {
		t.Fatalf("the screen ends with %q, want %q", args, want)
	}
	sh.ok(t, args...)
}
