package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// blame marks as failed the check that a line most likely came from.
func (t *trial) blame(p *part, found *mark) {
	open := slices.DeleteFunc(slices.Clone(p.runners), func(s *stage) bool {
		return s.check.Kind == "" || s.probe || t.repeated(s) || t.succeeded(s) && (!s.mayHideStatus() || found.sense != red && found.kind == "")
	})
	if len(open) == 0 || slices.ContainsFunc(open, func(s *stage) bool { return t.outcomes[s] == Failed }) {
		return
	}
	at := slices.IndexFunc(open, func(s *stage) bool {
		return strings.HasPrefix(found.line, "["+s.check.Key[strings.LastIndexByte(s.check.Key, ' ')+1:]+"]") // a task's label
	})
	if at < 0 {
		at = slices.IndexFunc(open, func(s *stage) bool { return s.check.Kind == found.kind })
	}
	if at < 0 {
		at = slices.IndexFunc(open, func(s *stage) bool { return !p.isGreen(s) })
	}
	// An error in no tool's form may be that of any other program.
	other := found.kind == "" && found.sense != red && slices.ContainsFunc(p.runners, func(s *stage) bool { return s.check.Kind == "" && !t.succeeded(s) })
	if at < 0 && found.kind != "" || at < 0 && (found.sense == red || p.hasRed()) && len(p.runners) == len(open) {
		at = len(open) - 1
	}
	for i, s := range open {
		switch {
		case i == at && !other:
			t.outcomes[s] = Failed
		case p.isGreen(s), at > i && s.last && open[at].last:
			t.outcomes[s] = Passed
		}
	}
}

// isGreen reports whether the part has a summary of success that a check could have printed.
func (p *part) isGreen(s *stage) bool {
	return slices.ContainsFunc(p.marks, func(m mark) bool {
		return m.sense == green && m.kind != "" && (m.kind == s.check.Kind || s.check.Kind != Test && m.kind == Build || s.check.Kind == Mixed && m.kind == Test)
	})
}

func (p *part) hasRed() bool {
	return slices.ContainsFunc(p.marks, func(m mark) bool { return m.sense == red })
}

// settle passes the checks of a part that shows no failure, if one would have been seen.
func (t *trial) settle(p *part) {
	if t.Unseen || t.Run.Aborted || t.TimedOut || p.foreign == replays {
		return
	}
	for _, s := range p.runners {
		if s.check.Kind == "" || t.outcomes[s] == Failed {
			continue
		}
		if p.isGreen(s) && (s.check.Kind != Mixed || !s.isCutShort(p)) && (t.repeatsIn(p) || !p.hasRed()) {
			t.outcomes[s] = Passed
			continue
		}
		mayHaveFailed := t.Flagged && (s.last || t.Exit == 0) || t.suspected(s)
		quiet := !mayHaveFailed && !t.succeeded(s) && !s.detached && (!s.optional || s.looped) && !s.probe && p.wouldShow(s) && !p.mayHaveLostFailure(s) &&
			(s.check.Kind != Test || strings.TrimSpace(p.text) != "" || s.seeksErrors()) && (p.foreign >= prints || !p.hintsAtFailure())
		if quiet {
			t.outcomes[s] = Passed
		}
	}
}

func (t *trial) repeatsIn(p *part) bool {
	return slices.ContainsFunc(p.runners, func(s *stage) bool { return s.probe || t.repeated(s) })
}

var failureWord = lazy(`(?i)(?:^|[^\w/.-])(?:errors?|fail(?:ed|ures?)?|fatal|killed|terminated)(?:$|[^\w/.-])`)

func (p *part) hintsAtFailure() bool {
	for line := range strings.Lines(p.text) {
		lower := strings.ToLower(line)
		if namesError(lower) && !strings.Contains(line, " | ") && !strings.HasSuffix(lower, "(ignored)\n") && failureWord().MatchString(line) && !strings.Contains(lower, "0 error") && !strings.Contains(lower, "no error") && !strings.Contains(lower, "0 fail") {
			return true
		}
	}
	return false
}

// isCutShort reports whether a head may have dropped the end of the stage's output.
func (s *stage) isCutShort(p *part) bool { return s.fills("head", p) }

// fills reports whether the part has as many lines as a head or a tail after the stage lets through.
func (s *stage) fills(cutter string, p *part) bool {
	return slices.ContainsFunc(s.filters, func(f *stage) bool {
		limit := 10
		if len(f.args) > 0 {
			limit, _ = strconv.Atoi(strings.TrimLeft(f.args[len(f.args)-1], "-n")) // 0 if it is no number
		}
		return f.program == cutter && strings.Count(p.text, "\n") >= limit
	})
}

// trailer matches what follows an error: a frame of a stack, a pointer into source code, or a diff.
var trailer = lazy(`(?m)^(?:[ \t]+at \S.*:\d+|[ \t|│]*[\^~]+[ \t]*$|\+)`)

