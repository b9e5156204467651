package shell

import (
	"slices"
	"strconv"
	"strings"
)

// A part is a stretch of output and the stages that may have printed it. Agents
// put echoes between their commands, and those tell whose lines are whose.
type part struct {
	heading string // the echo before it, and one after it that gives its status
	text    string
	stages  []*stage
	// runners are the stages whose own words may be in the text, and foreign the worst role of the others.
	runners []*stage
	foreign role
	// relays is set if a runner is a script that reads a log, and so may quote it.
	relays bool
	marks  []mark
}

// split cuts output at the lines that the script's echoes printed, and notes the statuses that those give away.
func (t *trial) split(output string) {
	var p part
	for _, s := range t.stages {
		if s.role != says || s.diverted || s.looped || len(s.filters) > 0 {
			p.add(s)
			continue
		}
		before, line, after, found := s.cutEcho(output)
		if !found {
			continue
		}
		t.hear(s, line)
		p.text, output = before, after
		if s.tells.about != nil && s.tells.outcome != Passed {
			p.heading += " " + line
		}
		t.parts, p = append(t.parts, p), part{heading: line}
	}
	p.text = output
	t.parts = append(t.parts, p)
}

func (p *part) add(s *stage) {
	p.stages = append(p.stages, s)
	for _, source := range append(slices.Clip(s.sources), s) {
		hidden := source == s && (s.diverted || slices.ContainsFunc(s.filters, func(f *stage) bool { return f.diverted }))
		switch {
		case source.role == runs:
			if !hidden || !s.muted {
				p.runners = append(p.runners, source)
				p.relays = p.relays || source.readsLogs()
			}
		case hidden:
		case slices.ContainsFunc(source.filters, func(f *stage) bool { return f.role == runs }):
			p.relays = p.relays || source.role == replays
		case source.role == says && source != s:
			p.foreign = replays
		default:
			p.foreign = max(p.foreign, source.role)
		}
	}
}

// template is the first line that an echo prints, with its variables.
func (s *stage) template() string {
	args := s.args
	if wordSet(" -e -n ").has(first(args)) {
		args = args[1:]
	}
	text := strings.Join(args, " ")
	if s.program == "printf" && len(args) > 1 {
		text = strings.NewReplacer("%s", args[1], "%d", args[1]).Replace(args[0])
	}
	text, _, _ = strings.Cut(strings.TrimSpace(strings.ReplaceAll(text, `\n`, "\n")), "\n")
	return text
}

