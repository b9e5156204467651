package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestDocsExamples runs the commands of each sh block, in order and in one
// directory, and those in the tables of docs/extensions.md. Each must exit 0,
// or as a comment such as "# exits 4" says.
func TestDocsExamples(t *testing.T) {
	t.Parallel()
	for _, p := range docPages(t) {
		t.Run(p.name, func(t *testing.T) {
			for _, b := range p.blocks {
				checkExamples(t, b.examples(p))
			}
		})
	}
	p := readDocPage(t, "docs/extensions.md")
	var found []example
	for i, line := range p.prose {
		for _, code := range captures("`(piscope [^`]+)`", line) {
			found = append(found, examplesIn(p.at(i), code)...)
		}
	}
	if len(found) == 0 {
		t.Errorf("%s names no command", p.name)
	}
	checkExamples(t, found)
}

func TestDocsExamplesInHelp(t *testing.T) {
	t.Parallel()
	for _, c := range commands() {
		t.Run(c.name, func(t *testing.T) {
			_, text, _ := strings.Cut(c.runner.Help(), "Examples:")
			var found []example
			for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", ""), "\n") {
				found = append(found, examplesIn("piscope "+c.name+" --help", line)...)
			}
			if len(found) == 0 {
				t.Error("the help has no example")
			}
			for i, e := range found {
				// The showcase has trouble in it, and help has no room to say so.
				if slices.Contains(e.args, "--fail-on") {
					found[i].status = fmt.Sprint(exitCheckFailed)
				}
			}
			checkExamples(t, found)
		})
	}
}

// TestDocsExamplesInTopHelp reads lines that have a description after two spaces.
func TestDocsExamplesInTopHelp(t *testing.T) {
	var found []example
	for _, line := range captures(`(?m)^ +(piscope(?: \S+)*)  `, shell{}.ok(t, "--help").Stdout) {
		found = append(found, examplesIn("piscope --help", line)...)
	}
	if len(found) == 0 {
		t.Error("the help has no example")
	}
	checkExamples(t, found)
}

// An example is one call of piscope on a line of shell.
type example struct {
	where     string
	args      []string
	stdout    string // the file after >
	status    string
	parseOnly bool
}

