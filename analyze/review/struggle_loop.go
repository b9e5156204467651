package review

import (
	"cmp"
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

	lap     []work.Call // the first, until the session ends
	endLine int
}

// Loops is the loops of some sessions.
type Loops struct {
	Found []Loop
	// Compared counts the requests in scope among which a loop could be told, and Textless the others that made calls.
	Compared, Textless int64
}

// A round is a request that made calls, with their results.
type round struct {
	calls    []work.Call
	asked    []uint64 // a hash of each call's tool and arguments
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
	Loops
	handled int // how many of Found are of earlier sessions
}

func (f *loopFinder) add(e *work.Step) {
	if e.StartsTurn() || e.Role == record.UserBash || e.Jump {
		f.close(e.Session)
	}
	switch {
	case len(e.Calls) > 0 && !e.Failed():
		f.rounds = append(f.rounds, round{calls: e.Calls, asked: callHashes(e.Blocks), textless: slices.ContainsFunc(e.Blocks, hollowCall)})
	case e.Call != nil && len(f.rounds) > 0 && f.rounds[len(f.rounds)-1].calls[0].Batch == e.Call.Batch:
		f.rounds[len(f.rounds)-1].answer(e)
	default:
		return
	}
	f.rounds[len(f.rounds)-1].spend.Merge(new(e.Spend()))
}

// callHashes spares keeping a copy of the arguments until the results come.
func callHashes(blocks []record.Block) (hashes []uint64) {
	for i := range blocks {
		if b := &blocks[i]; b.Kind == record.CallBlock {
			hashes = append(hashes, hashOn(maphash.String(loopSeed, b.Tool), b.Args.Raw))
		}
	}
	return hashes
}

func hollowCall(b record.Block) bool { return b.Kind == record.CallBlock && b.Hollow() }

func hashOn(hash uint64, text []byte) uint64 {
	return maphash.Comparable(loopSeed, [2]uint64{hash, maphash.Bytes(loopSeed, text)})
}

func (r *round) answer(result *work.Step) {
	hash := r.asked[result.Call.Number-r.calls[0].Number]
	for i := range result.Blocks {
		b := &result.Blocks[i]
		hash = hashOn(hash, b.Text.Raw)
		r.textless = r.textless || b.Hollow()
	}
	if result.CallFailed() {
		hash = hashOn(hash, nil)
	}
	r.outcome += hash
	r.answered++
}

// close finds the loops among the rounds so far, and forgets those.
func (f *loopFinder) close(session *record.Session) {
	for i := range f.rounds {
		if r := &f.rounds[i]; r.calls[0].Counted && r.textless {
			f.Textless++
		} else if r.calls[0].Counted {
			f.Compared++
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
	for _, call := range rounds[len(rounds)-1].calls {
		loop.endLine = max(loop.endLine, call.Line)
	}
	for _, r := range rounds[:cycle] {
		loop.lap = append(loop.lap, r.calls...)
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
		f.Found = append(f.Found, loop)
	}
}

// struggleOf is a loop as a struggle. One that sleeps, or asks an extension's tool, may only be waiting.
func (f *StruggleFinder) struggleOf(l *Loop) (Struggle, bool) {
	for i := range l.lap {
		c := &l.lap[i]
		if c.Action == record.OtherAction || c.Action == record.Delegate || c.Action == record.Shell && f.newAttempt(c, succeeded).command().waits {
			return Struggle{}, false
		}
	}
	first := &l.lap[0]
	return Struggle{
		Position: first.Position(), EndLine: l.endLine, Kind: CommandStruggle, Obstacle: "(the same calls, with the same results)",
		Subject:  analyze.Known(f.newAttempt(first, succeeded).quoted(f.mask)),
		Attempts: l.Laps, Failures: l.Laps, Source: l.Session, Started: first.Time, Tool: first.Tool,
	}, first.Counted
}

// endLoops adds each loop of a session to its struggles, unless one of them already tells of it.
func (f *StruggleFinder) endLoops(session *record.Session) {
	f.loops.close(session)
	told := slices.DeleteFunc(slices.Clone(f.ended), func(s Struggle) bool { return s.Kind == UserStruggle || s.Kind == ProviderStruggle })
	slices.SortFunc(told, func(a, b Struggle) int { return cmp.Compare(a.Line, b.Line) })
	for i := f.loops.handled; i < len(f.loops.Found); i++ {
		l := &f.loops.Found[i]
		for len(told) > 0 && told[0].EndLine < l.lap[0].Line {
			told = told[1:]
		}
		if s, ok := f.struggleOf(l); ok && (len(told) == 0 || told[0].Line > l.endLine) {
			f.ended = append(f.ended, s)
		}
		l.lap = nil
	}
	f.loops.handled = len(f.loops.Found)
}

// Loops is what the sessions that have ended show of loops, even of those that only wait.
func (f *StruggleFinder) Loops() Loops { return f.loops.Loops }