// mayHaveLostFailure reports whether a tail may have dropped an error. Test runners put
// details after their summary, so for them it is enough that none is in sight.
func (p *part) mayHaveLostFailure(s *stage) bool {
	return s.fills("tail", p) && (s.check.Kind == Test || trailer().MatchString(p.text))
}

// wouldShow reports whether the filters after a stage let the end of its output through, or its errors.
func (p *part) wouldShow(s *stage) bool {
	if s.muted && len(s.filters) == 0 || s.isCutShort(p) {
		return false
	}
	for _, f := range s.filters {
		switch {
		case greps.has(f.program):
			if !s.seeksErrors() && !slices.Contains(f.args, "-v") {
				return false
			}
		case !passers.has(f.program) && !wordSet(" sort uniq wc ").has(f.program), f.program == "wc" && strings.TrimSpace(p.text) != "0":
			return false
		}
	}
	return true
}

// seeksErrors reports whether a stage's output is searched for errors, and for nothing narrower.
func (s *stage) seeksErrors() (seeks bool) {
	for _, f := range s.filters {
		if greps.has(f.program) {
			pattern := strings.ToLower(strings.Join(f.args, " "))
			if slices.Contains(f.args, "-v") || !strings.Contains(pattern, "error") && !strings.Contains(pattern, "fail") {
				return false
			}
			seeks = true
		}
	}
	return seeks
}

// listChecks fills in the checks, once the verdict on the whole is known.
func (t *trial) listChecks() {
	t.blameByStatus()
	stopped := false // a stage of the last && chain has failed
	for _, s := range t.stages {
		if s.check.Kind == "" || s.probe && t.outcomes[s] != Passed || t.repeated(s) || stopped && s.last {
			continue
		}
		check := s.check
		if check.Outcome = t.outcomes[s]; check.Outcome == Unknown && t.succeeded(s) {
			check.Outcome = Passed
		}
		stopped = stopped || check.Outcome == Failed && s.last && t.Flagged
		t.Checks = append(t.Checks, check)
	}
	if !slices.ContainsFunc(t.Checks, func(c Check) bool { return c.Kind != Build || c.Outcome == Failed }) {
		t.findUnnamedCheck()
	}
}

// blameByStatus fails a check if the command's status can be no other program's.
func (t *trial) blameByStatus() {
	if !t.Flagged || !t.Failed || t.Exit == 0 {
		return
	}
	var suspect, final *stage
	for _, s := range t.stages {
		if !t.suspected(s) || s.role == says {
			continue
		}
		if t.outcomes[s] == Failed || s.role != runs && strings.Contains(t.Obstacle, s.program+": ") {
			return
		}
		if s.role == runs {
			if final = s; s.check.Kind != "" && t.outcomes[s] != Passed {
				suspect = cmp.Or(suspect, s)
			}
		}
	}
	if final != nil && final.check.Kind != "" {
		t.outcomes[cmp.Or(suspect, final)] = Failed
	}
}

var scriptBanner = lazy(`(?m)^> \S+ (?:check|test|lint|build|typecheck)\b|^husky - `)

// findUnnamedCheck tells by their output the checks that a commit's hook ran, and the tests
// that a script did, or a program that was just built.
func (t *trial) findUnnamedCheck() {
	built := len(t.Checks) > 0
	for i := range t.parts {
		p := &t.parts[i]
		if len(p.runners) == 0 || p.foreign >= prints || t.Run.Aborted {
			continue
		}
		has := func(kind Kind, senses ...sense) bool {
			return slices.ContainsFunc(p.marks, func(m mark) bool {
				return m.kind != "" && (kind == Mixed || m.kind == kind) && slices.Contains(senses, m.sense)
			})
		}
		hook := slices.ContainsFunc(p.runners, func(s *stage) bool {
			return s.program == "git" && wordSet(" commit push ").has(first(operands(s.args)))
		})
		last := p.runners[len(p.runners)-1]
		var check Check
		switch {
		case built && (hook || last.check.Kind != ""):
			continue
		case hook && (has(Mixed, green, red, fault) || scriptBanner().MatchString(p.text)):
			check = Check{Kind: Mixed, Key: "git hook", Outcome: Passed}
		case !hook && slices.ContainsFunc(p.marks, func(m mark) bool {
			return m.kind == Test && (m.sense == green || m.sense == red) && len(m.line) > len("FAIL")
		}):
			check = Check{Kind: Test, Key: last.program, Outcome: Passed}
			if file := first(operands(last.args)); isFileName(file) {
				check.Key = file[strings.LastIndexByte(file, '/')+1:]
			}
		default:
			continue
		}
		if has(check.Kind, red, fault, failedCase) || strings.Contains(p.text, "husky - ") && t.Failed {
			if check.Outcome = Unknown; t.Failed {
				check.Outcome = Failed
			}
		}
		t.Checks = append(t.Checks, check)
	}
}