// cutEcho finds the line that an echo printed.
func (s *stage) cutEcho(output string) (before, line, after string, found bool) {
	start, variable := cutVariable(s.template())
	if start == "" && (variable == "" || s.tells.about == nil) {
		return "", "", "", false
	}
	at := 0
	for raw := range strings.Lines(output) {
		line = strings.TrimSpace(raw)
		rest, ok := strings.CutPrefix(line, start)
		if ok && (variable == "" && rest == "" || variable != "" && (start != "" || isNumber(rest))) {
			return output[:at], line, output[at+len(raw):], true
		}
		at += len(raw)
	}
	return "", "", "", false
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// hear notes what the line of an echo says of other stages.
func (t *trial) hear(echo *stage, line string) {
	about, outcome := echo.tells.about, echo.tells.outcome
	if len(about) == 0 {
		return
	}
	status := 0
	if outcome == Unknown {
		start, _ := cutVariable(echo.template())
		rest := line[len(start):]
		digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		var err error
		if status, err = strconv.Atoi(digits); err != nil {
			return
		}
		if outcome = Passed; status != 0 {
			outcome = Failed
		}
	}
	if outcome == Passed {
		for _, s := range about {
			t.passed[s] = !s.optional
		}
		return
	}
	for _, s := range about {
		if s.asksLocally() {
			t.fellBack[s] = true
		}
	}
	// A fallback is planned for, and a status above 123 is a signal's or a time limit's, unless a check met it.
	stopped := status == 124 || status > 128
	if slices.ContainsFunc(about, func(s *stage) bool { return s.searches() || killers.has(s.program) }) {
		return
	}
	for _, s := range slices.Backward(about) {
		if s.check.Kind != "" && status != brokenPipe || status != 0 && !stopped && (s.role == runs || s.program == "curl") {
			t.told[s] = line
			return
		}
	}
}

// brokenPipe is the status of a program whose reader, such as head, had enough.
const brokenPipe = 141

// deliberate matches a heading that announces a failure.
var deliberate = lazy(`(?i)\bexpect|\b(?:should|must) (?:fail|err|be re|re[jf]|exit|not)|\b(?:negative|invalid|bad|error) (?:test|case|input|arg|path|flag)|before (?:the )?fix|without (?:the )?fix|baseline|mutat`)

// evidence is the line that best shows that one of the part's runners failed, or nil.
func (t *trial) evidence(p *part) *mark {
	open := slices.DeleteFunc(slices.Clone(p.runners), func(s *stage) bool {
		return s.probe || t.succeeded(s) && !s.mayHideStatus() || t.repeated(s) && !slices.Contains(p.runners, t.rerun(s))
	})
	known := slices.ContainsFunc(open, t.suspected)
	if len(open) == 0 || p.foreign == replays && !known {
		return nil
	}
	marks := p.marks
	switch tried := slices.IndexFunc(p.runners, func(s *stage) bool { return s.probe && s.check.Kind != "" }); {
	case known:
	case tried > 0 && slices.ContainsFunc(p.runners[:tried], func(s *stage) bool { return s.check.Kind != "" }): // what follows the first summary is the trial's
		marks = marks[:1+slices.IndexFunc(marks, func(m mark) bool { return m.sense == green || m.sense == red })]
	case tried >= 0, slices.ContainsFunc(open, func(s *stage) bool { return t.repeated(s) || s.looped && s.check.Kind == "" }):
		marks = afterLastGreen(marks)
	}
	exited := !slices.ContainsFunc(open, func(s *stage) bool { return !t.succeeded(s) })
	var best *mark
	for i := range marks {
		m := &marks[i]
		if m.sense == green || !known && !p.believes(m, marks[i+1:], open, exited) {
			continue
		}
		if best == nil || m.rank() > best.rank() || m.rank() == best.rank() && m.sense == loose && m.supersedes(best) {
			best = m
		}
	}
	if best != nil && best.sense == red { // a line that is no proof may still say why
		if at := slices.IndexFunc(marks, func(m mark) bool { return m.rank() > best.rank() }); at >= 0 {
			return &mark{sign: &sign{sense: marks[at].sense, kind: best.kind}, line: marks[at].line}
		}
	}
	return best
}

// rank is how much a line tells of the cause.
func (m *mark) rank() int {
	switch {
	case m.sense == fault && m.kind != Test:
		return 5
	case m.sense == failedCase, m.sense == fault:
		return 4
	case m.sense == loose:
		return 3
	case m.sense == red && !IsNoise(strings.ToLower(m.line)):
		return 2
	case m.sense == red:
		return 1
	}
	return 0
}

// supersedes reports whether m says more than an earlier error: a chain of exceptions ends with the one that was fatal.
func (m *mark) supersedes(earlier *mark) bool {
	name, _, _ := strings.Cut(m.line, ": ")
	return strings.HasSuffix(name, "Error") && name != "Error" || strings.HasSuffix(earlier.line, ":") || strings.HasPrefix(earlier.line, "throw ")
}

// afterLastGreen drops what a later, successful run has overtaken.
func afterLastGreen(marks []mark) []mark {
	for i, m := range slices.Backward(marks) {
		if m.sense == green {
			if i > 0 && marks[i-1].sense == red && marks[i-1].after == m.after { // one indented summary has both
				break
			}
			return marks[i+1:]
		}
	}
	return marks
}

// Of the lines that follow an error, how many may do so if it is to be what ended the run.
const (
	afterFatal  = 12
	afterCaught = 1 // in a program that exited with 0
)

// databaseError tells a client's own error from a row that holds one.
var databaseError = lazy(`^(?:ERROR|FATAL):  |^\S+: error: |^(?:Parse|Runtime|\w+) [Ee]rror[: ]|^Error: (?:in prepare|stepping|near|no such|unable to|database)|^Mongo\w*Error|^Could not connect`)

// believes reports whether a mark proves a failure, given those after it and the
// stages that could have printed it. With exited, those all ended with status 0.
func (p *part) believes(m *mark, later []mark, open []*stage, exited bool) bool {
	checks := slices.ContainsFunc(open, func(s *stage) bool { return s.check.Kind != "" })
	onlyTests := !slices.ContainsFunc(open, func(s *stage) bool { return s.check.Kind != Test && s.check.Kind != "" })
	greenAfter := func(kinds ...Kind) bool {
		return slices.ContainsFunc(later, func(l mark) bool { return l.sense == green && slices.Contains(kinds, l.kind) })
	}
	switch {
	case m.sense == loose && !slices.ContainsFunc(open, func(s *stage) bool { return !databases.has(s.program) }):
		return databaseError().MatchString(m.line)
	case exited && checks:
		return m.sense == red && m.kind != "" && !greenAfter(m.kind)
	case exited:
		return p.foreign < prints && !p.relays && p.gaveUp(m, later, open)
	case p.relays && !checks:
		return m.after == 0 && (p.hasTraceback() || strings.HasPrefix(m.line, "Node.js v"))
	case m.sense == red, m.sense == failedCase:
		return checks || p.foreign < prints || m.kind == ""
	case m.sense == fault:
		if p.foreign >= prints && !slices.ContainsFunc(open, func(s *stage) bool { return s.check.Kind != "" && !p.isGreen(s) }) {
			return false
		}
		// Passing tests print the errors that they provoke.
		return (!greenAfter(Test) || !onlyTests && m.kind != Test && m.kind != "")
	case p.foreign >= prints:
		return m.flush && !checks && (p.hasTraceback() || p.opensWith(m.line) && p.stages[0].role != prints && hasAnyPrefix(m.line, "fatal: ", "error: "))
	case slices.ContainsFunc(p.runners, func(s *stage) bool { return s.probe }):
		return m.after == 0
	case checks && onlyTests && slices.ContainsFunc(open, (*stage).isSifted):
		return false // the summary may have been sifted out
	case checks && onlyTests && !m.flush && slices.ContainsFunc(open, func(s *stage) bool { return s.isCutShort(p) }):
		return false // a runner indents what a test prints
	}
	return m.after <= afterFatal && !greenAfter(Test, Build, "") && (!checks || !slices.ContainsFunc(p.marks, func(m mark) bool { return m.sense == green && m.kind == Test }))
}

const traceback = "Traceback (most recent call last):"

func (p *part) hasTraceback() bool {
	return strings.HasPrefix(p.text, traceback) || strings.Contains(p.text, "\n"+traceback)
}

// mentions reports whether the stage's arguments or inline code hold any of the texts.
func (s *stage) mentions(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(s.input, text) || slices.ContainsFunc(s.args, func(arg string) bool { return strings.Contains(arg, text) })
	})
}

