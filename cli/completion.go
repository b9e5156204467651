package cli

import (
	"embed"
	"fmt"
	"strings"
)

// The scripts know nothing of the commands. Each passes the line being typed to
// --line, so a saved script stays right when piscope is upgraded.
//
//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

type completionCmd struct {
	Shell string  `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
	Line  *string `hidden:"" help:"Print what can complete this command line."`
}

func (*completionCmd) Help() string {
	return `Prints a script with which Tab completes commands, flags, their values and paths. To keep it, put the line for your shell in ~/.bashrc, ~/.zshrc or ~/.config/fish/config.fish.

Examples:

	eval "$(piscope completion bash)"
	eval "$(piscope completion zsh)"
	piscope completion fish | source`
}

func (c *completionCmd) run(a *app) error {
	text, err := c.text()
	if err != nil {
		return err
	}
	_, err = a.env.Stdout.Write(text)
	return outputError(err)
}

// text is the script, or the answer to it: the kind of offer on one line, then
// a line for each word, with any description after a tab.
func (c *completionCmd) text() ([]byte, error) {
	if c.Line == nil {
		return completionScripts.ReadFile("completion." + c.Shell)
	}
	parser, _, err := newParser(nil, new(globalFlags))
	if err != nil {
		return nil, err
	}
	o := complete(parser.Model.Node, shellWords(*c.Line)[1:])
	text := fmt.Appendln(nil, o.kind)
	for _, w := range o.words {
		text = fmt.Appendln(text, strings.TrimSuffix(w.text+"\t"+w.about, "\t"))
	}
	return text, nil
}

// shellWords splits an unfinished command line and removes its quoting. There
// is always a last word, which is empty after a space.
func shellWords(line string) []string {
	var (
		words            []string
		word             []rune
		quote            rune
		started, escaped bool
	)
	for _, r := range line {
		switch {
		case escaped:
			escaped = false
			if r == '\n' { // a continued line
				continue
			}
			word = append(word, r)
		case r == '\\' && quote != '\'':
			escaped = true
			continue
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && strings.ContainsRune(" \t\n", r):
			if started {
				words, word, started = append(words, string(word)), nil, false
			}
			continue
		default:
			word = append(word, r)
		}
		started = true
	}
	return append(words, string(word))
}
