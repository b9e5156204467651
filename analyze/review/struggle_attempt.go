package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"piscope/analyze/shell"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

// An attempt is a call or a request, and how it ended. Its texts are not masked.
type attempt struct {
	*shell.Verdict
	kind    StruggleKind
	session *record.Session
	line    int
	time    int64
	at      int // the trail's now, which parallel calls share
	turn    int
	counted bool
	tool    string
	subject string
	shell   bool
	judge   *shell.Judge
	parsed  *commandWords
}

func (f *StruggleFinder) newAttempt(c *work.Call, v *shell.Verdict) *attempt {
	a := &attempt{
		Verdict: v, kind: CommandStruggle, session: c.Session, line: c.Line, time: c.Time, at: f.trail.now, turn: f.trail.turn,
		counted: c.Counted, judge: &f.judge,
		tool: c.Tool, subject: c.Subject(), shell: c.Action == record.Shell,
	}
	switch {
	case c.Action.ChangesFiles():
		a.kind = EditStruggle
	case a.ranCheck():
		a.kind = CheckStruggle
	case c.MCP.Proxied():
		a.tool = cmp.Or(c.MCP.Tool, c.Tool)
	}
	return a
}

// ranCheck is false of a command whose check passed before something else in it failed.
func (a *attempt) ranCheck() bool {
	check := a.Check()
	return check != nil && (!a.Failed || check.Outcome == shell.Failed)
}

func (a *attempt) command() *commandWords {
	switch {
	case a.parsed != nil:
	case a.shell:
		a.parsed = readCommand(a.judge.Stages(a.subject))
	default:
		a.parsed = readCommand([]shell.Stage{{Input: a.subject}})
	}
	return a.parsed
}

// quoted is the subject without an opening comment and the way to the workspace, or the tool if there is none.
func (a *attempt) quoted(mask *redact.Redactor) string {
	subject, cwd := a.subject, a.session.Cwd
	for a.shell && strings.HasPrefix(subject, "#") && strings.Contains(subject, "\n") {
		subject = strings.TrimSpace(subject[strings.IndexByte(subject, '\n'):])
	}
	switch {
	case cwd == "":
	case a.shell:
		for _, then := range []string{" &&", ";", "\n"} {
			subject = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(subject, "cd "+cwd+then), `cd "`+cwd+`"`+then))
		}
		if below, ok := strings.CutPrefix(subject, "cd "+cwd+"/"); ok {
			subject = "cd ./" + below
		}
	case a.kind == EditStruggle:
		subject = strings.TrimPrefix(subject, cwd+"/")
	}
	if a.kind == CommandStruggle && !a.shell {
		subject = a.tool + " " + subject
	}
	return quoteSubject(mask, cmp.Or(subject, a.tool))
}

// serves reports an attempt to start a server or to reach one. One that runs in the foreground meets its time limit.
func (a *attempt) serves() bool {
	return a.kind == CommandStruggle && (a.Launches || a.Answer == shell.Failed || a.TimedOut)
}

const noAnswer = "(the local server did not answer)"

// unanswered makes a failure of a request that got no answer, which the command mostly takes in its stride.
func unanswered(v *shell.Verdict) *shell.Verdict {
	if v.Answer != shell.Failed || v.Aborted || v.Signature != 0 {
		return v
	}
	failure := *v
	failure.Failed, failure.Harmless, failure.Obstacle, failure.Signature = true, false, noAnswer, xxh3.HashString(noAnswer)
	return &failure
}

func (a *attempt) sameFault(b *attempt) bool { return a.Signature != 0 && a.Signature == b.Signature }

// fault is the same for failures that count as a repeat. A check that meets the same
// sort of error in another file has made progress, so there the names matter too.
func (a *attempt) fault() uint64 {
	if a.kind == CheckStruggle && a.Signature != 0 {
		return a.Signature ^ obstacleKey(a)
	}
	return a.Signature
}

// sameAim reports whether a tries what an earlier attempt did.
func (a *attempt) sameAim(earlier *attempt) bool {
	switch {
	case a.shell && earlier.shell:
		return a.command().retries(earlier.command())
	case a.shell && earlier.kind == EditStruggle:
		return a.command().writes && earlier.subject != "" && strings.Contains(a.subject, baseName(earlier.subject))
	case a.kind == EditStruggle && earlier.kind == EditStruggle:
		x, y := "/"+strings.TrimPrefix(a.subject, "./"), "/"+strings.TrimPrefix(earlier.subject, "./")
		return strings.HasSuffix(x, y) || strings.HasSuffix(y, x)
	}
	return a.tool == earlier.tool && (a.subject == earlier.subject || a.command().retries(earlier.command()))
}

// covers reports whether a run of a check takes in what failed in an earlier one:
// it is no narrower, or it was narrowed to something that the failure named.
func (a *attempt) covers(earlier *attempt) bool {
	now, then := a.command(), earlier.command()
	if earlier.Check().Kind != shell.Test {
		return now.within(then) || a.sameAim(earlier)
	}
	named := func(word string) bool {
		return !slices.Contains(then.words, word) && strings.Contains(earlier.Obstacle, word)
	}
	otherWork := len(a.Checks) > 1 || len(now.programs) > 1
	return now.within(then) || slices.ContainsFunc(now.words, named) || otherWork && then.within(now)
}

// sameCheck reports whether a ran the check that failed in an earlier attempt, perhaps on other files.
func (a *attempt) sameCheck(earlier *attempt) *shell.Check {
	for i := range a.Checks {
		if earlier.kind == CheckStruggle && a.Checks[i].Key == earlier.Check().Key {
			return &a.Checks[i]
		}
	}
	return nil
}

// toolVerdict is the verdict on an error that is not a command's, which is all message.
func toolVerdict(text string) *shell.Verdict {
	const patternBytes = 400
	text = strings.TrimSpace(text)
	if shell.SaysAborted(text) {
		return &shell.Verdict{Harmless: true, Aborted: true}
	}
	line, rest, _ := strings.Cut(text, "\n")
	if strings.HasSuffix(line, ":") { // it only introduces the next
		next, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
		line += " " + next
	}
	v := &shell.Verdict{Failed: true, Obstacle: strings.Clone(line)}
	if line != "" {
		v.Signature = xxh3.HashString(shell.Pattern(line[:min(len(line), patternBytes)]))
	}
	return v
}

func isTestFile(path string) bool {
	path = strings.ToLower(path)
	for word := range strings.FieldsFuncSeq(path, func(r rune) bool { return strings.ContainsRune(`/\._-`, r) }) {
		if strings.HasSuffix(word, "test") || strings.HasSuffix(word, "tests") || word == "spec" {
			return true
		}
	}
	return false
}
