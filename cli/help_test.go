package cli

import (
	"slices"
	"strings"
	"testing"
)

func TestRefusedCommandLinesSayWhatToDo(t *testing.T) {
	for line, want := range map[string]string{
		"wyh":                       "unknown command \"wyh\"; did you mean `piscope why`?",
		"ls":                        "did you mean `piscope sessions`?",
		"help timelien":             "did you mean `piscope timeline`?",
		"frobnicate":                "unknown command \"frobnicate\"; `piscope --help` lists them",
		"session.jsonl":             "try `piscope stats session.jsonl`",
		"5f19d84c":                  "try `piscope stats 5f19d84c`",
		"diff a b c":                "unexpected argument c; see `piscope diff --help`",
		"completion":                "missing <shell>: bash, zsh or fish",
		"stats --json --format csv": "--json and --format csv can't be used together",
		"check --window 0":          "tokens above 0",
		"timeline --last=-1s":       "expected an age",
	} {
		if got := demoShell(t).run(t, strings.Fields(line)...); got.Status != exitError || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s: status %d, stderr %q, want %q", line, got.Status, got.Stderr, want)
		}
	}
}

func TestHelpFitsAScreen(t *testing.T) {
	var sh shell
	fits := func(args ...string) {
		lines := strings.Split(strings.TrimSpace(sh.ok(t, args...).Stdout), "\n")
		if len(lines) > 45 || slices.ContainsFunc(lines, func(line string) bool { return len(line) > 80 }) {
			t.Errorf("the help exceeds 45 lines of 80 columns:\n%s", strings.Join(lines, "\n"))
		}
	}
	fits("--help")
	for _, c := range commands() {
		fits(c.name, "--help")
	}
}

func TestEachFlagIsExplainedInOnePlace(t *testing.T) {
	var sh shell
	explained := func(help string) []string { return captures(`(?m)^ +(?:-\w, )?(--[a-z-]+)(?:=\S+)?  `, help) }
	shared := explained(sh.ok(t, "help", "flags").Stdout)
	parser, _, err := newParser(nil, new(globalFlags))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range parser.Model.Children {
		help, rest, _ := strings.Cut(sh.ok(t, c.Name, "--help").Stdout, "\nShared flags")
		own, named := explained(help), strings.Fields(rest)
		for _, f := range slices.Concat(c.Flags, parser.Model.Flags) {
			flag := "--" + f.Name
			if !f.Hidden && slices.Contains(own, flag) == (slices.Contains(named, flag) && slices.Contains(shared, flag)) {
				t.Errorf("%s explains %s twice or never", c.Name, flag)
			}
		}
		if slices.Contains(own, "--timezone") || slices.Contains(own, "--workspace") {
			t.Errorf("%s repeats the shared flags:\n%s", c.Name, help)
		}
	}
}

func TestAmountsAreWrittenAlikeInEveryFlag(t *testing.T) {
	sh := demoShell(t)
	for short, long := range map[string]string{
		"context --window 200k": "context --window 200000",
		"timeline --last 1d":    "timeline --last 24h",
	} {
		if a, b := sh.ok(t, strings.Fields(short+" --format csv")...), sh.ok(t, strings.Fields(long+" --format csv")...); a.Stdout != b.Stdout {
			t.Errorf("%s differs from %s:\n%s\n%s", short, long, a.Stdout, b.Stdout)
		}
	}
}
