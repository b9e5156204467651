package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/alecthomas/kong"

	"piscope/render"
)

// usageError explains a command line that kong refused, as commandFirst left it.
func usageError(err error, args []string) error {
	help := "piscope --help"
	if isCommand(args[0]) {
		help = "piscope " + args[0] + " --help"
	}
	if arg := missingArgument(err); arg != nil {
		return fmt.Errorf("missing <%s>: %s; see `%s`", arg.Name, strings.TrimSuffix(strings.ToLower(arg.Help[:1])+arg.Help[1:], "."), help)
	}
	word, unexpected := strings.CutPrefix(err.Error(), "unexpected argument ")
	word, _, _ = strings.Cut(word, ", did you mean")
	if !unexpected || isCommand(args[0]) {
		if strings.HasSuffix(err.Error(), "?") {
			return fmt.Errorf("%w (see `%s`)", err, help)
		}
		return fmt.Errorf("%w; see `%s`", err, help)
	}
	isID := len(word) >= 4 && strings.Trim(word, "0123456789abcdef-") == ""
	if isID || strings.ContainsAny(word, `./\:`) {
		return fmt.Errorf("a target needs a command before it; try `piscope stats %s`", render.ShellWord(word))
	}
	if near := nearestCommand(word); near != "" {
		return fmt.Errorf("unknown command %q; did you mean `piscope %s`?", word, near)
	}
	return fmt.Errorf("unknown command %q; `piscope --help` lists them", word)
}

// missingArgument is the required argument that err says is absent, if any.
func missingArgument(err error) *kong.Positional {
	refused, ok := errors.AsType[*kong.ParseError](err)
	if !ok || refused.Context == nil || refused.Context.Selected() == nil {
		return nil
	}
	for _, arg := range refused.Context.Selected().Positional {
		if arg.Help != "" && strings.HasPrefix(err.Error(), `expected "<`+arg.Name+">") {
			return arg
		}
	}
	return nil
}

func isCommand(word string) bool {
	return slices.ContainsFunc(commands(), func(c command) bool { return c.name == word })
}

// nearestCommand is what word may be a slip or another name for, or "".
func nearestCommand(word string) string {
	word = strings.ToLower(word)
	best := map[string]string{
		"ls": "sessions", "list": "sessions", "cost": "usage", "daily": "usage", "weekly": "usage --by week",
		"monthly": "usage --by month", "errors": "tools --errors", "version": "--version",
	}[word]
	if best != "" {
		return best
	}
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	least := min(3, len(word)/2+1)
	for _, c := range commands() {
		shortened := len(word) >= 3 && strings.HasPrefix(c.name, word)
		if shortened || slices.Equal(letters(word), letters(c.name)) {
			return c.name
		}
		if d := levenshtein.ComputeDistance(word, c.name); d < least {
			best, least = c.name, d
		}
	}
	return best
}

// checkFormat refuses --json beside a --format that is not JSON.
func checkFormat(parsed *kong.Context) error {
	given := make(map[string]string)
	for _, p := range parsed.Path {
		if p.Flag != nil {
			given[p.Flag.Name] = fmt.Sprint(parsed.FlagValue(p.Flag))
		}
	}
	if format, ok := given["format"]; ok && given["json"] == "true" && !strings.HasPrefix(format, "json") {
		return fmt.Errorf("--json and --format %s can't be used together", format)
	}
	return nil
}
