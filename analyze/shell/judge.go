package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// A command that runs nothing can only complain, so more than shortOutput bytes are not read.
	shortOutput = 1024
	// Of longer output, only so many bytes at either end are read.
	readHead, readTail = 8 << 10, 12 << 10
	// A Judge keeps mostKept scripts, of commands up to longestKept bytes.
	mostKept, longestKept = 2048, 512
)

// A Judge gives verdicts. Its zero value is ready, and serves one goroutine.
type Judge struct {
	parser  *syntax.Parser
	scripts map[string]*script // agents repeat their commands
	lines   *lineMemo
}

var uneventful = new(Verdict)

// Verdict judges a run.
func (j *Judge) Verdict(run Run) *Verdict {
	s := j.script(run.Command)
	if !run.Flagged && !run.Aborted && !s.runs && !s.asks && run.Size > shortOutput {
		return uneventful
	}
	output := run.Output()
	if !run.Flagged && !run.Aborted && !s.runs && !s.asks && !s.launches && !strings.Contains(output, ": ") {
		return uneventful
	}
	t := trial{Run: run, script: s, lines: j.lines, passed: map[*stage]bool{}, told: map[*stage]string{}, outcomes: map[*stage]Outcome{}}
	return t.verdict(output)
}

func (j *Judge) script(command string) *script {
	if s := j.scripts[command]; s != nil {
		return s
	}
	if j.parser == nil {
		j.parser, j.scripts, j.lines = syntax.NewParser(), map[string]*script{}, new(lineMemo)
	}
	if len(j.scripts) == mostKept {
		clear(j.scripts)
	}
	s := parse(j.parser, command)
	if len(command) <= longestKept {
		j.scripts[command] = s
	}
	return s
}

// A trial is the work on one verdict.
type trial struct {
	Run
	*script
	Verdict
	lines *lineMemo
	parts []part
	// passed holds the stages that an echo shows to have succeeded, and told the echo that shows a failure.
	passed   map[*stage]bool
	told     map[*stage]string
	outcomes map[*stage]Outcome // of checks
	fellBack map[*stage]bool    // the requests whose `|| echo` ran
	named    bool               // Obstacle names a fault
}

func (t *trial) verdict(output string) *Verdict {
	output, ending := t.cutEnding(output)
	output = WithoutEscapes(ends(output))
	if t.Launches = t.launches; t.asks {
		t.fellBack = map[*stage]bool{}
	}
	t.split(output)
	if t.asks {
		t.listen()
	}
	for i := range t.parts {
		t.examine(&t.parts[i])
	}
	switch {
	case t.Run.Aborted:
		t.Verdict.Aborted, t.Harmless, t.Obstacle = true, t.Flagged, ""
	case !t.Flagged:
		t.Hidden = t.Obstacle != ""
		t.Failed = t.Hidden
	case t.TimedOut:
		t.Failed = true
		if t.Obstacle == "" {
			t.Obstacle, t.named = ending, true
		}
	case t.Obstacle == "" && t.answers(output):
		t.Harmless = true
	default:
		t.Failed = true
		t.explain(output, ending)
	}
	t.listChecks()
	if t.Obstacle = strings.Clone(t.Obstacle); t.Failed && t.named {
		t.Signature = xxh3.HashString(Pattern(strings.Join(strings.Fields(t.Obstacle), " ")))
	}
	return new(t.Verdict)
}

// cutEnding takes off the line in which Pi says how a command ended, and notes what it says.
func (t *trial) cutEnding(output string) (rest, ending string) {
	if !t.Flagged {
		return output, ""
	}
	output = strings.TrimSpace(output)
	cut := strings.LastIndexByte(output, '\n') + 1
	switch ending = output[cut:]; {
	case strings.HasPrefix(ending, ExitPrefix):
		t.Exit, _ = strconv.Atoi(ending[len(ExitPrefix):]) // 0 if it is no number
	case strings.HasPrefix(ending, "Command timed out"):
		t.TimedOut = true
	case SaysAborted(ending):
		t.Run.Aborted = true
	default:
		return output, ""
	}
	return strings.TrimPrefix(output[:cut], "(no output)"), ending
}

// ends is the whole lines at the start and the end of output.
func ends(output string) string {
	if len(output) <= readHead+readTail {
		return output
	}
	head, tail := output[:readHead], output[len(output)-readTail:]
	_, tail, _ = strings.Cut(tail, "\n")
	return head[:strings.LastIndexByte(head, '\n')+1] + tail
}

// succeeded reports whether a stage is known to have exited with 0.
func (t *trial) succeeded(s *stage) bool {
	return t.passed[s] || s.proved() && !t.Flagged && !t.Run.Aborted && !t.NoStatus
}

// suspected reports whether the error flag may come from a stage. As head and its
// kin hardly fail, a flag after one of them shows that the shell has pipefail set.
func (t *trial) suspected(s *stage) bool {
	passesOn := func(f *stage) bool { return f.last && f.piped && passers.has(f.program) }
	return t.Flagged && !t.passed[s] && (s.last || slices.ContainsFunc(s.filters, passesOn))
}

