package cli

import (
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

func TestHelpEndsWithTheFlagsOfEveryCommand(t *testing.T) {
	var sh shell
	for _, c := range commands() {
		_, last, found := strings.Cut(sh.ok(t, c.name, "--help").Stdout, "\nEverywhere:\n")
		if !found || strings.Contains(last, ":\n  -") || strings.Contains(last, "--format") {
			t.Errorf("%s has flags after Everywhere:\n%s", c.name, last)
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
