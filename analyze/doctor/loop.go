package doctor

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"

	"piscope/analyze"
	"piscope/analyze/work"
	"piscope/internal/record"
)

// A loop is a cycle of at most longestCycle requests, gone through at least
// fewestLaps times, with at least fewestRepeats requests after its first lap.
const (
	longestCycle  = 8
	fewestLaps    = 3
	fewestRepeats = 4
)

// A Loop is a stretch of requests that made the same calls and got the same results.
type Loop struct {
	Session *record.Session
	Tools   []string // of one lap, each once
	Cycle   int      // requests in a lap
	Laps    int      // whole ones
	// Line, Repeats and Spend are of the requests in scope after the first lap.
	Line    int
	Repeats int64
	analyze.Spend
}

// A round is a request that made calls, with their results.
type round struct {
	calls    []work.Call
	answered int
	// outcome sums a hash of each call with its result, so their order does not matter.
	outcome uint64
	// textless is set when the file does not hold all that a call asked or returned.
	textless bool
	spend    analyze.Spend
}

func (r *round) repeats(earlier *round) bool {
	whole := func(r *round) bool { return !r.textless && r.answered == len(r.calls) }
	return r.outcome == earlier.outcome && whole(r) && whole(earlier)
}

var loopSeed = maphash.MakeSeed()

// A loopFinder follows the rounds since the user last acted or the branch changed.
type loopFinder struct {
	rounds []round
	found  []Loop
	// compared and textless count the rounds in scope that could be told from others, and the rest.
	compared, textless int64
}

func (f *loopFinder) add(e *work.Step) {
	if e.StartsTurn() || e.Role == record.UserBash || e.Jump {
		f.close(e.Session)
	}
	switch {
	case len(e.Calls) > 0 && !e.Failed():
		f.rounds = append(f.rounds, round{calls: e.Calls, textless: slices.ContainsFunc(e.Blocks, hollowCall)})
	case e.Call != nil && len(f.rounds) > 0 && f.rounds[len(f.rounds)-1].calls[0].Batch == e.Call.Batch:
		f.rounds[len(f.rounds)-1].answer(e)
	default:
		return
	}
	f.rounds[len(f.rounds)-1].spend.Merge(new(e.Spend()))
}

func hollowCall(b record.Block) bool { return b.Kind == record.CallBlock && b.Hollow() }

func chain(hash uint64, text []byte) uint64 {
	return maphash.Comparable(loopSeed, [2]uint64{hash, maphash.Bytes(loopSeed, text)})
}

func (r *round) answer(result *work.Step) {
	hash := chain(maphash.String(loopSeed, result.Call.Tool), result.Call.Args.Raw)
	for i := range result.Blocks {
		b := &result.Blocks[i]
		hash = chain(hash, b.Text.Raw)
		r.textless = r.textless || b.Hollow()
	}
	if result.CallFailed() {
		hash = chain(hash, nil)
	}
	r.outcome += hash
	r.answered++
}

// close finds the loops among the rounds so far, and forgets those.
func (f *loopFinder) close(session *record.Session) {
	for i := range f.rounds {
		if r := &f.rounds[i]; r.calls[0].Counted && r.textless {
			f.textless++
		} else if r.calls[0].Counted {
			f.compared++
		}
	}
	for rest := f.rounds; len(rest) > 0; {
		cycle, length := loopAtStart(rest)
		if length > 0 {
			f.keep(session, rest[:length], cycle)
		}
		rest = rest[max(length, 1):]
	}
	f.rounds = f.rounds[:0]
}

// loopAtStart is the longest loop that the rounds start with, by its shortest cycle. It is 0, 0 if there is none.
func loopAtStart(rounds []round) (cycle, length int) {
	for c := 1; c <= longestCycle; c++ {
		n := c
		for n < len(rounds) && rounds[n].repeats(&rounds[n-c]) {
			n++
		}
		if n > length && n >= c*fewestLaps && n-c >= fewestRepeats {
			cycle, length = c, n
		}
	}
	return cycle, length
}

func (f *loopFinder) keep(session *record.Session, rounds []round, cycle int) {
	loop := Loop{Session: session, Cycle: cycle, Laps: len(rounds) / cycle}
	for _, r := range rounds[:cycle] {
		for _, call := range r.calls {
			if !slices.Contains(loop.Tools, call.Tool) {
				loop.Tools = append(loop.Tools, call.Tool)
			}
		}
	}
	for _, r := range rounds[cycle:] {
		if r.calls[0].Counted {
			loop.Line = cmp.Or(loop.Line, r.calls[0].CallLine)
			loop.Repeats++
			loop.Merge(&r.spend)
		}
	}
	if loop.Repeats > 0 {
		f.found = append(f.found, loop)
	}
}

// loops has a finding for each of the costliest loops, and always has one.
func (d diagnosis) loops() []Finding {
	switch {
	case len(d.Loops) > 0:
	case len(d.Contexts) == 0:
		return []Finding{finding("loop", analyze.Unknown, "There are no calls to compare.").advise("Choose a session.")}
	case d.Compared == 0 && (d.Textless > 0 || len(d.Exports) > 0):
		return []Finding{finding("loop", analyze.Unknown, "The calls' arguments or results are not here as text, so a loop cannot be told.").
			advise("If this is an export, check the session file.")}
	default:
		return []Finding{finding("loop", analyze.OK, "No calls went round in a loop.")}
	}
	loops := slices.Clone(d.Loops)
	slices.SortStableFunc(loops, func(a, b Loop) int { return analyze.CostlierFirst(a.Spend, b.Spend) })
	var found []Finding
	for _, l := range analyze.First(loops, analyze.MostNamed) {
		what := fmt.Sprintf("The model called %s %d times in a row", d.list(l.Tools), l.Laps)
		if l.Cycle > 1 {
			what = fmt.Sprintf("A cycle of %d requests ran %d times in a row, calling %s", l.Cycle, l.Laps, d.list(l.Tools))
		}
		found = append(found, finding("loop", analyze.Warn, "%s, with the same arguments and results. %s %s.",
			what, d.say.Plural(l.Repeats, "repeated request"), d.spent(l.Spend)).
			advise("See what the model was stuck on, and say in AGENTS.md what to do instead. To wait for something, use one command that blocks.").
			at(record.Position{File: l.Session.File, Line: l.Line}).see(d.say.Show(l.Session, l.Line)))
	}
	if rest := loops[len(found):]; len(rest) > 0 {
		var spend analyze.Spend
		for i := range rest {
			spend.Merge(&rest[i].Spend)
		}
		found[len(found)-1].Message += fmt.Sprintf(" %s %s.", d.say.Plural(int64(len(rest)), "more loop"), d.spent(spend))
	}
	return found
}

// spent completes a sentence with what something cost, as far as that is known.
func (d diagnosis) spent(s analyze.Spend) string {
	switch {
	case s.Empty():
		return "recorded no usage"
	case s.KnownCost() == nil:
		return "used " + d.say.Tokens(s.Unpriced) + " tokens that have no price"
	case s.Unpriced > 0:
		return "cost " + d.say.Cost(s.Cost) + " and " + d.say.Tokens(s.Unpriced) + " tokens that have no price"
	}
	return "cost " + d.say.Cost(s.Cost)
}
