package shell

import (
	"path"
	"slices"
	"strings"
)

var (
	shellComplaint = lazy(`^(?:\S*/)?(?:ba|z|da)?sh(?::\d+)?: (?:(?:-c: |eval: )?(?:line )?\d+: )?(.*(?:not found|No such file or directory|no such file or directory|Permission denied|permission denied|[Ss]yntax error|unexpected EOF|bad substitution|unbound variable|no matches found|cannot execute|Not a directory).*)`)
	// remarks are what a utility says in its own name while it still does its job.
	remark      = lazy(`(?i)warning|binary file|is a directory|broken pipe|write error|no such process|no process found|file truncated|ignoring input|appending output|removing leading|setlocale`)
	unreachable = lazy(`(?i)no such file|cannot access|permission denied|not permitted|can't read|cannot open`)
	serviceSays = lazy(`^(?:fatal: |error: |Error response from daemon|Error from server|GraphQL: |Unknown JSON field|HTTP [45]\d\d: |unknown (?:flag|command))`)
)

// complaint is the first line in which the shell, or a utility that the part ran, says in its own name that it failed.
func (t *trial) complaint(p *part) string {
	for raw := range strings.Lines(p.text) {
		name, rest, found := strings.Cut(raw, ": ")
		if !found || len(name) > 40 || len(raw) > longestLine {
			continue
		}
		line := strings.TrimSpace(raw)
		if shell, _, _ := strings.Cut(path.Base(name), ":"); shells.has(shell) {
			if m := shellComplaint().FindStringSubmatch(line); m != nil && t.blamesShell(p, m[1]) {
				return line
			}
			continue
		}
		for _, s := range p.stages {
			if s.muted || s.probe || t.succeeded(s) {
				continue
			}
			own := s.program == path.Base(name) && s.role != runs && s.role != says && !killers.has(s.program) && s.program != "which"
			if own && t.blames(p, s, rest) || s.role != runs && wordSet(" git gh docker kubectl ").has(s.program) && !s.guarded && p.opensWith(line) && serviceSays().MatchString(line) {
				return line
			}
		}
	}
	return ""
}

func (p *part) opensWith(text string) bool { return strings.HasPrefix(strings.TrimSpace(p.text), text) }

// blames reports whether what a utility said is a failure, and not an answer or a quotation.
func (t *trial) blames(p *part, s *stage, said string) bool {
	looks := s.role != acts || wordSet(" ls find stat file du wc tree fd lsof ").has(s.program)
	switch {
	case remark().MatchString(said), s.guarded && !t.Flagged:
		return false
	case s.program == "curl":
		return strings.HasPrefix(said, "(") && !strings.HasPrefix(said, "(23)") && !s.looped
	case looks && unreachable().MatchString(said):
		// To look for a file is to ask whether it is there, unless the whole command failed on it.
		return t.Flagged && p == &t.parts[len(t.parts)-1] && t.mentions(said) && !t.checksRemoval(s)
	}
	return p.foreign < replays && (p.foreign < prints || p.opensWith(s.program)) || t.mentions(said)
}

// checksRemoval reports a listing that follows a removal, and so should find nothing.
func (t *trial) checksRemoval(s *stage) bool {
	before := t.stages[:slices.Index(t.stages, s)]
	return s.program == "ls" && slices.ContainsFunc(before, func(s *stage) bool { return s.program == "rm" })
}

// blamesShell reports whether the shell's complaint is about this command, and not about a trial of what is installed.
func (t *trial) blamesShell(p *part, said string) bool {
	for _, s := range p.stages {
		asks := s.probe || s.guarded || len(t.stages) > 2 && len(s.args) == 1 && wordSet(" --version -version version -v -V ").has(s.args[0])
		if asks && !t.Flagged && (strings.HasPrefix(said, s.program+": ") || strings.HasSuffix(said, ": "+s.program)) {
			return false
		}
	}
	if p.foreign >= prints {
		return t.mentions(said) && (p.foreign == prints || len(p.runners) > 0) || len(t.stages) == 0
	}
	return !slices.ContainsFunc(p.marks, func(m mark) bool { return m.sense == green && m.kind == Test })
}

// mentions reports whether a complaint names something that the command does.
func (t *trial) mentions(said string) bool {
	for word := range strings.FieldsSeq(said) {
		name := strings.Trim(word, `:'"‘’`+"`")
		if (name != word || strings.ContainsAny(name, "/.") || strings.HasSuffix(said, ": "+name)) && len(name) > 1 && strings.Contains(t.Command, path.Base(name)) {
			return true
		}
	}
	return false
}
