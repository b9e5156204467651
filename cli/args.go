package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// commandFirst rearranges a command line so that it starts with its command. It
// supplies the default one, and takes `help X` for `X --help`.
func commandFirst(args []string) ([]string, error) {
	at, err := firstWord(args)
	if err != nil {
		return nil, err
	}
	if at >= 0 {
		word, rest := args[at], slices.Concat(args[:at], args[at+1:])
		switch {
		case word == "help":
			return commandFirst(append(rest, "--help"))
		case word == flagsTopic:
			return []string{flagsTopic, "--help"}, nil
		case at == 0, isCommand(word):
			return append([]string{word}, rest...), nil
		}
	}
	if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return []string{"--help"}, nil
	}
	return append([]string{defaultCommand}, args...), nil
}

// firstWord is the index of the first argument that is neither a flag nor a
// flag's value, or -1.
func firstWord(args []string) (int, error) {
	isWord := func(arg string) bool { return !strings.HasPrefix(arg, "-") }
	if at := slices.IndexFunc(args, isWord); at <= 0 {
		return at, nil // without describing every command, which is slow
	}
	parser, _, err := newParser(nil, new(globalFlags))
	if err != nil {
		return 0, err
	}
	flags := everyFlag(parser.Model.Node)
	for i, arg := range args {
		isValue := i > 0 && awaitsValue(flags, args[i-1]) != nil
		if isWord(arg) && !isValue {
			return i, nil
		}
	}
	return -1, nil
}

// everyFlag lists the flags that can stand before a command: those of any command.
func everyFlag(root *kong.Node) []*kong.Flag {
	flags := slices.Clone(root.Flags)
	for _, c := range root.Children {
		flags = append(flags, c.Flags...)
	}
	return flags
}

// awaitsValue returns the flag in word whose value is the next word, or nil.
func awaitsValue(flags []*kong.Flag, word string) *kong.Flag {
	names := []string{word}
	if letters, ok := strings.CutPrefix(word, "-"); ok && !strings.HasPrefix(letters, "-") {
		names = nil
		for _, letter := range letters {
			names = append(names, "-"+string(letter))
		}
	}
	for i, name := range names {
		f := flagNamed(flags, name)
		if f == nil || f.IsBool() {
			continue
		}
		if i < len(names)-1 { // as in -oFILE, the other letters are the value
			return nil
		}
		return f
	}
	return nil
}

// emptyValue refuses an empty target or value, as an unset shell variable leaves.
// It would be taken for one that was not given, which widens a scope or drops a check.
func emptyValue(args []string, flags []*kong.Flag) error {
	for i, arg := range args {
		flag, value := (*kong.Flag)(nil), arg
		if i > 0 {
			flag = awaitsValue(flags, args[i-1])
		}
		if name, attached, ok := strings.Cut(arg, "="); ok && flag == nil {
			flag, value = flagNamed(flags, name), attached
		}
		switch {
		case arg == "" && flag == nil:
			return errors.New("an argument is empty, as an unset shell variable leaves it")
		case flag == nil || flag.Hidden:
		case value == "":
			return fmt.Errorf("--%s is empty, as an unset shell variable leaves it", flag.Name)
		case flag.IsSlice() && flag.Tag.Sep == ',' && slices.ContainsFunc(strings.Split(value, ","), isBlank):
			return fmt.Errorf("--%s has an empty item in %q", flag.Name, value)
		}
	}
	return nil
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

func flagNamed(flags []*kong.Flag, name string) *kong.Flag {
	for _, f := range flags {
		if name == "--"+f.Name || name == "-"+string(f.Short) {
			return f
		}
	}
	return nil
}
