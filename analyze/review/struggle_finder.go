package review

import (
	"slices"
	"strings"

	"piscope/analyze"
	"piscope/analyze/shell"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// quoteRunes is the length of a quoted command, message or prompt.
const quoteRunes = 240

// StruggleOptions adapts a StruggleFinder to the command that asks it.
type StruggleOptions struct {
	// FlaggedOnly takes a result with no error flag for a success and reads only the end of
	// an error. It looks for no loops and reads no prompts. That spares most of the work.
	FlaggedOnly bool
	// Share, if set, is given the requests of each struggle, in pieces, before its session ends.
	Share func(RequestSpend)
}

// A StruggleFinder is the work.Consumer that finds struggles, and the obstacles that recur.
// It passes over copies, so a fork has only the struggles that are its own.
type StruggleFinder struct {
	judge     shell.Judge // parses commands, and judges flagged calls if the pass gives no verdicts
	mask      *redact.Redactor
	options   StruggleOptions
	found     []Struggle
	obstacles obstacleTable
	loops     loopFinder
	latest    int // where the last session's struggles start in found

	// Of the current session:
	trail    trail
	open     []*chain
	closed   []*chain // those of commands, which may yet be joined
	provider *chain
	user     userWatch
	ended    []Struggle // not yet given their spend
}

// NewStruggleFinder returns a finder that masks what it quotes with r.
func NewStruggleFinder(r *redact.Redactor, o StruggleOptions) *StruggleFinder {
	return &StruggleFinder{mask: r, options: o, obstacles: obstacleTable{mask: r}}
}

// Needs asks how each call ended.
func (f *StruggleFinder) Needs() work.Parts {
	if f.options.FlaggedOnly {
		return work.Calls
	}
	return work.Verdicts
}

// Add follows one entry.
func (f *StruggleFinder) Add(e *work.Step) {
	f.obstacles.meet(e)
	if !f.options.FlaggedOnly && !e.Repeat {
		f.loops.add(e)
	}
	if e.Copy {
		return
	}
	if e.Jump && !e.Orphan { // what works on another branch did not mend this one
		f.closeChains(func(*chain) bool { return true })
		f.joinClosed()
	}
	f.trail.add(e)
	switch {
	case e.StartsTurn() && !f.options.FlaggedOnly:
		f.prompt(e)
	case e.Role == record.Assistant:
		f.closeChains(func(c *chain) bool { return c.stale(f.trail.now) })
		f.reply(e)
		f.user.reply(e)
	case e.Call != nil && e.Role == record.ToolResult:
		f.call(e.Call, e.Counted())
		for i := range e.Call.Inner {
			f.call(&e.Call.Inner[i], e.Counted())
		}
	}
}

// call takes a filtered call only as the success that may end a struggle.
func (f *StruggleFinder) call(c *work.Call, counted bool) {
	if c.Status == record.CallUnfinished || len(c.Inner) > 0 || looksOnly(c.Action) {
		return
	}
	v := unanswered(f.verdict(c))
	if v.Aborted || !v.Failed && len(f.open) == 0 {
		return
	}
	a := f.newAttempt(c, v)
	switch {
	case a.shell && strings.Contains(a.subject, "git bisect"): // there a failure is an answer
		f.closeChains(func(*chain) bool { return true })
	case !v.Failed:
		f.succeed(a)
	case counted:
		f.fail(a)
	}
	f.trail.note(a)
}

// looksOnly is true of the tools whose failure is an answer: that there is no such file.
func looksOnly(a record.Action) bool {
	return a == record.Read || a == record.Search || a == record.Find || a == record.List
}

// succeeded is the verdict on a call about which no more is known.
var succeeded = new(shell.Verdict)

// verdict gives any call the terms of a shell call's.
func (f *StruggleFinder) verdict(c *work.Call) *shell.Verdict {
	flagged := c.Status == record.CallError
	switch {
	case !flagged && (f.options.FlaggedOnly || c.Verdict == nil):
		return succeeded
	case flagged && c.Result != nil && slices.ContainsFunc(c.Result.Blocks, func(b record.Block) bool { return b.Kind == record.TextBlock && b.Hollow() }):
		return &shell.Verdict{Harmless: true} // without its text, a search that found nothing looks the same
	case c.Verdict != nil && !f.options.FlaggedOnly:
		return c.Verdict
	case c.Action == record.Shell:
		return f.judge.Verdict(shell.Run{Command: c.Subject(), Output: func() string { return lastLines(c.ErrorText()) }, Flagged: true})
	}
	return toolVerdict(c.ErrorText())
}

// lastLines is the end of an output, where the cause of a failure mostly is.
func lastLines(output string) string {
	const size = 768
	return output[strings.LastIndexByte(output[:max(len(output)-size, 0)], '\n')+1:]
}

func (f *StruggleFinder) fail(a *attempt) {
	for _, c := range f.open {
		if c.passedBy(a) {
			c.fix = f.trail.fixBy(a, c.last())
		}
	}
	// The latest chain is the likeliest to be meant.
	for _, c := range slices.Backward(f.open) {
		if c.takes(a) {
			f.settle(c)
			c.fail(a, &f.trail)
			return
		}
	}
	if len(f.open) == mostChains {
		f.closeChains(func(c *chain) bool { return c == f.open[0] })
	}
	c := &chain{}
	c.fail(a, &f.trail)
	f.open = append(f.open, c)
}

func (f *StruggleFinder) succeed(a *attempt) {
	for _, c := range f.open {
		if c.fix == nil && c.endsWith(a) {
			c.fix = f.trail.fixBy(a, c.last())
		}
	}
}

// reply follows the provider's errors, which a change of branch does not end.
func (f *StruggleFinder) reply(e *work.Step) {
	if e.Stop == record.StopAborted || f.provider == nil && e.Stop != record.StopError {
		return
	}
	a := &attempt{kind: ProviderStruggle, session: e.Session, line: e.Line, time: e.Time, at: f.trail.now, subject: e.Model, counted: e.Counted()}
	if e.Stop != record.StopError {
		a.Verdict = succeeded
		f.provider.fix = &fix{attempt: a}
		f.closeProvider()
		return
	}
	if !e.Counted() {
		return
	}
	if f.provider == nil {
		f.provider = &chain{}
	}
	a.Verdict = toolVerdict(e.Error.String())
	f.provider.fail(a, &f.trail)
}

func (f *StruggleFinder) closeProvider() {
	if f.provider != nil {
		f.close(f.provider)
	}
	f.provider = nil
}

func (f *StruggleFinder) closeChains(done func(*chain) bool) {
	var kept []*chain
	if !slices.ContainsFunc(f.open, done) {
		return
	}
	for _, c := range f.open {
		if done(c) {
			f.close(c)
		} else {
			kept = append(kept, c)
		}
	}
	f.open = kept
}

// settle tells the table of obstacles how a chain's last failure turned out.
func (f *StruggleFinder) settle(c *chain) { f.obstacles.add(c.last(), c.fix, &f.trail) }

func (f *StruggleFinder) close(c *chain) {
	f.settle(c)
	if c.mayJoin() {
		f.closed = append(f.closed, c)
	} else if c.isStruggle() {
		f.ended = append(f.ended, c.struggle(f.mask))
	}
}

// End closes a session.
func (f *StruggleFinder) End(session *record.Session) {
	f.closeChains(func(*chain) bool { return true })
	f.joinClosed()
	f.closeProvider()
	f.closeUser()
	f.endLoops(session)
	f.latest = len(f.found)
	f.found = append(f.found, f.trail.share(f.ended, f.options.Share)...)
	f.trail, f.user, f.ended = trail{beats: f.trail.beats[:0]}, userWatch{}, nil
	f.obstacles.end()
}

// Struggles lists those of the sessions that have ended, the costliest first.
func (f *StruggleFinder) Struggles() []Struggle {
	all := slices.Clone(f.found)
	costliestFirst(all)
	return all
}

// Latest lists the struggles of the session that ended last, in their order there.
func (f *StruggleFinder) Latest() []Struggle { return slices.Clone(f.found[f.latest:]) }

// Recurring lists the obstacles of three sessions or more, the most widespread first.
func (f *StruggleFinder) Recurring() []Recurring { return f.obstacles.result() }

func quoteSubject(mask *redact.Redactor, subject string) string {
	return analyze.CutSubject(mask, subject, quoteRunes)
}
