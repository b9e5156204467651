package cli

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"piscope/internal/record"
	"piscope/internal/scan"
)

// commandLine spells out a command that reads what this run read, or one session of it.
func (in *input) commandLine(name string, session *record.Session, flags ...string) string {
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
	words = slices.Insert(words, 0, "piscope")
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
	flag("--agent-dir", in.app.AgentDir)
	for _, dir := range in.app.SessionsDirs {
		flag("--sessions-dir", dir)
	}
	if in.app.Descendants {
		words = append(words, "--descendants")
	}
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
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
	case session.Joined && session.ShortID != "":
		return []string{session.File + "#" + session.ShortID}
	}
	return []string{session.File}
}

// hasTwin reports whether a session's id leads to another file too, as when two folders hold it.
func (in *input) hasTwin(session *record.Session) bool {
	return slices.ContainsFunc(in.Sessions, func(s *record.Session) bool {
		return s.ID == session.ID && s.Path != session.Path && scan.IsOriginal(s)
	})
}

// shellWord quotes s if a POSIX shell would split or expand it.
func shellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,+@", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
