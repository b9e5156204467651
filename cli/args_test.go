package cli

import (
	"strings"
	"testing"
)

func TestAFlagsValueIsNotTheCommand(t *testing.T) {
	for line, want := range map[string]string{
		"":                             "overview",
		"--workspace tools":            "overview --workspace tools",
		"--workspace help":             "overview --workspace help",
		"--workspace tools usage":      "usage --workspace tools",
		"--workspace=app tools":        "tools --workspace=app",
		"--sessions-dir stats --json":  "overview --sessions-dir stats --json",
		"--strict tools --model stats": "tools --strict --model stats",
		"-Ao tools export":             "export -Ao tools",
		"-oA export":                   "export -oA",
		"--json run.jsonl tools":       "overview --json run.jsonl tools",
		"--workspace tools --help":     "--help",
		"help --workspace tools":       "--help",
		"help --workspace tools usage": "usage --workspace tools --help",
		"--timezone UTC help usage":    "usage --timezone UTC --help",
	} {
		if got, err := commandFirst(strings.Fields(line)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q became %q (%v), want %q", line, got, err, want)
		}
	}
}

func TestAFlagsValueIsNotTheCommandInOutput(t *testing.T) {
	sh := demoShell(t)
	if got := runJSON[envelope](t, sh, "--workspace", "tools").Schema; got != "piscope/overview/1" {
		t.Errorf("ran %s", got)
	}
	if got := sh.run(t, "--by", "tools").Stderr; !strings.Contains(got, "piscope overview --help") {
		t.Errorf("the hint is %q", got)
	}
	for _, line := range []string{"--workspace tools us", "--by tools us", "-Ao tools us"} {
		if got := sh.ok(t, "completion", "bash", "--line", "piscope "+line).Stdout; !strings.HasPrefix(got, "words\nusage\t") {
			t.Errorf("%q offers %q", line, got)
		}
	}
}

// The command could not be found if a flag were a switch in only some commands.
func TestAFlagTakesAValueEverywhereOrNowhere(t *testing.T) {
	parser, _, err := newParser(nil, new(globalFlags))
	if err != nil {
		t.Fatal(err)
	}
	flags := everyFlag(parser.Model.Node)
	for _, f := range flags {
		if flagNamed(flags, "--"+f.Name).IsBool() != f.IsBool() {
			t.Errorf("--%s is a switch in only some commands", f.Name)
		}
	}
}
