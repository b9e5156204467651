package calls

import (
	"path"
	"slices"
	"strings"
)

// searches are the programs whose exit status is an answer: no match, false, or different.
var searches = []string{"grep", "egrep", "fgrep", "zgrep", "pgrep", "rg", "ag", "ack", "test", "[", "[[", "diff", "cmp", "which", "type", "lsof"}

// exitIsAnswer reports whether a command's status may be a search's answer and not a fault.
func exitIsAnswer(failure failureText, command string) bool {
	if failure.exit == 0 || failure.namesFault && failure.exit != 1 {
		return false
	}
	commands := simpleCommands(command)
	if failure.namesFault && len(commands) > 1 { // the error is another program's
		return false
	}
	return slices.ContainsFunc(commands, isSearch)
}

// simpleCommands splits a shell line at the operators outside quotes.
func simpleCommands(line string) []string {
	var quote, previous rune
	var escaped bool
	var commands []string
	start := 0
	for i, r := range line {
		redirection := r == '&' && previous == '>'
		switch {
		case escaped:
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"', r == '\'':
			quote = r
		case strings.ContainsRune("|&;()\n", r) && !redirection:
			commands, start = append(commands, line[start:i]), i+1
		}
		previous = r
	}
	return slices.DeleteFunc(append(commands, line[start:]), func(c string) bool { return strings.TrimSpace(c) == "" })
}

func isSearch(command string) bool {
	for word := range strings.FieldsSeq(command) {
		wrapper := slices.Contains([]string{"!", "{", "do", "then", "env", "sudo", "time", "xargs", "git"}, word)
		setting := strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		if !wrapper && !setting {
			return slices.Contains(searches, path.Base(word)) || strings.Contains(command, "command -v ")
		}
	}
	return false
}