func (b docBlock) examples(p docPage) (found []example) {
	for i := b.start; i < b.end; i++ {
		where, line := p.at(i), strings.TrimSpace(p.lines[i])
		switch {
		case b.lang == "sh":
			for strings.HasSuffix(line, `\`) {
				i++
				line = strings.TrimSuffix(line, `\`) + p.lines[i]
			}
			found = append(found, examplesIn(where, line)...)
		case b.lang == "yaml" && line == "run: >": // a workflow's last step, folded over the remaining lines
			for _, e := range examplesIn(where, strings.Join(p.lines[i+1:b.end], " ")) {
				e.parseOnly = true
				found = append(found, e)
			}
		}
	}
	return found
}

// examplesIn finds piscope's calls in a line, also within pipes, lists and substitutions.
func examplesIn(where, line string) (found []example) {
	parts, comment := splitShellLine(strings.TrimSpace(line))
	parts = append(parts, captures(`"\$\(([^)]+)\)"`, line)...)
	status := append(captures(`^# exits (\d+)`, comment), "0")[0]
	for _, part := range parts {
		words, _ := splitCommandLine(part)
		e := example{where: where, status: status}
		for len(words) > 0 && (words[0] == "time" || strings.Contains(words[0], "=")) {
			words, e.parseOnly = words[1:], true
		}
		switch {
		case len(words) > 0 && strings.TrimPrefix(words[0], "./") == "piscope":
			e.args = words[1:]
		case len(words) > 2 && slices.Equal(words[:3], []string{"go", "run", "."}):
			e.args = words[3:]
		default:
			continue
		}
		if i := slices.IndexFunc(e.args, func(w string) bool { return strings.HasPrefix(strings.TrimPrefix(w, "2"), ">") }); i >= 0 {
			if e.args[i] == ">" && i+1 < len(e.args) {
				e.stdout = e.args[i+1]
			}
			e.args = e.args[:i]
		}
		found = append(found, e)
	}
	return found
}

// splitShellLine cuts a line at the shell's operators and its comment, outside quotes.
func splitShellLine(line string) (parts []string, comment string) {
	var quote rune
	start := 0
	for i, r := range line {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case strings.ContainsRune("|&;()", r):
			parts, start = append(parts, line[start:i]), i+1
		case r == '#' && (i == 0 || line[i-1] == ' '):
			return append(parts, line[start:i]), line[i:]
		}
	}
	return append(parts, line[start:]), ""
}

// runnable is false for what waits, starts another program, or names something
// that only the reader has: a variable, an absolute or home path, a PLACEHOLDER.
func (e example) runnable() bool {
	foreign := regexp.MustCompile(`^(-f|--follow|--open|--tokenizer-command.*|[~/].*|.*\$.*|[A-Z_]{3,})$`)
	return !e.parseOnly && !slices.Contains(e.args, "browse") && !slices.ContainsFunc(e.args, func(arg string) bool { return arg != "UTC" && foreign.MatchString(arg) })
}

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	if len(examples) == 0 {
		return
	}
	sh := exampleShell(t)
	for _, e := range examples {
		if e.runnable() {
			e.check(t, sh)
		} else if _, err := parse(e.args, new(globalFlags), new(sh.env(t, io.Discard, io.Discard))); err != nil {
			t.Errorf("%s: piscope %s: %v", e.where, strings.Join(e.args, " "), err)
		}
	}
}

func (e example) check(t *testing.T, sh shell) outcome {
	t.Helper()
	for i, arg := range e.args {
		if i == 0 || e.args[i-1] != "--output" && e.args[i-1] != "-o" {
			supplyStandIn(t, sh, arg)
		}
	}
	out := sh.run(t, expandStars(sh, e.args)...)
	if fmt.Sprint(out.Status) != e.status {
		t.Errorf("%s: piscope %s: status %d, want %s\n%s", e.where, strings.Join(e.args, " "), out.Status, e.status, out.Stderr)
	}
	if filepath.IsLocal(e.stdout) && !strings.ContainsAny(e.stdout, "~$") {
		putFile(t, filepath.Join(sh.Cwd, e.stdout), out.Stdout)
	}
	return out
}

// expandStars replaces a word such as team/* with what it matches, as a shell does.
func expandStars(sh shell, args []string) (words []string) {
	for _, arg := range args {
		matches, _ := filepath.Glob(filepath.Join(sh.Cwd, arg))
		if !strings.HasSuffix(arg, "/*") || len(matches) == 0 {
			matches = []string{arg}
		}
		words = append(words, matches...)
	}
	return words
}

const loopTraceFixture = "fixtures/traces/agent-loop-2026-06-22T09-57-00-000Z.json"

// exampleShell is in a new directory that has a copy of fixtures/ as its
// history, one saved trace, and a `pi --mode json` stream on standard input.
func exampleShell(t *testing.T) shell {
	t.Helper()
	sh := shell{Home: t.TempDir(), Cwd: t.TempDir(), AgentDir: "fixtures/agent"}
	if err := os.CopyFS(filepath.Join(sh.Cwd, "fixtures"), os.DirFS(filepath.Join(repoRoot(t), "fixtures"))); err != nil {
		t.Fatal(err)
	}
	trace := filepath.Join(sh.Cwd, loopTraceFixture)
	putFile(t, filepath.Join(sh.Home, ".pi/agent/agent-loop-debugger/traces", filepath.Base(trace)), fileText(t, trace))
	sh.Stdin = fileText(t, filepath.Join(sh.Cwd, "fixtures/traces/json-mode.jsonl"))
	return sh
}

// supplyStandIn creates the file that an example means by a name such as run.jsonl.
func supplyStandIn(t *testing.T, sh shell, name string) {
	t.Helper()
	path := filepath.Join(sh.Cwd, name)
	if _, err := os.Stat(path); err == nil {
		return
	}
	fixture := func(name string) string { return fileText(t, filepath.Join(sh.Cwd, name)) }
	switch name {
	case "session.jsonl", "run.jsonl", "before.jsonl":
		putFile(t, path, fixture("fixtures/session.jsonl"))
	case "after.jsonl":
		putFile(t, path, sh.Stdin)
	case "runs/main", "runs/branch":
		putFile(t, filepath.Join(path, "run.jsonl"), fixture("fixtures/session.jsonl"))
	case "trace.json":
		putFile(t, path, fixture(loopTraceFixture))
	case "debug-export.jsonl", "debug-export.md":
		putFile(t, path, fixture("fixtures/traces/debug-export-20260709-133900"+filepath.Ext(name)))
	case "categories.json":
		putFile(t, path, `{"categories":{"rules":{"label":"Rules","sections":["rules"]}}}`)
	case "agents.json":
		putFile(t, path, `[{"state":{"runtimeId":"r1","launcher":"pi-subagent"},"observedStatus":"active"}]`)
	}
}

func TestDocsExamplesAreFound(t *testing.T) {
	for line, want := range map[string]string{
		`go run . stats a.jsonl  # it's | piscope no`:            `["stats" "a.jsonl"] > "" 0 true`,
		`pi "a | b" | piscope check - --only 'x y' # exits 4`:    `["check" "-" "--only" "x y"] > "" 4 true`,
		`cd piscope && ./piscope facts calls > a.csv`:            `["facts" "calls"] > "a.csv" 0 true`,
		`source <(piscope timeline -f)`:                          `["timeline" "-f"] > "" 0 false`,
		`piscope retros --output "$(mktemp -d)/e.json" 2>/x | y`: `["retros" "--output" "$(mktemp -d)/e.json"] > "" 0 false`,
		"\teval \"$(piscope completion zsh)\"":                   `["completion" "zsh"] > "" 0 true`,
		`go build -o piscope .`:                                  ``,
	} {
		var got strings.Builder
		for _, e := range examplesIn("", line) {
			fmt.Fprintf(&got, "%q > %q %s %t", e.args, e.stdout, e.status, e.runnable())
		}
		if got.String() != want {
			t.Errorf("%s\n got: %s\nwant: %s", line, got.String(), want)
		}
	}
}
