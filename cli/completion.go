package cli

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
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

// An offerKind tells a completion script what to do. Paths are left to the
// shell, which knows how to quote them and what ~ means.
type offerKind string

const (
	offerWords offerKind = "words"
	offerItems offerKind = "items" // of a comma list, so no space follows
	offerFiles offerKind = "files"
	offerDirs  offerKind = "dirs"
)

// An offer is what can stand where the cursor is.
type offer struct {
	kind  offerKind
	words []candidate
}

// A candidate replaces the whole word being typed.
type candidate struct{ text, about string }

// A typedLine is what the words before the cursor have settled.
type typedLine struct {
	root, command *kong.Node
	pending       *kong.Flag // the flag whose value comes next
	arguments     int
	help          bool // after `help`, which takes only a command
	flagsEnded    bool // after --
}

// complete makes an offer for the last of words, the arguments typed so far.
func complete(root *kong.Node, words []string) offer {
	if len(words) == 0 {
		return offer{kind: offerWords}
	}
	line, last := typedLine{root: root}, words[len(words)-1]
	for _, word := range words[:len(words)-1] {
		line.take(word)
	}
	o := line.offer(last)
	o.words = slices.DeleteFunc(o.words, func(c candidate) bool { return !strings.HasPrefix(c.text, last) })
	return o
}

func (l *typedLine) take(word string) {
	switch {
	case l.pending != nil:
		l.pending = nil
	case l.isFlag(word) && word == "--":
		l.flagsEnded = true
	case l.isFlag(word):
		l.pending = awaitsValue(l.known(), word)
	case l.command == nil && word == "help":
		l.help = true
	case l.command == nil:
		l.command = cmp.Or(l.child(word), new(kong.Node))
	default:
		l.arguments++
	}
}

func (l *typedLine) offer(word string) offer {
	o := offer{kind: offerWords}
	switch name, value, joined := strings.Cut(word, "="); {
	case l.pending != nil:
		return offerValue(l.pending.Value, "", word)
	case l.isFlag(word) && joined:
		if f := flagNamed(l.known(), name); f != nil {
			return offerValue(f.Value, name+"=", value)
		}
	case l.isFlag(word):
		for _, f := range l.flags() {
			o.words = append(o.words, candidate{"--" + f.Name, strings.TrimSuffix(f.Help, ".")})
		}
	case l.command == nil:
		for _, c := range l.root.Children {
			o.words = append(o.words, candidate{c.Name, c.Help})
		}
		if l.help {
			o.words = append(o.words, candidate{flagsTopic, flagsSummary})
		}
	case !l.help && len(l.command.Positional) > 0:
		last := len(l.command.Positional) - 1
		if argument := l.command.Positional[min(l.arguments, last)]; l.arguments <= last || argument.IsSlice() {
			return offerValue(argument, "", word)
		}
	}
	return o
}

func (l *typedLine) isFlag(word string) bool { return !l.flagsEnded && strings.HasPrefix(word, "-") }

func (l *typedLine) child(name string) *kong.Node {
	for _, c := range l.root.Children {
		if c.Name == name {
			return c
		}
	}
	return nil
}

func (l *typedLine) flags() []*kong.Flag {
	command := cmp.Or(l.command, l.child(defaultCommand))
	return slices.DeleteFunc(slices.Concat(command.Flags, l.root.Flags), func(f *kong.Flag) bool { return f.Hidden })
}

// known is the flags that can have been typed so far, offered or not.
func (l *typedLine) known() []*kong.Flag {
	if l.command == nil {
		return everyFlag(l.root)
	}
	return l.flags()
}

// offerValue completes typed, which follows lead in its word. The choices are
// v's enum, or the `suggest` tag of a flag that checks its own value. Otherwise
// the placeholder, or an argument's name, says whether it is a path.
func offerValue(v *kong.Value, lead, typed string) offer {
	o := offer{kind: offerWords}
	choices := cmp.Or(v.Enum, v.Tag.Get("suggest"))
	switch {
	case choices != "":
		var chosen []string
		if v.IsSlice() && v.Flag != nil {
			done := typed[:strings.LastIndexByte(typed, ',')+1]
			o.kind, lead, chosen = offerItems, lead+done, strings.Split(done, ",")
		}
		for choice := range strings.SplitSeq(choices, ",") {
			if !slices.Contains(chosen, choice) {
				o.words = append(o.words, candidate{text: lead + choice})
			}
		}
	case v.Tag.PlaceHolder == "DIR", v.Flag == nil && v.Name == "directory":
		o.kind = offerDirs
	case v.Tag.PlaceHolder == "FILE", v.Flag == nil:
		o.kind = offerFiles
	}
	return o
}
