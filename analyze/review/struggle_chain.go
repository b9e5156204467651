package review

import (
	"cmp"
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// The thresholds of a struggle, as docs/review.md describes it.
const (
	fewestFailures = 3
	// Failures with no fault in common are progress, unless there are this many.
	fewestUnlike = 6

	// The most requests from one failure to the next, by what they have in common.
	programGap = 3
	relapseGap = 4 // from an attempt that seemed to work
	aimGap     = 5
	faultGap   = 6
	longGap    = 16 // a check, both aim and fault, or the aim of what is already a struggle

	// A chain compares with its latest failures only, and so many chains are followed at once.
	mostRemembered, mostChains = 12, 16
)

// A chain is failures that may be attempts at one obstacle.
type chain struct {
	first  *attempt
	recent []*attempt
	fix    *fix
	// failures counts requests, but not those that only looked again at the same failure.
	// repeats counts those of them whose fault had been met before.
	failures, repeats int
	// afterEdits counts those that followed an edit.
	afterEdits int
	faults     analyze.Table[uint64, fault]
}

// A fault is the failures of a chain that have one signature.
type fault struct {
	latest *attempt
	count  int
}

func (c *chain) last() *attempt { return c.recent[len(c.recent)-1] }

func (c *chain) stale(now int) bool {
	if c.fix != nil {
		return now-c.fix.at > relapseGap
	}
	return now-c.last().at > longGap
}

// takes reports whether a failure is another attempt at the chain's obstacle.
func (c *chain) takes(a *attempt) bool {
	last := c.last()
	gap := a.at - last.at
	near := gap <= aimGap || c.isStruggle() // a stale chain is closed already
	sameFault := slices.ContainsFunc(c.recent, a.sameFault)
	switch {
	case (a.kind == EditStruggle) != (last.kind == EditStruggle):
		return false
	case a.kind == EditStruggle:
		return c.fix == nil && near && a.sameAim(last)
	case c.fix != nil: // it only seemed to work
		again := func(b *attempt) bool {
			return a.sameFault(b) && (a.sameAim(b) || c.failures >= fewestFailures && a.command().sharesProgram(b.command()))
		}
		return a.kind != CheckStruggle && c.fix.Answer != shell.Passed && slices.ContainsFunc(c.recent, again) && !a.command().looks
	case a.serves() && last.serves() && (a.Answer == shell.Failed || c.awaitsAnswer()):
		return true
	case a.kind == CheckStruggle && last.kind == CheckStruggle:
		return sameFault || a.sameCheck(last) != nil && a.sameAim(last) || near && a.sameCheck(last) != nil ||
			a.Check().Kind != shell.Test && last.Check().Kind != shell.Test
	case a.shell && a.command().looks: // one missing file is like another
		return gap <= faultGap && sameFault && a.Obstacle == last.Obstacle || gap <= aimGap && a.sameAim(last)
	}
	return sameFault && gap <= faultGap || (near || sameFault) && slices.ContainsFunc(c.recent, a.sameAim) ||
		gap <= programGap && a.shell && last.shell && a.command().sharesProgram(last.command())
}

// awaitsAnswer is true once a server has failed to answer. To start it again then proves nothing.
func (c *chain) awaitsAnswer() bool {
	return c.last().serves() && slices.ContainsFunc(c.recent, func(a *attempt) bool { return a.Answer == shell.Failed })
}

// endsWith reports whether a success got past the chain's obstacle.
func (c *chain) endsWith(a *attempt) bool {
	last := c.last()
	switch {
	case a.at == last.at || a.Harmless:
		return false
	case c.awaitsAnswer():
		return a.Answer == shell.Passed || !a.shell && strings.Contains(a.subject, "//localhost") // a browser
	case last.serves() && a.Answer == shell.Passed:
		return true
	case last.kind == CommandStruggle && a.kind == CommandStruggle && a.shell && last.shell && c.isStruggle() &&
		a.at-last.at <= programGap && a.command().handles(last.command()):
		return true
	case last.kind != CheckStruggle:
		return a.sameAim(last) && (a.at-last.at <= aimGap || a.subject == last.subject || c.isStruggle() && a.shell)
	}
	if same := a.sameCheck(last); same != nil {
		// A pass on other files or tests does not show that the red one is mended.
		return same.Outcome == shell.Passed && a.covers(last)
	}
	check := a.Check()
	return check != nil && check.Outcome == shell.Passed && (a.sameAim(last) || check.Kind == shell.Mixed && last.Check().Kind != shell.Test)
}

// passedBy reports whether a red check shows that the chain's obstacle, which kept it from running, is gone.
func (c *chain) passedBy(a *attempt) bool {
	last := c.last()
	if c.fix != nil || a.kind != CheckStruggle || a.at == last.at || c.afterEdits > 0 || a.Signature == 0 || slices.ContainsFunc(c.recent, a.sameFault) {
		return false
	}
	couldNotRun := last.kind == CommandStruggle && last.shell || c.isStruggle() && c.repeats == c.failures-1
	return couldNotRun && last.Signature != 0 && a.sameAim(last)
}

func (c *chain) fail(a *attempt, t *trail) {
	c.fix = nil
	if c.first == nil || c.isNewAttempt(a, t) {
		if c.first != nil && (t.editedSince(c.last().line) || a.shell && a.command().writes) {
			if c.afterEdits++; c.afterEdits == 1 && a.kind == CheckStruggle && !c.isStruggle() {
				c.forgetReruns()
			}
		}
		c.first = cmp.Or(c.first, a)
		c.failures++
		f := c.faults.At(a.fault())
		if f.count > 0 && (a.Signature != 0 || a.Obstacle == f.latest.Obstacle && a.sameAim(f.latest)) {
			c.repeats++
		}
		f.latest = a
		f.count++
	}
	c.recent = append(c.recent[max(len(c.recent)-mostRemembered+1, 0):], a)
}

// forgetReruns is for the first edit, which shows that the runs before it only narrowed the failure down.
func (c *chain) forgetReruns() {
	c.failures, c.repeats = 1, 0
	for _, f := range c.faults.All {
		f.count = 1
	}
}

// isNewAttempt is false of a parallel call, a poll, a second look at a red check, and a test that was written to fail.
func (c *chain) isNewAttempt(a *attempt, t *trail) bool {
	last := c.last()
	edited, ran := t.editedSince(last.line) || a.shell && a.command().writes, lastLine(t.ran) > last.line
	switch {
	case a.kind == ProviderStruggle:
		return true
	case a.at == last.at:
		return false
	case !a.shell:
		return true
	case a.kind == CheckStruggle && edited:
		return a.Check().Kind != shell.Test || max(t.codeEdit, t.shellEdit) > last.line || slices.ContainsFunc(c.recent, a.sameFault)
	case edited || ran || a.Launches:
		return true
	case a.Answer == shell.Failed && last.serves() && (a.command().waits || last.Launches || a.subject != last.subject):
		return false
	case a.kind == CheckStruggle:
		return c.afterEdits == 0 && a.sameFault(last) && !a.command().waits && (a.subject == last.subject || !a.Hidden || a.sameCheck(last) == nil)
	}
	return !a.command().waits || !last.command().waits || !a.sameAim(last)
}

func (c *chain) isStruggle() bool {
	switch {
	case c.failures < fewestFailures:
		return false
	case c.first.kind == EditStruggle || c.first.kind == ProviderStruggle:
		return true
	}
	return c.repeats >= 2 || c.repeats == 1 && c.failures > fewestFailures || c.failures >= fewestUnlike
}

// commonest is the fault that was met most often, or of equals the latest, and one that has words if any does.
func (c *chain) commonest() *fault {
	var best *fault
	for signature, f := range c.faults.All {
		if best == nil || best.latest.Signature == 0 || signature != 0 && f.count >= best.count {
			best = f
		}
	}
	for signature, f := range c.faults.All { // the server's own words say more than its silence
		if best.latest.Obstacle == noAnswer && signature != 0 && f.count > 1 {
			best = f
		}
	}
	return best
}

func (c *chain) struggle(mask *redact.Redactor) Struggle {
	worst := c.commonest()
	s := Struggle{
		Position: record.Position{File: c.first.session.File, Line: c.first.line}, EndLine: c.last().line, Kind: worst.latest.kind,
		Obstacle: mask.Preview(worst.latest.Obstacle, quoteRunes), Subject: analyze.Known(worst.latest.quoted(mask)),
		Attempts: c.failures, Failures: c.failures, Resolved: c.fix != nil, Worked: c.fix.quoted(mask),
		Source: c.first.session, Started: c.first.time, Tool: worst.latest.tool,
	}
	if worst.latest.Signature != 0 {
		s.Repeats = worst.count
	}
	if s.Kind == CheckStruggle && c.afterEdits == 0 { // the trouble was to run it
		s.Kind = CommandStruggle
	}
	if c.fix != nil && c.fix.counted {
		s.EndLine, s.Attempts = c.fix.line, s.Attempts+1
	}
	return s
}