// rerun is the later stage that does the same again, or nil. Another run of a check
// is the same if it has the same operands and folder, or a change comes between them.
func (t *trial) rerun(s *stage) *stage {
	changed := wordSet(" --fix --write -u ").hasAny(s.args)
	for _, later := range t.stages[slices.Index(t.stages, s)+1:] {
		switch {
		case later.program == "cd":
			return nil
		case later.program == s.program && later.check == s.check && later.input == s.input && !later.probe &&
			(slices.Equal(operands(later.args), operands(s.args)) && (s.check.Kind != "" || slices.Equal(later.args, s.args)) || changed && s.check.Kind != ""):
			return later
		}
		changed = changed || later.role == runs && later.check.Kind == "" || later.role == acts && wordSet(" sed cp mv rm ").has(later.program)
	}
	return nil
}

func (t *trial) repeated(s *stage) bool { return t.rerun(s) != nil }

// examine looks for a failure in one part, and settles the checks that printed it.
func (t *trial) examine(p *part) {
	if len(p.runners) > 0 {
		p.marks = t.lines.marksIn(p.text)
	}
	found, complaint := t.evidence(p), t.complaint(p)
	if found == nil {
		found = cmp.Or(p.counted(), p.cutTraceback())
	}
	for _, s := range p.stages {
		if line := t.told[s]; line != "" && !s.probe && !t.repeated(s) {
			t.outcomes[s] = Failed
			if lines, named := CauseLines(p.text); found == nil && named {
				found = &mark{sign: &sign{sense: loose}, line: lines[len(lines)-1]}
			}
			found = cmp.Or(found, &mark{sign: &sign{sense: red}, line: line})
		}
	}
	if found == nil && complaint == "" {
		t.settle(p)
		return
	}
	if found != nil {
		t.blame(p, found)
	}
	if !t.Flagged && deliberate().MatchString(p.heading) {
		return
	}
	if found == nil || complaint != "" && found.rank() < 3 {
		found = &mark{sign: &sign{sense: fault}, line: complaint}
	}
	if named := found.sense != red || found.kind == "" && found.rank() > 1 && strings.HasPrefix(found.line, "npm"); t.Obstacle == "" || named && !t.named {
		t.Obstacle, t.named = found.line, named
	}
}

// counted takes the number in `tsc | grep -c error` for a summary.
func (p *part) counted() *mark {
	count := strings.TrimSpace(p.text)
	if len(p.runners) != 1 || !isNumber(count) || count == "0" {
		return nil
	}
	if s := p.runners[0]; s.check.Kind == "" || s.check.Kind == Test || s.probe || !s.seeksErrors() {
		return nil
	}
	return &mark{sign: &sign{sense: red}, line: count + " lines with errors"}
}

// cutTraceback finds a crash whose last line a head dropped.
func (p *part) cutTraceback() *mark {
	if len(p.runners) != 1 || p.foreign >= prints || p.relays || !p.opensWith(traceback) || strings.Contains(p.text, "BrokenPipe") {
		return nil
	}
	if s := p.runners[0]; s.probe || !s.isCutShort(p) {
		return nil
	}
	return &mark{sign: &sign{sense: red}, line: traceback}
}

// answers reports whether the flag may be no more than the answer of a search.
func (t *trial) answers(output string) bool {
	answer, others := false, false
	for _, s := range t.stages {
		switch {
		case !t.suspected(s):
		case s.searches() && (t.Exit == 1 || t.Exit == 123), // the second is from xargs
			killers.has(s.program) && t.Exit != 0,
			s.role != runs && s.role != replays && s.muted && t.Exit > 0 && t.Exit <= 2,
			t.Exit != 0 && t.checksRemoval(s):
			answer = true
		case s.role == runs && t.outcomes[s] != Passed:
			others = true
		}
	}
	if t.Exit == brokenPipe || !answer || !others {
		return answer || t.Exit == brokenPipe
	}
	_, named := CauseLines(output)
	return !named
}

// explain finds the obstacle of a flagged failure, if no sign has named one.
func (t *trial) explain(output, ending string) {
	if t.named {
		return
	}
	if t.Exit == 0 && t.Obstacle == "" { // it never ran: an extension refused it, say
		t.Obstacle, _, _ = strings.Cut(output, "\n")
		t.named = t.Obstacle != "" && !t.Unseen
		return
	}
	lines, named := CauseLines(output)
	if last := len(lines) - 1; last >= 0 && (t.Obstacle == "" || named && IsNoise(strings.ToLower(t.Obstacle))) {
		t.Obstacle, t.named = lines[last], named && !CountsFailed(lines[last])
	}
	t.Obstacle = cmp.Or(t.Obstacle, ending, ExitPrefix+strconv.Itoa(t.Exit))
}
