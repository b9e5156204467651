package cli

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"piscope/internal/record"
	"piscope/internal/scan"
	"piscope/render"
)

// commandLine spells out a command that reads what this run read, or one session of it.
func (in *input) commandLine(name string, session *record.Session, flags ...string) string {
	byDefault := session == nil && !in.targets.chosen() && !in.Newest && !in.current
	if byDefault && (name == "doctor" || name == "review") { // which would take only the newest session
		scope := []string{"-A"}
		if in.Workspace != "" {
			scope = []string{"--workspace", "."}
		}
		flags = append(scope, flags...)
	}
	return in.spell(slices.Concat(strings.Fields(name), in.targetWords(session)), session, flags)
}

// showCommand spells out the command that shows a session, or one line of it.
func (in *input) showCommand(session *record.Session, line int, flags ...string) string {
	target := in.targetWords(session)[0]
	if line > 0 && (target == "-" || target == currentFlag) { // neither takes :14
		return in.spell([]string{"show", target, "line", strconv.Itoa(line)}, session, flags)
	} else if line > 0 {
		target += ":" + strconv.Itoa(line)
	}
	return in.spell([]string{"show", target}, session, flags)
}

func (in *input) spell(words []string, session *record.Session, flags []string) string {
	words = slices.Insert(in.withFlags(words, session, flags), 0, "piscope")
	for i, word := range words {
		words[i] = render.ShellWord(word)
	}
	return strings.Join(words, " ")
}

// commandArgs is the words of a command that reads what this run read.
func (in *input) commandArgs(name string, flags ...string) []string {
	return in.withFlags(append([]string{name}, in.targetWords(nil)...), nil, flags)
}

func (in *input) withFlags(words []string, session *record.Session, flags []string) []string {
	flag := func(name, value string) {
		if value != "" {
			words = append(words, name, value)
		}
	}
	if session == nil {
		flag("--workspace", in.targets.Workspace)
		flag("--since", in.flags.Since)
		flag("--until", in.flags.Until)
		flag("--model", in.flags.Model)
		flag("--timezone", in.app.Timezone)
	}
	words = append(words, flags...)
	return slices.Concat(words, slices.Concat(in.app.sourceFlags()...))
}

// sourceFlags are the global flags that say what is read, each with its value.
func (a *app) sourceFlags() (flags [][]string) {
	flag := func(name, value string) {
		if value != "" {
			flags = append(flags, []string{name, value})
		}
	}
	flag("--secrets-file", a.SecretsFile)
	flag("--agent-dir", a.AgentDir)
	for _, dir := range a.SessionsDirs {
		flag("--sessions-dir", dir)
	}
	if a.Descendants {
		flags = append(flags, []string{"--descendants"})
	}
	return flags
}

func (in *input) targetWords(session *record.Session) []string {
	targets := in.targets.Targets
	if session == nil && in.Newest {
		if i := slices.IndexFunc(in.Sessions, func(s *record.Session) bool { return !s.OutOfScope }); i >= 0 {
			session = in.Sessions[i]
		}
	}
	switch {
	case in.current && len(in.Sessions) == 1:
		return []string{currentFlag}
	case session == nil && in.targets.AllWorkspaces:
		return append(slices.Clone(targets), "-A")
	case session == nil, len(targets) == 1 && len(in.Sessions) == 1 && !in.Newest:
		return targets
	case len(targets) == 0 && session.ShortID != "" && !in.hasTwin(session): // an id is looked up only in the history
		return []string{session.ShortID}
	}
	return []string{session.Address()}
}

// hasTwin reports whether a session's id leads to another file too, as when two folders hold it.
func (in *input) hasTwin(session *record.Session) bool {
	return slices.ContainsFunc(in.Sessions, func(s *record.Session) bool {
		return s.ID == session.ID && s.Path != session.Path && scan.IsOriginal(s)
	})
}

var workspaceFolder = regexp.MustCompile(`^(?:(.*?)[\\/])?--[^\\/]*--[\\/]`)

// commandPatterns spells a SessionLink's commands, which most sessions then share.
func (in *input) commandPatterns(s *record.Session) [3]string {
	const anyLine = math.MaxInt32
	own := []string{"--detail", "--output", "session.html"}
	byID := in.targetWords(s)[0] == s.ShortID
	// Pi names a folder after its workspace, home directory and all, so the page cannot hold that path.
	if folder := workspaceFolder.FindStringSubmatch(s.File); folder != nil && !byID && !s.Joined && render.ShellWord(s.ID) == s.ID && !in.hasTwin(s) {
		spell := func(name, target string, flags ...string) string {
			line := in.spell([]string{name, "ID"}, s, append(flags, "--sessions-dir", cmp.Or(folder[1], ".")))
			return strings.Replace(line, "ID", target, 1)
		}
		return [3]string{spell("why", "{id}"), spell("report", "{id}", own...), spell("show", "{id}:{line}")}
	}
	commands := [3]string{
		in.commandLine("why", s), in.commandLine("report", s, own...),
		strings.Replace(in.showCommand(s, anyLine), strconv.Itoa(anyLine), "{line}", 1),
	}
	name, mark := s.File, "{file}"
	if byID {
		name, mark = " "+s.ShortID, " {shortId}"
	}
	for i, command := range commands {
		commands[i] = strings.Replace(command, name, mark, 1)
	}
	return commands
}
