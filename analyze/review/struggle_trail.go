package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
	"piscope/internal/redact"
)

const (
	// A longer wait for the user, or for anything else, is a pause and no part of a struggle.
	longestThought = 10 * time.Minute
	longestWait    = time.Hour
	// turnSteps is how far apart a finished turn sets two failures, in requests.
	turnSteps = 4
	// mostChanges is how many edits and commands a Fix lists.
	mostChanges = 3
)

// A RequestSpend is what one entry of a struggle spent, with its time in ms and its provider/model.
type RequestSpend struct {
	Time  int64
	Model string
	analyze.Spend
	// Struggle is the Line of the struggle that it is in.
	Struggle int
}

// A beat is a reply and what follows it up to the next, or a part of that which spent.
type beat struct {
	RequestSpend
	line, reply int // its own, and that of the reply
	requests    int64
	// waitMs is the part of activeMs that passed before the reply's prompt.
	activeMs, waitMs int64
	taken            bool
}

// A trail is what a session has done so far.
type trail struct {
	beats []beat
	// now counts the replies, and turnSteps for each finished turn. Distances are measured in it.
	now, turn int
	time      int64
	// waited is the ms that no beat has yet, and forPrompt those of them that passed before a prompt.
	waited, forPrompt int64
	finished          bool // the last reply ended its turn
	// edited and ran are the latest changes. Only those made while a chain is open are known.
	edited, ran []*attempt
	// codeEdit is the line of the last edit of a file that is no test.
	// shellEdit is that of the last command that wrote a file.
	codeEdit, shellEdit int
}

func (t *trail) add(e *work.Step) {
	reply := 0
	if len(t.beats) > 0 {
		reply = t.beats[len(t.beats)-1].reply
	}
	if e.Role == record.Assistant {
		t.finished, reply = len(e.Calls) == 0 && !e.Failed(), e.Line
		if e.Stop != record.StopError {
			t.now++
		}
	}
	if e.StartsTurn() && t.finished {
		t.now, t.turn, t.finished = t.now+turnSteps, t.turn+1, false
	}
	if e.Role == record.Assistant || len(e.Charges) > 0 {
		b := beat{RequestSpend: RequestSpend{Time: e.Time, Model: e.Model, Spend: e.Spend()}, line: e.Line, reply: reply, requests: e.RequestCounts().Requests}
		if len(e.Charges) > 0 {
			b.Model = e.Charges[0].Model
		}
		t.beats = append(t.beats, b)
	}
	t.clock(e)
}

// clock gives the wait for a prompt to the reply that follows it, so that no struggle
// has the wait that comes after its last attempt.
func (t *trail) clock(e *work.Step) {
	limit := longestWait
	switch e.Role {
	case record.User:
		limit = longestThought
	case record.Assistant, record.ToolResult:
	default:
		return // a refresh of the cache would cut a pause into short gaps
	}
	if gap := e.Time - t.time; t.time != 0 && gap > 0 && gap <= limit.Milliseconds() && e.Counted() {
		t.waited += gap
	}
	t.time = max(t.time, e.Time)
	if e.Role != record.User && len(t.beats) > 0 {
		b := &t.beats[len(t.beats)-1]
		b.activeMs, b.waitMs, t.waited = b.activeMs+t.waited, b.waitMs+t.forPrompt, 0
	}
	t.forPrompt = t.waited
}

// note remembers an attempt that may have changed something.
func (t *trail) note(a *attempt) {
	latest := func(list []*attempt) []*attempt {
		list = slices.DeleteFunc(list, func(b *attempt) bool { return b.subject == a.subject })
		return append(list[max(len(list)-mostChanges+1, 0):], a)
	}
	switch {
	case a.Failed:
	case a.kind == EditStruggle:
		t.edited = latest(t.edited)
		if !isTestFile(a.subject) {
			t.codeEdit = a.line
		}
	case a.shell && a.kind != CheckStruggle && !a.command().looks:
		t.ran = latest(t.ran)
	}
	if a.shell && a.command().writes { // even if what it ran next failed
		t.shellEdit = a.line
	}
}

// editedSince reports whether a file was changed after a line.
func (t *trail) editedSince(line int) bool { return max(lastLine(t.edited), t.shellEdit) > line }

func lastLine(changes []*attempt) int {
	if len(changes) == 0 {
		return 0
	}
	return changes[len(changes)-1].line
}

// A fix is a Fix that is not yet masked.
type fix struct {
	*attempt
	edited, ran []*attempt
	afterEdit   bool
}

// fixBy is a success with what led to it since a failure. If the failure names some
// of the edited files, the others are left out, and so is prose that it does not name.
func (t *trail) fixBy(a, failure *attempt) *fix {
	since := func(list []*attempt) []*attempt {
		return slices.DeleteFunc(slices.Clone(list), func(b *attempt) bool { return b.line < failure.line })
	}
	named := func(b *attempt) bool { return strings.Contains(failure.Obstacle, baseName(b.subject)) }
	edited := since(t.edited)
	some := slices.ContainsFunc(edited, func(b *attempt) bool { return named(b) && !isTestFile(b.subject) })
	edited = slices.DeleteFunc(edited, func(b *attempt) bool { return !named(b) && (some || strings.HasSuffix(b.subject, ".md")) })
	return &fix{a, edited, since(t.ran), t.editedSince(failure.line)}
}

func (x *fix) quoted(mask *redact.Redactor) *Fix {
	if x == nil {
		return nil
	}
	all := func(list []*attempt) []string {
		texts := make([]string, len(list))
		for i, a := range list {
			texts[i] = a.quoted(mask)
		}
		return texts
	}
	return &Fix{record.Position{File: x.session.File, Line: x.line}, x.attempt.quoted(mask), all(x.edited), all(x.ran)}
}

// share gives each request to one of the struggles that span it: the shortest, and a user's
// only if there is no other. A struggle that is left with none is a part of the others.
func (t *trail) share(struggles []Struggle, tell func(RequestSpend)) []Struggle {
	rank := func(s Struggle) int {
		if s.Kind == UserStruggle {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(struggles, func(a, b Struggle) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.EndLine-a.Line, b.EndLine-b.Line))
	})
	var kept []Struggle
	for _, s := range struggles {
		if t.take(&s, tell) {
			kept = append(kept, s)
		}
	}
	slices.SortStableFunc(kept, func(a, b Struggle) int { return cmp.Compare(a.Line, b.Line) })
	return kept
}

// take starts at the reply that made the first attempt.
func (t *trail) take(s *Struggle, tell func(RequestSpend)) (took bool) {
	i, _ := slices.BinarySearchFunc(t.beats, s.Line+1, func(b beat, line int) int { return cmp.Compare(b.line, line) })
	for i > 0 && (i == len(t.beats) || t.beats[i].line > s.Line || t.beats[i].line != t.beats[i].reply) {
		i--
	}
	for ; i < len(t.beats) && t.beats[i].line <= s.EndLine; i++ {
		if b := &t.beats[i]; !b.taken {
			b.taken, took = true, true
			s.Merge(&b.Spend)
			s.Requests += b.requests
			s.ActiveMs += b.activeMs
			if b.line <= s.Line {
				s.ActiveMs -= b.waitMs
			}
			if tell != nil && !b.Empty() {
				b.Struggle = s.Line
				tell(b.RequestSpend)
			}
		}
	}
	return took
}