func (s *stage) readsLogs() bool {
	return interpreters.has(s.program) && (s.mentions(".jsonl", ".log'", `.log"`, ".txt'", `.txt"`) || slices.ContainsFunc(s.args, func(arg string) bool { return strings.HasSuffix(arg, ".log") }))
}

// gaveUp reports whether a script that exited with 0 says that it failed: its
// output ends with an error, or starts with one and shows no success.
func (p *part) gaveUp(m *mark, later []mark, open []*stage) bool {
	for _, s := range open {
		inline := s.input != "" || wordSet(" -c -e ").hasAny(s.args)
		if inline && !s.mentions("except", "catch", "rescue", "rror", "ERROR", "ail", "FAIL") {
			return false
		}
	}
	if slices.ContainsFunc(later, func(l mark) bool { return l.sense == green }) && (m.sense != red || m.kind != Test) {
		return false
	}
	lines := strings.Count(strings.TrimSpace(p.text), "\n") + 1
	opens := p.opensWith(m.line) && hasAnyPrefix(m.line, "ERROR:", "Error:")
	return m.after == 0 || m.after <= afterCaught && (m.sense != loose || 2*len(p.marks) >= lines) ||
		opens && strings.HasSuffix(m.line, ":")
}

// mayHideStatus reports a stage that may exit with 0 although it failed: a script, or a task that a project defines.
func (s *stage) mayHideStatus() bool {
	if s.check.Kind != "" {
		return checkers()[s.check.Key] == ""
	}
	return interpreters.has(s.program) || s.program == "psql" || isFileName(s.program)
}

// isSifted reports whether a filter may have dropped any of the stage's lines.
func (s *stage) isSifted() bool {
	return slices.ContainsFunc(s.filters, func(f *stage) bool { return !passers.has(f.program) })
}
