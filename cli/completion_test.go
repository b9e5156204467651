package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	st "piscope/internal/sessiontest"
)

// offered is the kind of offer for a line and its words, joined by spaces.
func offered(t *testing.T, line string) string {
	t.Helper()
	var words []string
	for answer := range strings.Lines(shell{}.ok(t, "completion", "bash", "--line="+line).Stdout) {
		words = append(words, strings.Fields(answer)[0])
	}
	return strings.Join(words, " ")
}

func TestCompletionOffers(t *testing.T) {
	for line, want := range map[string]string{
		"":                                       "words",
		"piscope tr":                             "words tree traces",
		"piscope --timezone UTC us":              "words usage",
		"piscope help us":                        "words usage",
		"piscope help stats ":                    "words",
		"piscope --all-w":                        "words --all-workspaces",
		"piscope nonsense ":                      "words",
		"piscope usage --col":                    "words --color",
		"piscope usage --color a":                "words auto always",
		"piscope usage --format=j":               "words --format=json",
		"piscope facts --format ":                "words csv jsonl",
		"piscope usage --by m":                   "items month model",
		"piscope usage --by=month,m":             "items --by=month,model",
		"piscope usage --since ":                 "words",
		"piscope usage --json ":                  "files",
		"piscope context --tokenizer o":          "words o200k_base",
		"piscope report -o ":                     "files",
		"piscope stats --workspace=":             "dirs",
		"piscope traces ":                        "dirs",
		"piscope stats -- --":                    "files",
		"piscope facts ":                         "words requests calls sessions",
		"piscope facts calls a b ":               "files",
		`piscope diff "a b" c\ d`:                "files",
		"piscope diff a b ":                      "files",
		"piscope completion --l":                 "words",
		"piscope usage \\\n --model 'a b' --col": "words --color",
	} {
		if got := offered(t, line); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

// TestCompletionInShells presses Tab in real shells, and reads the arguments that result.
func TestCompletionInShells(t *testing.T) {
	t.Parallel()
	st.Program(t, "tmux")
	bin := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, repoRoot(t)).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, start := range map[string]struct{ command, setup string }{
		"bash": {"bash --norc", `eval "$(piscope completion bash)"; piscope() { printf '%s|' "$@" >>../typed; echo >>../typed; }`},
		"zsh":  {"zsh -f", `eval "$(piscope completion zsh)"; piscope() { printf '%s|' "$@" >>../typed; echo >>../typed; }`},
		"fish": {"fish --no-config", `piscope completion fish | source; function piscope; printf '%s|' $argv >>../typed; echo >>../typed; end`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			st.Program(t, name)
			term := openTerminal(t, bin, start.command)
			term.enter(start.setup + "; piscope ready")
			for keys, want := range map[string]string{
				"usa\t--form\tj\t":         "usage|--format|json",
				"usage --format=ma\t":      "usage|--format=markdown",
				"usage --by da\t,mod\t":    "usage|--by|day,model",
				"usage --by=day,prov\t":    "usage|--by=day,provider",
				"facts req\tmy\t":          "facts|requests|my run.jsonl",
				"stats --secrets-file=m\t": "stats|--secrets-file=my run.jsonl",
				"stats --workspace lo\t":   "stats|--workspace|logs",
				"stats --workspace=lo\t":   "stats|--workspace=logs",
				"usage --since my\t":       "usage|--since|my",
			} {
				if got := term.enter("piscope " + keys); got != want {
					t.Errorf("%q gave %q, want %q\n%s", keys, got, want, term.tmux("capture-pane", "-p"))
				}
			}
		})
	}
}

// A tmuxTerminal is a shell in a tmux server of its own. The test's setup makes
// each command add a line to the file typed.
type tmuxTerminal struct {
	t       *testing.T
	home    string
	env     []string
	entered int
}

func openTerminal(t *testing.T, bin, command string) *tmuxTerminal {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"typed", "cwd/my run.jsonl", "cwd/lock", "cwd/logs/a"} {
		putFile(t, filepath.Join(home, name), "")
	}
	// With this folder fish does not index the manual pages in the background.
	putFile(t, filepath.Join(home, ".local/share/fish/generated_completions/none"), "")
	path := bin + string(filepath.ListSeparator) + os.Getenv("PATH")
	term := &tmuxTerminal{t: t, home: home, env: []string{"HOME=" + home, "PATH=" + path, "SHELL=/bin/sh", "HISTFILE=", "LANG=C.UTF-8"}}
	term.tmux("-f", os.DevNull, "new-session", "-d", "-x", "200", "-c", filepath.Join(home, "cwd"), command)
	t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term *tmuxTerminal) tmux(args ...string) string {
	term.t.Helper()
	// The socket's path is relative because its length is limited. There is no
	// context because the test's has ended by the time of the clean-up.
	cmd := exec.Command("tmux", append([]string{"-S", "socket"}, args...)...)
	cmd.Dir, cmd.Env = term.home, term.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		term.t.Fatalf("tmux %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// enter types a line and returns its arguments, less the slash that some shells leave on a folder.
func (term *tmuxTerminal) enter(keys string) string {
	term.t.Helper()
	term.tmux("send-keys", "-l", keys+"\r")
	term.entered++
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if lines := strings.Split(fileText(term.t, filepath.Join(term.home, "typed")), "\n"); len(lines) > term.entered {
			return strings.TrimRight(lines[term.entered-1], "|/")
		}
	}
	term.t.Fatalf("%q never ran:\n%s", keys, term.tmux("capture-pane", "-p"))
	return ""
}
